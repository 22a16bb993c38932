#include "tool/measure/stretch/numbers.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// The numbers that stand by themselves in the text from `start` on, and not within a name, a path or a date.
std::vector<GivenNumber> scan_numbers(std::string_view text, std::size_t start = 0) {
  static const RE2 words(R"(([^\s=,:;()\[\]{}]+))", RE2::Latin1);
  static const RE2 number(R"([-+]?(\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?)");
  std::vector<GivenNumber> found;
  re2::StringPiece rest(text.data() + start, text.size() - start);
  for (re2::StringPiece word; RE2::FindAndConsume(&rest, words, &word);) {
    if (!RE2::FullMatch(word, number)) continue;
    std::string digits(word.data(), word.size());
    RE2::Replace(&digits, "[dD]", "e");
    const bool whole = digits.find_first_of(".eE") == std::string::npos;
    // A leading zero makes it a label, such as the number of a file.
    if (whole && digits.size() > 1 && digits[0] == '0') continue;
    if (const double value = std::strtod(digits.c_str(), nullptr); std::isfinite(value))
      found.push_back({.offset = static_cast<std::size_t>(word.data() - text.data()),
                       .length = word.size(),
                       .value = value,
                       .whole = whole});
  }
  return found;
}

} // namespace

std::vector<GivenNumber> numbers_in_arguments(std::span<const std::string> args) {
  static const RE2 short_option(R"(-[a-zA-Z][\d.].*)");
  std::vector<GivenNumber> all;
  for (std::size_t word = 0; word < args.size(); ++word) {
    // An address has numbers too, and they must stay as they are.
    if (args[word].find(':') != std::string::npos) continue;
    std::vector<GivenNumber> found = scan_numbers(args[word], RE2::FullMatch(args[word], short_option) ? 2 : 0);
    for (std::size_t i = 0; i < found.size(); ++i) {
      found[i].word = word;
      found[i].name = fmt::format("argument {}{}", word + 1, found.size() > 1 ? fmt::format(", number {}", i + 1) : "");
      all.push_back(found[i]);
    }
  }
  return all;
}

std::vector<GivenNumber> numbers_in_flags(std::span<const std::string> flags) {
  constexpr double largest_selector = 8;
  static const RE2 definition(R"((-D\w+)=[^\s=,()]+)");
  std::vector<GivenNumber> all;
  for (std::size_t word = 0; word < flags.size(); ++word) {
    std::string name;
    if (!RE2::FullMatch(flags[word], definition, &name) || name.ends_with("_SOURCE") || name.ends_with("_BITS"))
      continue;
    for (GivenNumber &number : scan_numbers(flags[word])) {
      if (number.whole && std::abs(number.value) <= largest_selector) continue;
      number.where = GivenNumber::Where::flag;
      number.name = name;
      number.word = word;
      all.push_back(number);
    }
  }
  return all;
}

std::vector<GivenNumber> numbers_in_text(std::string_view text, const std::string &name) {
  static const RE2 last_name(R"(.*\b([A-Za-z_]\w*)\b[^A-Za-z_]*)", RE2::Latin1);
  std::vector<GivenNumber> all;
  int line = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    ++line;
    const std::string_view whole = text.substr(start, end - start);
    const std::size_t comment = std::min({whole.find_first_of("#!"), whole.find("//"), whole.size()});
    std::vector<GivenNumber> found = scan_numbers(text.substr(0, start + comment), start);
    for (std::size_t i = 0; i < found.size(); ++i) {
      std::string label;
      RE2::FullMatch(std::string(text.substr(start, found[i].offset - start)), last_name, &label);
      found[i].where = GivenNumber::Where::file;
      found[i].name = fmt::format("{}:{}{}{}", name, line, found.size() > 1 ? fmt::format(", number {}", i + 1) : "",
                                  label.empty() ? "" : " (" + label + ")");
      all.push_back(found[i]);
    }
  }
  return all;
}

std::string with_value(std::string text, const GivenNumber &number, double value) {
  const bool whole = number.whole && value == std::trunc(value);
  std::string digits = whole ? fmt::format("{:.0f}", value) : fmt::format("{:.15g}", value);
  if (!whole && digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return text.replace(number.offset, number.length, digits);
}

} // namespace mixtune
