// Finds the patches that are already in the source, so that another search adds its error to theirs.
#pragma once

#include "tool/build/project.h"
#include "tool/measure/merged_formats.h"

namespace mixtune {

struct MergedPatches {
  MergedFormats formats;
  Edits wide_edits; ///< They give the program as it was before the patches. Empty if none is merged.
};

/// Reads the vector `named` or, if that is empty, each precision.toml beside the configuration, in `out` and in
/// mixtune-out. A line counts if today's source has it narrower than its original format. Throws Error if the source
/// shows a patch that those vectors do not account for. Call it before Project::apply_search_limits().
MergedPatches find_merged_patches(const Project &project, const std::string &named, const std::filesystem::path &out);

} // namespace mixtune
