// Widening, against evaluators that build nothing.
#include "ga/polish/safeguards.h"
#include "ga/widen/wide_view.h"
#include "tests/ga/synthetic.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

/// Fails unless each of `needed` is wide. It can emulate, and counts what it builds.
class NeedsSomeWide : public Evaluator {
public:
  NeedsSomeWide(const Problem &problem, std::vector<UnitId> needed, bool emulates)
      : problem_(problem), cost_(problem), needed_(std::move(needed)), emulates_(emulates) {}

  std::vector<Trial> evaluate(const Batch &batch) override {
    builds += static_cast<int>(batch.candidates.size());
    return emulate(batch.candidates, batch.phase);
  }

  [[nodiscard]] int emulation_width() const override { return emulates_ ? 1 : 0; }

  std::vector<Trial> emulate(std::span<const Vector> candidates, Phase /*phase*/) override {
    std::vector<Trial> trials;
    for (const Vector &vector : candidates) {
      const bool passes = std::ranges::all_of(needed_, [&](UnitId unit) { return vector[unit] == Format::fp64; });
      trials.push_back({.status = passes ? TrialStatus::passed : TrialStatus::inaccurate,
                        .error = passes ? 0.1 : 30,
                        .cost = cost_.time(vector),
                        .cost_noise = 0.001});
    }
    return trials;
  }

  int patch_size(const Vector &vector) override { return static_cast<int>(widened(vector).size()); }

  [[nodiscard]] std::vector<UnitId> widened(const Vector &vector) const {
    std::vector<UnitId> units = problem_.model.units.ids();
    std::erase_if(units, [&](UnitId unit) { return vector[unit] == problem_.origin->vector[unit]; });
    return units;
  }

  int builds = 0;

private:
  const Problem &problem_;
  CostModel cost_;
  std::vector<UnitId> needed_;
  bool emulates_;
};

/// A float program: three hot loops, each over an array of its own, and forty numbers that are computed once.
class FloatProgram : public testing::Test {
protected:
  FloatProgram() {
    for (int i = 0; i < 3; ++i) {
      const UnitId array = arrays.emplace_back(sketch.array(Format::fp32));
      sketch.loop(1e8);
      sketch.store(array, sketch.apply(Op::multiply, {sketch.load(array), sketch.load(array)}));
    }
    sketch.loop(1, false);
    for (int i = 0; i < 40; ++i)
      sketch.store(numbers.emplace_back(sketch.scalar(Format::fp32)), sketch.load(arrays[0]));
    for (Node &node : sketch.model.nodes) node.original = Format::fp32;
    reference = widest_vector(sketch.model, false);
  }

  Problem problem() {
    view = make_wide_view(sketch.model, sketch.weights, reference, widest_vector(sketch.model, false));
    return {.model = view.model, .weights = view.weights, .hardware = sketch.hardware, .origin = &view.origin};
  }

  static Vector winner(const SearchResult &result) { return result.trials.at(result.finalists.at(0)).vector; }

  Sketch sketch;
  std::vector<UnitId> arrays;
  std::vector<UnitId> numbers;
  Vector reference;
  WideView view;
};

TEST_F(FloatProgram, IsWidenedOnlyWhereTheErrorIs) {
  const Problem wide = problem();
  for (const bool emulates : {true, false}) {
    NeedsSomeWide evaluator(wide, {arrays[1], numbers[17]}, emulates);
    const SearchResult result = search(wide, evaluator, {});
    EXPECT_THAT(evaluator.widened(winner(result)), testing::ElementsAre(arrays[1], numbers[17]));
    EXPECT_LE(evaluator.builds, emulates ? 6 : 40);
    EXPECT_THAT(explain(wide, {}, result, winner(result))[numbers[17]].reason, testing::HasSubstr("at least 30 times"));
  }
}

/// The first run is disturbed.
class SlowAtFirst : public NeedsSomeWide {
public:
  using NeedsSomeWide::NeedsSomeWide;

  std::vector<Trial> evaluate(const Batch &batch) override {
    const bool is_first = builds == 0;
    std::vector<Trial> trials = NeedsSomeWide::evaluate(batch);
    if (is_first) trials.front().cost = 1.3;
    return trials;
  }
};

TEST_F(FloatProgram, IsNotDismissedForOneSlowRunThatFailsItsChecks) {
  const Problem wide = problem();
  SlowAtFirst evaluator(wide, {numbers[3]}, true);
  // No prediction reaches this gain, so only the runs speak for the program.
  search(wide, evaluator, {.min_gain = 10});
  EXPECT_GT(evaluator.builds, 1);
}

TEST_F(FloatProgram, IsRepairedByItsWidenedCopyWhenThereIsNoRoomToSearch) {
  const Problem wide = problem();
  NeedsSomeWide evaluator(wide, {arrays[1]}, false);
  EXPECT_EQ(winner(search(wide, evaluator, {.max_candidates = 1, .widen = true})), reference);
}

TEST_F(FloatProgram, CountsTheGainOfPinnedArraysAndNeverWidensThem) {
  for (const UnitId array : arrays) sketch.model.units[array].pin = Pin{"its size is written out"};
  const Problem wide = problem();
  EXPECT_LT(CostModel(wide).time(view.origin.vector), 0.7);

  NeedsSomeWide evaluator(wide, {arrays[1]}, true);
  const SearchResult result = search(wide, evaluator, {});
  EXPECT_THAT(result.finalists, testing::IsEmpty());
  EXPECT_THAT(result.reason, testing::HasSubstr("even with everything widened"));
  EXPECT_EQ(evaluator.builds, 2);
}

TEST_F(FloatProgram, SpendsLinesOnlyOnLikelyHazardsThatCanBeKept) {
  sketch.model.units[numbers[2]].pin = Pin{"a library exports it"};
  Problem wide = problem();
  wide.hazards = {{.concern = Concern::likely, .part = {.units = {numbers[0]}}},
                  {.concern = Concern::possible, .part = {.units = {numbers[1]}}},
                  {.concern = Concern::likely, .part = {.units = {numbers[2], numbers[3]}}}};
  choose_safeguards(wide, 1.03, std::vector<bool>(reference.size()), wide.hazards);
  NeedsSomeWide evaluator(wide, {}, true);
  EXPECT_THAT(evaluator.widened(winner(search(wide, evaluator, {}))), testing::ElementsAre(numbers[0]));
}

/// One unit is slow in fp64, whatever the cost model says.
class SlowIfWide : public NeedsSomeWide {
public:
  SlowIfWide(const Problem &problem, UnitId slow, double time)
      : NeedsSomeWide(problem, {}, false), slow_(slow), time_(time) {}

  std::vector<Trial> evaluate(const Batch &batch) override {
    std::vector<Trial> trials = NeedsSomeWide::evaluate(batch);
    for (std::size_t i = 0; i < trials.size(); ++i)
      trials[i].cost = batch.candidates[i][slow_] == Format::fp64 ? time_ : 0.5;
    return trials;
  }

private:
  UnitId slow_;
  double time_;
};

TEST_F(FloatProgram, GivesUpOnlyTheSafeguardsThatProveTooDear) {
  Problem wide = problem();
  wide.hazards = {{.part = {.units = {numbers[0]}}, .kept = true}, {.part = {.units = {arrays[0]}}, .kept = true}};
  SlowIfWide cheap(wide, arrays[0], 0.55);
  EXPECT_THAT(cheap.widened(winner(search(wide, cheap, {}))), testing::ElementsAre(arrays[0], numbers[0]));
  SlowIfWide dear(wide, arrays[0], 0.95);
  EXPECT_THAT(dear.widened(winner(search(wide, dear, {}))), testing::ElementsAre(numbers[0]));
}

} // namespace
} // namespace mixtune
