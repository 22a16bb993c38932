// How often each operation of a model runs and what values it sees, measured by a profile or estimated from loops.
#pragma once

#include "passes/model/model.h"
#include "runtime/profile.h"

#include <array>
#include <map>

namespace mixtune {

/// Magnitudes of values. The extremes are exact, but for loads of locals; the rest comes from samples.
struct ValueRange {
  double samples = 0; ///< Zero when nothing is known.
  double largest = 0;
  double smallest = 0;       ///< The smallest that is not zero; zero if all were.
  double mean = 0;           ///< Of the magnitudes, with each sample standing for the executions around it.
  double large_integers = 0; ///< How many samples were exact integers that fp32 cannot hold.
  double wholes = 0;         ///< How many had no fraction.
  std::array<float, mixtune_bins> histogram{};

  void take_extremes(const ValueRange &other);
  void merge(const ValueRange &other);
};

struct NodeWeight {
  double count = 0;
  ValueRange values;
  double footprint = 0; ///< For a load or store in memory: the bytes that its addresses span. Zero if unknown.
  double address = 0;   ///< The lowest of those. Accesses that agree in this and in their footprint are to one element.
};

struct LoopWeight {
  double iterations = 0;
  bool vectorized = false;
};

/// Stretches the modelled times of a CUDA program's parts, so that each has its measured share of the whole.
struct TimeScales {
  std::vector<double> instances;
  double transfers = 1;
  double fixed_share = 0; ///< Of the whole: time that no format changes.
};

/// How many samples of the user's own binary fell on one line. Those whose stack does not reach the program have no
/// place.
struct SampledLine {
  Place place;
  double own = 0;    ///< In its code, or in library code that was inlined there.
  double called = 0; ///< In library functions that it called.
};

/// The lists match those of the model.
struct Weights {
  bool profiled = false;
  std::vector<NodeWeight> nodes;
  std::vector<LoopWeight> loops;
  std::vector<double> transfers; ///< The numbers that each moves in all.
  std::optional<TimeScales> time_scales;
  std::vector<SampledLine> samples; ///< Empty if the program was not sampled.
  double seconds_per_sample = 0;
  double seconds = 0;    ///< The original's measured time, or zero. The caller sets it.
  double peak_bytes = 0; ///< Its measured peak memory, likewise.
};

/// What is known of a CUDA kernel's launches.
struct Launches {
  double count = 0;
  double threads = 0; ///< Of all of them together.
};

/// Weights for a program that was not profiled: each loop is taken to make 32 iterations. A CUDA launch or
/// transfer counts as a nest of three loops, except for the kernels in `launches`, which is by function.
Weights static_weights(const Model &model, const std::map<FunctionId, Launches> &launches = {});

/// For each instance, the calls of it.
std::vector<std::vector<const Call *>> calls_by_callee(const Model &model);

/// The range of the values that each unit held, with those of the units that follow it.
std::vector<ValueRange> unit_ranges(const Model &model, const Weights &weights);

/// For each node, the root of its tree.
std::vector<NodeId> find_roots(const Model &model);

/// Whether a vector may narrow this unit's storage.
inline bool can_narrow(const Unit &unit) { return is_tunable(unit) && unit.original == Format::fp64; }

/// The unit whose format a vector sets for this one: itself, or the one that it follows.
inline UnitId leader(const Model &model, UnitId unit) {
  return model.units[unit].follows == none ? unit : model.units[unit].follows;
}

} // namespace mixtune
