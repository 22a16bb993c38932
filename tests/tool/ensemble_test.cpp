// Ensemble checks, from the configuration to the judgement. Shell scripts stand in for the builds of a program.
#include "tests/tool/user_folder.h"
#include "tool/measure/original/baseline.h"

#include <set>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Ensembles : public UserFolder {
protected:
  const std::string seeded = "[[input]]\nargs = ['{seed}']\nruns = 10\n";
  const std::string on_x = "[[check]]\nensemble = true\npattern = 'x (\\S+)'\n";
  /// Evenly spread from 1000 to 1099.
  const std::string noisy = "echo x $((1000 + $1 % 100))";
  Config config;

  std::filesystem::path program(const std::string &script) {
    std::filesystem::path file = scratch.path() / std::to_string(++count_);
    write_file(file, "#!/bin/sh\n" + script);
    permissions(file, std::filesystem::perms::owner_all);
    return file;
  }

  Baseline baseline(const std::string &tables, const std::string &script) {
    write("a.c", "");
    config = configure("[build]\nsources = ['a.c']\n" + tables);
    return {config, Runner(config, config.inputs[0], scratch.path() / std::to_string(++count_)), program(script)};
  }

  std::string refusal(const std::string &tables, const std::string &script = "") {
    return error_of([&] { baseline(tables, script).weigh_noise(); });
  }

private:
  int count_ = 0;
};

TEST(Seeds, RepeatAndAreNotSharedBetweenSets) {
  EXPECT_EQ(draw_seeds({}, 10), draw_seeds({}, 10));
  std::set<std::uint32_t> all;
  for (const SeedSet &set : {SeedSet{}, SeedSet{SeedPurpose::confirmation, "one patch"},
                             SeedSet{SeedPurpose::confirmation, "another"}, SeedSet{SeedPurpose::guard}})
    for (const std::uint32_t seed : draw_seeds(set, 1000)) all.insert(seed);
  EXPECT_EQ(all.size(), 4000);
  EXPECT_LE(*all.rbegin(), 900'000'000);
}

TEST(Seeds, FillArgumentsAndVariablesOnlyOfAnInputWithRuns) {
  Input input{.args = {"-s{seed}", "{perturb:-8}", "{perturb:0}", "{other}"}, .env = {{"SEED", "{seed}"}}};
  EXPECT_EQ(with_seed(input, 7).args, input.args);
  input.runs = 10;
  const Input filled = with_seed(input, 7);
  EXPECT_EQ(filled.args[0] + filled.env.at("SEED") + filled.args[3], "-s77{other}");
  EXPECT_NEAR(std::stod(filled.args[1]), -8, 8e-4);
  EXPECT_NEAR(std::stod(filled.args[2]), 0, 1e-4);
  EXPECT_NE(filled.args[1], with_seed(input, 8).args[1]);
  EXPECT_NE(filled.args[2], with_seed(input, 8).args[2]);
}

TEST_F(Ensembles, KeysThatDoNotFitAreRefused) {
  const auto expect = [&](const std::string &tables, const std::string &cause) {
    EXPECT_THAT(refusal(tables, noisy), AllOf(StartsWith("2 "), HasSubstr("mixtune.toml"), HasSubstr(cause)));
  };
  expect(on_x + "rel = 0.1", "every input needs 'runs'");
  expect(seeded + "[[check]]\nrel = 0.1", "no check compares statistics");
  expect("[[check]]\nsigmas = 1", "add ensemble = true");
  expect("[[input]]\nruns = 3\n" + on_x + "rel = 0.1", "from 10 to 10000");
  expect(seeded + on_x, "no threshold");
  expect(seeded + on_x + "at_most = 1", "takes no 'at_most'");
  expect(seeded + on_x + "rel = 0.1\nspread = 1", "must be more than 1");
  expect(seeded + "[[check]]\nensemble = true\nrel = 0.1", "must say which numbers");
  expect(seeded + "[[check]]\nensemble = true\nquantities = { y = { sigmas = 1 } }", "label or heading 'y'");
  for (const std::string mark : {"{perturb}", "{perturb:x}", "{perturb:1", "{perturb:inf}", "{perturb"})
    expect("[[input]]\nruns = 10\nargs = ['" + mark + "']\n" + on_x + "rel = 0.1", "does not name a number");
}

TEST_F(Ensembles, JudgeTheMeanAndTheSpread) {
  Baseline original = baseline(seeded + on_x + "abs = 4", noisy);
  const Judgement near = original.judge(program("echo x $((1001 + $1 % 100))"));
  EXPECT_EQ(near.failure, "");
  // An eleventh run that moved by 6 would raise the mean by 5 / 11, which is then also its standard error.
  EXPECT_NEAR(near.comparisons[0].error, 1 + ((1 + 1.812461) * 5 / 11), 1e-5);
  EXPECT_THAT(original.judge(program("echo x $((1003 + $1 % 100))")).failure, HasSubstr("more runs would narrow"));
  EXPECT_EQ(near.comparisons[0].threshold, 4);
  EXPECT_THAT(original.judge(program("echo x $((1005 + $1 % 100))")).failure,
              AllOf(StartsWith("the mean of 'x' at stdout:1"), HasSubstr("1.25 times what is allowed")));
  EXPECT_THAT(baseline(seeded + on_x + "abs = 60", noisy).judge(program("echo x 1050")).failure,
              StartsWith("the spread of 'x'"));
}

TEST_F(Ensembles, TooFewRunsFailWithTheNumberNeeded) {
  Baseline original = baseline(seeded + on_x + "sigmas = 0.2", noisy);
  const std::vector<Advice> warnings = original.weigh_noise();
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0].text, testing::ContainsRegex("10 runs are too few .* needs about 1[0-9][0-9][0-9] runs"));
  EXPECT_THAT(original.judge(program("echo x $((1000 + $1 / 100 % 100))")).failure,
              HasSubstr("an unchanged program needs about"));
}

TEST_F(Ensembles, AProgramThatSeedsItselfIsRefusedTooFewRuns) {
  const std::string counter = "'" + (scratch.path() / "counter").string() + "'";
  EXPECT_THAT(refusal("[[input]]\nruns = 10\n" + on_x + "sigmas = 0.2",
                      "echo >> " + counter + "; echo x $(wc -l < " + counter + ")"),
              AllOf(StartsWith("3 "), HasSubstr("10 runs are too few")));
}

TEST_F(Ensembles, AProgramThatSeldomChangesItsOwnSeedIsRefused) {
  const std::string counter = "'" + (scratch.path() / "counter").string() + "'";
  EXPECT_THAT(refusal("[[input]]\nruns = 10\n" + on_x + "rel = 0.5",
                      "echo >> " + counter + "; echo x $((1000 + $(wc -l < " + counter + ") / 6))"),
              AllOf(StartsWith("3 "), HasSubstr("not independent")));
}

TEST_F(Ensembles, RunsThatAreAllAlikeAreRefused) {
  EXPECT_THAT(refusal(seeded + on_x + "rel = 0.1", "echo x 1.5"),
              HasSubstr("all 10 runs of the original give the same"));
}

TEST_F(Ensembles, OneBadRunFailsTheCandidateOrRefusesTheOriginal) {
  const std::string seed = std::to_string(draw_seeds({}, 10)[4]);
  Baseline original = baseline(seeded + on_x + "rel = 0.1", noisy);
  for (const auto &[fault, cause] : std::map<std::string, std::string>{{"exit 7", "it exited with status 7"},
                                                                       {"echo x nan; exit", "NaN or infinite"},
                                                                       {"echo x 1", "selects 2 numbers"},
                                                                       {"exit", "selects 0 numbers"}}) {
    const std::string script = "if [ $1 = " + seed + " ]; then " + fault + "; fi; " + noisy;
    const auto names_it = AllOf(HasSubstr("in run 5 of 10 (" + seed + ")"), HasSubstr(cause));
    EXPECT_THAT(original.judge(program(script)).failure, names_it);
    EXPECT_THAT(refusal(seeded + on_x + "rel = 0.1", script), AllOf(StartsWith("3 "), names_it));
  }
}

TEST_F(Ensembles, OtherChecksJudgeTheFirstSeed) {
  Baseline original =
      baseline(seeded + "[[check]]\npattern = 'seed (\\S+)'\nrel = 0\n" + on_x + "rel = 0.1", "echo seed $1; " + noisy);
  const Judgement judgement = original.judge(program("echo seed 2; " + noisy));
  EXPECT_THAT(judgement.failure, HasSubstr("is 2 and the original's is 1"));
  EXPECT_TRUE(judgement.comparisons[1].passed);
  EXPECT_EQ(judgement.comparisons[1].check, 1);
}

} // namespace
} // namespace mixtune
