#include "tool/results/select/left_out.h"

#include "tool/results/select/digits.h"
#include "tool/results/select/labels.h"
#include "tool/results/select/lockstep.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

constexpr double tick_ratio = 3;

/// A random result seldom lies this many times the range of its other values above them.
constexpr double footprint_jump = 20;

/// A number in the usual runs, and then in the two scripted ones.
class Readings {
public:
  explicit Readings(const NumberInRuns &number)
      : all_(number.by_run), first_(*all_[all_.size() - 2]), faster_(*all_.back()) {}

  [[nodiscard]] bool repeats() const {
    constexpr double order_of_sums = 1e-9;
    return first_.text == faster_.text ||
           std::abs(first_.value - faster_.value) <= order_of_sums * std::abs(first_.value);
  }

  [[nodiscard]] bool follows_tick() const {
    const auto is_multiple = [](const Token &large, const Token &small) {
      return std::abs(large.value - (tick_ratio * small.value)) <=
             (0.01 * std::abs(large.value)) + last_digit(large) + (tick_ratio * last_digit(small));
    };
    return is_multiple(faster_, first_) || is_multiple(first_, faster_);
  }

  [[nodiscard]] bool follows_memory() const {
    const auto [least, most] = std::ranges::minmax(all_.first(all_.size() - 1), {}, &Token::value);
    const long double range = std::max(0.0L, most->value - least->value - last_digit(*all_[0]));
    return least->value >= 0 && faster_.value - first_.value > footprint_jump * range;
  }

  [[nodiscard]] bool is_ever_negative() const {
    return std::ranges::any_of(all_, [](const Token *each) { return each->value < 0; });
  }

private:
  std::span<const Token *const> all_;
  const Token &first_;
  const Token &faster_;
};

Error unrepeatable(const CheckSource &source, const NumberInRuns &number) {
  const std::string name = name_of(number[0]);
  return {Status::original_failed,
          fmt::format("{}{} changes from run to run, and is not seen to be a time or a size, so no check could tell "
                      "whether a patch breaks it",
                      name.empty() ? "" : "'" + name + "' at ", number.stream.place()),
          source.check.place,
          "if it is a result, seed the program's random numbers, or compare statistics over several runs with "
          "ensemble = true (docs/noise.md); if it is not, leave its line out with 'ignore'"};
}

} // namespace

NumberSet find_repeatable(const CheckSource &source, const Survey &survey, std::span<const RunFiles> runs,
                          const std::optional<ScriptedRuns> &scripted) {
  const Variation &variation = survey.variation;
  const auto is_in_doubt = [&](std::uint64_t index) {
    return survey.skipped.contains(index) && !variation.sizes.contains(index) && !variation.timers.contains(index);
  };
  NumberSet repeatable;
  std::optional<Error> refusal;
  const auto examine = [&](const NumberInRuns &number) {
    if (!is_in_doubt(number.index) || refusal) return;
    const Readings readings(number);
    if (readings.repeats()) return repeatable.insert(number.index);
    const bool is_time = variation.timings.contains(number.index) && !readings.is_ever_negative();
    if (!number[0].integer && !is_time && !readings.follows_tick() && !readings.follows_memory())
      refusal = unrepeatable(source, number);
  };
  std::vector<RunFiles> all(runs.begin(), runs.end());
  if (scripted) all.insert(all.end(), {scripted->first, scripted->faster});
  if (scripted && lines_up(source, all, examine)) {
    if (refusal) throw Error(*refusal);
    return repeatable;
  }
  read_in_step(source, {runs[0]}, [&](const NumberInRuns &number) {
    if (is_in_doubt(number.index) && !number[0].integer && !variation.timings.contains(number.index))
      throw unrepeatable(source, number);
  });
  return {};
}

} // namespace mixtune
