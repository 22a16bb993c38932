// Divides the samples of the user's own binary among the cost model's regions and the libraries' work.
#pragma once

#include "ga/predict/cost.h"

namespace mixtune {

/// In samples. What is in neither list went to work that no format changes, such as input and output.
struct SampledTime {
  std::vector<double> by_region;
  std::map<NodeId, double> by_library_node;
};

/// The most elements that one access spans, to the unit or to a buffer that is copied into it as bytes.
double largest_extent(const Model &model, const Weights &weights, UnitId unit);

/// The operations of a routine, guessed from the largest buffer of its unit.
double estimate_work(const Model &model, const Weights &weights, const RoutineCall &call);

/// `modelled` has each region's cycles. They divide a loop's samples among its copies, and steady small counts.
SampledTime divide_samples(const Model &model, const Weights &weights, std::span<const Region> regions,
                           std::span<const double> modelled);

} // namespace mixtune
