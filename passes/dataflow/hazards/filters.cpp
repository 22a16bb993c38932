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

/// The nodes through which the product comes back to be its own operand.
Dataflow::Nodes find_cycle(const Dataflow &flow, NodeId product) {
  const auto linear = [&](NodeId n) { return is_linear(flow, n); };
  const Dataflow::Nodes after = flow.downstream(product, linear);
  const std::set<NodeId> reached(after.begin(), after.end());
  Dataflow::Nodes cycle = flow.upstream(product, [&](NodeId n) { return reached.contains(n) && linear(n); });
  std::erase_if(cycle, [&](NodeId n) { return !reached.contains(n) || !linear(n); });
  return cycle;
}

/// A relaxation also reads the elements ahead, or those of other rows, and so corrects its own errors.
bool reads_only_its_past(const Dataflow &flow, const Dataflow::Nodes &cycle) {
  return std::ranges::all_of(cycle, [&](NodeId load) {
    return !flow.reads_buffer(load) || std::ranges::any_of(cycle, [&](NodeId store) {
      const double delay = flow.weights.nodes[store].address - flow.weights.nodes[load].address;
      return flow.node(store).op == Op::store && flow.node(store).unit == flow.node(load).unit && delay >= 0 &&
             delay <= longest_delay;
    });
  });
}

} // namespace

void find_filters(const Dataflow &flow, std::vector<Hazard> &hazards) {
  std::set<NodeId> known;
  for (const NodeId coefficient : flow.executed()) {
    const NodeId product = flow.node(coefficient).parent;
    if (product == none || flow.node(product).op != Op::multiply || known.contains(product)) continue;
    const double size = flow.size(coefficient);
    if (!flow.is_setting(coefficient) || size < least_coefficient || size > largest_coefficient ||
        flow.count(product) < fewest_steps)
      continue;
    const Dataflow::Nodes cycle = find_cycle(flow, product);
    const auto adds = [&](NodeId n) { return flow.node(n).op == Op::add; };
    if (std::ranges::count(cycle, flow.sibling(coefficient)) == 0 || std::ranges::none_of(cycle, adds) ||
        !reads_only_its_past(flow, cycle))
      continue;
    known.insert(cycle.begin(), cycle.end());

    Part part = flow.part_of(cycle);
    for (const NodeId n : cycle)
      for (const NodeId each : flow.node(n).op == Op::store ? flow.tree(n) : Dataflow::Nodes())
        if (flow.is_setting(each)) part.merge(flow.part_of(flow.upstream_scalars(each)));
    hazards.push_back({.kind = HazardKind::filter,
                       .node = product,
                       .part = std::move(part),
                       .text = fmt::format("{} feeds back through a factor of {:.6g} that the input sets; fp32 loses "
                                           "the response of such a filter as its poles come near 1",
                                           flow.name(flow.sibling(coefficient)), size),
                       .remedy = "an input with your lowest cutoff and your highest rate"});
  }
}

} // namespace mixtune
