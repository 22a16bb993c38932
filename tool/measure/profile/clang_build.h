// Builds the program with Clang and mixtune's plugin, whichever compiler the user builds with.
#pragma once

#include "tool/build/workspace.h"

namespace mixtune {

/// Clang reads the `edits` in place of the files, which stay as they are. If it fails, its log is a clause that says
/// why.
Built build_with_plugin(Workspace &workspace, const Recipe &recipe,
                        std::vector<std::string> (*flags)(const std::filesystem::path &plugin),
                        const std::map<std::string, std::string> &environment = {}, const Edits &edits = {});

} // namespace mixtune
