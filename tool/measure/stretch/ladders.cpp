#include "tool/measure/stretch/ladders.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// Most programs read a whole number into an int.
constexpr double largest_whole = 2e9;

/// A run this many times as long as the given one is costly, unless it is as short as `trifling_seconds`.
constexpr double costly_factor = 15;
constexpr double trifling_seconds = 0.05;

/// A smaller step shows nothing new.
constexpr double least_step = 1.5;

/// The start of a process alone may vary by this much.
constexpr double start_seconds = 0.01;

/// A flatter growth is within what noise gives.
constexpr double least_power = 0.2;

double with_digits(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

Ladder by_factors(double value, std::initializer_list<double> factors, int rank) {
  Ladder ladder{.rank = rank};
  for (const double factor : factors) ladder.ahead.push_back(with_digits(value * factor, 12));
  return ladder;
}

/// The power of the distance from the given value with which a figure has grown up to the last rung.
double growth_since(const Ladder &ladder, const Rung &earlier, double Rung::*figure) {
  const Rung &last = ladder.held.back();
  const double distance = std::log(factor_between(earlier.value, last.value));
  if (!std::isfinite(distance) || distance < std::log(least_step) || earlier.*figure <= 0 || last.*figure <= 0)
    return 0;
  const double power = std::log(last.*figure / earlier.*figure) / distance;
  return power < least_power ? 0 : power;
}

double time_growth(const Ladder &ladder) {
  if (ladder.held.back().seconds < (least_step * ladder.held.front().seconds) + start_seconds) return 0;
  return growth_since(ladder, ladder.held[ladder.held.size() - 2], &Rung::seconds);
}

} // namespace

double factor_between(double given, double other) {
  if (given == other) return 1;
  return given * other <= 0 ? HUGE_VAL : std::max(given / other, other / given);
}

std::vector<Ladder> whole_ladders(double value) {
  if (value == 0) return {{.ahead = {1e3, 1e6}}};
  // It may be a size, whose cost the first small step shows.
  std::vector<Ladder> ladders{by_factors(value, {2, 10, 100, 1000, 1e6}, 0), by_factors(value, {0.1, 0.01}, 1)};
  for (Ladder &ladder : ladders) {
    std::erase_if(ladder.ahead, [](double each) { return std::abs(each) < 1 || std::abs(each) > largest_whole; });
    for (double &each : ladder.ahead) each = std::round(each);
  }
  return ladders;
}

std::vector<Ladder> real_ladders(double value) {
  if (value == 0) return {{.ahead = {1, 1e3, 1e6}}};
  std::vector<Ladder> ladders{by_factors(value, {0.1, 0.01, 1e-3, 1e-6, 1e-12, 0}, 1), by_factors(value, {0.5}, 2)};
  const double size = std::abs(value);
  if (size >= 0.1 && size < 2 && size != 1) {
    const double one = std::copysign(1, value);
    ladders.push_back({.ahead = {with_digits(one + ((value - one) / 100), 12), one}});
  }
  // A number just under 1 is as a rule a share, and means nothing past that.
  if (size >= 0.5 && size < 1) return ladders;
  ladders.push_back(by_factors(value, {10, 100, 1e3, 1e6, 1e12}, 0));
  ladders.push_back(by_factors(value, {3}, 2));
  ladders.push_back(by_factors(value, {1.37}, 2));
  return ladders;
}

double predict_seconds(const Ladder &ladder, double value) {
  const double step = factor_between(ladder.held.back().value, value);
  return ladder.held.back().seconds * std::pow(step, time_growth(ladder));
}

std::optional<double> next_value(const Ladder &ladder, double seconds, bool whole) {
  if (ladder.ahead.empty()) return std::nullopt;
  const Rung &given = ladder.held.front();
  const Rung &last = ladder.held.back();
  const double planned = ladder.ahead.front();
  const double predicted = predict_seconds(ladder, planned);
  const bool costly = predicted > std::max(costly_factor * given.seconds, trifling_seconds);
  if (!costly && predicted <= seconds) return planned;
  if (time_growth(ladder) == 0) return std::nullopt;

  double step =
      std::min(factor_between(last.value, planned), std::pow(seconds / last.seconds, 1 / time_growth(ladder)));
  if (costly && factor_between(given.value, last.value) >= 10) {
    double power = 0;
    for (const Rung &earlier : ladder.held) power = std::max(power, growth_since(ladder, earlier, &Rung::error));
    const double to_failure = power == 0 ? HUGE_VAL : std::pow(last.error, -1 / power);
    if (to_failure > step) return std::nullopt;
    step = std::min(step, 2 * to_failure);
  }
  if (step < least_step) return std::nullopt;
  if (step == factor_between(last.value, planned)) return planned;
  const double value = with_digits(std::abs(planned) > std::abs(last.value) ? last.value * step : last.value / step, 2);
  return whole ? std::round(value) : value;
}

} // namespace mixtune
