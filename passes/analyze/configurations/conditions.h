// Finds the fewest macros to turn so that the preprocessor takes a branch.
#pragma once

#include "passes/analyze/configurations/lexed_file.h"

#include <clang/Lex/Preprocessor.h>
#include <map>
#include <optional>

namespace mixtune::analyze {

/// By macro: the flag that sets it.
using Switches = std::map<std::string, std::string>;

/// Whether no macro could select the arm, as under `#if 0`.
bool is_dead(const Arm &arm);

/// The macros are taken as they were at `location`. Nothing if no two of them select the arm.
std::optional<Switches> switches_for(const Arm &arm, clang::Preprocessor &preprocessor, clang::SourceLocation location);

} // namespace mixtune::analyze
