// Searches that are stopped, repeated or starved of disk space.
#include "tests/tool/commands.h"

#include <csignal>

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Commands, StoredTrialsServeTheSameSearchAndNoOther) {
  configure_waves();
  const json first = tune();
  EXPECT_EQ(tune()["search"]["executed"], first["search"]["executed"]);
  EXPECT_THAT(log, HasSubstr("(stored)"));
  tune("--args 1");
  EXPECT_THAT(log, Not(HasSubstr("(stored)")));
  tune("--rel 2e-4");
  EXPECT_THAT(log, Not(HasSubstr("(stored)")));
}

TEST_F(Commands, ASearchResumesAfterBeingKilledAndRepeatsNeitherATrialNorTheProfile) {
  configure_launcher(R"(case $1 in *profiled) echo profile >> "$MARKS/runs";; *) if )" + is_candidate + R"(; then
    mkdir "$MARKS/first" || ! mkdir "$MARKS/second" || { kill -KILL $PPID; exit; }
    cksum < "$1" >> "$MARKS/runs"; fi;; esac)",
                     "[search]\nmax_emulated = 0");
  ASSERT_EQ(mixtune("tune --rel 1e-11").exit.code, SIGKILL);
  EXPECT_GE(tune("--rel 1e-11")["search"]["executed"], 2);
  EXPECT_THAT(log, AllOf(HasSubstr("resuming a search that had run 1 candidate\n"), HasSubstr("trial 0 (stored)")));
  EXPECT_EQ(shell("head -n 1 ../runs; sort ../runs | uniq --repeated"), "profile\n");
}

TEST_F(Commands, AnInterruptEndsTheCompilerAndRemovesTheScratchFolders) {
  configure_hook("kill -INT $PPID; sleep 600");
  const Captured run = mixtune("tune");
  EXPECT_EQ(run.exit.ending, Ending::signalled);
  EXPECT_EQ(run.exit.code, SIGINT);
  EXPECT_TRUE(fs::is_empty(temporary.path()));
}

TEST_F(Commands, AChangeToSourcesFlagsCompilerOrInputFilesIsNeverServedAStoredTrial) {
  write("versioned-cc", "#!/bin/sh\n[ \"$1\" != --version ] || cat \"$MARKS/version\"\nexec cc \"$@\"\n");
  write("../version", "1\n");
  write("offset.txt", "0");
  configure_launcher("cat offset.txt > /dev/null");
  shell("chmod +x versioned-cc");
  const std::string options = "--compiler ./versioned-cc --max-candidates 1";
  tune(options);
  tune(options);
  ASSERT_THAT(log, HasSubstr("(stored)"));
  for (const char *change : {"sed -i 's/steps = 200/steps = 201/' waves.c", "sed -i 's/-O3/-O2/' mixtune.toml",
                             "echo 2 > ../version", "echo 1 > offset.txt"}) {
    shell(change);
    tune(options);
    EXPECT_THAT(log, Not(HasSubstr("(stored)"))) << change;
  }
}

TEST_F(Commands, AnInterruptEndsACandidateWithItsChildrenAndIsNoFailedTrial) {
  configure_launcher("if " + is_candidate + R"( && mkdir "$MARKS/once"; then
    sleep 600 & echo $! > "$MARKS/child"; kill -INT $PPID; wait; fi)");
  EXPECT_EQ(mixtune("tune").exit.code, SIGINT);
  EXPECT_TRUE(fs::is_empty(temporary.path()));
  EXPECT_TRUE(script(R"sh(while [ -e "/proc/$(cat "$MARKS/child")/exe" ]; do sleep 0.1; done)sh").exit.succeeded());
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, narrows_level));
  EXPECT_THAT(log.substr(0, log.find("stretching the inputs")),
              AllOf(HasSubstr("trial 0 passes"), Not(HasSubstr("fails"))));
}

TEST_F(Commands, ASecondRunInTheSameFolderIsRefusedAndTheFirstGoesOn) {
  configure_hook("! mkdir \"$MARKS/once\" || (cd '" + top.string() +
                 "'; '" MIXTUNE_BIN_DIR "/mixtune' tune; echo status $?) > \"$MARKS/second\" 2>&1");
  EXPECT_EQ(tune()["outcome"], "tuned");
  EXPECT_THAT(read_file(scratch.path() / "second"),
              AllOf(HasSubstr("another mixtune is running in this folder"), HasSubstr("status 2")));
}

/// The parameter is the folder that fills up once the first candidate has been tried.
class FullDisk : public Commands, public testing::WithParamInterface<std::string> {};

TEST_P(FullDisk, IsAClearErrorAndLosesNoTrial) {
  const std::vector<std::string> own_mounts{"unshare", "--map-root-user", "--mount"};
  if (const Captured attempt = script("mount -t tmpfs small \"$TMPDIR\"", own_mounts); !attempt.exit.succeeded())
    GTEST_SKIP() << "cannot mount a small file system: " << attempt.output;
  configure_hook(R"(mkdir "$MARKS/first" || ! mkdir "$MARKS/second" || cat /dev/zero > "$SMALL/filler")");
  shell("printf '[search]\\nmax_emulated = 0\\n' >> mixtune.toml");
  shell(R"(sed -i "s|^writable = .|&')" + temporary.path().string() + R"(', |" mixtune.toml)");
  const Captured run = script("mkdir mixtune-out; export SMALL=\"" + GetParam() + R"("
      mount -t tmpfs -o size=32m small "$SMALL"
      mixtune tune --rel 1e-11; echo "first: status $?"
      rm "$SMALL/filler"
      mixtune tune --rel 1e-11; echo "second: status $?")",
                              own_mounts);
  EXPECT_THAT(run.output,
              AllOf(testing::ContainsRegex("error: .*(disk.* is full|No space left)"), HasSubstr("first: status 2"),
                    HasSubstr("(stored)"), HasSubstr("second: status 0"), Not(HasSubstr("does not build"))));
}

INSTANTIATE_TEST_SUITE_P(Folders, FullDisk, testing::Values("$PWD/mixtune-out", "$TMPDIR"),
                         [](const auto &each) { return each.index == 0 ? "Output" : "Scratch"; });

} // namespace
} // namespace mixtune
