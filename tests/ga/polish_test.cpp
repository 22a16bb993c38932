// The prices of a patch's lines and roundings, and the reasons that it gives.
#include "ga/explain/wide_reasons.h"
#include "ga/utility.h"
#include "tests/ga/synthetic.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

/// Whether the winner narrows a lesser kernel, which has about 2% of the time and takes so many lines.
bool narrows_lesser_kernel(int lines) {
  Sketch sketch;
  sketch.kernel();
  const std::vector<UnitId> lesser = sketch.kernel(2e6);
  SyntheticEvaluator evaluator(sketch);
  evaluator.noise = 0;
  evaluator.patch_lines = [&](const Vector &vector) { return vector[lesser[0]] == Format::fp32 ? 4 + lines : 4; };
  const SearchResult result = search(sketch.problem(), evaluator, {});
  return result.trials[result.finalists.at(0)].vector[lesser[0]] == Format::fp32;
}

TEST(Polish, GivesUpALittleTimeForManyLines) {
  EXPECT_TRUE(narrows_lesser_kernel(3));
  EXPECT_FALSE(narrows_lesser_kernel(3000));
}

TEST(Polish, DoesNotRoundForATrifleEvenIfThatTakesNoLine) {
  Sketch sketch;
  const std::vector<UnitId> field = sketch.kernel();
  sketch.kernel(3e5);
  SyntheticEvaluator evaluator(sketch);
  evaluator.patch_lines = [](const Vector &) { return 1; };
  const SearchResult result = search(sketch.problem(), evaluator, {});
  EXPECT_EQ(evaluator.changed(result.trials[result.finalists.at(0)].vector), field);
}

TEST(Polish, LeavesTheLiteralsOfAColdStatementIfThatSavesALine) {
  for (const int saved : {0, 1}) {
    Sketch sketch;
    const UnitId factor = sketch.kernel()[2];
    sketch.loop(1, false);
    const NodeId literal = sketch.constant();
    const UnitId compute = sketch.store(factor, sketch.apply(Op::multiply, {literal, sketch.load(factor)}));
    sketch.model.sites.push_back({.subject = NodeId(literal)});
    for (Node &node : std::span(sketch.model.nodes).subspan(literal)) node.loop = none;
    SyntheticEvaluator evaluator(sketch);
    evaluator.patch_lines = [&](const Vector &vector) { return vector[compute] == Format::fp64 ? 5 - saved : 5; };
    const SearchResult result = search(sketch.problem(), evaluator, {});
    EXPECT_EQ(result.trials[result.finalists.at(0)].vector[compute], saved == 1 ? Format::fp64 : Format::follow);
  }
}

TEST(Utility, PricesStateAndWhatSteersABranchAboveOtherNumbers) {
  Sketch sketch;
  const std::vector<UnitId> units{sketch.array(), sketch.scalar(), sketch.scalar()};
  sketch.loop(1000);
  sketch.store(units[0], sketch.load(units[2]));
  sketch.apply(Op::compare, {sketch.load(units[1]), sketch.constant()});
  const Problem problem = sketch.problem();
  const CostModel cost(problem);
  SyntheticEvaluator evaluator(sketch);
  History history(problem, cost, evaluator, {}, {});
  const SearchOptions options;
  const Groups groups = find_groups(sketch.model, sketch.weights);
  const SearchContext context{problem, options, cost, groups, history, Random(1)};
  Appraiser appraiser(context);
  std::vector<double> prices;
  for (const UnitId unit : units) {
    Vector vector = original_vector(sketch.model);
    vector[unit] = Format::fp32;
    prices.push_back(appraiser.appraise(vector).price);
  }
  EXPECT_GT(prices[2], 0);
  EXPECT_GT(prices[0], 2 * prices[2]);
  EXPECT_GT(prices[1], 2 * prices[2]);
}

TEST(WideReasons, AreOnlyThoseThatAreKnown) {
  Sketch sketch;
  for (int i = 0; i < 7; ++i) sketch.scalar();
  const std::vector<UnitId> u = sketch.model.units.ids();
  sketch.model.units[u[0]].pin = {.reason = "a clock's value reaches it"};
  sketch.model.units[u[1]].pin = {.reason = "'keep' lists it"};
  Problem problem = sketch.problem();
  problem.hazards = {{.kind = HazardKind::sum, .part = {.units = {u[2]}}, .kept = true}, {.part = {.units = {u[3]}}}};
  const Trial failure{.status = TrialStatus::inaccurate, .error = 9};
  EXPECT_THAT(find_wide_reasons(problem, {.contributions = {{{u[4]}, failure}, {{u[5], u[6]}, failure}}}),
              testing::ElementsAre("a clock's value reaches it", "", "", "", "it fails a check when emulated in float",
                                   "", ""));
}

} // namespace
} // namespace mixtune
