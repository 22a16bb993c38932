// The project's own float build, as a project whose patches widen and leave the default build as it is.
#pragma once

#include "tool/build/project.h"

namespace mixtune {

/// [build.single], or else the flags that the analysis has found.
std::optional<BuildVariant> find_float_build(const Project &project);

/// Keeps the literals and math calls that are fp64 from narrowing in a statement that a patch widens.
void hold_wide_operations(Project &project);

class FloatBuild {
public:
  /// Builds and analyses it. Throws Error if that fails, or if it has no float that `default_build` has as a double.
  /// That project must outlive this.
  FloatBuild(Project &default_build, const BuildVariant &variant, Patches patches = Patches::handed_back);

  [[nodiscard]] Project &project() { return project_; }

  /// The format that each of the project's units has in the default build.
  [[nodiscard]] const Vector &default_formats() const { return default_formats_; }

private:
  Config config_;
  Project project_;
  Vector default_formats_;
};

} // namespace mixtune
