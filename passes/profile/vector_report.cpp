// Reads which loops the user's compiler vectorised.
#include "passes/profile/match.h"
#include "passes/profile/profile.h"

#include <re2/re2.h>
#include <set>

namespace mixtune {
namespace {

/// The place of the innermost loop around a line. gcc reports an OpenMP loop at a line of its body.
std::optional<Place> loop_at(const Model &model, const Place &place) {
  std::optional<Place> innermost;
  for (const Loop &loop : model.loops) {
    if (loop.place.file != place.file || place.line < loop.place.line || place.line > loop.last_line) continue;
    innermost = std::max(innermost, std::optional(loop.place));
  }
  return innermost;
}

} // namespace

std::optional<std::string> vector_report_flag(std::string_view compiler_version) {
  if (compiler_version.find("clang version") != std::string_view::npos) return "-Rpass=loop-vectorize";
  if (compiler_version.find("Free Software Foundation") != std::string_view::npos) return "-fopt-info-vec-optimized";
  return std::nullopt;
}

void mark_vectorized(const Model &model, std::string_view report, const std::filesystem::path &directory,
                     const std::filesystem::path &root, Weights &weights) {
  const RE2 remark(R"((?m)^(.+?):(\d+):\d+: (?:optimized: +loop vectorized|remark: vectorized loop))", RE2::Latin1);
  FileIndex files(model, root);
  std::set<Place> lines;
  re2::StringPiece rest(report.data(), report.size());
  std::string path;
  for (int line = 0; RE2::FindAndConsume(&rest, remark, &path, &line);)
    lines.insert({files.find(directory / path), line});

  std::set<Place> vectorized;
  for (const Place &line : lines)
    if (const std::optional<Place> loop = loop_at(model, line)) vectorized.insert(*loop);
  for (const LoopId l : model.loops.ids()) weights.loops[l].vectorized |= vectorized.contains(model.loops[l].place);
}

} // namespace mixtune
