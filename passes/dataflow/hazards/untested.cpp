// No check has seen code that did not run, and narrowing it gains nothing that was measured.
#include "passes/dataflow/hazards/families.h"

#include <fmt/format.h>

namespace mixtune {

void find_untested_code(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const Model &model = flow.model;
  // A function of numbers can be cloned for the calls that did not run. One that takes buffers follows those.
  std::vector<UnitId> owner(model.units.size());
  for (const UnitId unit : model.units.ids()) owner[unit] = leader(model, unit);
  for (const Instance &instance : model.instances)
    for (const UnitId local : instance.locals)
      if (instance.buffers.empty()) owner[local] = local;
  std::vector<bool> ran(model.units.size());
  std::set<Place> places; // An instance that did not run shares its text with those that did.
  for (const NodeId n : flow.executed()) {
    if (flow.count(n) == 0) continue;
    if (flow.node(n).unit != none) ran[owner[flow.node(n).unit]] = true;
    places.insert(flow.node(n).place);
  }

  std::set<UnitId> listed;
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = flow.node(n);
    if (node.unit == none || node.instance == none || node.unbuilt || flow.count(n) > 0) continue;
    // Moving or printing a narrowed value adds no error to it.
    const bool computes =
        node.parent != none && is_arithmetic(flow.node(node.parent).op) && flow.count(node.parent) == 0;
    if (ran[owner[node.unit]] && (!computes || places.contains(node.place))) continue;
    if (!listed.insert(owner[node.unit]).second) continue;
    hazards.push_back({.kind = HazardKind::untested,
                       .concern = Concern::slight,
                       .node = n,
                       .part = {.units = {node.unit}},
                       .text = fmt::format("code that the profiled input did not run uses {}", flow.name(n)),
                       .remedy = "an input that runs it",
                       .unrun = true});
  }
}

} // namespace mixtune
