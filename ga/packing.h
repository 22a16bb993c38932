// Which buffers can be stored in 16 bits, and would gain from it.
#pragma once

#include "ga/predict/cost.h"
#include "ga/search.h"

namespace mixtune {

/// The listed 16-bit formats: the cheaper conversions first, and at the same price the format with more digits.
std::vector<Format> packed_formats(const Problem &problem);

/// The units whose values fit the format, and that are predicted to gain from it beside `vector`. The greatest first.
std::vector<UnitId> worth_packing(const Problem &problem, const CostModel &cost, const Vector &vector, Format format);

/// Whether the vector stores a unit in 16 bits that the original does not.
bool packs(const Model &model, const Vector &vector);

/// `vector` with each buffer in the 16-bit format that the cost model likes best, where that fits and gains.
Vector pack_all(const Problem &problem, const CostModel &cost, Vector vector);

/// Gives the reasons of the buffers that are in 16 bits, or would gain from it.
void explain_packing(const Problem &problem, const CostModel &cost, std::span<const TrialRecord> trials,
                     const Vector &chosen, std::vector<Evidence> &evidence);

} // namespace mixtune
