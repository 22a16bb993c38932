// What mixtune-read sends to mixtune through a pipe: frames of a tag, a 32-bit length, and that many bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mixtune {

enum class Frame : std::uint8_t {
  word,   ///< Text that must be the same in both results.
  array,  ///< The name of an array. Its parts, boxes and values follow.
  part,   ///< One number of each element, as its path in the element: "", "/mass", "/position[2]".
  box,    ///< The first index and then the extents, in 64 bits each, of the elements that follow in row-major order.
  values, ///< For each, a ValueKind and 8 bytes.
  text,   ///< Values as they were printed, between white space.
  stamp,  ///< The array is a time stamp, whose value does not count.
  unknown_type, ///< The array cannot be read. The text completes "it holds ...".
  error,        ///< The cause, a zero byte, and a hint. Nothing follows.
  end,
};

enum class ValueKind : std::uint8_t { real, signed_integer, unsigned_integer, missing };

/// Set in the ValueKind of a sequence's members. They share the index of its length, which comes before them.
constexpr std::uint8_t in_sequence = 0x80;

/// Set in the ValueKind of a value that the array's attributes declare to be invalid.
constexpr std::uint8_t outside_valid_range = 0x40;

constexpr std::size_t value_bytes = 9;

} // namespace mixtune
