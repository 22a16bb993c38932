// The families of hazards. Each has a file of its own, and adds what it finds to the list.
#pragma once

#include "passes/dataflow/hazards/dataflow.h"

namespace mixtune {

/// Counters, clocks and totals, and state that absorbs small increments.
void find_growing_sums(const Dataflow &flow, std::vector<Hazard> &hazards);

/// Values that become an index, a loop's bound or an id.
void find_integers(const Dataflow &flow, std::vector<Hazard> &hazards);

/// Uniform random numbers whose use breaks if they round to 1.
void find_random_edges(const Dataflow &flow, std::vector<Hazard> &hazards);

/// Arguments of acos, log and sqrt, and divisors, that rounding can push out of the domain.
void find_domain_edges(const Dataflow &flow, std::vector<Hazard> &hazards);

/// Values that are close to the ends of fp32's range, or that get there fast.
void find_extremes(const Dataflow &flow, std::vector<Hazard> &hazards);

/// Differences of values whose nearness depends on the input.
void find_cancellations(const Dataflow &flow, std::vector<Hazard> &hazards);

/// Tests of a difference against a tolerance that the input gives.
void find_tolerances(const Dataflow &flow, std::vector<Hazard> &hazards);

/// Code that the profiled input did not run.
void find_untested_code(const Dataflow &flow, std::vector<Hazard> &hazards);

} // namespace mixtune
