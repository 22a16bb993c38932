// Reads the files that describe libraries: those in libraries/, which are compiled in, and the user's own.
#pragma once

#include "passes/model/library.h"

#include <string_view>

namespace mixtune {

/// `file` names the text in errors. Throws Error.
Library parse_library(std::string_view text, const std::string &file);

const std::vector<Library> &shipped_libraries();

} // namespace mixtune
