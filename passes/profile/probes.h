// What goes into and comes out of a program with probes: the table that they round by, and the weights that they give.
#pragma once

#include "passes/model/resolve.h"
#include "passes/model/weights.h"

#include <filesystem>

namespace mixtune {

/// For the file that MIXTUNE_TABLE_VARIABLE names. A probe rounds to fp32 if any of its nodes would be narrow.
std::string probe_table(const Model &model, const Formats &formats);

/// Puts the counts and values from the files in `folder` in place of the estimates. Gives a clause that says why it
/// could not, or else nothing.
std::string read_probes(const Model &model, const std::filesystem::path &folder, Weights &weights);

} // namespace mixtune
