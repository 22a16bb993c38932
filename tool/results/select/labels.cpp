#include "tool/results/select/labels.h"

#include <algorithm>

namespace mixtune {

namespace {

constexpr std::size_t max_known_labels = 10000;

/// Lower-case words between single spaces: "cpuTime_[ms]" is "cpu time ms". A slash stays.
std::string words_of(std::string_view text) {
  std::string words;
  char previous = ' ';
  for (const char c : text) {
    const bool upper = c >= 'A' && c <= 'Z';
    const bool kept = (is_letter(c) && c != '_') || is_digit(c) || c == '/';
    const bool gap = !kept || (upper && previous >= 'a' && previous <= 'z');
    if (gap && !words.empty() && words.back() != ' ') words += ' ';
    if (kept) words += upper ? static_cast<char>(c - 'A' + 'a') : c;
    previous = c;
  }
  if (words.ends_with(' ')) words.pop_back();
  return words;
}

std::string_view without_unit(std::string_view name) { return name.substr(0, name.find_first_of("([", 1)); }

} // namespace

std::string name_of(const Token &number) {
  const bool both = !number.label.empty() && !number.column.empty();
  return std::string(number.label).append(both ? " " : "").append(number.column);
}

Labels::Labels(std::span<const Quantity> quantities) {
  for (const Quantity &quantity : quantities) names_.push_back(words_of(quantity.name));
}

/// A name fits a label that ends with it. The longest wins, and a column before a label.
int Labels::find_quantity(const Token &number) const {
  int best = -1;
  for (const std::string_view text :
       {number.column, without_unit(number.column), number.label, without_unit(number.label)}) {
    const std::string words = " " + words_of(text);
    for (int q = 0; q < std::ssize(names_); ++q)
      if (words.ends_with(" " + names_[q]) && (best < 0 || names_[q].size() > names_[best].size())) best = q;
    if (best >= 0) break;
  }
  return best;
}

int Labels::quantity(const Token &number) {
  if (number.quantity) return *number.quantity;
  if (names_.empty() || (number.label.empty() && number.column.empty())) return -1;
  key_.assign(number.label).append(1, '\n').append(number.column);
  if (const auto known = known_.find(key_); known != known_.end()) return known->second;
  if (known_.size() == max_known_labels) known_.clear();
  return known_[key_] = find_quantity(number);
}

} // namespace mixtune
