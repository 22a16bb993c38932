// Hazards: uses of a value that rounding can break on an input that no run has tried.
#pragma once

#include "passes/model/resolve.h"
#include "passes/model/weights.h"

#include <limits>
#include <set>
#include <span>

namespace mixtune {

enum class HazardKind : std::uint8_t {
  instrument,
  counter,
  sum,
  phase,
  integer,
  random,
  domain,
  overflow,
  underflow,
  cancellation,
  tolerance,
  untested,
};

std::string_view to_string(HazardKind kind);

/// How much speed is given up to keep a hazard wide.
enum class Concern : std::uint8_t {
  slight,   ///< None.
  possible, ///< A few percent. Its form is that of a hazard, and is also common in code that is safe.
  likely,   ///< A quarter.
  binding,  ///< Any.
};

/// A part of a program, which can keep its formats while the rest narrows.
struct Part {
  std::set<UnitId> units;
  std::set<NodeId> operations; ///< Nodes.

  void merge(const Part &other);
};

struct Hazard {
  HazardKind kind = HazardKind::sum;
  Concern concern = Concern::likely;
  NodeId node;        ///< Where it shows.
  Part part;          ///< The least that must stay wide.
  std::string text;   ///< What can go wrong, as a clause that stands by itself.
  std::string remedy; ///< The input that would show it, to complete "hold out ...".
  /// How many times this run's values may grow before fp32 fails. Infinite if that cannot be computed.
  double room = std::numeric_limits<double>::infinity();
  bool unrun = false; ///< It takes code that did not run.

  bool unpinned = false;      ///< The user has asked for it to narrow.
  bool kept = false;          ///< No candidate narrows its part.
  double unpin_gain = 1;      ///< If kept: the predicted speedup from narrowing its part after all.
  bool gain_measured = false; ///< `unpin_gain` is no prediction.
  bool cleared = false;       ///< The patch held on inputs that push it, so it may narrow.
};

/// False for estimates, and for the trace of a CUDA program.
bool has_values(const Weights &weights);

/// Worst first. Without measured values there is nothing to find.
std::vector<Hazard> find_hazards(const Model &model, const Weights &weights);

/// The units and operations of the part that are fp64 in the original, and narrower in `formats`.
Part narrowed_part(const Model &model, const Part &part, const Formats &formats);

bool is_exposed(const Model &model, const Hazard &hazard, const Formats &formats);

/// Whether the user has lifted the precautions of anything in its part. `unpinned` is by unit.
bool is_unpinned(const Model &model, const Hazard &hazard, const std::vector<bool> &unpinned);

/// Changes the vector as little as it takes to leave the part in fp64.
void keep_wide(const Model &model, const Part &part, Vector &vector);

/// The same, for a caller that does it often.
void keep_wide(const Model &model, const Part &part, Vector &vector, Resolver &resolver);

/// The parts of the hazards that are kept and of at least this concern, as one.
Part kept_part(std::span<const Hazard> hazards, Concern least = Concern::slight);

} // namespace mixtune
