#include "tool/commands/check/merged_patches.h"

#include "passes/model/resolve.h"
#include "passes/rewrite/merged_switch.h"
#include "passes/rewrite/render/patched_files.h"
#include "passes/rewrite/source_text.h"
#include "support/error.h"
#include "tool/commands/check/versions.h"
#include "tool/report/stored/merged_ids.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// How one vector fits today's source.
struct VectorFit {
  std::vector<ChosenFormat> choices;
  std::vector<ChosenFormat> unknown;
  bool any_merged = false;
  bool any_unmerged = false;
};

std::vector<fs::path> usual_vector_files(const Config &config, const fs::path &out) {
  std::vector<fs::path> files;
  for (const fs::path &folder : {config.folder, out, config.folder / "mixtune-out"})
    if (const fs::path file = fs::proximate(folder / "precision.toml");
        fs::exists(file) && std::ranges::count(files, file) == 0)
      files.push_back(file);
  return files;
}

/// Several programs may be tuned in one folder.
bool is_of_another_program(const ChosenFormat &choice, const Project &project) {
  const std::string file = choice.id.substr(0, choice.id.find("::"));
  std::error_code no_path;
  return std::ranges::count(project.model().files, file, &SourceFile::path) == 0 &&
         fs::exists(project.config().root / file, no_path);
}

/// Text that only a patch writes: one of its headers, a helper's guard, or a comment on what stays wide.
std::optional<Place> find_trace_of_patch(const Project &project) {
  static const RE2 trace(R"((#define MIXTUNE_\w+_FP32\b|/\* (?:\w+,? )*stays? double: ))", RE2::Latin1);
  for (const FileId id : project.model().files.ids()) {
    const SourceFile &file = project.model().files[id];
    if (!file.editable) continue;
    if (is_switch_header(file.path) || fs::path(file.path).filename() == packed_header_name) return Place{id, 1};
    const std::string &text = project.sources()[id];
    // A patch that is off has left no error to count.
    if (text.find(opt_in_header_name) != std::string::npos) continue;
    if (re2::StringPiece found; RE2::PartialMatch(text, trace, &found))
      return place_of(project.sources(), {id, static_cast<int>(found.data() - text.data())});
  }
  return std::nullopt;
}

bool has_narrow_part(const Model &model, const Vector &vector) {
  const Formats formats = resolve(model, vector);
  const auto is_narrow = [](Format format) { return format != Format::follow && format != Format::fp64; };
  for (const NodeId n : model.nodes.ids())
    if (is_arithmetic(model.nodes[n].op) && is_narrow(formats.nodes[n])) return true;
  return std::ranges::any_of(model.variables,
                             [&](const Variable &variable) { return is_narrow(formats.units[variable.unit]); });
}

class MergedLines {
public:
  explicit MergedLines(const Project &project)
      : project_(project), model_(project.model()), unwritten_(statements_left_to_narrow(model_)),
        formats_{.before = original_vector(model_), .after = original_vector(model_)} {}

  VectorFit add(const fs::path &file) {
    VectorFit fit{.choices = read_choices(file)};
    const Model unpinned = without_liftable_pins(model_);
    const MergedIds ids(unpinned, fit.choices);
    for (const ChosenFormat &choice : fit.choices) {
      // A widening has moved its variables towards the wide program.
      if (choice.format > choice.original && choice.format == Format::fp64) continue;
      const std::optional<std::vector<VariableId>> variables = ids.find(choice);
      if (!variables && !is_of_another_program(choice, project_)) fit.unknown.push_back(choice);
      for (const VariableId variable : variables.value_or(std::vector<VariableId>()))
        (add_if_merged(choice, model_.variables[variable].unit) ? fit.any_merged : fit.any_unmerged) = true;
    }
    if (fit.any_merged) formats_.files.push_back(file);
    return fit;
  }

  [[nodiscard]] Vector wide() const { return complete_versions(model_, {formats_.before, formats_.after}).wide; }

  [[nodiscard]] MergedPatches patches() const {
    MergedPatches patches{.formats = formats_};
    for (ChangedFile &change : rewrite(model_, project_.sources(), wide()))
      patches.wide_edits.emplace(change.path, std::move(change.text));
    return patches.wide_edits.empty() ? MergedPatches() : patches;
  }

private:
  bool add_if_merged(const ChosenFormat &choice, UnitId id) {
    const Unit &unit = model_.units[id];
    if (is_compute(unit)) {
      if (choice.format != Format::fp32 || unwritten_.contains(id)) return false;
      formats_.after[id] = Format::fp32;
      return true;
    }
    if (unit.original >= choice.original) return false;
    if (unit.pin && !unit.pin->is_liftable())
      throw Error(Status::original_failed,
                  fmt::format("errors cannot be measured against the program before its patch, because '{}' cannot "
                              "become {} again: {} ({})",
                              choice.id, to_string(choice.original), unit.pin->reason,
                              describe(model_, unit.pin->place)),
                  choice.place, "change that use, or delete its line and those that are tied to it if it is exact");
    lift_pin(model_, id);
    formats_.before[id] = std::max(formats_.before[id], choice.original);
    return true;
  }

  const Project &project_;
  Model model_; ///< A copy, so that the search keeps the pins that are lifted here.
  std::set<UnitId> unwritten_;
  MergedFormats formats_;
};

} // namespace

MergedPatches find_merged_patches(const Project &project, const std::string &named, const fs::path &out) {
  const Config &config = project.config();
  if (named.empty() && !has_narrow_part(project.model(), original_vector(project.model()))) return {};
  const std::vector<fs::path> files = named.empty() ? usual_vector_files(config, out) : std::vector<fs::path>{named};
  MergedLines lines(project);
  std::vector<VectorFit> fits;
  fits.reserve(files.size());
  for (const fs::path &file : files) fits.push_back(lines.add(file));
  MergedPatches patches = lines.patches();
  // Widening compares with a copy in which everything is wide, whatever the vectors say.
  if (config.search.widen) return {.formats = patches.formats};

  // Whatever is still narrow may be what an unknown id has been renamed to.
  for (const VectorFit &fit : fits)
    if (!fit.unknown.empty() && (fit.any_merged || !fit.any_unmerged) && has_narrow_part(project.model(), lines.wide()))
      throw unknown_id(project.model(), fit.choices, fit.unknown.front());

  const bool is_declared_unpatched = !fits.empty() && fits[0].choices.empty() &&
                                     (!named.empty() || files[0] == fs::proximate(config.folder / "precision.toml"));
  if (!patches.wide_edits.empty() || is_declared_unpatched) return patches;
  if (const std::optional<Place> trace = find_trace_of_patch(project))
    throw Error(Status::original_failed,
                "an earlier patch wrote this, and no vector says what it narrowed, so its error would go uncounted",
                describe(project.model(), *trace),
                "put its precision.toml beside the configuration, or name it with --vector; one that holds only "
                "'format = 1' makes today's source the original");
  return patches;
}

} // namespace mixtune
