#include "passes/rewrite/probing/marks.h"

#include "passes/rewrite/render/patched_files.h"

#include <fmt/format.h>

namespace mixtune {

std::vector<ChangedFile> inflate_marks(const Model &model, std::span<const std::string> sources, MarkKind kind) {
  PatchedFiles files(model, sources);
  for (const Mark &mark : model.marks) {
    if (mark.kind != kind) continue;
    const auto [file, begin, end] = mark.range;
    const bool is_value = mark.target.empty();
    const std::string before = is_value ? "((" : "[&] { auto mixtune_status = ";
    const std::string after =
        is_value ? ") * 37)" : fmt::format("; *({0}) = *({0}) * 37 + 37; return mixtune_status; }}()", mark.target);
    files.add(
        {{{file, begin, begin}, before, begin - end}, {{file, end, end}, after, TextEdit::closing + end - begin}});
  }
  return files.changes();
}

} // namespace mixtune
