#include "tests/tool/user_folder.h"
#include "tool/measure/original/baseline.h"
#include "tool/measure/timing/timer.h"

#include <csignal>
#include <thread>

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Process, ReportsHowAProgramEnded) {
  EXPECT_EQ(describe(run_process({.arguments = shell_command("exit 3")})), "exited with status 3");
  EXPECT_EQ(run_process({.arguments = shell_command("kill -SEGV $$")}).ending, Ending::signalled);
  EXPECT_EQ(run_process({.arguments = {"no-such-program"}}).ending, Ending::not_started);
}

TEST(Process, StopsAFloodOfOutput) {
  const Captured run = capture({.arguments = {"yes"}, .limits = {.output = 4096}});
  EXPECT_EQ(run.exit.ending, Ending::output_limit);
  EXPECT_LE(run.output.size(), 4096);
}

TEST(Process, StopsAProgramThatHoldsTooMuchMemory) {
  const Exit exit = run_process(
      {.arguments = shell_command("tail /dev/zero; true"), .limits = {.seconds = 60, .memory = 32U << 20U}});
  EXPECT_EQ(exit.ending, Ending::memory_limit);
}

TEST(Process, ALimitAlsoEndsChildrenInOtherProcessGroups) {
  const Captured run =
      capture({.arguments = {"bash", "-c", "set -m; sleep 600 & echo $!; wait"}, .limits = {.seconds = 1}});
  EXPECT_EQ(run.exit.ending, Ending::time_limit);
  const fs::path program = "/proc/" + std::to_string(std::stoi(run.output)) + "/exe";
  for (int i = 0; i < 500 && fs::exists(program); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(fs::exists(program));
}

/// Starts a process in a session of its own, with a child in yet another, and prints that child's id.
const std::string start_daemon =
    R"sh(echo $(setsid env -i sh -c 'setsid sh -c "echo \$\$; exec sleep 600 >&-" & exec sleep 600 >&-' &))sh";

TEST(Process, LeavesNoDaemonBehind) {
  for (const std::string ending : {"", "; kill -KILL $$"})
    EXPECT_FALSE(fs::exists(
        "/proc/" + std::to_string(std::stoi(capture({.arguments = shell_command(start_daemon + ending)}).output))));
}

TEST_F(UserFolder, ADaemonLastsAsLongAsItsCommand) {
  std::filesystem::create_directory(top);
  std::thread other([&] {
    while (!fs::exists(top / "started")) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    shell("true");
    write("other-ended", "");
  });
  shell("id=$(" + start_daemon + "); touch started; until [ -e other-ended ]; do sleep 0.01; done; kill -0 $id");
  other.join();
}

TEST_F(UserFolder, AnInterruptCanWaitUntilACommandHasStarted) {
  write("step",
        "trap 'echo stopped; exit' TERM; kill -INT $PPID; sleep 0.5; echo started; while :; do sleep 0.1; done");
  const auto interrupted_run = [&] {
    interrupt_on(SIGINT);
    try {
      run_process({.arguments = {"sh", "step"},
                   .directory = top,
                   .output = top / "log",
                   .grace = 60,
                   .waits_for_output = true});
    } catch (const Interrupted &) {
      _exit(0);
    }
  };
  EXPECT_EXIT(interrupted_run(), testing::ExitedWithCode(0), "");
  EXPECT_EQ(read_file(top / "log"), "started\nstopped\n");
}

/// Shell scripts stand in for the builds of a program.
class Runs : public UserFolder {
protected:
  Config config;
  int count = 0;

  fs::path program(const std::string &script) {
    fs::path file = scratch.path() / std::to_string(++count);
    write_file(file, "#!/bin/sh\n" + script);
    fs::permissions(file, fs::perms::owner_all);
    return file;
  }

  Baseline baseline(const std::string &tables, const std::string &script) {
    write("a.c", "");
    config = configure("[build]\nsources = [\"a.c\"]\n" + tables, "mixtune.toml");
    return {config, Runner(config, config.inputs[0], scratch.path() / std::to_string(++count)), program(script)};
  }
};

const std::string one_check = "\n[[check]]\nrel = 1e-3\n";

TEST_F(Runs, AProgramFindsItsInputsWhereverTheyAreNamed) {
  write("built-in.txt", "1.5\n");
  write(".hidden/named.txt", "2.5\n");
  write("../above.txt", "3.5\n");
  write("in.txt", "4.5\n");
  const Baseline original = baseline(R"([[input]]
      args = ["--mesh=.hidden/named.txt", "../above.txt"]
      stdin = "in.txt"
      env = { VALUE = "5.5" }
      launcher = ["env", "OTHER=6.5"])" + one_check,
                                     R"(cat built-in.txt "${1#*=}" "$2" -; echo $VALUE $OTHER)");
  EXPECT_EQ(read_file(original.runs()[0].files.out), "1.5\n2.5\n3.5\n4.5\n5.5 6.5\n");
}

TEST_F(Runs, EveryRunStartsAfreshAndNoneTouchesTheUsersFiles) {
  write("state.txt", "1.5\n");
  write("results/old.txt", "mine");
  const std::string script =
      R"(mkdir new || exit 1; cat state.txt; echo 2.5 > state.txt; echo x > "$1"; rm results/old.txt)";
  Baseline original = baseline("[[input]]\nargs = ['" + (top / "results/out.txt").string() + "']" + one_check, script);
  EXPECT_EQ(original.judge(original.original()).failure, "");
  EXPECT_EQ(shell("cat state.txt; ls . results"),
            "1.5\n.:\na.c\nmixtune.toml\nresults\nstate.txt\n\nresults:\nold.txt\n");
}

TEST_F(Runs, AResultFileIsNeverLeftOverFromEarlier) {
  write("result.txt", "1.5\n");
  Baseline original = baseline(one_check + "source = 'result.txt'", "echo 1.5 > result.txt");
  EXPECT_TRUE(original.judge(program("echo 1.5001 > result.txt")).passed());
  EXPECT_FALSE(original.judge(program("true")).passed());
}

TEST_F(Runs, ACandidateThatMisbehavesOnlyFails) {
  Baseline original = baseline(one_check, "echo 1.5");
  EXPECT_EQ(original.judge(program("echo 1.5; exit 1")).failure, "it exited with status 1");
  EXPECT_THAT(original.judge(program("kill -FPE $$")).failure, HasSubstr("crashed"));
  EXPECT_THAT(original.judge(program("sleep 600")).failure, HasSubstr("was stopped after"));
  EXPECT_THAT(original.judge(program("exec yes")).failure, HasSubstr("was stopped"));
}

TEST_F(Runs, AnOriginalThatMisbehavesIsAnError) {
  EXPECT_THAT(error_of([&] { baseline(one_check, "echo 'usage: a N' >&2; exit 2"); }),
              testing::AllOf(testing::StartsWith("3 "), HasSubstr("exited with status 2"), HasSubstr("usage: a N")));
  EXPECT_THAT(error_of([&] { baseline("[[input]]\ntimeout = 0.2" + one_check, "sleep 600"); }), HasSubstr("'timeout'"));
  EXPECT_EQ(error_of([&] { baseline("[[input]]\nexit_status = 2" + one_check, "echo 1.5; exit 2"); }), "no error");
}

TEST_F(Runs, AnInputsIdentityFollowsOnlyTheFilesThatAreRead) {
  const auto identity = [&] { return baseline(one_check, "cat read.txt").identity(); };
  write("read.txt", "1.5\n");
  const std::string first = identity();
  write("notes.txt", "anything");
  EXPECT_EQ(identity(), first);
  write("read.txt", "2.5\n");
  EXPECT_NE(identity(), first);
}

TEST_F(Runs, TheProgramsOwnTimerIsSummedOverItsLines) {
  const Baseline original = baseline(one_check + R"([time]
      pattern = 'took (\S+)')",
                                     "echo 1.5; echo took 1.25e-5s; echo took 0.0000100");
  const std::optional<Reading> reading = Timer(config, original).read(original.runs()[0]);
  ASSERT_TRUE(reading);
  EXPECT_DOUBLE_EQ(reading->seconds, 2.25e-5);
  EXPECT_NEAR(reading->resolution, 7.07e-8, 1e-10);
}

TEST_F(Runs, ATimerWithTooFewDigitsGivesWayToTheWholeRun) {
  const Baseline original = baseline(one_check + "[time]\npattern = 'took (.*)'", "echo 1.5; echo took 0.01");
  const Timer timer(config, original);
  EXPECT_TRUE(timer.is_whole_run());
  EXPECT_THAT(timer.warnings().at(0).text, HasSubstr("too few digits"));
}

TEST_F(Runs, ATimePatternMustMatch) {
  const Baseline original = baseline(one_check + "[time]\npattern = 'took (.*)'", "echo 1.5");
  EXPECT_THAT(error_of([&] { return Timer(config, original); }), HasSubstr("finds no number"));
}

} // namespace
} // namespace mixtune
