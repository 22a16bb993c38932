// Records how the configurations of [[build.also]] compile the project.
#pragma once

#include "passes/model/configuration.h"
#include "tool/build/builders/builder.h"

namespace mixtune {

/// One for each, in their order. One that has only `flags` has no commands. Each of the others is built in a copy of
/// its own, which lies inside that of `main`. There it keeps the files that it generates, and every other file is a
/// link to that of `main`, so the commands read Recipe::root's files. Throws Error (original_failed) if a command
/// fails.
std::vector<Configuration> record_named_configurations(const Config &config, Builder &main);

} // namespace mixtune
