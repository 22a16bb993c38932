// Splits text into numbers and words. It knows the ways in which C, C++ and Fortran print a number.
#pragma once

#include "support/characters.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace mixtune {

struct Token {
  /// A `clock` is a date or a time of day. A `word` is a run of letters, or one mark of punctuation.
  enum class Kind : std::uint8_t { word, number, clock };

  long double value = 0;   ///< Wide enough for any 64-bit count.
  std::string_view text;   ///< As it was printed, if it was.
  std::string_view label;  ///< The words before a number on its line.
  std::string_view after;  ///< The text from a number to the next, which may hold its unit.
  std::string_view column; ///< The heading of its column.
  int digits = 0;          ///< The significant digits printed, or 0 if the value is exact.
  int last_place = 0;      ///< The power of ten of the last digit printed.
  /// Set in an array whose name is exact, so that its label needs no reading: one of the check's quantities, or -1.
  std::optional<int> quantity;
  Kind kind = Kind::word;
  bool integer = false;

  [[nodiscard]] bool is_number() const { return kind == Kind::number; }
};

/// Appends the tokens of one line, with each number's `label` and `after`. `decimal` is '.' or ','.
void scan(std::string_view line, char decimal, std::vector<Token> &tokens);

/// The last phrase of the text, without the punctuation around it. Empty if there is no letter.
std::string_view last_phrase(std::string_view text);

} // namespace mixtune
