// Where narrowing can bring error in, and a first guess from the profile of how much each place would bring.
#pragma once

#include "passes/model/resolve.h"
#include "passes/model/weights.h"

namespace mixtune {

/// What the profile holds against narrowing a source. From `large_integers` on, it is all but sure to fail.
enum class Weakness : std::uint8_t { nothing, cancellation, long_sum, large_integers, overflow, underflow };

/// A source of rounding error: the storage of a unit, or the arithmetic of a statement.
struct Source {
  int unit = none; ///< For storage.
  int root = none; ///< For a statement.
  /// The statement's fp64 arithmetic, or that which reads the unit: a cast there rounds as narrow storage would.
  std::vector<int> operations;
  std::vector<int> units;   ///< The leaders whose narrowing can bring it in.
  double amplification = 1; ///< The relative error of the results, over that of one rounding here.
  Weakness weakness = Weakness::nothing;
  double prominence = 1; ///< How likely it is, next to others, to have an error that the analysis cannot foresee.
};

inline bool is_fatal(Weakness weakness) { return weakness >= Weakness::large_integers; }

std::vector<Source> find_sources(const Model &model, const Weights &weights);

/// The indices of the sources that round more coarsely than in the original.
std::vector<int> active_sources(const std::vector<Source> &sources, const Formats &formats);

} // namespace mixtune
