// A conversion to an integer turns the least rounding into a whole step, and fp32 skips integers past 2^24.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

bool is_costly(const Node &node) { return node.op == Op::sqrt || (node.op == Op::math && node.name != "fmod"); }

/// Whether an id may have come through this node. Ids may share an array with real numbers, so only the statements that
/// write whole numbers count.
bool moves_id(const Dataflow &flow, NodeId n) {
  return flow.is_whole(n) ? flow.node(n).name.empty() && flow.node(n).op != Op::divide : flow.node(n).op == Op::load;
}

bool may_hold_id(const Dataflow &flow, NodeId n) {
  return flow.is_whole(n) || flow.node(n).op == Op::integer || flow.node(n).op == Op::load;
}

/// By node: whether it was an integer, or was read in, and is only moved or offset.
std::vector<bool> find_former_integers(const Dataflow &flow) {
  const auto is_origin = [&](NodeId n) {
    const Node &node = flow.node(n);
    return may_hold_id(flow, n) &&
           (node.op == Op::integer || (node.op == Op::load && flow.is_read_in(node.unit)) || flow.is_setting(n));
  };
  return flow.any_upstream(is_origin, [&](NodeId n) { return moves_id(flow, n); });
}

/// A former integer that is kept as a real number.
std::optional<Hazard> id_hazard(const Dataflow &flow, NodeId value, bool converted) {
  const double largest = flow.values(value).largest;
  if (!flow.is_whole(value) || (flow.is_steady(value) && !converted) || largest == 0) return std::nullopt;
  Dataflow::Nodes slice = flow.upstream({value}, [&](NodeId n) { return moves_id(flow, n); });
  std::erase_if(slice, [&](NodeId n) { return !may_hold_id(flow, n); });
  return Hazard{.kind = HazardKind::integer,
                .concern = converted ? Concern::likely : Concern::possible,
                .part = flow.part_of(slice),
                .text = fmt::format("{} holds whole numbers up to {:.3g}, and fp32 is exact up to 16.7 million, {} "
                                    "times that",
                                    flow.name(value), largest, roughly(fp32_resolution / largest)),
                .remedy = "an input with your largest ids or counts",
                .room = fp32_resolution / largest};
}

/// A position that is scaled to a cell, or a span to a number of steps. A value that comes out of a longer
/// computation is more often a level to be shown, for which one step does no harm.
Hazard index_hazard(const Dataflow &flow, NodeId value) {
  Dataflow::Nodes slice =
      flow.upstream({value}, [&](NodeId n) { return !flow.reads_buffer(n) && !is_costly(flow.node(n)); });
  const bool computed = std::erase_if(slice, [&](NodeId n) { return is_costly(flow.node(n)); }) > 0;
  const auto named =
      std::ranges::find_if(slice, [&](NodeId n) { return flow.node(n).op == Op::load && !flow.is_steady(n); });
  return {.kind = HazardKind::integer,
          .concern = computed ? Concern::possible : Concern::likely,
          .part = flow.part_of(slice),
          .text = fmt::format("{} becomes an integer of up to {:.3g}; in fp32 it can round to the next one, and so "
                              "past the end of an array or a loop",
                              named == slice.end() ? "a value" : flow.name(*named), flow.values(value).largest),
          .remedy = "an input with your largest grid and your most samples"};
}

} // namespace

void find_integers(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const std::vector<bool> was_integer = find_former_integers(flow);
  for (const NodeId use : flow.executed()) {
    const Role role = flow.node(use).role;
    if (role != Role::to_integer && role != Role::printed && role != Role::equality) continue;
    for (const NodeId value : flow.operands(use)) {
      std::optional<Hazard> hazard =
          was_integer[value] ? id_hazard(flow, value, role == Role::to_integer) : std::nullopt;
      if (role == Role::to_integer && hazard) hazard->part.merge(index_hazard(flow, value).part);
      if (role == Role::to_integer && !hazard) hazard = index_hazard(flow, value);
      if (!hazard) continue;
      hazard->node = use;
      hazards.push_back(std::move(*hazard));
    }
  }
}

} // namespace mixtune
