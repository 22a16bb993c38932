// Slurm's commands, kept from the environment variables that would change their meaning, and aimed at one's clusters.
#pragma once

#include "support/error.h"
#include "support/process/process.h"

#include <span>

namespace mixtune {

/// The command behind an `env` that removes each variable whose name starts with one of `prefixes`.
std::vector<std::string> without_variables(std::span<const std::string_view> prefixes,
                                           const std::vector<std::string> &command);

/// Runs sbatch, squeue, scancel or scontrol. Throws Error if it is not installed.
Captured ask_slurm(Command command);

/// A Slurm command that is not installed.
Error missing_command(const std::string &name);

/// Whether a command failed for want of an answer. The controller may have acted on it all the same.
bool went_unanswered(const Captured &run);

/// The value that --clusters has for sbatch, given these options and the environment. Empty for the local cluster.
std::string chosen_clusters(const std::vector<std::string> &options);

} // namespace mixtune
