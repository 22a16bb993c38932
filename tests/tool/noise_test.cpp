// `tune` and `check` on a Monte Carlo program, programs/walk.c.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class NoisyProgram : public Commands {
protected:
  /// Each run starts through a script that has the program as $1 and the seed as $2, and that first runs `hook`.
  void configure_walk(const std::string &hook = "") {
    write("walk.c", read_file(MIXTUNE_SOURCE_DIR "/tests/tool/programs/walk.c"));
    write("launch", hook + "\nexec \"$@\"\n");
    write("mixtune.toml", R"(
      [build]
      sources = ['walk.c']
      flags = ['-O2']
      [[input]]
      launcher = ['sh', 'launch']
      args = ['{seed}']
      runs = 10
      [[check]]
      ensemble = true
      quantities = { plain = 1e-2, drifting = 1e-2 }
      [time]
      pattern = '^time (\S+)'
      [search]
      only = ['*::plain', '*::drifting']
      unpin = ['*::drifting']
      strategy = 'exhaustive'
    )");
  }
};

TEST_F(NoisyProgram, IsTunedAndThenGuarded) {
  configure_walk();
  const nlohmann::json report = tune();
  EXPECT_THAT(patch, AllOf(HasSubstr("+static float plain"), Not(HasSubstr("float drifting"))));
  const auto says_what_is_unseen = HasSubstr("a fault that is rarer than one run in 3 may have gone unseen");
  EXPECT_THAT(summary.substr(0, summary.find('\n', summary.find('\n') + 1)), says_what_is_unseen);
  EXPECT_THAT(read_file(top / "mixtune-out/report.md"), says_what_is_unseen);
  EXPECT_THAT(read_file(top / "mixtune-out/report.html"), says_what_is_unseen);
  EXPECT_NEAR(report["ensemble"]["unseen_fault_rate"], 0.259, 1e-3);
  EXPECT_THAT(report.dump(), AllOf(HasSubstr("the mean of 'drifting'"), HasSubstr("emulator does not run ensembles")));
  EXPECT_EQ(mixtune("check --vector mixtune-out/precision.toml").exit.code, 0);
  EXPECT_THAT(refusal("check --vector mixtune-out/precision.toml --update --stored-outputs"), HasSubstr("status 2"));

  shell("sed -i 's/ 99.0;/ 9900.0;/; s/plain\\[i\\] += /plain[i] = (s ? plain[i] : offset) + /; "
        "s/plain\\[7\\]/& - offset/' walk.c");
  const Captured failing = mixtune("check --vector mixtune-out/precision.toml");
  EXPECT_EQ(failing.exit.code, 1) << failing.errors;
  EXPECT_THAT(failing.output, HasSubstr("of 'plain' at stdout:1"));
}

TEST_F(NoisyProgram, CheckBlamesNoVariableWhenTheRunsAreTooFew) {
  configure_walk(R"("$1" 1 | grep -q 'time 0.000016' || exec "$1" $(($2 + 1)))");
  shell("sed -i 's/double plain/float plain/' walk.c");
  const Captured run = mixtune("check");
  EXPECT_EQ(run.exit.code, 1) << run.errors;
  EXPECT_THAT(run.output, AllOf(HasSubstr("an unchanged program needs about"), HasSubstr("raise 'runs'"),
                                Not(HasSubstr("to fp64"))));
}

TEST_F(NoisyProgram, ACandidateThatSuitsOnlyTheSearchsSeedsIsNotConfirmed) {
  configure_walk(R"(if [ $2 -gt 300000000 ] && ! "$1" 1 | grep -q 'time 0.000016'; then
      "$@" | sed 's/^plain /&1/'; exit; fi)");
  const nlohmann::json report = tune();
  EXPECT_EQ(report["outcome"], "unchanged");
  EXPECT_THAT(report["reason"], HasSubstr("the best candidate fails on input 0"));
}

} // namespace
} // namespace mixtune
