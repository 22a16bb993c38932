// Builds a CUDA program with probes in its text, by the user's own build.
#pragma once

#include "passes/rewrite/probing/probes.h"
#include "tool/build/project.h"

namespace mixtune {

/// If it fails, its log is a clause that says why.
Built build_with_probes(Project &project, Probing probing);

} // namespace mixtune
