// The commands, on the files that earlier releases wrote in programs/released. Those files never change.
#include "tests/tool/commands.h"

#include <fmt/format.h>
#include <random>
#include <regex>

namespace mixtune {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class Released : public Commands {
protected:
  Released() {
    std::filesystem::copy(MIXTUNE_SOURCE_DIR "/tests/tool/programs/released", top,
                          std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] std::string output_of(const std::string &arguments) const {
    const Captured run = mixtune(arguments);
    EXPECT_EQ(run.exit.code, 0) << run.output << run.errors;
    return run.output;
  }

  /// What the source prints, and the files that it writes, when it is patched.
  std::string behaviour_with(const std::string &patch, const std::string &source = "rod.c") {
    shell("rm -rf ../patched && mkdir ../patched && cp " + source + " ../patched");
    write("../patched/patch", patch);
    return shell("cd ../patched && git apply patch && gcc *.c* -lstdc++ -lm && "
                 "./a.out && find . -name '*.bin' -exec cksum {} +");
  }

  /// Later versions may add fields.
  static void expect_fields(const json &now, const json &then, const std::string &path) {
    if (!then.is_structured()) {
      EXPECT_EQ(now, then) << path;
      return;
    }
    for (const auto &[key, value] : then.items())
      expect_fields(then.is_array() ? now.at(std::stoi(key)) : now.at(key), value, path + "/" + key);
  }
};

TEST_F(Released, AModelGivesPatchesThatDoWhatItsPatchesDid) {
  const std::string tuned = behaviour_with(read_file(top / "out/tuned.patch"));
  const std::string narrow = behaviour_with(read_file(top / "fp32.patch"));
  EXPECT_NE(tuned, narrow);
  for (const std::string model : {"model.json", "model-2.json"})
    EXPECT_EQ(behaviour_with(output_of("apply --vector out/precision.toml --model " + model)), tuned) << model;
  EXPECT_EQ(behaviour_with(output_of("apply --model model.json --uniform fp32")), narrow);
  // The stored patch is without the header that it adds.
  const std::string packed = output_of("apply --model model.json --uniform fp16");
  EXPECT_EQ(behaviour_with(packed),
            behaviour_with(read_file(top / "fp16.patch") + packed.substr(0, packed.find("--- a/rod.c"))));
  write("mixtune.toml", read_file(top / "mixtune.toml") + "[search]\nunpin = ['*::started']\n");
  EXPECT_THAT(output_of("apply --model model.json --uniform fp32"), HasSubstr("+  float started"));
}

TEST_F(Released, AModelOfFormat3KeepsEachKindOfEdit) {
  const std::string apply = "apply --config ledger/mixtune.toml --model ledger/model-3.json ";
  for (const auto &[options, stored] :
       {std::pair("--uniform fp32", "fp32.patch"), std::pair("--vector ledger/precision.toml", "mixed.patch")})
    for (const std::string style : {"", " --switch WIDE"})
      EXPECT_EQ(behaviour_with(output_of(apply + options + style), "ledger/ledger.cpp"),
                behaviour_with(read_file(top / "ledger" / stored), "ledger/ledger.cpp"))
          << options << style;
}

TEST_F(Released, AVectorAndItsRecordCheckBeforeAndAfterTheMerge) {
  const std::string check = "check --vector out/precision.toml --max-growth 10 --stored-outputs";
  EXPECT_THAT(output_of(check + " --model model.json"), HasSubstr("passed: 3 comparisons"));
  EXPECT_THAT(output_of(check), HasSubstr("passed: 3 comparisons"));
  shell("git apply out/tuned.patch");
  EXPECT_THAT(output_of(check), HasSubstr("passed: 3 comparisons"));
}

TEST_F(Released, AnOutcomeGivesItsReportAgain) {
  const json then = json::parse(read_file(top / "out/report.json"));
  shell("mkdir again && cp out/outcome.cbor again");
  EXPECT_THAT(output_of("report --out again"), HasSubstr("Wrote report.html"));
  EXPECT_THAT(read_file(top / "again/report.md"), HasSubstr("2.00x"));
  expect_fields(json::parse(read_file(top / "again/report.json")), then, "");
  EXPECT_EQ(read_file(top / "again/tuned.patch"), read_file(top / "out/tuned.patch"));
  EXPECT_THAT(output_of("report --out again --trial 0"), HasSubstr("rod.c::edge"));
}

TEST_F(Released, ASearchTakesUpTheOldFolderModelAndHardware) {
  EXPECT_THAT(output_of("tune --out out --model model.json --hardware hardware.toml"), HasSubstr("tuned: 2.00x"));
  EXPECT_EQ(json::parse(read_file(top / "out/report.json"))["search"]["hardware"], "calibrated");
}

TEST_F(Released, FilesOfANewerFormatAreRefusedAndLeftAlone) {
  shell("sed -i 's/^format = 1/format = 99/' out/precision.toml hardware.toml mixtune-record/record.toml");
  std::string store = read_file(top / "out/trials.sqlite");
  store.at(63) = 99; // SQLite keeps user_version in bytes 60 to 63.
  write("out/trials.sqlite", store);
  json outcome = json::from_cbor(read_file(top / "out/outcome.cbor"));
  outcome["format"] = 99;
  const std::vector<std::uint8_t> bytes = json::to_cbor(outcome);
  write("out/outcome.cbor", std::string(bytes.begin(), bytes.end()));
  const std::string before = snapshot();
  for (const std::string command : {"apply --vector out/precision.toml", "tune --hardware hardware.toml",
                                    "check --max-growth 2", "tune --out out", "report --out out"})
    EXPECT_THAT(refusal(command), AllOf(HasSubstr("status 2"), HasSubstr("format 99, from a newer mixtune")))
        << command;
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Released, AModelWithOneChangedIntegerNeverCrashesOrHangs) {
  std::mt19937 random(1);
  int refused = 0;
  for (const std::string &model : {read_file(top / "model.json"), output_of("analyze --json")}) {
    const std::regex integer(R"([:,\[](-?\d+)(?=[,\]}]))");
    const std::vector<std::smatch> integers(std::sregex_iterator(model.begin(), model.end(), integer), {});
    for (int round = 0; round < 40; ++round) {
      const std::smatch &match = integers[random() % integers.size()];
      const long old = std::stol(match[1]);
      const long changed =
          std::array<long, 8>{-1, -7, 0, old + 1, old - 1, old + 9, 100000, INT32_MAX}.at(random() % 8);
      write("changed.json", std::string(model).replace(match.position(1), match.length(1), std::to_string(changed)));
      const std::string program = MIXTUNE_BIN_DIR "/mixtune";
      const Captured run = capture({.arguments = {program, "apply", "--model", "changed.json", "--uniform", "fp32"},
                                    .directory = top,
                                    .limits = {.seconds = 60, .memory = 1U << 30U}});
      EXPECT_TRUE(run.exit.ending == Ending::exited && (run.exit.code == 0 || run.exit.code == 2))
          << fmt::format("{} for {} at byte {}: it {}", changed, old, match.position(1), describe(run.exit));
      refused += run.exit.code == 2 ? 1 : 0;
    }
  }
  EXPECT_GT(refused, 0);
}

} // namespace
} // namespace mixtune
