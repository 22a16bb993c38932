// A recursive filter multiplies its state by coefficients near 1, and its response lies in how near they are. A lower
// cutoff or a finer step moves that distance into the digits that fp32 does not have.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

// Outside these, a coefficient is no pole near 1. That of a second-order section is twice one.
constexpr double least_coefficient = 0.5;
constexpr double largest_coefficient = 2;

constexpr double fewest_steps = 100;

/// How far back along an array a filter reads its own output, in bytes.
constexpr double longest_delay = 4 * sizeof(double);

/// It is linear in what it reads: a copy, a sum, or a product with a steady factor.
bool is_linear(const Dataflow &flow, NodeId n) {
  const Op op = flow.node(n).op;
  const auto is_steady = [&](NodeId operand) { return flow.is_steady(operand); };
  return op == Op::load || op == Op::store || op == Op::add ||
         (op == Op::multiply && std::ranges::any_of(flow.operands(n), is_steady));
}

/// A relaxation also reads the elements ahead, or those of other rows, and so corrects its own errors.
bool reads_only_its_past(const Dataflow &flow, const Dataflow::Nodes &cycle) {
  const auto element = [&](NodeId n) { return std::pair(flow.node(n).unit, flow.weights.nodes[n].address); };
  std::set<std::pair<UnitId, double>> written;
  for (const NodeId n : cycle)
    if (flow.node(n).op == Op::store) written.insert(element(n));
  return std::ranges::all_of(cycle, [&](NodeId load) {
    if (!flow.reads_buffer(load)) return true;
    const auto [unit, address] = element(load);
    const auto next = written.lower_bound({unit, address});
    return next != written.end() && next->first == unit && next->second - address <= longest_delay;
  });
}

/// The cycle, and all that computes the settings in its statements.
Part filter_part(const Dataflow &flow, const Dataflow::Nodes &cycle) {
  Dataflow::Nodes settings;
  for (const NodeId n : cycle)
    for (const NodeId each : flow.node(n).op == Op::store ? flow.tree(n) : Dataflow::Nodes())
      if (flow.is_setting(each)) settings.push_back(each);
  Part part = flow.part_of(cycle);
  part.merge(flow.part_of(flow.upstream_scalars(settings)));
  return part;
}

} // namespace

void find_filters(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const std::vector<int> cycles =
      flow.find_cycles([&](NodeId n) { return is_linear(flow, n) && (flow.node(n).op != Op::load || flow.ran(n)); });
  std::set<int> judged;
  for (const NodeId coefficient : flow.executed()) {
    const NodeId product = flow.node(coefficient).parent;
    if (product == none || flow.node(product).op != Op::multiply) continue;
    const double size = flow.size(coefficient);
    if (!flow.is_setting(coefficient) || size < least_coefficient || size > largest_coefficient ||
        flow.count(product) < fewest_steps)
      continue;
    const auto is_on_cycle = [&](NodeId n) { return cycles[n] == cycles[product]; };
    if (!is_on_cycle(flow.sibling(coefficient)) || !judged.insert(cycles[product]).second) continue;
    Dataflow::Nodes cycle = flow.upstream({product}, is_on_cycle);
    std::erase_if(cycle, std::not_fn(is_on_cycle));
    const auto adds = [&](NodeId n) { return flow.node(n).op == Op::add; };
    if (std::ranges::none_of(cycle, adds) || !reads_only_its_past(flow, cycle)) continue;
    hazards.push_back({.kind = HazardKind::filter,
                       .node = product,
                       .part = filter_part(flow, cycle),
                       .text = fmt::format("{} feeds back through a factor of {:.6g} that the input sets; fp32 loses "
                                           "the response of such a filter as its poles come near 1",
                                           flow.name(flow.sibling(coefficient)), size),
                       .remedy = "an input with your lowest cutoff and your highest rate"});
  }
}

} // namespace mixtune
