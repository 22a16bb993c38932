// `mixtune task`: what a cluster's node runs. It builds the original and one candidate, and times them side by side.
#pragma once

#include <filesystem>

namespace mixtune {

/// Writes the result beside the task's file, unless the task was disturbed. Throws Error.
void run_task(const std::filesystem::path &file);

} // namespace mixtune
