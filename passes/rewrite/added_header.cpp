#include "passes/rewrite/added_header.h"

#include "passes/rewrite/edit.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// Whether an earlier patch has put the header in.
bool includes_header(std::string_view text, std::string_view header_name) {
  for (std::size_t at = 0; (at = text.find(header_name, at)) != std::string_view::npos; ++at)
    if (text.substr(text.rfind('\n', at) + 1).starts_with("#include")) return true;
  return false;
}

/// The line after the byte-order mark and the opening comments.
std::size_t include_offset(std::string_view text) {
  std::size_t offset = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (std::size_t at = offset; (at = text.find_first_not_of(" \t\r", at)) != std::string_view::npos;) {
    if (text[at] == '\n')
      offset = ++at;
    else if (text.substr(at).starts_with("//"))
      at = text.find('\n', at);
    else if (text.substr(at).starts_with("/*"))
      at = text.find("*/", at + 2) + 2;
    else
      break;
  }
  return offset;
}

} // namespace

std::string_view packed_header_text() {
  return
#include "mixtune16.inc"
      ;
}

void add_header(const Model &model, std::string_view name, std::string_view text, const std::set<FileId> &files,
                std::vector<ChangedFile> &changes) {
  const auto needs_header = [&](const ChangedFile &change) {
    return files.contains(change.file) && !includes_header(change.text, name);
  };
  std::optional<fs::path> folder;
  for (const ChangedFile &change : changes) {
    if (!needs_header(change)) continue;
    const fs::path own = fs::path(change.path).parent_path();
    if (!folder) folder = own;
    while (!folder->empty() && !(own / "").string().starts_with((*folder / "").string()))
      folder = folder->parent_path();
  }
  if (!folder) return;

  const auto known =
      std::ranges::find_if(model.files, [&](const SourceFile &file) { return fs::path(file.path).filename() == name; });
  const fs::path header = known == model.files.end() ? *folder / name : fs::path(known->path);
  for (ChangedFile &change : changes) {
    if (!needs_header(change)) continue;
    const fs::path named = ("/" / header).lexically_relative(("/" / fs::path(change.path)).parent_path());
    change.insert(include_offset(change.text),
                  fmt::format("#include \"{}\"{}", named.string(), newline_of(change.text)));
  }
  if (known == model.files.end()) changes.push_back({.path = header, .text = std::string(text)});
}

} // namespace mixtune
