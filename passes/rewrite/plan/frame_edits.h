// The edits that convert numbers to and from their frames.
#pragma once

#include "passes/rewrite/plan/site_edits.h"

namespace mixtune {

void add_frame_edits(const Model &model, std::span<const std::string> sources, const Choice &choice,
                     EditsByInstance &edits);

/// Whether a patch with such edits has been merged.
bool has_merged_frames(std::span<const std::string> sources);

} // namespace mixtune
