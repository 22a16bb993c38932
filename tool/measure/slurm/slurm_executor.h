// The executor that hands each trial, and each confirmation, to a node of a Slurm cluster.
#pragma once

#include "tool/measure/executor.h"
#include "tool/measure/slurm/dispatcher.h"

namespace mixtune {

/// `options` are those that the project's configuration was loaded with.
std::unique_ptr<Executor> make_slurm_executor(Project &project, const ConfigOptions &options, InputSet &inputs,
                                              const TaskFolder &folder, Dispatcher &dispatcher, Notify say);

} // namespace mixtune
