// Builds a program again with the address and undefined-behaviour sanitizers.
#pragma once

#include "tool/build/builders/builder.h"

namespace mixtune {

/// Repeats the recipe's compile commands and its link with more flags, since a project's own build has no common way to
/// take them. Objects go into `folder`. The result lies beside `plain`, the program as the recipe builds it, where it
/// finds the same shared libraries.
Built build_sanitized(const Recipe &recipe, const std::filesystem::path &plain, const std::filesystem::path &folder,
                      int jobs);

} // namespace mixtune
