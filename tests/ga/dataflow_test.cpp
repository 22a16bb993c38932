// The solver, and the reach of the analyses on it.
#include "passes/dataflow/hazards/families.h"
#include "passes/dataflow/sensitivity.h"
#include "support/error.h"
#include "tests/ga/synthetic.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

/// Scalars that are each a copy of the one before. The loads and stores between its ends number 6,000.
struct LongChain : testing::Test {
  Sketch sketch;
  UnitId first = sketch.scalar();
  UnitId last = first;

  LongChain() {
    sketch.loop(1000);
    for (int link = 0; link < 3000; ++link) {
      const UnitId next = sketch.scalar();
      sketch.store(next, sketch.load(std::exchange(last, next)));
    }
  }

  NodeId subtract(UnitId from, double size) {
    const NodeId difference = sketch.apply(Op::add, {sketch.load(from), sketch.load(from)}, size);
    sketch.model.nodes[difference].role = Role::subtraction;
    return difference;
  }

  void convert_last() { sketch.model.nodes[sketch.apply(Op::sink, {sketch.load(last)})].role = Role::to_integer; }

  std::vector<Hazard> hazards_of(HazardKind kind) {
    std::vector<Hazard> hazards = find_hazards(sketch.model, sketch.weights);
    std::erase_if(hazards, [&](const Hazard &hazard) { return hazard.kind != kind; });
    return hazards;
  }
};

TEST_F(LongChain, ShowsAHazardFarFromItsCause) {
  const NodeId difference = subtract(sketch.array(), 0.01);
  sketch.store(first, difference);
  const NodeId dividend = sketch.constant();
  const NodeId divisor = sketch.load(last);
  sketch.apply(Op::sink, {sketch.apply(Op::divide, {dividend, divisor})});
  const std::vector<Hazard> hazards = hazards_of(HazardKind::domain);
  ASSERT_EQ(hazards.size(), 1);
  EXPECT_EQ(hazards.front().node, divisor);
  EXPECT_TRUE(hazards.front().part.operations.contains(difference));
}

TEST_F(LongChain, IsKeptWideAsAWhole) {
  convert_last();
  const std::vector<Hazard> hazards = hazards_of(HazardKind::integer);
  ASSERT_EQ(hazards.size(), 1);
  EXPECT_TRUE(hazards.front().part.units.contains(first));
}

TEST_F(LongChain, StopsWithAMessageIfTheHazardsCannotBeHeld) {
  convert_last();
  convert_last();
  std::vector<Hazard> hazards;
  EXPECT_THAT([&] { find_integers(Dataflow(sketch.model, sketch.weights, 5000), hazards); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("too many hazards")));
}

TEST_F(LongChain, CarriesSensitivityToItsStart) {
  sketch.apply(Op::sink, {subtract(last, 1e-4)});
  EXPECT_DOUBLE_EQ(find_sources(sketch.model, sketch.weights)[0].amplification, 1e4);
}

TEST(Solver, TakesEachEdgeOnceThroughASharedStorage) {
  Sketch sketch;
  const UnitId shared = sketch.array();
  sketch.loop(10);
  for (int statement = 0; statement < 100; ++statement) sketch.store(shared, sketch.load(shared));
  const ValueGraph<UnitId> graph = value_graph(sketch.model);
  int steps = 0;
  Solver<bool> solver(graph, {}, [&](Vertex<UnitId>, Vertex<UnitId>, bool) { return ++steps > 0; });
  solver.add(NodeId(0), true);
  solver.run();
  EXPECT_EQ(solver.reached().size(), 200);
  EXPECT_EQ(steps, 300);
}

TEST(Feedback, IsToldApartForMoreBuffersThanOneSolveFollows) {
  Sketch sketch;
  const UnitId other = sketch.array();
  sketch.loop(10);
  std::set<NodeId> relaxations;
  for (int buffer = 0; buffer < 200; ++buffer) {
    const UnitId state = sketch.array();
    const UnitId term = sketch.scalar();
    const UnitId copy = sketch.scalar();
    sketch.store(copy, sketch.load(buffer % 3 == 0 ? state : other));
    sketch.store(term, sketch.apply(Op::multiply, {sketch.load(other), sketch.load(copy)}));
    const NodeId addition = sketch.apply(Op::add, {sketch.load(state), sketch.load(term)});
    sketch.store(state, addition);
    if (buffer % 3 == 0) relaxations.insert(sketch.model.nodes[addition].parent);
  }
  const Dataflow flow(sketch.model, sketch.weights);
  EXPECT_EQ(find_feedback(flow, list_accumulations(flow)), relaxations);
}

} // namespace
} // namespace mixtune
