// Gives a build flags that it does not pass by itself.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

/// `words` followed by `flags`, and without their own -D and -U for the macros that `flags` set.
std::vector<std::string> with_flags(const std::vector<std::string> &words, const std::vector<std::string> &flags);

/// Writes "-D", "X" as "-DX", so that each flag is one word.
std::vector<std::string> join_macro_flags(const std::vector<std::string> &flags);

/// `environment` with what makes the compilers of a build command get BuildConfig::added_flags in that way. `folder`
/// must last as long as the build.
std::map<std::string, std::string> with_added_flags(std::map<std::string, std::string> environment,
                                                    const BuildConfig &build, const std::filesystem::path &folder);

} // namespace mixtune
