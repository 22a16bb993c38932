// Floating-point formats, ordered from narrow to wide, and the table that describes them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mixtune {

/// `follow` is the resting state of a statement's compute format: each operation runs as wide as its operands.
enum class Format : std::uint8_t { follow, bf16, fp16, fp32, fp64 };

struct FormatTraits {
  Format format;
  std::string_view name;
  std::string_view type; ///< As a patch spells it.
  int bytes;
  int digits; ///< Binary.
  double largest;
  double smallest;    ///< The least magnitude that counts as held. For fp16 that includes its subnormal numbers.
  Format computed_as; ///< The 16-bit formats are only for storage.
};

/// In the order of Format.
constexpr std::array<FormatTraits, 5> format_table{{
    {Format::follow, "follow", "", 0, 0, 0, 0, Format::follow},
    {Format::bf16, "bf16", "mixtune_bf16", 2, 8, 0x1.fep127, 0x1p-126, Format::fp32},
    {Format::fp16, "fp16", "mixtune_fp16", 2, 11, 0x1.ffcp15, 0x1p-24, Format::fp32},
    {Format::fp32, "fp32", "float", 4, 24, 0x1.fffffep127, 0x1p-126, Format::fp32},
    {Format::fp64, "fp64", "double", 8, 53, 0x1.fffffffffffffp1023, 0x1p-1022, Format::fp64},
}};

constexpr const FormatTraits &traits(Format format) { return format_table[static_cast<std::size_t>(format)]; }
constexpr std::string_view to_string(Format format) { return traits(format).name; }
constexpr int size_in_bytes(Format format) { return traits(format).bytes; }
constexpr Format unpacked(Format format) { return traits(format).computed_as; }
constexpr bool is_packed(Format format) { return unpacked(format) != format; }

constexpr std::optional<Format> parse_format(std::string_view name) {
  for (const FormatTraits &each : format_table)
    if (each.name == name) return each.format;
  return std::nullopt;
}

} // namespace mixtune
