// One number of a binary file, in any size and byte order.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace mixtune {

/// An element as NumPy names it: 'f', 'i' or 'u', and a size in bytes.
struct Element {
  char kind = 'f';
  std::size_t size = 8;
  bool swapped = false;
};

template <class T> T load(const char *bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline double from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return (bits & 0x8000) != 0 ? -size : size;
}

template <class Unsigned> long double load_integer(const char *bytes, char kind) {
  if (kind == 'i') return load<std::make_signed_t<Unsigned>>(bytes);
  return load<Unsigned>(bytes);
}

/// Leaves the bytes in this machine's order.
inline long double decode(char *bytes, const Element &element) {
  if (element.swapped) std::reverse(bytes, bytes + element.size);
  const bool real = element.kind == 'f';
  switch (element.size) {
  case 8: return real ? load<double>(bytes) : load_integer<std::uint64_t>(bytes, element.kind);
  case 4: return real ? load<float>(bytes) : load_integer<std::uint32_t>(bytes, element.kind);
  case 2: return real ? from_half(load<std::uint16_t>(bytes)) : load_integer<std::uint16_t>(bytes, element.kind);
  default: return load_integer<std::uint8_t>(bytes, element.kind);
  }
}

} // namespace mixtune
