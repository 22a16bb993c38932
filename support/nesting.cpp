#include "support/nesting.h"

#include "support/error.h"

#include <algorithm>
#include <cstdint>
#include <fmt/format.h>
#include <vector>

namespace mixtune {
namespace {

Error too_deep(const std::string &file) {
  return {Status::usage, fmt::format("is damaged: its values nest deeper than the limit of {} levels", max_nesting),
          file, "make the file again"};
}

/// The last character of the string that starts at `open`, in JSON or TOML.
std::size_t end_of_string(std::string_view text, std::size_t open) {
  const char mark = text[open];
  const bool triple = open + 2 < text.size() && text[open + 1] == mark && text[open + 2] == mark;
  std::size_t at = open + (triple ? 3 : 1);
  while (at < text.size() && (text[at] != mark || (triple && text.substr(at, 3) != text.substr(open, 3))))
    at += text[at] == '\\' && mark == '"' ? 2 : 1;
  // A string of several lines may itself end in quotes.
  return triple ? std::min(text.find_first_not_of(mark, at), text.size()) - 1 : at;
}

} // namespace

// toml++ limits the depth of arrays and of inline tables itself.
std::string_view shallow_toml(std::string_view text, const std::string &file) {
  std::size_t parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'')
      at = end_of_string(text, at);
    else if (text[at] == '#')
      at = std::min(text.find('\n', at), text.size()) - 1;
    else if (text[at] == '\n' || text[at] == '=' || text[at] == ',')
      parts = 1;
    else if (text[at] == '.' && ++parts > max_nesting)
      throw Error(Status::usage, fmt::format("a key has more parts than the limit of {}", max_nesting),
                  fmt::format("{}:{}", file, 1 + std::ranges::count(text.substr(0, at), '\n')),
                  "put a name that has dots in quotes");
  }
  return text;
}

std::string_view shallow_json(std::string_view text, const std::string &file) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"')
      at = end_of_string(text, at);
    else if ((text[at] == '[' || text[at] == '{') && ++depth > max_nesting)
      throw too_deep(file);
    else if ((text[at] == ']' || text[at] == '}') && depth > 0)
      --depth;
  }
  return text;
}

// The parser's own events cannot tell, since it also recurses into the pieces of a string.
std::string_view shallow_cbor(std::string_view bytes, const std::string &file) {
  enum Major : std::uint8_t { byte_string = 2, text_string, list, table };
  constexpr unsigned one_byte_follows = 24;
  constexpr unsigned eight_bytes_follow = 27;
  std::vector<std::uint64_t> items_left{1};
  for (std::size_t at = 0; at < bytes.size() && !items_left.empty();) {
    const unsigned major = static_cast<unsigned char>(bytes[at]) >> 5;
    std::uint64_t length = static_cast<unsigned char>(bytes[at++]) & 31;
    if (length > eight_bytes_follow)
      throw Error(Status::usage, "is damaged: it has a value of no stated length", file, "make the file again");
    if (length >= one_byte_follows) {
      const std::string_view digits = bytes.substr(at, 1U << (length - one_byte_follows));
      at += digits.size();
      length = 0;
      for (const unsigned char digit : digits) length = (length << 8) | digit;
    }
    length = std::min<std::uint64_t>(length, bytes.size());
    --items_left.back();
    if (major == byte_string || major == text_string) at += length;
    if (major == list || major == table) items_left.push_back(major == table ? 2 * length : length);
    if (items_left.size() > max_nesting + 1) throw too_deep(file);
    while (!items_left.empty() && items_left.back() == 0) items_left.pop_back();
  }
  return bytes;
}

} // namespace mixtune
