// Refuses files that nest so deeply that their parsers, which recurse, would run out of stack.
#pragma once

#include <string>
#include <string_view>

namespace mixtune {

/// The most parts of a TOML key, and the most lists and tables of JSON or CBOR that lie inside each other.
constexpr std::size_t max_nesting = 32;

/// Each throws Error (usage) past that limit, and gives its argument back. Any other fault is left to the parser.
std::string_view shallow_toml(std::string_view text, const std::string &file);
std::string_view shallow_json(std::string_view text, const std::string &file);
std::string_view shallow_cbor(std::string_view bytes, const std::string &file);

} // namespace mixtune
