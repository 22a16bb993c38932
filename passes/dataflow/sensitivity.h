// Where narrowing can bring error in, and a first guess from the profile of how much each place would bring.
#pragma once

#include "passes/model/resolve.h"
#include "passes/model/weights.h"

#include <span>

namespace mixtune {

/// What the profile holds against narrowing a source. From `large_integers` on, it is all but sure to fail.
enum class Weakness : std::uint8_t { nothing, cancellation, long_sum, large_integers, overflow, underflow };

/// A source of rounding error: the storage of a unit, or the arithmetic of a statement.
struct Source {
  UnitId unit; ///< For storage.
  NodeId root; ///< For a statement.
  /// The statement's fp64 arithmetic, or that which reads the unit: a cast there rounds as narrow storage would,
  /// unless the unit is state, whose own rounding builds up.
  std::vector<NodeId> operations;
  std::vector<UnitId> units; ///< The leaders whose narrowing can bring it in.
  double amplification = 1;  ///< The relative error of the results, over that of one rounding here.
  Weakness weakness = Weakness::nothing;
  Format format = Format::fp32; ///< What it rounds to. A buffer has a source of its own for each 16-bit format.
  double prominence = 1; ///< How likely it is, next to others, to have an error that the analysis cannot foresee.
};

inline bool is_fatal(Weakness weakness) { return weakness >= Weakness::large_integers; }

/// `formats` are those that the search may use.
std::vector<Source> find_sources(const Model &model, const Weights &weights, std::span<const Format> formats = {});

/// Whether the source rounds more coarsely than in the original.
bool is_active(const Source &source, const Formats &formats);

/// The indices of those that do.
std::vector<int> active_sources(const std::vector<Source> &sources, const Formats &formats);

} // namespace mixtune
