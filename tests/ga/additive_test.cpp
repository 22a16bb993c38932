// The search on programs whose errors add up, and whose times are not the cost model's.
#include "tests/ga/additive.h"

#include "ga/contributions.h"
#include "ga/expert_starts.h"
#include "ga/predict/error_model.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

struct Means {
  double share = 0;
  double runs = 0;
};

Means search_six(const SearchOptions &options, bool gives_sizes, int most_emulated) {
  constexpr unsigned seeds = 6;
  Means means;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    AdditiveProgram program(8, seed);
    program.gives_sizes = gives_sizes;
    program.most_emulated = most_emulated;
    means.share += program.share_of_gain(search(program.sketch.problem(), program, options)) / seeds;
    means.runs += static_cast<double>(program.runs) / seeds;
    EXPECT_LE(program.emulated, most_emulated);
  }
  return means;
}

TEST(AdditiveErrors, EmulationFindsTheGainInFewerBuilds) {
  const Means emulating = search_six({}, true, 80);
  EXPECT_GT(emulating.share, 0.85);
  EXPECT_LT(emulating.runs, 9);
  EXPECT_LT(emulating.runs, search_six({}, true, 0).runs);
}

TEST(AdditiveErrors, ChecksThatOnlyPassOrFailStillSteer) { EXPECT_GT(search_six({}, false, 80).share, 0.8); }

TEST(AdditiveErrors, TheSearchGoesOnByBuildsWhenEmulationRunsOut) { EXPECT_GT(search_six({}, true, 5).share, 0.7); }

TEST(AdditiveErrors, AmptGaFindsMostOfTheGainWithManyMoreBuilds) {
  const Means ampt = search_six({.strategy = "ampt-ga"}, true, 0);
  EXPECT_GT(ampt.share, 0.7);
  EXPECT_GT(ampt.runs, 20);
}

TEST(AdditiveErrors, AReasonNamesTheCheckAndItsMeasuredError) {
  AdditiveProgram program(3, 1);
  std::ranges::fill(program.errors, std::array{0.01, 0.01});
  program.errors[0] = {0.01, 400};
  program.errors[6] = {90, 0.01};
  const Problem problem = program.sketch.problem();
  const SearchResult result = search(problem, program, {});
  const Vector &winner = result.trials.at(result.finalists.at(0)).vector;
  const std::vector<Evidence> evidence = explain(problem, {}, result, winner);
  EXPECT_THAT(evidence[0].reason, AllOf(HasSubstr("emulated as fp32 by itself"), HasSubstr("check 1")));
  EXPECT_THAT(evidence[6].reason, HasSubstr("check 0"));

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
  EXPECT_GT(errors.pass_chance({0, 1}, {}), 0.5);
  EXPECT_LT(errors.pass_chance({0, 1, 2, 3, 4, 5, 6, 7}, {}), 0.1);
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
  EXPECT_GT(errors.pass_chance({1, 2}, {}), 0.8);
  EXPECT_LT(errors.pass_chance({0}, {}), 0.1);
  EXPECT_LT(errors.pass_chance({3}, {}), 0.1);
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
