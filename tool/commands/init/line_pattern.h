// Writes a regular expression that picks one number out of a program's output.
#pragma once

#include "tool/commands/init/series.h"

namespace mixtune {

/// An expression for the line up to the number, with the number as its group. Empty unless it fits `lines` lines.
/// If it can, it avoids words that differ in the `others`, as the unit of a speed does.
std::string pattern_for(const CheckSource &source, const RunFiles &run, const Sighting &number, std::uint64_t lines,
                        std::span<const FalsifiedRun> others = {});

/// The expression as a TOML string that is easy to read.
std::string toml_expression(const std::string &expression);

} // namespace mixtune
