// Writes the output folder, and the summary for the terminal.
#pragma once

#include "tool/measure/outcome.h"

#include <filesystem>

namespace mixtune {

/// Writes tuned.patch, precision.toml and every report, and what `mixtune report` needs to write them again.
/// Returns a line for each edited file that it had to move aside.
std::string write_reports(const Outcome &outcome, const std::filesystem::path &folder);

/// `mixtune report`. A patch or a vector that the user has edited is left alone. Returns what to print.
std::string write_reports_again(const std::filesystem::path &folder);

/// `mixtune report --trial`: the vector of one of the stored trials.
std::string trial_precision_file(const std::filesystem::path &folder, int trial);

/// What `tune` prints last. `folder` and `root`, the configuration's folder, are named as from the current folder.
/// `moved` is what write_reports() returned.
std::string summarize(const Outcome &outcome, const std::filesystem::path &folder, const std::filesystem::path &root,
                      const std::string &moved = {});

} // namespace mixtune
