// The builder for a project that has a build of its own.
#pragma once

#include "tool/build/builders/builder.h"

namespace mixtune {

/// Each lane is a whole copy of the tree, so a program finds its own shared libraries there.
std::unique_ptr<Builder> make_command_builder(const Config &config, const std::filesystem::path &scratch);

} // namespace mixtune
