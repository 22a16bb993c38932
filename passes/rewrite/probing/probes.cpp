#include "passes/rewrite/probing/probes.h"

#include "passes/rewrite/render/patched_files.h"

#include <filesystem>
#include <fmt/format.h>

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
  PatchedFiles patched(model, sources);
  std::set<FileId> files;
  for (std::size_t p = 0; p < model.probes.size(); ++p) {
    const Probe &probe = model.probes[p];
    const auto [file, begin, end] = probe.range;
    files.insert(file);
    if (probe.kind == ProbeKind::start) {
      patched.add({{{file, end, end}, " mixtune_probes_start();", TextEdit::definition}});
      continue;
    }
    // The space parts it from a keyword, as in `return-x`.
    patched.add({{{file, begin, begin}, fmt::format(" {}({}, (", function_of(probe.kind), p), begin - end}});
    patched.add({{{file, end, end}, "))", TextEdit::closing + end - begin}});
  }
  // A source without arithmetic may still reset the GPU, or include a file with probes inside a function.
  const std::set<std::filesystem::path> extensions{".c", ".cc", ".cpp", ".cu", ".cxx"};
  for (const FileId file : model.files.ids())
    if (model.files[file].editable && extensions.contains(std::filesystem::path(model.files[file].path).extension()))
      files.insert(file);

  const std::string header =
      fmt::format("#pragma GCC system_header\n#define MIXTUNE_PROBES {}\n#define MIXTUNE_PROBES_ROUND {:d}\n{}",
                  model.probes.size(), probing == Probing::rounds, probes_header);
  patched.include("mixtune-probes.h", header, files);
  return patched.changes();
}

} // namespace mixtune
