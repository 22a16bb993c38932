// The error model, and how emulated runs feed it.
#include "tests/ga/synthetic.h"

#include "ga/contributions.h"
#include "ga/expert_starts.h"
#include "ga/predict/error_model.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

/// Two of eight kernels are fragile, and nothing in the profile says which.
class EightKernels : public testing::Test {
protected:
  Sketch sketch;
  std::vector<std::vector<UnitId>> kernels(int count) {
    std::vector<std::vector<UnitId>> all(count);
    for (std::vector<UnitId> &each : all) each = sketch.kernel();
    return all;
  }
  const std::vector<std::vector<UnitId>> units = kernels(8);
  SyntheticEvaluator evaluator{sketch};

  EightKernels() {
    for (int u = 0; u < 6; ++u) {
      evaluator.errors[UnitId(units[2][0] + u)] = 400;
      evaluator.errors[UnitId(units[5][0] + u)] = 90;
    }
  }

  void expect_sound_kernels_narrowed() {
    const SearchResult result = search(sketch.problem(), evaluator, {});
    const Vector &winner = result.trials.at(result.finalists.at(0)).vector;
    for (int k = 0; k < 8; ++k) EXPECT_EQ(winner[units[k][1]], k == 2 || k == 5 ? Format::fp64 : Format::fp32) << k;
  }
};

TEST_F(EightKernels, EmulationSavesBuilds) {
  evaluator.most_emulated = 80;
  expect_sound_kernels_narrowed();
  EXPECT_LE(evaluator.runs, 3);
}

TEST_F(EightKernels, ChecksThatOnlyPassOrFailStillSteer) {
  evaluator.most_emulated = 80;
  evaluator.gives_sizes = false;
  expect_sound_kernels_narrowed();
}

TEST_F(EightKernels, TheSearchGoesOnByBuildsWhenEmulationRunsOut) {
  evaluator.most_emulated = 3;
  expect_sound_kernels_narrowed();
  EXPECT_EQ(evaluator.emulated, 3);
}

TEST(ErrorReasons, NameTheCheckAndItsMeasuredError) {
  Sketch sketch;
  const UnitId first = sketch.kernel()[0];
  const UnitId second = sketch.kernel()[0];
  sketch.kernel();
  SyntheticEvaluator program(sketch);
  program.most_emulated = 80;
  program.errors = {{first, 400}, {second, 90}};
  program.in_second_check = {first};
  const Problem problem = sketch.problem();
  const SearchResult result = search(problem, program, {});
  const Vector &winner = result.trials.at(result.finalists.at(0)).vector;
  const std::vector<Evidence> evidence = explain(problem, {}, result, winner);
  EXPECT_THAT(evidence[first].reason, AllOf(HasSubstr("emulated as fp32 by itself"), HasSubstr("check 1")));
  EXPECT_THAT(evidence[second].reason, HasSubstr("check 0"));

  std::vector<UnitId> covered;
  for (const Contribution &part : measure_error_budget(problem, program, winner))
    covered.insert(covered.end(), part.units.begin(), part.units.end());
  for (const UnitId u : problem.model.units.ids())
    EXPECT_EQ(std::ranges::count(covered, u), winner[u] == Format::fp32 ? 1 : 0);
}

class EightSources : public testing::Test {
protected:
  Groups groups{.outermost = 8, .of_unit = {0, 1, 2, 3, 4, 5, 6, 7}};
  std::vector<Source> sources;

  EightSources() {
    for (int s = 0; s < 8; ++s) sources.push_back({.unit = UnitId(s), .units = {UnitId(s)}});
  }
};

TEST_F(EightSources, ThatPassOneByOneFailTogether) {
  ErrorModel errors(sources, groups, 1e-5);
  for (int s = 0; s < 8; ++s) errors.observe({s}, {.status = TrialStatus::passed, .error = 0.5});
  errors.update();
  EXPECT_GT(errors.pass_chance({0, 1}), 0.5);
  EXPECT_LT(errors.pass_chance({0, 1, 2, 3, 4, 5, 6, 7}), 0.25);
}

TEST_F(EightSources, AreBlamedByEachCheckApart) {
  ErrorModel errors(sources, groups, 1e-5);
  const auto fails = [&](const std::vector<int> &active, double first, double second) {
    errors.observe(active, {.status = TrialStatus::inaccurate, .error = 300, .errors = {first, second}});
  };
  // Both trials fail by the same amount, and what they share is innocent.
  fails({0, 1, 2}, 300, 0.01);
  fails({1, 2, 3}, 0.01, 300);
  errors.update();
  EXPECT_GT(errors.pass_chance({1, 2}), 0.8);
  EXPECT_LT(errors.pass_chance({0}), 0.1);
  EXPECT_LT(errors.pass_chance({3}), 0.1);
}

TEST_F(EightSources, TheOneThatFailuresShareIsBlamed) {
  ErrorModel errors(sources, groups, 1e-5);
  const Trial failure{.status = TrialStatus::inaccurate, .error = 300};
  errors.observe({0, 1, 2, 3}, failure);
  errors.observe({2, 3, 4, 5}, failure);
  errors.observe({1, 3, 5, 7}, failure);
  errors.update();
  EXPECT_GT(errors.pass_chance({0, 1, 2, 4, 5, 6, 7}), 0.15);
  EXPECT_LT(errors.pass_chance({3}), 0.25);
  EXPECT_LT(errors.pass_chance({0, 1, 2, 3}), 0.001);
}

TEST_F(EightSources, TheOneThatCrashesIsBlamed) {
  ErrorModel errors(sources, groups, 1e-5);
  errors.observe({0, 1}, {.status = TrialStatus::failed, .error = INFINITY});
  errors.observe({1, 2}, {.status = TrialStatus::passed, .error = 0.01});
  errors.update();
  EXPECT_LT(errors.pass_chance({0}), 0.3);
  EXPECT_GT(errors.pass_chance({1}), 0.9);
}

TEST(ErrorModel, OnePassClearsManySuspects) {
  const Groups groups{.outermost = 1, .of_unit = std::vector<int>(200)};
  std::vector<Source> sources(200);
  std::vector<int> all(200);
  for (int s = 0; s < 200; ++s)
    sources[all[s] = s] = {.unit = UnitId(s), .units = {UnitId(s)}, .amplification = s < 40 ? 1e8 : 1};
  ErrorModel errors(sources, groups, 1e-5);
  errors.update();
  EXPECT_GT(errors.burdens()[0], 0.5);
  errors.observe(all, {.status = TrialStatus::passed, .error = 0.001});
  errors.update();
  EXPECT_LT(errors.burdens()[0], 0.01);
  EXPECT_GT(errors.pass_chance(all), 0.99);
}

TEST(ExpertStarts, KeepTheStateOrTheSumsWide) {
  Sketch sketch;
  const UnitId state = sketch.array();
  const UnitId table = sketch.array();
  const UnitId term = sketch.scalar();
  const UnitId flux = sketch.scalar();
  sketch.loop(1e8);
  sketch.store(term, sketch.load(state));
  sketch.store(flux, sketch.apply(Op::math, {sketch.apply(Op::math, {sketch.load(term)})}));
  sketch.store(state, sketch.apply(Op::multiply, {sketch.load(flux), sketch.load(table)}));
  const UnitId sum = sketch.total(state, 1e7);
  const Problem problem = sketch.problem();
  const CostModel cost(problem);
  SyntheticEvaluator evaluator(sketch);
  History history(problem, cost, evaluator, {}, {});
  const SearchOptions options;
  const Groups groups = find_groups(sketch.model, sketch.weights);
  std::vector<std::vector<UnitId>> narrowed;
  for (const Vector &start : expert_starts({problem, options, cost, groups, history, Random(1)},
                                           uniform_vector(sketch.model, Format::fp32))) {
    EXPECT_EQ(start[sum], Format::fp64);
    narrowed.push_back(evaluator.changed(start));
  }
  EXPECT_THAT(narrowed, AllOf(Contains(std::vector{term, flux}), Contains(std::vector{table, term, flux}),
                              Contains(std::vector{state, table, term, flux})));
}

} // namespace
} // namespace mixtune
