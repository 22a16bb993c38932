// precision.toml: a precision vector by variable id, made to be committed and edited.
#pragma once

#include "passes/dataflow/frames/frames.h"
#include "support/error.h"
#include "tool/config/config.h"
#include "tool/measure/merged_formats.h"

#include <filesystem>
#include <map>
#include <optional>
#include <span>

namespace mixtune {

/// One line of the file.
struct ChosenFormat {
  std::string id;
  Format original = Format::fp64;
  Format format = Format::fp64;
  std::string place; ///< "precision.toml:7"
  /// The id means just the variable that has it, and not what a patch may have made of that: see merged_ids.h.
  bool itself = false;
};

/// Lists every variable whose unit the vector or a `merged` patch changes, and the `reasons` for variables that stay
/// wide, by id. `float_build` is the configuration that the model is of, unless that is the default one.
std::string to_precision_file(const Model &model, const Vector &vector,
                              const std::map<std::string, std::string> &reasons = {}, const MergedFormats &merged = {},
                              const std::optional<BuildVariant> &float_build = {});

/// The configuration whose variables the file lists, unless that is the default one. Throws Error (usage).
std::optional<BuildVariant> read_float_build(const std::filesystem::path &path);

/// Whether the file is for a patch that is off by default.
bool read_opt_in(const std::filesystem::path &path);

/// The file's reasons by unit. One for a variable that is gone is passed over. Throws Error (usage).
std::vector<std::string> read_wide_reasons(const Model &model, const std::filesystem::path &path);

/// What follows that text if the search had frames. `shifts` is by id.
std::string frames_table(const std::map<std::string, Shift> &shifts);

/// The file's scales and offsets, unless the sources have them already. Throws Error (usage).
FramedProgram read_frames(const Model &model, std::span<const std::string> sources, const std::filesystem::path &path);

/// The file's lines, in its order. Throws Error (usage).
std::vector<ChosenFormat> read_choices(const std::filesystem::path &path);

/// The vector that gives each listed variable, and all that are tied to it, its chosen format. Throws Error (usage)
/// for an unknown id, a pinned variable, or tied variables with different formats.
Vector to_vector(const Model &model, std::span<const ChosenFormat> choices);

/// The refusal of a line whose id the model lacks, with the likeliest new id.
Error unknown_id(const Model &model, std::span<const ChosenFormat> choices, const ChosenFormat &unknown);

/// For each line, the variables that it stands for in today's source. Throws Error (usage) for an unknown id.
std::vector<std::vector<VariableId>> find_variables(const Model &model, std::span<const ChosenFormat> choices);

/// A precaution or an interface that a vector overrides.
struct OverriddenPin {
  UnitId unit;
  std::string warning; ///< A line for standard error.
};

/// The pins that can be lifted, and that keep a listed variable from its chosen format. With `both_ways`, also those
/// that keep it from its original one, as they do once the patch is merged. Throws Error (usage) for an unknown id.
std::vector<OverriddenPin> overridden_pins(const Model &model, std::span<const ChosenFormat> choices, bool both_ways);

/// to_vector() of read_choices().
Vector read_precision_file(const Model &model, const std::filesystem::path &path);

} // namespace mixtune
