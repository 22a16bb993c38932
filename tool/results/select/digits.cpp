#include "tool/results/select/digits.h"

#include "tool/results/judge/tally.h"
#include "tool/results/select/labels.h"
#include "tool/results/select/lockstep.h"

#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

/// Rounding that is a smaller share of a tolerance than this changes no verdict that matters.
constexpr double negligible_share = 0.01;

/// How far each number that is compared may move.
class Allowances {
public:
  Allowances(const CheckSource &source, const Survey &survey)
      : check_(source.check), survey_(survey), labels_(check_.quantities) {}

  /// Empty for a number that is left out, or that must match exactly.
  std::optional<long double> of(const NumberInRuns &number) {
    if (survey_.skipped.contains(number.index) || !std::isfinite(number[0].value)) return std::nullopt;
    const std::optional<Quantity> tolerance = tolerance_of(check_, labels_.quantity(number[0]));
    std::optional<long double> allowed = check_.at_most;
    if (tolerance && (tolerance->rel > 0 || tolerance->abs > 0)) {
      const long double size = check_.norm == Norm::max ? std::abs(number[0].value) : survey_.largest;
      allowed = std::min(allowed.value_or(HUGE_VALL), tolerance->abs + (tolerance->rel * size));
    }
    return allowed;
  }

private:
  const Check &check_;
  const Survey &survey_;
  Labels labels_;
};

bool has_exponent(const Token &number) { return number.text.find_first_of("eEdD") != std::string_view::npos; }

Error too_short(const CheckSource &source, const NumberInRuns &number) {
  return {Status::original_failed,
          fmt::format("{} is printed as {}, so an error over its tolerance could hide in the rounding, and mixtune "
                      "cannot see more of its digits",
                      number.stream.place(), number[0].text),
          source.check.place,
          "print more digits (%.17g), or record the results with MIXTUNE_RECORD from <mixtune.h>; if the number is no "
          "result, leave its line out with 'ignore'"};
}

} // namespace

long double last_digit(const Token &number) { return number.digits == 0 ? 0 : std::pow(10.0, number.last_place); }

FullDigits weigh_full_digits(const CheckSource &source, const Survey &survey, const RunFiles &original,
                             const RunFiles &full) {
  FullDigits found = FullDigits::needless;
  Allowances allowances(source, survey);
  const bool lined_up = lines_up(source, {original, full}, [&](const NumberInRuns &number) {
    const std::optional<long double> allowed = allowances.of(number);
    // "%g" prints a whole number as a count is printed, and would hide what a candidate adds to it.
    if (!allowed || (number[0].text == number[1].text && !number[0].integer)) return;
    const long double hidden = last_digit(number[0]);
    if (hidden > negligible_share * *allowed) found = std::max(found, FullDigits::needed);
    if (!(std::abs(number[1].value - number[0].value) <= hidden + *allowed)) found = FullDigits::garbled;
  });
  return lined_up ? found : FullDigits::garbled;
}

void require_digits(const CheckSource &source, const Survey &survey, const RunFiles &original, const RunFiles &fullest,
                    const ShortNumbers &known) {
  std::optional<Error> doubt;
  bool has_result = false;
  Allowances allowances(source, survey);
  read_in_step(source, {original, fullest}, [&](const NumberInRuns &number) {
    const Token &printed = number[0];
    const std::optional<long double> allowed = allowances.of(number);
    if (!allowed) return;
    if (printed.text != number[1].text) return void(has_result = true);
    if (const auto rounded = known.rounded.find(printed.value); rounded != known.rounded.end()) {
      if (std::min(rounded->second, last_digit(printed)) > *allowed) throw too_short(source, number);
      return void(has_result = true);
    }
    if (printed.integer) return;
    if (last_digit(printed) <= *allowed || (printed.value == 0 && has_exponent(printed)))
      return void(has_result = true);
    if (known.is_quoted(printed.text.substr(printed.text.find_first_not_of("+-")))) return;
    // "%d.%d" prints a version, so one decimal is held against a program only if it has no other result.
    if (printed.last_place < -1 || has_exponent(printed)) throw too_short(source, number);
    doubt = too_short(source, number);
  });
  if (doubt && !has_result) throw Error(*doubt);
}

} // namespace mixtune
