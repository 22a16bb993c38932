// Narrow data gains most where it no longer fits in a cache, so a small input can hide a gain. This times larger ones.
#pragma once

#include "tool/measure/stretch/moved_inputs.h"

namespace mixtune {

/// A sentence on a larger input that `program` passes, and on which it gains clearly more than `gain`. Empty if none
/// was found within `seconds`.
std::string find_larger_gain(MovedInputs &moved, InputSet &inputs, const std::filesystem::path &program, double gain,
                             double seconds);

} // namespace mixtune
