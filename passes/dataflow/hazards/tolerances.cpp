// An iteration in fp32 stalls at fp32's round-off. The analyzer pins a loop whose constant tolerance is below that;
// one that the input gives may be below it on another day, and so may one on a difference of large numbers.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// A larger bound is a threshold of the problem, and no tolerance.
constexpr double loosest_tolerance = 0.01;

constexpr double ample_room = 10;

/// The setting in `tolerance` or in `tolerance * scale`, or `none`.
NodeId find_tolerance(const Dataflow &flow, NodeId bound) {
  for (const NodeId n : flow.tree(bound))
    if (flow.node(n).op == Op::load && flow.is_setting(n) && flow.size(n) > 0 && flow.size(n) <= loosest_tolerance &&
        flow.size(bound) <= loosest_tolerance * std::max(1.0, flow.size(flow.sibling(n))) &&
        (n == bound || flow.node(flow.node(n).parent).op == Op::multiply))
      return n;
  return none;
}

/// Where the difference stalls in fp32.
double floor_of(const Dataflow &flow, NodeId difference) {
  return 2 * flow.size(flow.operands(difference).front()) / fp32_resolution;
}

/// A constant tolerance that is a loop's only end, and is small beside the scalars whose difference it bounds.
void find_tight_constant(const Dataflow &flow, NodeId bound, NodeId difference, std::vector<Hazard> &hazards) {
  const NodeId test = flow.node(bound).parent;
  if (flow.node(test).exit != LoopExit::unbounded || !flow.is_steady(bound) || flow.size(bound) == 0 ||
      flow.size(bound) > loosest_tolerance)
    return;
  const double floor = floor_of(flow, difference);
  if (flow.size(bound) > ample_room * floor) return;
  Dataflow::Nodes slice = flow.upstream_scalars({flow.sibling(bound)});
  std::erase_if(slice, [&](NodeId n) { return flow.is_steady(n) || flow.reads_buffer(n); });
  hazards.push_back({.kind = HazardKind::tolerance,
                     .node = test,
                     .part = flow.part_of(slice),
                     .text = fmt::format("a loop runs until a difference is under {:.1g}; in fp32 that stalls near "
                                         "{:.1g}, so it may never end",
                                         flow.size(bound), floor),
                     .remedy = "your largest input",
                     .room = flow.size(bound) / floor});
}

} // namespace

void find_tolerances(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const auto subtracts = [&](NodeId n) { return flow.is_subtraction(n); };
  // What is computed once, before the loop, only changes the problem that the loop solves.
  const auto varies = [&](NodeId n) { return !flow.is_steady(n); };
  const Dataflow::Nodes of_scalars = flow.nearest_upstream(subtracts, flow.until_buffers());
  const Dataflow::Nodes varying = flow.nearest_upstream([&](NodeId n) { return subtracts(n) && varies(n); }, varies);
  // The largest error so far may be steady too, but it is made from the data.
  const std::vector<bool> from_data =
      flow.any_upstream([&](NodeId n) { return flow.reads_buffer(n) && varies(n); }, flow.until_buffers());
  for (const NodeId bound : flow.executed()) {
    const NodeId test = flow.node(bound).parent;
    if (test == none || flow.node(test).op != Op::compare || flow.count(test) < 2) continue;
    const NodeId tested = flow.sibling(bound);
    const NodeId tolerance = find_tolerance(flow, bound);
    if (tolerance == none && of_scalars[tested] != none) find_tight_constant(flow, bound, of_scalars[tested], hazards);
    if (tolerance == none || from_data[tolerance] || varying[tested] == none) continue;
    Dataflow::Nodes slice = flow.upstream({tested}, varies);
    std::erase_if(slice, std::not_fn(varies));
    const double floor = floor_of(flow, varying[tested]);
    hazards.push_back(
        {.kind = HazardKind::tolerance,
         .concern = flow.node(test).exit == LoopExit::stays ? Concern::possible : Concern::likely,
         .node = test,
         .part = flow.part_of(slice),
         .text = fmt::format("the tolerance {} comes from the input and is {:.1g}; in fp32 the difference "
                             "that it tests stalls near {:.1g}, so a tighter one may never be met",
                             flow.name(tolerance), flow.size(tolerance), floor),
         .remedy = "an input with your tightest tolerance",
         .room = floor > 0 ? flow.size(tolerance) / floor : HUGE_VAL});
  }
}

} // namespace mixtune
