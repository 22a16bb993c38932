#include "passes/dataflow/hazards/hazard.h"

#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <array>

namespace mixtune {
namespace {

NodeId statement_of(const Model &model, NodeId node) {
  while (model.nodes[node].parent != none) node = model.nodes[node].parent;
  return node;
}

/// The unit through which a vector sets the format of the node's statement, or `none`.
UnitId settable_compute(const Model &model, NodeId node) {
  const UnitId compute = model.nodes[statement_of(model, node)].compute;
  return compute != none && is_tunable(model.units[leader(model, compute)]) ? leader(model, compute) : none;
}

/// For an operation in a macro or template, which takes no cast. Operands come just before their parent.
void widen_operands(const Model &model, NodeId operation, Vector &vector) {
  std::set<NodeId> tree{operation};
  for (NodeId n(operation - 1); n >= 0 && model.nodes[n].instance == model.nodes[operation].instance;
       n = NodeId(n - 1)) {
    if (!tree.contains(model.nodes[n].parent)) continue;
    tree.insert(n);
    if (const UnitId unit = model.nodes[n].unit; unit != none) vector[leader(model, unit)] = model.units[unit].original;
  }
}

/// The compute format of the call that can keep this instance wide by itself, or `none`. It lies outside all functions
/// of numbers, whose copies would share it.
UnitId holding_call(const Model &model, InstanceId instance) {
  const auto call = std::ranges::find_if(
      model.calls, [&](const Call &each) { return each.callee == instance && each.compute != none; });
  if (call == model.calls.end() || model.instances[instance].locals.empty()) return none;
  if (const UnitId outer = holding_call(model, call->caller); outer != none) return outer;
  return is_tunable(model.units[leader(model, call->compute)]) ? leader(model, call->compute) : none;
}

/// A part that lies in one copy of a function of numbers leaves the other copies free.
void keep_units_wide(const Model &model, const Part &part, Vector &vector) {
  std::set<UnitId> in_copies;
  for (const UnitId unit : part.units) {
    if (model.units[unit].original != Format::fp64) continue;
    if (model.units[unit].follows == none)
      vector[unit] = Format::fp64;
    else if (vector[leader(model, unit)] != Format::fp64)
      in_copies.insert(unit);
  }
  if (in_copies.empty()) return;
  for (const InstanceId instance : model.instances.ids())
    for (const UnitId local : model.instances[instance].locals) {
      if (in_copies.erase(local) == 0) continue;
      const UnitId call = model.instances[instance].buffers.empty() ? holding_call(model, instance) : none;
      vector[call == none ? leader(model, local) : call] = Format::fp64;
    }
}

template <class Resolve> void keep_part_wide(const Model &model, const Part &part, Vector &vector, Resolve resolved) {
  keep_units_wide(model, part, vector);
  // A statement first loses its casts to float, and gets casts to double only if it still runs narrow.
  for (bool changed = !part.operations.empty(); changed;) {
    const Vector before = vector;
    for (const NodeId operation : narrowed_part(model, part, resolved()).operations) {
      const UnitId compute = settable_compute(model, operation);
      if (compute == none || before[compute] == Format::fp64)
        widen_operands(model, operation, vector);
      else
        vector[compute] = before[compute] == Format::follow ? Format::fp64 : Format::follow;
    }
    changed = vector != before;
  }
}

} // namespace

std::string_view to_string(HazardKind kind) {
  constexpr std::array<std::string_view, 12> names{"instrument", "counter",      "sum",       "phase",
                                                   "integer",    "random",       "domain",    "overflow",
                                                   "underflow",  "cancellation", "tolerance", "untested"};
  return names.at(static_cast<std::size_t>(kind));
}

void Part::merge(const Part &other) {
  units.insert(other.units.begin(), other.units.end());
  operations.insert(other.operations.begin(), other.operations.end());
}

bool has_values(const Weights &weights) {
  return std::ranges::any_of(weights.nodes, [](const NodeWeight &node) { return node.values.samples > 0; });
}

std::vector<Hazard> find_hazards(const Model &model, const Weights &weights) {
  if (!has_values(weights)) return {};
  const Dataflow flow(model, weights);
  std::vector<Hazard> hazards;
  for (const auto family : {find_growing_sums, find_integers, find_random_edges, find_domain_edges, find_extremes,
                            find_cancellations, find_tolerances, find_untested_code})
    family(flow, hazards);
  std::ranges::stable_sort(hazards, [](const Hazard &one, const Hazard &other) {
    return one.concern != other.concern ? one.concern > other.concern : one.room < other.room;
  });
  return hazards;
}

Part narrowed_part(const Model &model, const Part &part, const Formats &formats) {
  Part narrowed;
  for (const UnitId unit : part.units)
    if (model.units[unit].original == Format::fp64 && formats.units[unit] != Format::fp64) narrowed.units.insert(unit);
  for (const NodeId node : part.operations)
    if (model.nodes[node].original == Format::fp64 && formats.nodes[node] != Format::fp64)
      narrowed.operations.insert(node);
  return narrowed;
}

bool is_exposed(const Model &model, const Hazard &hazard, const Formats &formats) {
  const Part narrowed = narrowed_part(model, hazard.part, formats);
  return !narrowed.units.empty() || !narrowed.operations.empty();
}

bool is_unpinned(const Model &model, const Hazard &hazard, const std::vector<bool> &unpinned) {
  const auto lifted = [&](UnitId unit) { return unit != none && unpinned[leader(model, unit)]; };
  return std::ranges::any_of(hazard.part.units, lifted) || std::ranges::any_of(hazard.part.operations, [&](NodeId n) {
           return lifted(model.nodes[statement_of(model, n)].compute);
         });
}

void keep_wide(const Model &model, const Part &part, Vector &vector) {
  keep_part_wide(model, part, vector, [&] { return resolve(model, vector); });
}

void keep_wide(const Model &model, const Part &part, Vector &vector, Resolver &resolver) {
  keep_part_wide(model, part, vector, [&]() -> const Formats & {
    resolver.move_to(vector);
    return resolver.formats();
  });
}

Part kept_part(std::span<const Hazard> hazards, Concern least) {
  Part part;
  for (const Hazard &hazard : hazards)
    if (hazard.kept && hazard.concern >= least) part.merge(hazard.part);
  return part;
}

} // namespace mixtune
