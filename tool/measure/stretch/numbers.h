// The numbers that a program is given: in its arguments, in the small text files that it reads, and in -D flags.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace mixtune {

struct GivenNumber {
  enum class Where : std::uint8_t { argument, file, flag };

  Where where = Where::argument;
  std::string name;           ///< "argument 2", "deck.in:7 (dt)", "-DNX"
  std::size_t word = 0;       ///< Which argument or flag it is in.
  std::filesystem::path file; ///< Or which of the user's files.
  std::size_t offset = 0;
  std::size_t length = 0;
  double value = 0;
  bool whole = false; ///< It is written with neither a point nor an exponent.
  int input = 0;
};

std::vector<GivenNumber> numbers_in_arguments(std::span<const std::string> args);

/// Small whole numbers are left out, since they select code.
std::vector<GivenNumber> numbers_in_flags(std::span<const std::string> flags);

/// Those outside comments. `name` is how the user knows the file.
std::vector<GivenNumber> numbers_in_text(std::string_view text, const std::string &name);

/// The argument, flag or text that holds the number, with another value in its place.
std::string with_value(std::string text, const GivenNumber &number, double value);

} // namespace mixtune
