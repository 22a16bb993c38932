// What the words around a number say about it: its name, and which named quantity it is.
#pragma once

#include "tool/config/check.h"
#include "tool/results/read/tokens.h"

#include <map>
#include <span>

namespace mixtune {

/// What lists and messages call a number: its label, its column, or both.
std::string name_of(const Token &number);

/// Remembers its answers, since a result repeats a few labels very many times.
class Labels {
public:
  explicit Labels(std::span<const Quantity> quantities);

  /// An index into the quantities, or -1.
  int quantity(const Token &number);

private:
  [[nodiscard]] int find_quantity(const Token &number) const;

  std::vector<std::string> names_;
  std::map<std::string, int> known_;
  std::string key_;
};

} // namespace mixtune
