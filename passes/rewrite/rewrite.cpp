#include "passes/rewrite/rewrite.h"

#include "passes/rewrite/added_header.h"
#include "passes/rewrite/clones.h"
#include "passes/rewrite/remarks.h"

#include <algorithm>

namespace mixtune {

void ChangedFile::insert(std::size_t offset, const std::string &added) {
  text.insert(offset, added);
  std::vector<KeptText> moved;
  for (const KeptText &piece : kept) {
    const int before = std::clamp(static_cast<int>(offset) - piece.patched, 0, piece.size);
    if (before > 0) moved.push_back({piece.patched, piece.original, before});
    if (before < piece.size)
      moved.push_back(
          {piece.patched + before + static_cast<int>(added.size()), piece.original + before, piece.size - before});
  }
  kept = std::move(moved);
}

std::vector<ChangedFile> rewrite(const Model &model, std::span<const std::string> sources, const Vector &vector,
                                 const PatchStyle &style) {
  Switch names(style.switch_macro, model, sources);
  const Formats formats = resolve(model, vector);
  SiteEdits sites = site_edits(model, sources, formats, names);
  std::vector<Edit> merged = merge_instances(model, sources, formats, std::move(sites.edits), sites.definitions, names);
  add_remarks(model, sources, formats, choose_remarks(model, sources, formats, style.wide_reasons), merged);
  std::map<FileId, std::vector<Edit>> by_file;
  for (Edit &edit : merged) by_file[edit.range.file].push_back(std::move(edit));
  for (Edit &edit : sites.definitions.edits(sources, names)) by_file[edit.range.file].push_back(std::move(edit));

  std::vector<ChangedFile> changes;
  for (const auto &[file, edits] : by_file) {
    std::vector<KeptText> kept;
    std::string text = apply_edits(sources[file], {file, 0, static_cast<int>(sources[file].size())}, edits, &kept);
    if (text != sources[file]) changes.push_back({file, model.files[file].path, std::move(text), std::move(kept)});
  }
  add_header(model, packed_header_name, packed_header_text(), sites.packed_files, changes);
  names.add_definitions(model, changes);
  return changes;
}

} // namespace mixtune
