// The parts that the search reasons with: weights, groups, hardware, costs and errors.
#include "ga/predict/refit.h"
#include "passes/dataflow/groups.h"
#include "passes/dataflow/sensitivity.h"
#include "support/error.h"
#include "tests/ga/synthetic.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

double narrow_time(const Sketch &sketch) {
  return CostModel(sketch.problem()).time(uniform_vector(sketch.model, Format::fp32));
}

TEST(StaticWeights, MultiplyThroughLoopsAndCalls) {
  const Model model{.nodes = {{.instance = InstanceId(1), .loop = LoopId(1)}, {.instance = InstanceId(0)}},
                    .loops = {{.instance = InstanceId(0)}, {.instance = InstanceId(1)}},
                    .functions = {{.instances = {InstanceId(0)}}, {.instances = {InstanceId(1)}}},
                    .instances = {{.function = FunctionId(0)}, {.function = FunctionId(1)}},
                    .calls = {{.caller = InstanceId(0), .callee = InstanceId(1), .loop = LoopId(0)}}};
  const Weights weights = static_weights(model);
  EXPECT_EQ(weights.nodes[0].count, 32 * 32);
  EXPECT_EQ(weights.nodes[1].count, 1);
}

TEST(StaticWeights, CountALaunchAsLoopsOverItsThreads) {
  const Model model{.nodes = {{.instance = InstanceId(1)}},
                    .functions = {{.instances = {InstanceId(0)}}, {.instances = {InstanceId(1)}, .kernel = true}},
                    .instances = {{.function = FunctionId(0)}, {.function = FunctionId(1)}},
                    .calls = {{.caller = InstanceId(0), .callee = InstanceId(1)}}};
  EXPECT_EQ(static_weights(model).nodes[0].count, 32 * 32 * 32);
}

TEST(Groups, FollowHotFlowsAndSplitDownToUnits) {
  Sketch sketch;
  const std::vector<UnitId> field = sketch.kernel();
  const UnitId sum = sketch.total(field[1], 1e5);
  const UnitId pinned = sketch.kernel(10).front();
  sketch.model.units[pinned].pin = Pin{};
  const Groups groups = find_groups(sketch.model, sketch.weights);
  EXPECT_EQ(groups.all.front().units, field);
  EXPECT_NE(groups.of_unit[sum], 0);
  EXPECT_EQ(groups.of_unit[pinned], none);
  for (const Group &group : groups.all) EXPECT_EQ(group.children.empty(), group.units.size() == 1);
}

TEST(Groups, CondenseCyclesInTheOrderOfFlow) {
  const Model model{.units = List<Unit>(4)};
  const std::vector<UnitId> u = model.units.ids();
  const std::vector<int> component = condense(model, {{u[3], u[1]}, {u[1], u[2]}, {u[2], u[1]}, {u[2], u[0]}});
  EXPECT_THAT(component, testing::ElementsAre(2, 1, 1, 0));
}

TEST(Hardware, ShippedProfilesSurviveWritingAndReading) {
  for (const std::string &name : hardware_names()) {
    const std::string text = to_toml(load_hardware(name));
    EXPECT_EQ(parse_hardware(text, "copy").name, name);
    EXPECT_EQ(to_toml(parse_hardware("\xEF\xBB\xBF" + text, "copy")), text);
  }
}

TEST(Hardware, NamesThePlaceAndCauseOfAFault) {
  const auto fault = [](const std::string &from, const std::string &to) -> std::string {
    std::string text = to_toml(load_hardware("cpu"));
    try {
      parse_hardware(text.replace(text.find(from), from.size(), to), "host.toml");
    } catch (const Error &error) {
      return error.message();
    }
    return "accepted";
  };
  EXPECT_THAT(fault("format = 1", "format = 2"), HasSubstr("from a newer mixtune"));
  EXPECT_THAT(fault("gigahertz", "gigaherz"), HasSubstr("host.toml:4: error: unknown key 'gigaherz'"));
  EXPECT_THAT(fault("gigahertz = ", "gigahertz = -"), HasSubstr("not negative"));
  EXPECT_THAT(fault("iteration", "#"), HasSubstr("'iteration' is missing"));
  EXPECT_THAT(fault("math = [", "math = [1, "), HasSubstr("two numbers"));
  EXPECT_THAT(fault("fused = true", "fused = 1"), HasSubstr("true or false"));
  EXPECT_THAT(fault("[[32768", "[[1e12"), HasSubstr("must rise"));
  EXPECT_THAT(fault("[scalar]", "[scalar"), HasSubstr("host.toml:"));
  EXPECT_THROW(load_hardware("no-such-machine"), Error);
}

TEST(CostModel, AVectorisedLoopGainsAndAScalarOneInCacheDoesNot) {
  Sketch sketch;
  sketch.kernel();
  EXPECT_NEAR(narrow_time(sketch), 0.45, 0.07);
  sketch.weights.loops[0].vectorized = false;
  for (NodeWeight &node : sketch.weights.nodes) node.footprint = 1000;
  EXPECT_NEAR(narrow_time(sketch), 1, 0.01);
  EXPECT_LT(early_verdict(sketch.problem()).best_speedup, 1.01);
  EXPECT_GT(early_verdict(sketch.problem()).ceiling, 1.3);
  for (NodeWeight &node : sketch.weights.nodes) node.footprint = 1e9;
  EXPECT_LT(narrow_time(sketch), 0.85);
}

TEST(CostModel, CastsMakeAHalfNarrowedLoopSlower) {
  Sketch sketch;
  const std::vector<UnitId> units = sketch.kernel();
  Vector vector = original_vector(sketch.model);
  vector[units[3]] = Format::fp32;
  EXPECT_GT(CostModel(sketch.problem()).time(vector), 1.2);
}

TEST(CostModel, AnOrderedSumGainsOnlyIfTheCompilerMayReorderIt) {
  Sketch sketch;
  sketch.total(sketch.array(), 1e8);
  sketch.weights.loops[0].vectorized = true;
  EXPECT_GT(narrow_time(sketch), 0.95);
  sketch.model.commands.push_back({.arguments = {"gcc", "-ffast-math"}});
  EXPECT_LT(narrow_time(sketch), 0.6);
}

TEST(CostModel, ASumThatIsRoundedAfterEachTermLosesItsVectors) {
  Sketch sketch;
  const UnitId sum = sketch.total(sketch.array(), 1e8);
  sketch.weights.loops[0].vectorized = true;
  sketch.model.commands.push_back({.arguments = {"gcc", "-ffast-math"}});
  Vector vector = original_vector(sketch.model);
  vector[sum] = Format::fp32;
  EXPECT_GT(CostModel(sketch.problem()).time(vector), 5);
}

TEST(CostModel, AShortArrayStaysInTheCacheWhileALongOnePasses) {
  Sketch sketch;
  const UnitId matrix = sketch.array();
  const UnitId row = sketch.array();
  sketch.loop(1e8);
  for (const UnitId unit : {matrix, row}) sketch.apply(Op::sink, {sketch.load(unit)});
  sketch.weights.nodes[0].footprint = 1e9;
  sketch.weights.nodes[2].footprint = 1e3;
  const auto saved = [&](UnitId unit) {
    Vector vector = original_vector(sketch.model);
    vector[unit] = Format::fp32;
    return 1 - CostModel(sketch.problem()).time(vector);
  };
  EXPECT_GT(saved(matrix), 5 * saved(row));
}

TEST(CostModel, AnElementIsLoadedOnceHoweverOftenItIsNamed) {
  Sketch sketch;
  const UnitId data = sketch.array();
  for (const double second_address : {4096, 4104}) {
    sketch.loop(1e8);
    for (const double address : {4096.0, second_address}) {
      const NodeId load = sketch.load(data);
      sketch.model.nodes[load].place.column = load;
      sketch.weights.nodes[load].address = address;
      sketch.apply(Op::sink, {load});
    }
  }
  const CostModel cost(sketch.problem());
  EXPECT_LT(cost.regions()[0].time_share, 0.8 * cost.regions()[1].time_share);
}

TEST(CostModel, TimeSpentElsewhereLowersTheVerdict) {
  Sketch sketch;
  sketch.kernel();
  const Verdict alone = early_verdict(sketch.problem());
  EXPECT_GT(alone.best_speedup, 1.8);
  EXPECT_EQ(alone.narrowable_share, 1);
  ASSERT_EQ(alone.hot_spots.size(), 1);
  EXPECT_EQ(alone.hot_spots[0].place.line, 1);
  sketch.weights.seconds = 100;
  EXPECT_LT(early_verdict(sketch.problem()).ceiling, 1.01);
}

TEST(CostModel, SamplesChargeALibrarysTimeToItsDataAndLeaveTheRestFixed) {
  Sketch sketch;
  sketch.kernel(1e5);
  const UnitId data = sketch.array();
  sketch.loop(100, false);
  Node &call = sketch.model.nodes[sketch.load(data)];
  call.op = Op::library;
  call.place = {FileId(0), 3, 1};
  for (Loop &loop : sketch.model.loops) loop.last_line = loop.place.line;
  EXPECT_EQ(early_verdict(sketch.problem()).hot_spots.at(0).place.line, 1);

  // Line 9 prints.
  sketch.weights.samples = {{{FileId(0), 1}, 5}, {{FileId(0), 3}, 30, 45}, {{FileId(0), 9}, 0, 20}};
  sketch.weights.seconds_per_sample = 0.01;
  sketch.weights.seconds = 1;
  const Verdict verdict = early_verdict(sketch.problem());
  EXPECT_EQ(verdict.hot_spots.at(0).place.line, 3);
  EXPECT_NEAR(verdict.hot_spots.at(0).time_share, 0.75, 0.01);
  EXPECT_NEAR(verdict.explained_share.value(), 0.8, 0.01);
  EXPECT_GT(verdict.best_speedup, 1.3);

  // Samples with no caller belong to a routine only if one ran.
  sketch.weights.samples = {{{FileId(0), 1}, 5}, {{}, 0, 95}};
  EXPECT_NEAR(early_verdict(sketch.problem()).explained_share.value(), 0.05, 0.01);
  sketch.model.routine_calls.push_back({.node = NodeId(&call - sketch.model.nodes.data()), .order = 1});
  EXPECT_NEAR(early_verdict(sketch.problem()).hot_spots.at(0).time_share, 0.95, 0.01);
}

TEST(CostModel, TheAmptGaTableHalvesOperationsAndChargesFourForACast) {
  Sketch sketch;
  sketch.hardware = load_hardware("ampt-ga");
  const std::vector<UnitId> units = sketch.kernel();
  EXPECT_NEAR(narrow_time(sketch), 0.5, 1e-6);
  Vector vector = original_vector(sketch.model);
  vector[units[1]] = Format::fp32;
  EXPECT_NEAR(CostModel(sketch.problem()).time(vector), (3 + 4) / 3.0, 1e-6);
}

/// Savings in two regions, of which the first has this share of the time in narrowed variables.
Effects saving(double first, double second, double narrowed = 0) {
  return {{.total = first + second, .by_region = {first, second}, .unpriced_by_region = {0, 0}}, narrowed};
}

Trial timed(double cost, double noise) { return {.status = TrialStatus::passed, .cost = cost, .cost_noise = noise}; }

TEST(TimeModel, LearnsWhichRegionDoesNotGain) {
  TimeModel times;
  const double doubt = times.spread(saving(0.25, 0), saving(0, 0));
  times.observe(saving(0.25, 0), timed(1, 0.01));
  times.observe(saving(0, 0.25), timed(0.7, 0.01));
  EXPECT_NEAR(times.predict(saving(0.25, 0.25)), 0.7, 0.03);
  EXPECT_NEAR(times.predict(saving(0.25, 0)), 1, 0.03);
  EXPECT_LT(times.spread(saving(0.25, 0), saving(0, 0)), doubt / 5);
}

TEST(TimeModel, BelievesAGainThatTheCostModelMissed) {
  TimeModel times;
  times.observe(saving(0.05, 0, 1), timed(0.77, 0.05));
  EXPECT_NEAR(times.predict(saving(0.05, 0, 1)), 0.77, 0.02);
}

TEST(TimeModel, TellsTwinsApartOnlyByAClearDifference) {
  for (const double noise : {0.2, 0.01}) {
    TimeModel times;
    times.observe(saving(0.3, 0), timed(0.6, noise));
    times.observe(saving(0.3, 0), timed(0.8, noise));
    EXPECT_NEAR(times.estimate(saving(0.3, 0), timed(0.8, noise)) - times.estimate(saving(0.3, 0), timed(0.6, noise)),
                noise > 0.1 ? 0 : 0.2, 0.01);
  }
}

TEST(Sensitivity, SuspectsCancellationUnlessItIsAbsorbedAgain) {
  Sketch sketch;
  const UnitId position = sketch.array();
  const UnitId field = sketch.array();
  const UnitId distance = sketch.scalar();
  sketch.loop(1000);
  sketch.store(distance, sketch.apply(Op::add, {sketch.load(position, 1e5), sketch.load(position, 1e5)}, 1));
  const NodeId change = sketch.apply(Op::add, {sketch.load(field), sketch.load(field)}, 1e-5);
  sketch.store(field, sketch.apply(Op::add, {change, sketch.load(field)}));
  sketch.print(distance);
  sketch.print(field);
  const std::vector<Source> sources = find_sources(sketch.model, sketch.weights);
  EXPECT_EQ(sources[position].weakness, Weakness::cancellation);
  EXPECT_NEAR(sources[position].amplification, 1e5, 1);
  EXPECT_EQ(sources[field].weakness, Weakness::nothing);
}

TEST(Sensitivity, TellsAGeneratorsMultiplierFromALargeConstant) {
  Sketch sketch;
  const UnitId multiplier = sketch.scalar();
  const UnitId speed = sketch.scalar();
  sketch.loop(1000);
  sketch.apply(Op::sink, {sketch.apply(Op::add, {sketch.load(multiplier), sketch.constant()}, 1e3)});
  sketch.apply(Op::sink, {sketch.load(speed)});
  for (const int load : {0, 4})
    sketch.weights.nodes[load].values = {
        .samples = 9, .largest = 1220703125, .smallest = 1220703125, .mean = 1220703125, .large_integers = 9};
  const std::vector<Source> sources = find_sources(sketch.model, sketch.weights);
  EXPECT_EQ(sources[multiplier].weakness, Weakness::large_integers);
  EXPECT_EQ(sources[speed].weakness, Weakness::nothing);
}

} // namespace
} // namespace mixtune
