// The shell commands that report.html offers for taking a trial in place of the patch.
#pragma once

#include "tool/config/config.h"
#include "tool/measure/outcome.h"

#include <filesystem>

namespace mixtune {

/// For Outcome::check_arguments: "--rel 1e-06 --args '700 900'".
std::string check_arguments(const ConfigOptions &options);

/// For the folder in which `tune` ran. A trial that passed is checked on every input, and applied.
/// For one that failed, they only write its vector. `folder` holds the outcome.
std::string trial_commands(const Outcome &outcome, const std::filesystem::path &folder, int trial);

} // namespace mixtune
