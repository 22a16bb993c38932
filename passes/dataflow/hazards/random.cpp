// A uniform number below 1 rounds to 1 in fp32 once in 2^25 draws: too seldom for a test, and often in production.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

constexpr double draws_to_reach_one = 2 * fp32_resolution;

/// A library's draw, or an integer of more than 24 bits scaled into the unit interval.
bool is_uniform(const Dataflow &flow, NodeId n) {
  const ValueRange &values = flow.values(n);
  if (values.largest > 1 || values.largest < 0.9 || std::abs(values.mean - 0.5) > 0.15) return false;
  const Op op = flow.node(n).op;
  // A call of a C++ distribution reads the pinned unit of its type.
  if (op == Op::load) return flow.model.units[flow.node(n).unit].pin && !flow.reads_buffer(n) && !flow.is_steady(n);
  if (op != Op::multiply && op != Op::divide && !flow.is_call(n, {"ldexp", "scalbn"}))
    return is_random_draw(flow.node(n));
  return std::ranges::any_of(flow.operands(n), [&](NodeId operand) {
    const double size = flow.size(operand);
    return size > fp32_resolution || (flow.is_steady(operand) && size > 0 && size < 1 / fp32_resolution);
  });
}

/// What the end of the interval does at this node, or nothing if it does no harm there.
std::string harm_at(const Dataflow &flow, NodeId n, bool reflected) {
  if (flow.node(n).role == Role::to_integer) return "the integer made from it leaves its range";
  if (flow.is_call(n, {"atanh", "erfinv", "log1p"}) || (reflected && flow.is_call(n, {"log", "log2", "log10", "pow"})))
    return flow.node(n).name + "() meets the end of its domain";
  return reflected && flow.is_divisor(n) ? "a divisor is zero" : "";
}

} // namespace

void find_random_edges(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const auto keeps_edge = [&](NodeId n) {
    const auto is_steady = [&](NodeId operand) {
      return flow.is_steady(operand) || flow.node(operand).op == Op::integer;
    };
    const Op op = flow.node(n).op;
    return flow.is_copy(n) ||
           ((op == Op::add || op == Op::multiply) && std::ranges::any_of(flow.operands(n), is_steady));
  };
  Dataflow::Nodes draws = flow.executed();
  std::erase_if(draws, [&](NodeId n) { return !is_uniform(flow, n); });
  const Dataflow::Nodes reached = flow.downstream(draws, keeps_edge);
  const std::set<NodeId> carriers(reached.begin(), reached.end());
  const auto carries = [&](NodeId n) { return carriers.contains(n); };
  const std::vector<bool> reflected =
      flow.any_upstream([&](NodeId n) { return flow.is_subtraction(n) && carries(n); }, carries);
  for (const NodeId use : carriers) {
    if (!flow.is_divisor(use) && keeps_edge(use)) continue;
    const std::string harm = harm_at(flow, use, reflected[use]);
    if (harm.empty()) continue;
    Dataflow::Nodes path = flow.upstream({use}, carries);
    std::erase_if(path, std::not_fn(carries));
    const double room = draws_to_reach_one / std::max(1.0, flow.count(use));
    hazards.push_back({.kind = HazardKind::random,
                       .node = use,
                       .part = flow.part_of(path),
                       .text = fmt::format("a random number rounds to 1 in fp32 once in 33 million draws, {:.2g} times "
                                           "this run, and then {}",
                                           room, harm),
                       .remedy = "a run with your most draws",
                       .room = room});
  }
}

} // namespace mixtune
