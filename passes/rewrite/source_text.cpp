#include "passes/rewrite/source_text.h"

#include <algorithm>

namespace mixtune {
namespace {

std::size_t line_start(std::string_view source, int offset) { return source.substr(0, offset).rfind('\n') + 1; }

} // namespace

std::string_view text_of(std::span<const std::string> sources, const Range &range) {
  return std::string_view(sources[range.file]).substr(range.begin, range.end - range.begin);
}

Place place_of(std::span<const std::string> sources, const Range &range) {
  return {range.file, 1 + static_cast<int>(std::ranges::count(text_of(sources, {range.file, 0, range.begin}), '\n'))};
}

std::string_view newline_of(std::string_view source) {
  const std::size_t end = source.find('\n');
  return end != std::string_view::npos && source.substr(0, end).ends_with('\r') ? "\r\n" : "\n";
}

std::string with_newlines_of(std::string_view source, std::string_view text) {
  const std::string_view newline = newline_of(source);
  std::string result;
  for (const char c : text)
    if (c != '\r') result += c == '\n' ? newline : std::string_view(&c, 1);
  return result;
}

std::string_view indent_at(std::string_view source, int offset) {
  const std::string_view line = source.substr(line_start(source, offset));
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool starts_line(std::string_view source, int offset) {
  return line_start(source, offset) + indent_at(source, offset).size() == static_cast<std::size_t>(offset);
}

int past_line_comment(std::string_view source, int offset) {
  const std::size_t next = source.find_first_not_of(" \t", offset);
  if (next == std::string_view::npos || !source.substr(next).starts_with("//")) return offset;
  return static_cast<int>(std::min(source.find_first_of("\r\n", next), source.size()));
}

int past_opening_comments(std::string_view source) {
  std::size_t offset = source.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (std::size_t at = offset; (at = source.find_first_not_of(" \t\r", at)) != std::string_view::npos;) {
    if (source[at] == '\n')
      offset = ++at;
    else if (source.substr(at).starts_with("//"))
      at = source.find('\n', at);
    else if (source.substr(at).starts_with("/*"))
      at = source.find("*/", at + 2) + 2;
    else
      break;
  }
  return static_cast<int>(offset);
}

bool ends_line(std::string_view source, int offset) {
  const std::size_t next = source.find_first_not_of(" \t\r", offset);
  return next != std::string_view::npos && source[next] == '\n';
}

} // namespace mixtune
