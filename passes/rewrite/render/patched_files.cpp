#include "passes/rewrite/render/patched_files.h"

#include "passes/rewrite/source_text.h"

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

} // namespace

std::string_view packed_header_text() {
  return
#include "mixtune16.inc"
      ;
}

void PatchedFiles::add(std::vector<TextEdit> edits) {
  for (TextEdit &edit : edits) edits_[edit.range.file].push_back(std::move(edit));
}

void PatchedFiles::include(std::string_view name, std::string_view text, const std::set<FileId> &files) {
  const auto known = std::ranges::find_if(
      model_.files, [&](const SourceFile &file) { return fs::path(file.path).filename() == name; });
  std::vector<FileId> lacking;
  std::ranges::copy_if(files, std::back_inserter(lacking), [&](FileId file) {
    return file != FileId(known - model_.files.begin()) && !includes_header(sources_[file], name);
  });
  if (lacking.empty()) return;
  const auto folder_of = [&](FileId file) { return fs::path(model_.files[file].path).parent_path(); };
  fs::path folder = folder_of(lacking.front());
  for (const FileId file : lacking)
    while (!folder.empty() && !(folder_of(file) / "").string().starts_with((folder / "").string()))
      folder = folder.parent_path();

  const fs::path header = known == model_.files.end() ? folder / name : fs::path(known->path);
  for (const FileId file : lacking) {
    // A definition may go in front of the comment that opens the file.
    auto at = past_opening_comments(sources_[file]);
    for (const TextEdit &edit : edits_[file]) at = std::min(at, edit.range.begin);
    const fs::path named = ("/" / header).lexically_relative("/" / folder_of(file));
    edits_[file].push_back({{file, at, at},
                            fmt::format("#include \"{}\"{}", named.string(), newline_of(sources_[file])),
                            TextEdit::include});
  }
  if (known == model_.files.end()) headers_.push_back({.path = header, .text = std::string(text)});
}

std::vector<ChangedFile> PatchedFiles::changes() const {
  std::vector<ChangedFile> changes;
  for (const auto &[file, edits] : edits_) {
    ChangedFile change{.file = file, .path = model_.files[file].path};
    change.text = apply_edits(sources_[file], {file, 0, static_cast<int>(sources_[file].size())}, edits, &change.kept);
    if (change.text != sources_[file]) changes.push_back(std::move(change));
  }
  changes.insert(changes.end(), headers_.begin(), headers_.end());
  return changes;
}

} // namespace mixtune
