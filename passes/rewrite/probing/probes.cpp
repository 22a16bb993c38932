#include "passes/rewrite/probing/probes.h"

#include "passes/rewrite/added_header.h"
#include "passes/rewrite/edit.h"

#include <filesystem>
#include <fmt/format.h>
#include <map>

namespace mixtune {
namespace {

constexpr std::string_view probes_header =
#include "probes.inc"
    ;

std::string_view function_of(ProbeKind kind) {
  if (kind == ProbeKind::target) return "mixtune_place";
  return kind == ProbeKind::fp32 ? "mixtune_probef" : "mixtune_probe";
}

} // namespace

std::vector<ChangedFile> insert_probes(const Model &model, std::span<const std::string> sources, Probing probing) {
  std::map<FileId, std::vector<Edit>> edits;
  for (std::size_t p = 0; p < model.probes.size(); ++p) {
    const Probe &probe = model.probes[p];
    const auto [file, begin, end] = probe.range;
    if (probe.kind == ProbeKind::start) {
      edits[file].push_back({{file, end, end}, " mixtune_probes_start();", Edit::definition});
      continue;
    }
    // The space parts it from a keyword, as in `return-x`.
    edits[file].push_back({{file, begin, begin}, fmt::format(" {}({}, (", function_of(probe.kind), p), begin - end});
    edits[file].push_back({{file, end, end}, "))", Edit::closing + end - begin});
  }
  // A source without arithmetic may still reset the GPU, or include a file with probes inside a function.
  const std::set<std::filesystem::path> extensions{".c", ".cc", ".cpp", ".cu", ".cxx"};
  for (const FileId file : model.files.ids())
    if (model.files[file].editable && extensions.contains(std::filesystem::path(model.files[file].path).extension()))
      edits.try_emplace(file);

  std::vector<ChangedFile> changes;
  std::set<FileId> files;
  for (const auto &[file, list] : edits) {
    files.insert(file);
    changes.push_back({file, model.files[file].path,
                       apply_edits(sources[file], {file, 0, static_cast<int>(sources[file].size())}, list)});
  }
  const std::string header =
      fmt::format("#pragma GCC system_header\n#define MIXTUNE_PROBES {}\n#define MIXTUNE_PROBES_ROUND {:d}\n{}",
                  model.probes.size(), probing == Probing::rounds, probes_header);
  add_header(model, "mixtune-probes.h", header, files, changes);
  return changes;
}

} // namespace mixtune
