// Finds out whether the twins of the routines that a program calls can be linked, and with which further flags.
#pragma once

#include "passes/model/model.h"
#include "tool/build/builders/builder.h"

#include <span>

namespace mixtune {

/// A flag that the link needs once this unit has changed.
struct TwinFlag {
  UnitId unit;
  std::string flag;
  std::string beside;  ///< The flag for the format that the program has now.
  std::string routine; ///< One that needs it.
};

/// Pins the units whose twins cannot be linked at all. `folder` is an empty one.
std::vector<TwinFlag> find_twin_flags(const Recipe &recipe, const std::filesystem::path &folder, Model &model);

/// What a build that runs with this environment links with in addition. `folder` must last as long as it is used.
std::map<std::string, std::string> environment_for_linking(const std::vector<std::string> &flags,
                                                           const std::filesystem::path &folder);

/// Tells the user what their own build needs for this vector, with one sentence for each flag.
std::vector<std::string> describe_twin_flags(const Config &config, const Model &model, std::span<const TwinFlag> flags,
                                             const Vector &vector);

} // namespace mixtune
