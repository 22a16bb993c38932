#include "passes/rewrite/render/comments.h"

#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>

namespace mixtune {
namespace {

/// Text that cannot end a comment or continue its line.
std::string as_comment(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '*' || c == '\\' || c == '?'; }, ' ');
  return text;
}

/// Where the comment on the name at `name` goes: after the `;` of the next split that breaks the line, or else at the
/// line's end. Empty if that is inside a comment, a string, a macro or another edit.
std::optional<int> find_place(std::string_view source, FileId file, int name, std::span<const TextEdit> edits) {
  const auto line_end = static_cast<int>(std::min(source.find('\n', name), source.size()));
  auto place = static_cast<int>(source.substr(0, line_end).find_last_not_of(" \t\r") + 1);
  const std::string_view rest = source.substr(name, place - name);
  const std::size_t open = rest.rfind("/*");
  if (rest.ends_with('\\') || rest.find("R\"") != npos || (open != npos && rest.find("*/", open + 2) == npos) ||
      rest.find("stays double") != npos || rest.find("stay double") != npos)
    return std::nullopt;
  for (const TextEdit &edit : edits)
    if (edit.range.file == file && edit.breaks_line && edit.range.begin > name)
      place = std::min(place, edit.range.begin);
  const auto covers = [&](const TextEdit &edit) {
    return edit.range.file == file && edit.range.begin <= place && place < edit.range.end && !edit.breaks_line;
  };
  return std::ranges::any_of(edits, covers) ? std::nullopt : std::optional(place);
}

} // namespace

std::vector<TextEdit> render_remarks(std::span<const std::string> sources, std::span<const Comment> remarks,
                                     std::span<const TextEdit> edits) {
  // By place and reason: the names, or none if the line declares no other number.
  std::map<Range, std::map<std::string, std::vector<std::string_view>>> by_place;
  for (const Comment &remark : remarks) {
    const FileId file = remark.range.file;
    const std::optional<int> place = find_place(sources[file], file, remark.range.begin, edits);
    if (!place) continue;
    std::vector<std::string_view> &names = by_place[{file, *place, *place}][as_comment(remark.reason)];
    if (remark.names_variable) names.push_back(text_of(sources, remark.range));
  }

  std::vector<TextEdit> comments;
  for (const auto &[place, reasons] : by_place) {
    std::vector<std::string> parts;
    for (const auto &[reason, names] : reasons)
      parts.push_back(fmt::format("{}{}{} double: {}", fmt::join(names, ", "), names.empty() ? "" : " ",
                                  names.size() > 1 ? "stay" : "stays", reason));
    comments.push_back({place, fmt::format(" /* {} */", fmt::join(parts, "; ")), -1});
  }
  return comments;
}

} // namespace mixtune
