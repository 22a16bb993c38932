#include "passes/rewrite/rewrite.h"

#include "passes/rewrite/clones.h"
#include "passes/rewrite/packed_header.h"

namespace mixtune {

std::vector<ChangedFile> rewrite(const Model &model, std::span<const std::string> sources, const Vector &vector) {
  const Formats formats = resolve(model, vector);
  SiteEdits sites = site_edits(model, sources, formats);
  std::map<FileId, std::vector<Edit>> by_file;
  for (Edit &edit : merge_instances(model, sources, formats, std::move(sites.edits), sites.definitions))
    by_file[edit.range.file].push_back(std::move(edit));
  for (Edit &edit : sites.definitions.edits(sources)) by_file[edit.range.file].push_back(std::move(edit));

  std::vector<ChangedFile> changes;
  for (const auto &[file, edits] : by_file) {
    std::string text = apply_edits(sources[file], {file, 0, static_cast<int>(sources[file].size())}, edits);
    if (text != sources[file]) changes.push_back({file, model.files[file].path, std::move(text)});
  }
  add_packed_header(model, sites.packed_files, changes);
  return changes;
}

} // namespace mixtune
