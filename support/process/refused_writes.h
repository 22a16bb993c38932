// Tells the user which writes were refused, and how to allow them.
#pragma once

#include "support/process/process.h"

namespace mixtune {

/// Completes "the program ...", as in "was not allowed to change /data/log.txt".
std::string describe(const std::vector<RefusedWrite> &refused);

/// A sentence with the line for [build] that allows these too.
std::string how_to_allow(const std::vector<RefusedWrite> &refused);

/// Says on standard error what `command` was refused, once for each place in mixtune's life.
void warn_of_refusals(const Command &command, std::vector<RefusedWrite> refused);

} // namespace mixtune
