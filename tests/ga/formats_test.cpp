// 16-bit formats, the objective `memory` and widening, against the synthetic evaluator.
#include "passes/dataflow/ranges.h"
#include "tests/ga/synthetic.h"

#include <cmath>
#include <gmock/gmock.h>

namespace mixtune {
namespace {

/// Values spread evenly over the exponents from `low` up to `high`.
ValueRange spread(int low, int high) {
  ValueRange range{.samples = 100, .largest = std::ldexp(1, high), .smallest = std::ldexp(1, low), .mean = 1};
  for (int exponent = low; exponent < high; ++exponent)
    range.histogram.at((exponent - mixtune_lowest_exponent) / mixtune_bin_octaves) += 1;
  return range;
}

TEST(Ranges, GiveTheShareLostAndAScaleThatFits) {
  EXPECT_TRUE(fits(spread(-20, 15), Format::fp16));
  EXPECT_FALSE(fits(spread(-32, -16), Format::fp16));
  EXPECT_TRUE(fits(spread(-32, -16), Format::bf16));
  EXPECT_DOUBLE_EQ(share_lost_in_fp16(spread(-32, -16)), 0.5);
  EXPECT_EQ(scale_for_fp16(spread(-32, -16)), 28);
  EXPECT_DOUBLE_EQ(share_lost_in_fp16(spread(12, 28)), 0.75);
  EXPECT_EQ(scale_for_fp16(spread(12, 28)), -16);
  EXPECT_EQ(scale_for_fp16(spread(-40, 20)), std::nullopt);
  EXPECT_FALSE(fits({.samples = 1, .largest = 1e39}, Format::bf16));
  EXPECT_TRUE(fits({}, Format::fp16));
}

/// Three float arrays, each in a loop of its own, on a GPU.
class ThreeArrays : public testing::Test {
protected:
  Sketch sketch{.hardware = load_hardware("a100")};
  std::vector<UnitId> arrays;

  ThreeArrays() {
    for (int i = 0; i < 3; ++i) {
      arrays.push_back(sketch.array(Format::fp32));
      sketch.model.units.back().packable = true;
      sketch.loop(1e6);
      sketch.apply(Op::sink, {sketch.load(arrays.back())});
    }
    for (Node &node : sketch.model.nodes) node.original = Format::fp32;
  }

  [[nodiscard]] Problem problem(ObjectiveKind objective = ObjectiveKind::time) const {
    return {sketch.model, sketch.weights, sketch.hardware, objective, {Format::fp32, Format::fp16, Format::bf16}};
  }

  [[nodiscard]] static Vector winner(const SearchResult &result) {
    return result.trials.at(result.finalists.at(0)).vector;
  }
};

TEST_F(ThreeArrays, StayAsTheyAreUnlessTheFormatsAreListed) {
  SyntheticEvaluator evaluator(sketch);
  EXPECT_THAT(search(sketch.problem(), evaluator, {}).trials, testing::IsEmpty());
}

TEST_F(ThreeArrays, ArePackedAsRangeAndErrorAllow) {
  sketch.weights.nodes[2].values = spread(-32, -16);
  SyntheticEvaluator evaluator(sketch);
  evaluator.noise = 0.001;
  evaluator.errors[arrays[2]] = 40;
  const SearchResult result = search(problem(), evaluator, {});
  EXPECT_EQ(winner(result), (Vector{Format::fp16, Format::bf16, Format::fp32}));
  for (const TrialRecord &record : result.trials) EXPECT_NE(record.vector[arrays[1]], Format::fp16);

  const std::vector<Evidence> evidence = explain(problem(), {}, result, winner(result));
  EXPECT_EQ(evidence[arrays[1]].lost_in_fp16, 0.5);
  EXPECT_EQ(evidence[arrays[1]].scale_exponent, 28);
  EXPECT_THAT(evidence[arrays[2]].reason, testing::HasSubstr("as fp16 it failed, by at least 40 times"));
}

TEST_F(ThreeArrays, PayForTheirConversions) {
  const Vector packed(3, Format::fp16);
  EXPECT_LT(CostModel(problem()).time(packed), 0.6);
  sketch.hardware.fp16 = {.load = 1};
  EXPECT_GT(CostModel(problem()).time(packed), 2);
}

TEST_F(ThreeArrays, CountByTheirBytesWhenMemoryIsTheObjective) {
  sketch.weights.nodes[0].count = 1;
  sketch.weights.nodes[0].footprint = 6e6;
  sketch.weights.peak_bytes = 1e7;
  EXPECT_DOUBLE_EQ(CostModel(problem(ObjectiveKind::memory)).time({Format::bf16, Format::fp32, Format::fp32}), 0.7);
}

} // namespace
} // namespace mixtune
