// Versions of stored files, and the files in programs/released that no command reads whole.
#include "ga/predict/hardware.h"
#include "support/stored_format.h"
#include "tests/tool/user_folder.h"
#include "tool/measure/trial_store.h"

namespace mixtune {
namespace {

using testing::HasSubstr;

TEST(StoredFormat, RunsTheStepsAfterAFilesVersionInOrder) {
  const StoredFormat<std::string> format{
      "a word", {[](std::string &word) { word += "2"; }, [](std::string &word) { word += "3"; }}};
  const auto upgraded = [&](std::string word, int version) {
    format.upgrade(word, version, "file", "start again");
    return word;
  };
  EXPECT_EQ(format.version(), 3);
  EXPECT_EQ(upgraded("1", 1), "123");
  EXPECT_EQ(upgraded("2", 2), "23");
  EXPECT_EQ(upgraded("3", 3), "3");
  EXPECT_THAT(error_of([&] { upgraded("", 4); }), HasSubstr("2 file: error: is a word of format 4, from a newer"));
  EXPECT_THAT(error_of([&] { upgraded("", 0); }), HasSubstr("2 file: error: is not a word"));
}

using ReleasedFiles = UserFolder;

TEST_F(ReleasedFiles, TrialsAreStillReadable) {
  write("trials.sqlite", read_file(MIXTUNE_SOURCE_DIR "/tests/tool/programs/released/out/trials.sqlite"));
  TrialStore store(top);
  const StoredTrial failed = store.find("cbc495c0edbabaa9a47470e225c883b6").value();
  EXPECT_EQ(failed.trial.status, TrialStatus::inaccurate);
  EXPECT_EQ(failed.trial.error, 10000);
  EXPECT_THAT(failed.failure, HasSubstr("'edge' is 0"));
  EXPECT_EQ(failed.comparisons.at(0).worst.value().label, "edge");
  const StoredTrial passed = store.find("7666f62d9c6f10c33e2876e6b6751e57").value();
  EXPECT_EQ(passed.trial.status, TrialStatus::passed);
  EXPECT_EQ(passed.trial.cost, 0.5);
  EXPECT_EQ(passed.comparisons.at(0).compared, 2);
  EXPECT_EQ(passed.fingerprint.size(), 32);
  EXPECT_EQ(store.remember("seconds 1e1aa0b4f83d4f0434f76a1844a473ac", 1), 8e-6);
}

TEST_F(ReleasedFiles, AHardwareProfileKeepsEveryNumber) {
  const std::string file = MIXTUNE_SOURCE_DIR "/tests/tool/programs/released/hardware.toml";
  const std::string written = to_toml(load_hardware(file));
  std::istringstream lines(read_file(file));
  for (std::string line; std::getline(lines, line);)
    if (!line.starts_with("format") && !line.starts_with('#')) {
      EXPECT_THAT(written, HasSubstr(line + "\n"));
    }
}

} // namespace
} // namespace mixtune
