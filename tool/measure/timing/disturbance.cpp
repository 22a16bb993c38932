#include "tool/measure/timing/disturbance.h"

#include "tool/measure/timing/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mixtune {
namespace {

constexpr double most_by_others = 0.2;
constexpr double most_waiting = 0.1;

double wall_of(const TimedPair &pair) { return pair.original_wall + pair.tuned_wall; }

bool agree_closely(const Reading &first, const Reading &later) {
  // A timer with few digits repeats itself whatever happens.
  return first.resolution <= 0.01 * first.seconds && std::abs(later.seconds - first.seconds) <= 0.001 * first.seconds;
}

} // namespace

bool is_disturbed(const TimedPair &pair) {
  // The counters cannot measure a short pair more finely than this.
  const double step = counter_step() / wall_of(pair);
  return pair.load.waiting > most_waiting || pair.load.others.value_or(0) > most_by_others + step;
}

bool are_steady(std::span<const TimedPair> pairs) {
  return std::ranges::all_of(pairs, [&](const TimedPair &pair) {
    const TimedPair &first_of_build = *std::ranges::find(pairs, pair.second_build, &TimedPair::second_build);
    return agree_closely(first_of_build.original, pair.original) && agree_closely(pairs.front().tuned, pair.tuned);
  });
}

double allowance_for_load(std::span<const TimedPair> pairs) {
  // Other work takes memory bandwidth and cache, which hurts the wider program more. That moves the true ratio, so no
  // number of runs and no control can show it. This is an allowance, not a bound.
  constexpr double at_full_load = 0.4;
  TimingConditions conditions;
  summarize_load(pairs, conditions);
  return 1 + (at_full_load * std::max(conditions.others.value_or(0), conditions.waiting));
}

void summarize_load(std::span<const TimedPair> pairs, TimingConditions &conditions) {
  double wall = 0;
  double counted_wall = 0;
  double others = 0;
  double waiting = 0;
  for (const TimedPair &pair : pairs) {
    wall += wall_of(pair);
    waiting += pair.load.waiting * wall_of(pair);
    counted_wall += pair.load.others ? wall_of(pair) : 0;
    others += pair.load.others.value_or(0) * wall_of(pair);
  }
  conditions.waiting = waiting / wall;
  conditions.others = counted_wall >= wall / 2 ? std::optional(others / counted_wall) : std::nullopt;
}

void compare_builds(std::span<const TimedPair> pairs, TimingConditions &conditions) {
  std::array<std::vector<Reading>, 2> builds;
  for (const TimedPair &pair : pairs) builds.at(pair.second_build ? 1 : 0).push_back(pair.original);
  std::vector<double> ratios;
  double rounding = 0;
  for (std::size_t i = 0; i < std::min(builds[0].size(), builds[1].size()); ++i) {
    ratios.push_back(builds[0][i].seconds / builds[1][i].seconds);
    rounding = std::max(rounding, 2 * builds[0][i].resolution / builds[0][i].seconds);
  }
  if (ratios.empty()) return;
  const Interval control = sign_test_interval(ratios);
  conditions.control = {control.median, control.low, control.high};
  conditions.control_rounds = static_cast<int>(ratios.size());
  // What tells two builds of one source apart may also flatter the tuned build. Noise and rounding are allowed for
  // already, so only the difference that exceeds them counts.
  conditions.widened_for_control = std::max({1.0, control.low - rounding, (1 / control.high) - rounding});
}

} // namespace mixtune
