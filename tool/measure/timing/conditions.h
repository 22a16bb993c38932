// The control and the machine's load during a confirmation, in words.
#pragma once

#include "tool/measure/outcome.h"

namespace mixtune {

/// "other work took 3% of the cores, and the runs waited for a core for 0% of their time"
std::string describe_load(const TimingConditions &conditions);

/// "the original measured 1.01x (0.98x to 1.03x) against a second build of itself"
std::string describe_control(const TimingConditions &conditions);

/// A line on the control and a line on the load. Empty if no finalist was timed.
std::vector<std::string> describe_conditions(const Outcome &outcome);

} // namespace mixtune
