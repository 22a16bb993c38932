#include "tool/results/read/tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <re2/re2.h>
#include <string>
#include <strings.h>

namespace mixtune {

namespace {

constexpr std::size_t max_label_bytes = 120;

char at(std::string_view text, std::size_t index) { return index < text.size() ? text[index] : '\0'; }

std::size_t skip_digits(std::string_view text, std::size_t index) {
  while (is_digit(at(text, index))) ++index;
  return index;
}

/// Whether the text starts with the shape, in which '0' stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() && !is_digit(at(text, shape.size())) &&
         std::equal(shape.begin(), shape.end(), text.begin(),
                    [](char wanted, char c) { return wanted == '0' ? is_digit(c) : c == wanted; });
}

bool read_clock(std::string_view text, Token &token) {
  std::size_t end = 0;
  for (const std::string_view shape : {"0000-00-00T00:00:00", "0000-00-00", "00:00:00", "0:00:00"})
    if (end == 0 && has_shape(text, shape)) end = shape.size();
  if (end == 0) return false;
  if (at(text, end) == '.') end = skip_digits(text, end + 1);
  token.kind = Token::Kind::clock;
  token.text = text.substr(0, end);
  return true;
}

/// Whether the text goes on a number in a way that no exponent does, so that "2.5-250" before it is two numbers:
/// "i", " j", "im", "*I", "e3", ".5".
bool continues_second_number(std::string_view rest, char decimal) {
  static const RE2 imaginary(R"((?:(?:[ijIJ]|im)\b| ?\* ?[^*\s]| (?:[ijIJ]|im)(?:$|[^\w\s=:(]|\s+(?:$|[^\s=:]))|)"
                             R"([eEdD][-+]?\d|\.))",
                             RE2::Latin1);
  re2::StringPiece text(rest);
  return (decimal == ',' && at(rest, 0) == ',' && is_digit(at(rest, 1))) || RE2::Consume(&text, imaginary);
}

/// Where the exponent that starts at `index` ends: e-5, D+02, or the bare -105 that Fortran writes past 99.
std::size_t skip_exponent(std::string_view text, std::size_t index, bool fortran_mantissa, char decimal) {
  const char mark = at(text, index);
  const auto is_sign = [](char c) { return c == '+' || c == '-'; };
  if (mark == 'e' || mark == 'E' || mark == 'd' || mark == 'D') {
    const std::size_t digits = index + (is_sign(at(text, index + 1)) ? 2 : 1);
    return is_digit(at(text, digits)) ? skip_digits(text, digits) : index;
  }
  const bool bare = fortran_mantissa && is_sign(mark) && skip_digits(text, index + 1) == index + 4 &&
                    text[index + 1] != '0' && !continues_second_number(text.substr(index + 4), decimal);
  return bare ? index + 4 : index;
}

long double to_real(std::string_view mantissa, std::string_view exponent) {
  const char *end = mantissa.data() + mantissa.size() + exponent.size();
  double value = 0;
  if (const auto [stop, error] = std::from_chars(mantissa.begin(), end, value); stop == end && error == std::errc())
    return value;
  std::string text = std::string(mantissa) + "e";
  std::ranges::replace(text, ',', '.');
  if (!exponent.empty()) text += exponent.substr(is_letter(exponent[0]) ? 1 : 0);
  value = std::strtod(text.c_str(), nullptr);
  return std::isinf(value) ? std::strtold(text.c_str(), nullptr) : value;
}

int exponent_value(std::string_view exponent) {
  constexpr int beyond_any_format = 100000;
  int value = 0;
  for (const char c : exponent)
    if (is_digit(c)) value = std::min((value * 10) + (c - '0'), beyond_any_format);
  return exponent.find('-') == std::string_view::npos ? value : -value;
}

/// `text` starts with a digit, or with the decimal mark and a digit.
void read_decimal(std::string_view text, char decimal, Token &token) {
  const std::size_t whole = skip_digits(text, 0);
  const bool point = at(text, whole) == decimal && (decimal == '.' || is_digit(at(text, whole + 1)));
  const std::string_view mantissa = text.substr(0, point ? skip_digits(text, whole + 1) : whole);
  if (point && decimal == '.' && at(text, mantissa.size()) == '.' && is_digit(at(text, mantissa.size() + 1))) {
    token.kind = Token::Kind::word; // A version, such as 12.2.0.
    token.text = text.substr(0, text.find_first_not_of("0123456789."));
    return;
  }
  token.text = text.substr(0, skip_exponent(text, mantissa.size(), point && whole <= 1, decimal));
  const std::string_view exponent = token.text.substr(mantissa.size());

  token.integer = !point && exponent.empty();
  std::uint64_t count = 0;
  const bool counted = token.integer && std::from_chars(mantissa.begin(), mantissa.end(), count).ec == std::errc();
  token.value = counted ? static_cast<long double>(count) : to_real(mantissa, exponent);

  const int decimals = point ? static_cast<int>(mantissa.size() - whole - 1) : 0;
  token.last_place = exponent_value(exponent) - decimals;
  std::size_t first = 0;
  while (first < mantissa.size() && (mantissa[first] == '0' || mantissa[first] == decimal)) ++first;
  token.digits = std::max(static_cast<int>(mantissa.size() - first) - (point && first < whole ? 1 : 0), 1);
}

/// printf's %a is a number. Other hexadecimal is an address or a hash, and so a word.
void read_hexadecimal(std::string_view text, Token &token) {
  double value = 0;
  const char *end = std::from_chars(text.begin() + 2, text.end(), value, std::chars_format::hex).ptr;
  token.text = {text.begin(), end};
  token.value = value;
  if (token.text.find_first_of("pP") == std::string_view::npos) token.kind = Token::Kind::word;
}

/// Digits belong to a word ("L2") unless they start a fraction ("t0.5").
std::string_view leading_word(std::string_view text, char decimal) {
  std::size_t end = 0;
  while (is_letter(at(text, end)) || is_digit(at(text, end))) {
    const std::size_t digits_end = skip_digits(text, end);
    if (digits_end > end && at(text, digits_end) == decimal && is_digit(at(text, digits_end + 1))) break;
    end = std::max(digits_end, end + 1);
  }
  return text.substr(0, end);
}

bool read_non_finite(std::string_view word, bool is_signed, Token &token) {
  const auto is = [&](std::string_view name) {
    return word.size() == name.size() && strncasecmp(word.data(), name.data(), name.size()) == 0; // NOLINT: sized
  };
  if (is_signed && (word.ends_with('i') || word.ends_with('j'))) word.remove_suffix(1); // As in "1+nani".
  if (!is("nan") && !is("inf") && !is("infinity")) return false;
  token.text = word;
  token.value = is("nan") ? std::numeric_limits<double>::quiet_NaN() : std::numeric_limits<double>::infinity();
  return true;
}

bool read_unsigned(std::string_view text, bool is_signed, char decimal, Token &token) {
  token.kind = Token::Kind::number;
  if (text.starts_with("0x") && std::isxdigit(static_cast<unsigned char>(at(text, 2))) != 0)
    read_hexadecimal(text, token);
  else if (is_digit(at(text, 0)) || (at(text, 0) == '.' && decimal == '.' && is_digit(at(text, 1))))
    read_decimal(text, decimal, token);
  else
    return is_letter(at(text, 0)) && read_non_finite(leading_word(text, decimal), is_signed, token);
  return true;
}

void read_token(std::string_view text, char decimal, Token &token) {
  const bool may_be_clock = is_digit(text[0]) && (at(text, 1) == ':' || at(text, 2) == ':' || at(text, 4) == '-');
  if (may_be_clock && read_clock(text, token)) return;
  const std::size_t sign = text[0] == '-' || text[0] == '+' ? 1 : 0;
  if (read_unsigned(text.substr(sign), sign > 0, decimal, token)) {
    token.text = text.substr(0, sign + token.text.size());
    if (text[0] == '-') token.value = -token.value;
    return;
  }
  token.kind = Token::Kind::word;
  token.text = is_letter(text[0]) ? leading_word(text, decimal) : text.substr(0, 1);
}

/// "Time for 100 steps: 0.5": the label of the last number takes in the first.
bool runs_on(const Token &number) {
  return number.integer && (number.label.ends_with(" for") || number.label.ends_with(" of"));
}

void label(Token &number, Token *previous, std::string_view line) {
  const std::string_view before(previous != nullptr ? previous->text.end() : line.begin(), number.text.begin());
  number.label = last_phrase(before);
  if (previous == nullptr) return;
  previous->after = before;
  // A number in brackets restates the one before it: "0.52 s (12%)".
  const std::size_t mark = before.find_last_not_of(' ');
  if (number.label.empty() || before[mark] == '(')
    number.label = previous->label;
  else if (runs_on(*previous) && before.find_first_of(",;|") == std::string_view::npos)
    number.label = last_phrase({previous->label.begin(), number.label.end()});
}

} // namespace

std::string_view last_phrase(std::string_view text) {
  if (std::ranges::none_of(text, is_letter)) return {};
  const auto closes_phrase = [](char c) { return is_letter(c) || is_digit(c) || c == ')' || c == ']'; };
  while (!closes_phrase(text.back())) text.remove_suffix(1);
  if (text.size() > max_label_bytes) text.remove_prefix(text.size() - max_label_bytes);
  if (const std::size_t cut = text.find_last_of(",;"); cut != std::string_view::npos) text.remove_prefix(cut + 1);
  while (!text.empty() && !is_letter(text[0]) && text[0] != '(') text.remove_prefix(1);
  return text;
}

void scan(std::string_view line, char decimal, std::vector<Token> &tokens) {
  std::size_t previous = 0; // One past the index of the line's last number.
  for (std::size_t index = 0; index < line.size();) {
    if (is_blank(line[index])) {
      ++index;
      continue;
    }
    Token &token = tokens.emplace_back();
    read_token(line.substr(index), decimal, token);
    index += token.text.size();
    if (token.kind == Token::Kind::word) continue;
    label(token, previous == 0 ? nullptr : &tokens[previous - 1], line);
    token.after = line.substr(index);
    previous = tokens.size();
  }
}

} // namespace mixtune
