// Predicts what the pins that hold the most time cost.
#pragma once

#include "ga/search.h"

namespace mixtune {

struct PinGain {
  VariableId variable; ///< The hottest one that the pin holds.
  double speedup;      ///< With everything narrow that could be without this pin, over the same with it.
};

/// At most three, best first.
std::vector<PinGain> find_pin_gains(const Problem &problem, double min_gain);

} // namespace mixtune
