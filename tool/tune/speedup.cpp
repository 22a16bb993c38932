#include "tool/tune/speedup.h"

#include "tool/tune/statistics.h"

#include <algorithm>

namespace mixtune {
namespace {

struct SpoiltRun {};

template <class Measure> std::vector<double> each(std::span<const TimedPair> pairs, Measure measure) {
  std::vector<double> values;
  for (const TimedPair &pair : pairs) values.push_back(measure(pair));
  return values;
}

Speedup by_readings(std::span<const TimedPair> pairs) {
  // The interval's ends also allow for the digits that a printed time lacks.
  const auto ratios = [&](double sign) {
    return median_interval(each(pairs, [&](const TimedPair &pair) {
      return (pair.original.seconds + (sign * pair.original.resolution)) /
             std::max(pair.tuned.seconds - (sign * pair.tuned.resolution), pair.tuned.seconds / 2);
    }));
  };
  return {.interval = {.median = ratios(0).median, .low = ratios(-1).low, .high = ratios(1).high},
          .pairs = static_cast<int>(pairs.size()),
          .original_seconds = median(each(pairs, [](const TimedPair &pair) { return pair.original.seconds; })),
          .tuned_seconds = median(each(pairs, [](const TimedPair &pair) { return pair.tuned.seconds; }))};
}

} // namespace

Speedup estimate_speedup(std::span<const TimedPair> pairs) {
  // Time that leaves the timed part must leave the whole run too. If half of it surely does not, either the timer is
  // wrong or the work has only moved. Whole runs cannot refute a saving that is too small to show in them.
  const Interval unaccounted = median_interval(each(pairs, [](const TimedPair &pair) {
    const double claimed = pair.original.seconds - pair.tuned.seconds;
    return ((claimed / 2) - std::max(0.0, pair.original_wall - pair.tuned_wall)) / pair.original_wall;
  }));
  const Speedup speedup = by_readings(pairs);
  if (speedup.interval.median <= 1 || unaccounted.low < 0.02) return speedup;

  std::vector<TimedPair> walls;
  for (const TimedPair &pair : pairs) walls.push_back({.original = {pair.original_wall}, .tuned = {pair.tuned_wall}});
  Speedup whole = by_readings(walls);
  whole.timer_distrusted = true;
  return whole;
}

Speedup sample_speedup(const std::function<TimedPair(int)> &take_pair, double min_gain) {
  // Seconds of runs that a narrower interval is worth, and that a decision is worth.
  constexpr double for_precision = 8;
  constexpr double for_decision = 90;
  std::vector<TimedPair> pairs;
  double spent = 0;
  Speedup speedup;
  // At each of these counts the sign test's confidence is just over 95%.
  for (const int count : {fewest_pairs, 9, 17, 30, 51}) {
    while (std::ssize(pairs) < count) {
      pairs.push_back(take_pair(static_cast<int>(pairs.size())));
      spent += pairs.back().original_wall + pairs.back().tuned_wall;
    }
    speedup = estimate_speedup(pairs);
    const SpeedupInterval &interval = speedup.interval;
    // More pairs draw the interval in around its median, so they cannot lift its low end past that.
    const bool futile = interval.median <= (count > fewest_pairs ? min_gain : 1) || interval.high <= min_gain;
    const bool decided = interval.low > min_gain || futile;
    const bool narrow = interval.high < 1.1 * interval.low && count > fewest_pairs;
    if (decided ? narrow || spent > for_precision : spent > for_decision && count > fewest_pairs) break;
  }
  return speedup;
}

std::optional<Speedup> measure_speedup(Baseline &baseline, const Timer &timer, const std::filesystem::path &original,
                                       const std::filesystem::path &tuned, double min_gain) {
  const auto time = [&](const std::filesystem::path &program, Reading &reading, double &wall) {
    const Run run = baseline.run(program, 2);
    const std::optional<Reading> read = baseline.ended_alike(run.exit) ? timer.read(run) : std::nullopt;
    if (!read) throw SpoiltRun();
    reading = *read;
    wall = run.exit.seconds;
  };
  // Which goes first alternates, so that neither gains from a machine that is warming up or slowing down.
  const auto take_pair = [&](int number) {
    TimedPair pair;
    if (number % 2 == 1) time(tuned, pair.tuned, pair.tuned_wall);
    time(original, pair.original, pair.original_wall);
    if (number % 2 == 0) time(tuned, pair.tuned, pair.tuned_wall);
    return pair;
  };
  try {
    return sample_speedup(take_pair, min_gain);
  } catch (const SpoiltRun &) {
    return std::nullopt;
  }
}

} // namespace mixtune
