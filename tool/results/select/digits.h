// Whether a text shows enough digits for its check, as it is printed or with every digit (runtime/full_digits.c).
#pragma once

#include "tool/results/select/survey.h"

namespace mixtune {

/// What a run that prints every digit is worth, from least to most telling.
enum class FullDigits : std::uint8_t {
  needless, ///< Rounding hides next to nothing of any tolerance.
  needed,
  garbled, ///< Its text is not the original's with more digits.
};

/// What is known of the numbers that a run with full digits still prints short.
struct ShortNumbers {
  /// By value as printed: the unit of the last digit of those that were seen to be computed, and rounded.
  std::map<long double, long double> rounded;
  /// Whether the program or its input holds a number as text, so that it is printed without being computed.
  std::function<bool(std::string_view)> is_quoted;
};

/// The unit of the last digit that is printed. Zero for a binary number.
long double last_digit(const Token &number);

FullDigits weigh_full_digits(const CheckSource &source, const Survey &survey, const RunFiles &original,
                             const RunFiles &full);

/// Throws Error (original_failed) if a number that is compared hides more than its tolerance in the run `fullest`.
void require_digits(const CheckSource &source, const Survey &survey, const RunFiles &original, const RunFiles &fullest,
                    const ShortNumbers &known);

} // namespace mixtune
