// Whether the values that the profile saw fit a 16-bit format, and the power of two that would make them.
#pragma once

#include "passes/model/weights.h"

namespace mixtune {

/// No value overflows, and at most one in a hundred is too small. Data that crosses zero always has a few such.
bool fits(const ValueRange &range, Format format);

/// The share of the values other than zero that lie outside fp16's range, after multiplying them by 2^exponent.
/// `exponent` is a multiple of the histogram's step.
double share_lost_in_fp16(const ValueRange &range, int exponent = 0);

/// The exponent of a power of two that makes the values fit fp16, with room above them. Empty if none does.
std::optional<int> scale_for_fp16(const ValueRange &range);

} // namespace mixtune
