// No check has seen code that did not run, and narrowing it gains nothing that was measured.
#include "ga/hazards/families.h"

#include <fmt/core.h>

namespace mixtune {

void find_untested_code(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const Model &model = flow.model;
  std::vector<bool> ran(model.units.size());
  std::set<Place> places; // An instance that did not run shares its text with those that did.
  for (const int n : flow.executed()) {
    if (flow.node(n).unit != none && flow.count(n) > 0) ran[leader(model, flow.node(n).unit)] = true;
    if (flow.count(n) > 0) places.insert(flow.node(n).place);
  }

  std::set<int> listed;
  for (int n = 0; n < std::ssize(model.nodes); ++n) {
    const Node &node = flow.node(n);
    if (node.unit == none || node.instance == none || flow.count(n) > 0) continue;
    const bool is_shared = ran[leader(model, node.unit)];
    // Moving or printing a narrowed value adds no error to it.
    const bool computes =
        node.parent != none && is_arithmetic(flow.node(node.parent).op) && flow.count(node.parent) == 0;
    if (is_shared && (!computes || places.contains(node.place))) continue;
    if (!listed.insert(leader(model, node.unit)).second) continue;
    hazards.push_back({.kind = HazardKind::untested,
                       .concern = Concern::slight,
                       .node = n,
                       .part = {.units = {node.unit}},
                       .text = fmt::format("code that the profiled input did not run uses {}", flow.name(n)),
                       .remedy = "an input that runs it"});
  }
}

} // namespace mixtune
