// What a patch may do on inputs that were not tried: the hazards of a program, and how far the evidence reaches.
#pragma once

#include "ga/search.h"
#include "tool/build/project.h"
#include "tool/measure/original/input_set.h"
#include "tool/measure/outcome.h"

namespace mixtune {

/// The program's instruments and hazards, with the decision which of them stay wide.
std::vector<Hazard> weigh_hazards(const Project &project, const Problem &problem);

/// Adds the risks and the reach of the outcome's patch.
void add_risks(const Config &config, InputSet &inputs, const Problem &problem, Outcome &outcome);

} // namespace mixtune
