#include "tool/measure/timing/speedup.h"

#include "tool/measure/timing/disturbance.h"
#include "tool/measure/timing/sequential.h"

#include <algorithm>

namespace mixtune {
namespace {

// The seconds of runs that each of these is worth.
constexpr double for_precision = 8;
constexpr double for_a_quiet_spell = 30;
constexpr double for_decision = 120;

struct SpoiltRun {};

template <class Measure> std::vector<double> each(std::span<const TimedPair> pairs, Measure measure) {
  std::vector<double> values;
  for (const TimedPair &pair : pairs) values.push_back(measure(pair));
  return values;
}

void widen(SpeedupInterval &interval, double factor) {
  interval.low /= factor;
  interval.high *= factor;
}

Speedup by_readings(std::span<const TimedPair> pairs, int dropped) {
  // The interval's ends also allow for the digits that a printed time lacks.
  const auto ratios = [&](double sign) {
    const auto ratio = [&](const TimedPair &pair) {
      return (pair.original.seconds + (sign * pair.original.resolution)) /
             std::max(pair.tuned.seconds - (sign * pair.tuned.resolution), pair.tuned.seconds / 2);
    };
    return median_interval(each(pairs, ratio), dropped);
  };
  Speedup speedup{.interval = {.median = ratios(0).median, .low = ratios(-1).low, .high = ratios(1).high},
                  .pairs = static_cast<int>(pairs.size()),
                  .original_seconds = median(each(pairs, [](const TimedPair &pair) { return pair.original.seconds; })),
                  .tuned_seconds = median(each(pairs, [](const TimedPair &pair) { return pair.tuned.seconds; }))};
  compare_builds(pairs, speedup.conditions);
  widen(speedup.interval, speedup.conditions.widened_for_control);
  return speedup;
}

/// The pairs so far, and the rule for when they are enough.
class PairSample {
public:
  explicit PairSample(const SpeedupGoal &goal)
      : min_gain_(goal.min_gain), looks_(plan_looks(risk_after(goal.earlier_tries))) {}

  /// Returns the speedup once no more pairs should be taken.
  std::optional<Speedup> add(const TimedPair &pair) {
    all_.push_back(pair);
    if (!is_disturbed(pair)) quiet_.push_back(pair);
    spent_ += pair.original_wall + pair.tuned_wall;
    std::optional<Speedup> speedup = conclude();
    if (speedup) summarize_load(all_, speedup->conditions);
    return speedup;
  }

private:
  [[nodiscard]] std::optional<Speedup> conclude() const {
    if (are_steady(all_)) return conclude_from(all_);
    if (std::optional<Speedup> speedup = conclude_from(quiet_)) {
      speedup->conditions.set_aside = static_cast<int>(all_.size() - quiet_.size());
      return speedup;
    }
    return 2 * quiet_.size() < all_.size() ? conclude_despite_load() : std::nullopt;
  }

  /// The last look that there are enough pairs for, or null.
  [[nodiscard]] const Look *latest_look(std::span<const TimedPair> pairs) const {
    const auto next = std::ranges::upper_bound(looks_, std::ssize(pairs), {}, &Look::count);
    return next == looks_.begin() ? nullptr : &*std::prev(next);
  }

  [[nodiscard]] bool is_decided(const SpeedupInterval &interval, const Look &look) const {
    // More pairs draw the interval in around its median, so they cannot lift its low end past that.
    const bool futile = interval.median <= (&look == &looks_.front() ? std::min(1.0, min_gain_) : min_gain_) ||
                        interval.high <= min_gain_;
    return interval.low > min_gain_ || futile;
  }

  [[nodiscard]] std::optional<Speedup> conclude_from(std::span<const TimedPair> pairs) const {
    const Look *look = latest_look(pairs);
    if (look == nullptr || look->count != std::ssize(pairs)) return std::nullopt;
    const Speedup speedup = estimate_speedup(pairs, look->dropped);
    const bool narrow = speedup.interval.high < 1.1 * speedup.interval.low;
    const bool enough = is_decided(speedup.interval, *look) ? narrow || spent_ > for_precision
                                                            : spent_ > for_decision && look != &looks_.front();
    return enough || look == &looks_.back() ? std::optional(speedup) : std::nullopt;
  }

  /// For a machine that has been busy for most of the time.
  [[nodiscard]] std::optional<Speedup> conclude_despite_load() const {
    const Look *look = latest_look(all_);
    const bool last = look == &looks_.back();
    if (look == nullptr || (!last && (look->count != std::ssize(all_) || spent_ <= for_precision))) return std::nullopt;
    if (const Look *quiet_look = latest_look(quiet_)) {
      Speedup speedup = estimate_speedup(std::span(quiet_).first(quiet_look->count), quiet_look->dropped);
      speedup.conditions.set_aside = static_cast<int>(all_.size() - quiet_.size());
      if (is_decided(speedup.interval, *quiet_look)) return speedup;
    }
    Speedup speedup = estimate_speedup(std::span(all_).first(look->count), look->dropped);
    speedup.conditions.widened_for_load = allowance_for_load(all_);
    widen(speedup.interval, speedup.conditions.widened_for_load);
    // A load that pauses now and then is worth sitting out, since quiet pairs give the better figure.
    const bool patient = spent_ <= for_a_quiet_spell;
    const bool pauses = 5 * quiet_.size() >= all_.size();
    const bool enough =
        last || (is_decided(speedup.interval, *look) ? !(patient && pauses) : !patient && look != &looks_.front());
    return enough ? std::optional(speedup) : std::nullopt;
  }

  double min_gain_;
  std::vector<Look> looks_;
  std::vector<TimedPair> all_;
  std::vector<TimedPair> quiet_;
  double spent_ = 0;
};

} // namespace

Speedup estimate_speedup(std::span<const TimedPair> pairs, int dropped) {
  // Time that leaves the timed part must leave the whole run too. If half of it surely does not, either the timer is
  // wrong or the work has only moved. Whole runs cannot refute a saving that is too small to show in them.
  const auto unaccounted = [](const TimedPair &pair) {
    const double claimed = pair.original.seconds - pair.tuned.seconds;
    return ((claimed / 2) - std::max(0.0, pair.original_wall - pair.tuned_wall)) / pair.original_wall;
  };
  const Speedup speedup = by_readings(pairs, dropped);
  if (speedup.interval.median <= 1 || median_interval(each(pairs, unaccounted), dropped).low < 0.02) return speedup;

  std::vector<TimedPair> walls;
  for (const TimedPair &pair : pairs)
    walls.push_back({.original = {pair.original_wall}, .tuned = {pair.tuned_wall}, .second_build = pair.second_build});
  Speedup whole = by_readings(walls, dropped);
  whole.timer_distrusted = true;
  return whole;
}

Speedup sample_speedup(const std::function<TimedPair(PairOrder)> &take_pair, const SpeedupGoal &goal,
                       std::mt19937_64 &random) {
  // Any fixed order, even an alternating one, can fall into step with a load that comes and goes.
  std::bernoulli_distribution coin;
  PairSample sample(goal);
  while (true) {
    // A round is a pair for each build of the original, so the control costs no runs of its own.
    const bool begins_with_second = coin(random);
    for (const bool second_build : {begins_with_second, !begins_with_second}) {
      TimedPair pair = take_pair({.second_build = second_build, .tuned_first = coin(random)});
      pair.second_build = second_build;
      if (const std::optional<Speedup> speedup = sample.add(pair)) return *speedup;
    }
  }
}

std::optional<Speedup> measure_speedup(Baseline &baseline, const Timer &timer, const TimedPrograms &programs,
                                       const SpeedupGoal &goal) {
  const auto take_pair = [&](PairOrder order) {
    TimedPair pair;
    std::vector<Exit> exits;
    const auto time = [&](const std::filesystem::path &program, Reading &reading, double &wall) {
      const Run run = baseline.run(program, 2);
      const std::optional<Reading> read = baseline.ended_alike(run.exit) ? timer.read(run) : std::nullopt;
      if (!read) throw SpoiltRun();
      reading = *read;
      wall = run.exit.seconds;
      exits.push_back(run.exit);
    };
    const CoreTimes before = read_core_times();
    if (order.tuned_first) time(programs.tuned, pair.tuned, pair.tuned_wall);
    time(order.second_build ? programs.second_build : programs.original, pair.original, pair.original_wall);
    if (!order.tuned_first) time(programs.tuned, pair.tuned, pair.tuned_wall);
    pair.load = load_between(before, read_core_times(), exits);
    return pair;
  };
  // The search's seed would give each confirmation the same order, and an unlucky one every time.
  std::mt19937_64 random(std::random_device{}());
  try {
    return sample_speedup(take_pair, goal, random);
  } catch (const SpoiltRun &) {
    return std::nullopt;
  }
}

} // namespace mixtune
