// Predicts what the pins that hold the most time cost.
#pragma once

#include "ga/search.h"
#include <optional>
#include <vector>

namespace mixtune {

struct PinGain {
  VariableId variable;          ///< The hottest one that the pin holds.
  double speedup;               ///< With everything narrow that could be without this pin, over the same with it.
  double share;                 ///< Of the time, in the variables that it holds.
  std::vector<VariableId> held; ///< One for each of its units, the hottest first.
};

/// At most three, best first, each of which would gain `min_gain`. With none, they are those that hold the most time.
std::vector<PinGain> find_pin_gains(const Problem &problem, std::optional<double> min_gain);

} // namespace mixtune
