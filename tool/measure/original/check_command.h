// Runs the `command` of a check, which judges a result.
#pragma once

#include "support/process/process.h"
#include "tool/config/config.h"
#include "tool/results/judge/reference.h"

namespace mixtune {

/// It runs in the configuration's folder, where it can read all that it is used to. If it turns out to write there, or
/// the kernel could not stop that, it runs in a run folder instead. Throws Error if it fails after a refused write.
Captured run_check_command(const Config &config, const std::string &command, const Limits &limits);

} // namespace mixtune
