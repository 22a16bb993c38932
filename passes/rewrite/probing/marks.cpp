#include "passes/rewrite/probing/marks.h"

#include "passes/rewrite/edit.h"

#include <fmt/format.h>
#include <map>

namespace mixtune {

std::vector<ChangedFile> inflate_marks(const Model &model, std::span<const std::string> sources, MarkKind kind) {
  std::map<FileId, std::vector<Edit>> edits;
  for (const Mark &mark : model.marks) {
    if (mark.kind != kind) continue;
    const auto [file, begin, end] = mark.range;
    const bool is_value = mark.target.empty();
    const std::string before = is_value ? "((" : "[&] { auto mixtune_status = ";
    const std::string after =
        is_value ? ") * 37)" : fmt::format("; *({0}) = *({0}) * 37 + 37; return mixtune_status; }}()", mark.target);
    edits[file].push_back({{file, begin, begin}, before, begin - end});
    edits[file].push_back({{file, end, end}, after, Edit::closing + end - begin});
  }
  std::vector<ChangedFile> changes;
  changes.reserve(edits.size());
  for (const auto &[file, list] : edits)
    changes.push_back({file, model.files[file].path,
                       apply_edits(sources[file], {file, 0, static_cast<int>(sources[file].size())}, list)});
  return changes;
}

} // namespace mixtune
