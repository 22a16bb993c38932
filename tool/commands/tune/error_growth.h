// How a patch's error grows with the size of its input, from the inputs that were tried.
#pragma once

#include "tool/config/config.h"
#include "tool/measure/outcome.h"

namespace mixtune {

struct SizedInput {
  Input input;
  double seconds = 0; ///< The original's.
  double error = 0;   ///< The worst of its checks, over that check's threshold.
};

/// Fits a power law. The size is the one whole number in which the arguments or flags differ, and otherwise the
/// original's time. Empty unless two inputs differ enough in size, and have an error.
std::optional<ErrorGrowth> fit_error_growth(std::span<const SizedInput> inputs);

} // namespace mixtune
