// The rule that ends a confirmation's timing, on simulated machines. Times here are made up, never measured.
#include "tool/measure/timing/sequential.h"
#include "tool/measure/timing/speedup.h"

#include <bit>
#include <gmock/gmock.h>
#include <sstream>

namespace mixtune {
namespace {

using Random = std::mt19937_64;

constexpr double min_gain = 1.03;

/// Makes up pairs of runs. A test overrides what it needs.
struct Machine {
  double speedup = 1;
  double seconds = 0.3;
  std::function<double(Random &)> noise = [](Random &random) { return std::lognormal_distribution(0.0, 0.02)(random); };
  double second_build = 1;                                           ///< Its time over the first build's.
  std::function<bool(int)> busy = [](int /*run*/) { return false; }; ///< By the number of the run.
  bool load_shows = true;
  double original_when_busy = 1.8; ///< What a load multiplies its time by.
  double tuned_when_busy = 1.8;

  Random random{1};
  int runs = 0;

  Speedup confirm(int earlier_tries = 0) {
    const auto take_pair = [&](PairOrder order) {
      const bool on_original = busy(runs + (order.tuned_first ? 1 : 0));
      const bool on_tuned = busy(runs + (order.tuned_first ? 0 : 1));
      runs += 2;
      const double original =
          seconds * noise(random) * (order.second_build ? second_build : 1) * (on_original ? original_when_busy : 1);
      const double tuned = seconds / speedup * noise(random) * (on_tuned ? tuned_when_busy : 1);
      const double others = load_shows ? (on_original ? 0.35 : 0) + (on_tuned ? 0.35 : 0) : 0;
      return TimedPair{{original}, {tuned}, original, tuned, {.others = others}};
    };
    return sample_speedup(take_pair, {min_gain, earlier_tries}, random);
  }

  int claims(int confirmations) {
    int count = 0;
    for (int i = 0; i < confirmations; ++i) count += confirm().interval.low > min_gain ? 1 : 0;
    return count;
  }
};

double skewed(Random &random) { return 1 + std::exponential_distribution(10.0)(random); }
double heavy_tailed(Random &random) { return 1 + (0.03 * std::abs(std::cauchy_distribution()(random))); }
double with_outliers(Random &random) {
  return std::lognormal_distribution(0.0, 0.05)(random) * (random() % 10 == 0 ? 1.8 : 1);
}

TEST(Looks, TheEarlyOnesKeepTheirShareOfTheRiskOverAllSequencesOfSigns) {
  const std::vector<Look> looks = plan_looks(0.05);
  ASSERT_EQ(looks.at(3).count, 19);
  int misses = 0;
  for (unsigned below = 0; below < 1U << 19U; ++below)
    for (const Look &look : std::span(looks.data(), 4))
      if (std::popcount(below % (1U << look.count)) <= look.dropped) {
        ++misses;
        break;
      }
  EXPECT_THAT(std::ldexp(misses, -19), testing::AllOf(testing::Gt(0.015), testing::Le(0.82 * 0.025)));
}

TEST(Looks, EachFurtherFinalistNeedsMoreEvidence) {
  EXPECT_EQ(plan_looks(risk_after(0)).front().count, 7);
  EXPECT_EQ(plan_looks(risk_after(1)).front().count, 10);
  EXPECT_EQ(plan_looks(risk_after(1000)).back().count, 80);
}

/// Counts the misses of the real stopping rule where they matter most, with a true speedup of exactly min_gain.
void expect_coverage(double (*noise)(Random &)) {
  constexpr int confirmations = 2000;
  Machine machine{.speedup = min_gain, .noise = noise};
  int too_high = 0;
  int too_low = 0;
  for (int i = 0; i < confirmations; ++i) {
    const SpeedupInterval interval = machine.confirm().interval;
    too_high += interval.low > min_gain ? 1 : 0;
    too_low += interval.high < min_gain ? 1 : 0;
  }
  testing::Test::RecordProperty("too_high", too_high);
  testing::Test::RecordProperty("too_low", too_low);
  EXPECT_LE(too_high, 0.025 * confirmations);
  EXPECT_LE(too_high + too_low, 0.05 * confirmations);
}

TEST(Coverage, HoldsWithSkewedNoise) { expect_coverage(skewed); }

TEST(Coverage, HoldsWithHeavyTails) { expect_coverage(heavy_tailed); }

TEST(Coverage, HoldsWithOutliers) { expect_coverage(with_outliers); }

TEST(Timing, SixFinalistsTogetherStayWithinTheRisk) {
  constexpr int searches = 500;
  Machine machine{.speedup = min_gain, .noise = skewed};
  int misled = 0;
  for (int search = 0; search < searches; ++search)
    for (int tries = 0; tries < 6; ++tries)
      if (machine.confirm(tries).interval.low > min_gain) {
        ++misled;
        break;
      }
  RecordProperty("misled", misled);
  EXPECT_LE(misled, 0.05 * searches);
}

TEST(Timing, ARealGainIsFoundSoonDespiteNoise) {
  Machine machine{.speedup = 1.15, .noise = with_outliers};
  EXPECT_GE(machine.claims(200), 195);
  RecordProperty("runs", machine.runs);
  EXPECT_LE(machine.runs, 200 * 2 * 22);
}

TEST(Timing, AnUnseenLoadInStepWithTheRunsIsNoGain) {
  // The first would favour a fixed order, and the second an alternating one.
  for (const auto &busy :
       {+[](int run) { return run % 2 == 0; }, +[](int run) { return run % 4 == 0 || run % 4 == 3; }})
    EXPECT_LE((Machine{.busy = busy, .load_shows = false}.claims(200)), 0.05 * 200);
}

TEST(Timing, DisturbedPairsAreSetAside) {
  Machine machine{.speedup = 1.5, .busy = [](int run) { return run % 20 < 7; }, .original_when_busy = 2.5};
  const Speedup speedup = machine.confirm();
  EXPECT_NEAR(speedup.interval.high, 1.5, 0.1);
  EXPECT_NEAR(speedup.interval.low, 1.5, 0.1);
  EXPECT_EQ(speedup.pairs + speedup.conditions.set_aside, machine.runs / 2);
  EXPECT_GE(speedup.conditions.set_aside, 4);
  EXPECT_EQ(speedup.conditions.widened_for_load, 1);
}

TEST(Timing, AGainThatOnlyALoadCausesIsNotConfirmed) {
  Machine machine{.speedup = 0.91, .busy = [](int) { return true; }, .original_when_busy = 1.8 * 1.15 / 0.91};
  EXPECT_EQ(machine.claims(20), 0);
  const Speedup speedup = machine.confirm();
  EXPECT_NEAR(speedup.interval.median, 1.15, 0.03);
  EXPECT_NEAR(speedup.conditions.others.value_or(0), 0.7, 1e-9);
}

TEST(Timing, ALargeGainIsConfirmedOnABusyMachineWithAWiderInterval) {
  const Speedup speedup = Machine{.speedup = 2, .busy = [](int) { return true; }}.confirm();
  EXPECT_NEAR(speedup.conditions.widened_for_load, 1.28, 1e-9);
  EXPECT_NEAR(speedup.interval.low, 1.5, 0.1);
}

TEST(Timing, ALoadThatLeavesTheReadingsAloneChangesNothing) {
  const Speedup speedup =
      Machine{.speedup = 1.1, .noise = [](Random &) { return 1; }, .busy = [](int) { return true; }}.confirm();
  EXPECT_DOUBLE_EQ(speedup.interval.low, 1.1);
  EXPECT_EQ(speedup.pairs, 7);
}

TEST(Timing, BuildsOfOneSourceThatDifferWidenTheInterval) {
  Machine machine{.speedup = 1.1, .second_build = 1.2};
  EXPECT_EQ(machine.claims(20), 0);
  const TimingConditions conditions = machine.confirm().conditions;
  EXPECT_NEAR(conditions.control.median, 1 / 1.2, 0.03);
  EXPECT_GT(conditions.widened_for_control, 1.1);
}

TEST(Timing, TheProgramsTimerCountsOnlyIfWholeRunsAgree) {
  const Speedup honest = estimate_speedup(std::vector(9, TimedPair{{1.0}, {0.5}, 3.0, 2.5}), 1);
  EXPECT_FALSE(honest.timer_distrusted);
  EXPECT_EQ(honest.interval.median, 2);
  const Speedup lying = estimate_speedup(std::vector(9, TimedPair{{1.0}, {0.5}, 1.1, 1.1}), 1);
  EXPECT_TRUE(lying.timer_distrusted);
  EXPECT_EQ(lying.interval.median, 1);
  // The timed part is lost in the noise of the rest.
  EXPECT_FALSE(estimate_speedup(std::vector(9, TimedPair{{0.02}, {0.01}, 3.0, 3.1}), 1).timer_distrusted);
}

TEST(Timing, RoundedTimesWidenTheInterval) {
  const Speedup speedup = estimate_speedup(std::vector(9, TimedPair{{0.21, 0.005}, {0.20, 0.005}, 0.21, 0.20}), 1);
  EXPECT_NEAR(speedup.interval.low, 1.0, 1e-9);
}

TEST(Load, CountsOnlyTheCoresThatMayBeUsed) {
  const std::string text = "cpu  900 0 0 900 0 0 0 0 0 0\ncpu0 500 0 0 0 0 0 0 0 0 0\n"
                           "cpu1 100 10 20 700 100 5 5 60 50 0\nintr 1 2 3\n";
  std::istringstream stat(text);
  const CoreTimes times = parse_core_times(stat, {1});
  EXPECT_EQ(times.cores, 1);
  EXPECT_DOUBLE_EQ(times.busy, 200 * counter_step());
  EXPECT_DOUBLE_EQ(times.total, 1000 * counter_step());
  std::istringstream renumbered(text);
  EXPECT_EQ(parse_core_times(renumbered, {1, 7}).cores, 0);
}

TEST(Load, IsWhatOthersDidAndWhatTheRunsWaited) {
  const CoreTimes after{.cores = 4, .busy = 2, .total = 4, .own = 0.8, .clock = 1};
  const std::array runs{
      Exit{.seconds = 1, .processor_seconds = 0.8, .main_thread_seconds = 0.8, .queued_seconds = 0.2}};
  EXPECT_DOUBLE_EQ(load_between({}, after, runs).others.value_or(0), 0.3);
  EXPECT_DOUBLE_EQ(load_between({}, after, runs).waiting, 0.2);
  const Load in_sandbox = load_between({}, {.cores = 4, .own = 0.8, .clock = 1}, runs);
  EXPECT_FALSE(in_sandbox.others);
  EXPECT_DOUBLE_EQ(in_sandbox.waiting, 0.2);
}

TEST(Load, IsNotTheProgramsOwnDoing) {
  const std::array threads{
      Exit{.seconds = 1, .processor_seconds = 2, .main_thread_seconds = 0.25, .queued_seconds = 0.7}};
  const Load crowded = load_between({}, {.cores = 2, .busy = 2, .total = 2, .own = 2, .clock = 1}, threads);
  EXPECT_EQ(crowded.others, 0);
  EXPECT_EQ(crowded.waiting, 0);
  const std::array launcher{Exit{.seconds = 1, .processor_seconds = 0.01, .main_thread_seconds = 0.01}};
  EXPECT_FALSE(load_between({}, {.cores = 2, .busy = 2, .total = 2, .own = 0.01, .clock = 1}, launcher).others);
}

} // namespace
} // namespace mixtune
