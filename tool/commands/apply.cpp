#include "tool/commands/apply.h"

#include "passes/rewrite/rewrite.h"
#include "support/error.h"
#include "support/files.h"
#include "tool/build/float_build.h"
#include "tool/build/packed_support.h"
#include "tool/build/project.h"
#include "tool/build/validation.h"
#include "tool/config/config_file.h"
#include "tool/report/rows.h"
#include "tool/report/stored/precision_file.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// Every new text is on disk before any file is replaced, so a full disk changes nothing.
void write_in_place(const fs::path &root, const Edits &edits) {
  const auto beside = [&](const std::string &path) { return root / (path + ".mixtune-new"); };
  try {
    for (const auto &[path, text] : edits) {
      write_file(beside(path), text);
      if (fs::exists(root / path)) fs::permissions(beside(path), fs::status(root / path).permissions());
    }
  } catch (const Error &) {
    for (const auto &[path, text] : edits) fs::remove(beside(path));
    throw;
  }
  for (const auto &[path, text] : edits) fs::rename(beside(path), fs::weakly_canonical(root / path));
}

/// `wanted` is `follow` for a vector from a file, which is refused if it names something pinned.
std::string why_no_edits(const Model &model, Format wanted) {
  for (const Variable &variable : model.variables) {
    const Unit &unit = model.units[variable.unit];
    if (wanted != Format::follow && unit.pin && !is_compute(unit) && unit.original != wanted)
      return fmt::format("{}: note: nothing changes, because all that is not {} is pinned, such as '{}': {}\n",
                         describe(model, unit.pin->place), to_string(wanted), variable.name, unit.pin->reason);
  }
  return "mixtune: note: the sources already have these formats\n";
}

Vector read_vector(Project &project, const std::string &file) {
  if (read_opt_in(file)) {
    if (!project.can_opt_in())
      throw Error(Status::usage,
                  fmt::format("its patch cannot be put behind {}: {}", opt_in_macro,
                              has_merged_opt_in(project.model()) ? "such a patch is merged already"
                                                                 : "that name is in use, or there is another switch"),
                  file, "apply it to the source that was tuned, and without --switch");
    project.allow_opt_in();
  }
  const std::vector<ChosenFormat> choices = read_choices(file);
  for (const OverriddenPin &pin : overridden_pins(project.model(), choices, false)) {
    fmt::print(stderr, "{}", pin.warning);
    project.lift_pin(pin.unit);
  }
  if (std::ranges::all_of(choices, [](const ChosenFormat &each) { return each.format == Format::fp64; }))
    hold_wide_operations(project);
  project.install_frames(read_frames(project.model(), project.sources(), file));
  project.set_wide_reasons(read_wide_reasons(project.model(), file));
  return to_vector(project.model(), choices);
}

/// Pins the units that the validator blames, and returns the vector without them. One from a file is refused instead.
Vector without_invalid_units(Project &project, Vector vector, const std::string &file) {
  const Model &model = project.model();
  for (const auto &[unit, pin] : find_invalid_units(project, vector)) {
    const Variable &variable = model.variables[model.units[unit].variables.front()];
    const std::string_view format = to_string(model.units[unit].original);
    if (!file.empty())
      throw Error(
          Status::usage,
          fmt::format("'{}' is pinned to {}: {} ({})", variable.id, format, pin.reason, describe(model, pin.place)),
          file, "take it out of the vector, with the variables that are tied to it");
    fmt::print(stderr, "{}: note: '{}' stays {}: {}\n", describe(model, pin.place), variable.name, format, pin.reason);
    project.pin(unit, pin);
    vector[unit] = model.units[unit].original;
  }
  return vector;
}

} // namespace

std::string apply(const ApplyOptions &options) {
  if (options.vector.empty() == options.uniform.empty())
    throw Error(Status::usage, "apply needs either --vector FILE or --uniform FORMAT");
  const bool uniform = !options.uniform.empty();
  const Format format = uniform ? parse_storage_format(options.uniform, "") : Format::follow;
  const Config config = load_config(options.project);
  const std::optional<BuildVariant> variant = uniform ? std::nullopt : read_float_build(options.vector);
  if (variant && !options.switch_macro.empty())
    throw Error(Status::usage, "a patch for the project's own float build needs no switch", variant->place,
                "leave out --switch: the default build stays as it is");
  Project default_build(config, options.model);
  std::optional<FloatBuild> float_build;
  Project &project = variant ? float_build.emplace(default_build, *variant).project() : default_build;
  project.set_switch(options.switch_macro);
  if (uniform) project.apply_search_limits();
  const Model &model = project.model();
  const Vector wanted = uniform ? uniform_vector(model, format) : read_vector(project, options.vector);

  require_formats(project, wanted);
  const Vector vector = without_invalid_units(project, wanted, options.vector);
  const Edits edits = project.final_edits(vector);
  if (const std::string unread = describe_unreadable(model.configurations); !unread.empty() && !edits.empty())
    fmt::print(stderr, "mixtune: note: {}\n", unread);
  for (const std::string &advice : project.link_advice(vector)) fmt::print(stderr, "mixtune: warning: {}\n", advice);
  if (edits.empty()) fmt::print(stderr, "{}", why_no_edits(model, format));
  if (variant || needs_opt_in(model, vector))
    fmt::print(stderr, "mixtune: note: build with {} to get the tuned program\n",
               variant ? describe(*variant) : std::string(opt_in_flag));
  if (const fs::path folder = project.patch_folder(edits); folder != config.folder)
    fmt::print(stderr, "mixtune: note: the patch's paths start from {}\n", folder.string());
  if (options.in_place) write_in_place(config.root, edits);
  return project.patch(edits);
}

} // namespace mixtune
