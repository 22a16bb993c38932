#include "passes/rewrite/edit.h"

#include "support/error.h"

#include <algorithm>
#include <tuple>

namespace mixtune {
namespace {

std::size_t line_start(std::string_view source, int offset) { return source.substr(0, offset).rfind('\n') + 1; }

Error overlap(std::string_view source, const Edit &first, const Edit &second) {
  const auto shown = [&](const Edit &edit) {
    return fmt::format("'{}' to '{}'", source.substr(edit.range.begin, edit.range.end - edit.range.begin), edit.text);
  };
  return {Status::usage,
          fmt::format("two edits overlap on line {}: {}, and {}",
                      1 + std::ranges::count(source.substr(0, second.range.begin), '\n'), shown(first), shown(second)),
          {},
          "this is a fault in mixtune; to go on, list a variable of that line under 'keep'"};
}

} // namespace

std::string apply_edits(std::string_view source, const Range &range, const std::vector<Edit> &edits,
                        std::vector<KeptText> *kept) {
  std::vector<const Edit *> inside;
  for (const Edit &edit : edits)
    if (range.contains(edit.range)) inside.push_back(&edit);
  // At one offset: insertions first, then the longest replacement.
  std::ranges::stable_sort(inside, {}, [](const Edit *edit) {
    return std::tuple(edit->range.begin, edit->range.end > edit->range.begin, edit->order, -edit->range.end);
  });

  std::string text;
  int copied = range.begin;
  const auto keep_up_to = [&](int end) {
    if (kept != nullptr && end > copied) kept->push_back({static_cast<int>(text.size()), copied, end - copied});
    text += source.substr(copied, end - copied);
  };
  const Edit *last = nullptr;
  for (const Edit *edit : inside) {
    if (last != nullptr && *edit == *last) continue;
    if (edit->range.begin < copied) throw overlap(source, *last, *edit);
    keep_up_to(edit->range.begin);
    if (kept != nullptr)
      for (const auto &[patched, original, size] : edit->kept)
        kept->push_back({static_cast<int>(text.size()) + patched, original, size});
    text += edit->text;
    copied = edit->range.end;
    last = edit;
  }
  keep_up_to(range.end);
  return text;
}

std::string_view text_of(std::span<const std::string> sources, const Range &range) {
  return std::string_view(sources[range.file]).substr(range.begin, range.end - range.begin);
}

Place place_of(std::span<const std::string> sources, const Range &range) {
  return {range.file, 1 + static_cast<int>(std::ranges::count(text_of(sources, {range.file, 0, range.begin}), '\n'))};
}

bool is_scan_conversion(const Site &site) {
  return site.text.fp32.size() == 1 && site.text.fp64 == "l" + site.text.fp32;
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

bool ends_line(std::string_view source, int offset) {
  const std::size_t next = source.find_first_not_of(" \t\r", offset);
  return next != std::string_view::npos && source[next] == '\n';
}

} // namespace mixtune
