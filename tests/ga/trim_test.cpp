// The price of a patch's lines, and the reasons that it gives.
#include "ga/explain/wide_reasons.h"
#include "ga/polish/trim.h"
#include "tests/ga/synthetic.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

/// Whether the winner narrows a lesser kernel, which has about 1% of the time and takes so many lines.
bool narrows_lesser_kernel(int lines) {
  Sketch sketch;
  sketch.kernel();
  const std::vector<UnitId> lesser = sketch.kernel(1e6);
  sketch.model.functions.front().declarations.emplace_back();
  sketch.model.instances.push_back({.function = FunctionId(0), .buffers = {UnitId(lesser[0]), UnitId(lesser[1])}});
  SyntheticEvaluator evaluator(sketch);
  evaluator.noise = 0;
  evaluator.patch_lines = [&](const Vector &vector) { return vector[lesser[0]] == Format::fp32 ? 4 + lines : 4; };
  const SearchResult result = search(sketch.problem(), evaluator, {});
  return result.trials[result.finalists.at(0)].vector[lesser[0]] == Format::fp32;
}

TEST(Trim, GivesUpALittleTimeForManyLines) {
  EXPECT_TRUE(narrows_lesser_kernel(3));
  EXPECT_FALSE(narrows_lesser_kernel(300));
}

/// Whether a lesser kernel's factor stays narrowed if it is a variable of this kind in this function.
bool narrows_factor(VariableKind kind, const std::string &function) {
  Sketch sketch;
  sketch.kernel();
  const UnitId factor = sketch.kernel(1e6)[2];
  sketch.model.variables[Sketch::variable_of(factor)].kind = kind;
  sketch.model.variables[Sketch::variable_of(factor)].scope = function;
  SyntheticEvaluator evaluator(sketch);
  evaluator.patch_lines = [&](const Vector &vector) { return vector[factor] == Format::fp32 ? 5 : 4; };
  // Only going back with this variable is affordable, and only for a hundred lines or more.
  const auto is_affordable = [&](const Vector &vector, int lines, bool) {
    return vector[factor] == Format::fp64 && std::ranges::count(vector, Format::fp64) == 1 && lines >= 100;
  };
  return trim_patch(sketch.model, sketch.weights, {}, evaluator, uniform_vector(sketch.model, Format::fp32),
                    is_affordable)[factor] == Format::fp32;
}

TEST(Trim, PricesAFloatResultOfAFunctionNamedForDouble) {
  EXPECT_FALSE(narrows_factor(VariableKind::result, "random_double"));
  EXPECT_TRUE(narrows_factor(VariableKind::result, "random_number"));
  EXPECT_TRUE(narrows_factor(VariableKind::local, "random_double"));
}

TEST(Trim, LeavesTheLiteralsOfAStatementThatRunsOnce) {
  Sketch sketch;
  const UnitId factor = sketch.kernel()[2];
  std::vector<UnitId> computes;
  for (const double runs : {1, 50}) {
    sketch.loop(runs, false);
    const NodeId literal = sketch.constant();
    computes.push_back(sketch.store(factor, sketch.apply(Op::multiply, {literal, sketch.load(factor)})));
    sketch.model.sites.push_back({.subject = NodeId(literal)});
    for (Node &node : std::span(sketch.model.nodes).subspan(literal)) node.loop = none;
  }
  SyntheticEvaluator evaluator(sketch);
  const Vector trimmed =
      trim_patch(sketch.model, sketch.weights, {}, evaluator, uniform_vector(sketch.model, Format::fp32),
                 [](const Vector &, int, bool) { return false; });
  EXPECT_EQ(trimmed[computes[0]], Format::fp64);
  EXPECT_NE(trimmed[computes[1]], Format::fp64);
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
