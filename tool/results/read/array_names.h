// The numbers of an array whose name is exact, as in an HDF5 file, and the quantity that such a name belongs to.
#pragma once

#include "tool/config/check.h"
#include "tool/results/read/tokens.h"

#include <span>

namespace mixtune {

/// The quantity whose name is one or more whole steps of the path, or -1. A name with a leading slash must start the
/// path. The one that reaches deepest wins, and then the longest.
int quantity_of_array(std::span<const Quantity> quantities, std::string_view path);

inline Token array_value(long double value, bool integer, std::string_view name, int quantity) {
  return {.value = value,
          .text = "a value",
          .label = name,
          .quantity = quantity,
          .kind = Token::Kind::number,
          .integer = integer};
}

} // namespace mixtune
