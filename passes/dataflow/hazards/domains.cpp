// A function that is defined on one side of an edge gives NaN or infinity when rounding crosses that edge.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// A cosine this large may be 1 on another input.
constexpr double near_one = 0.9;

// The least size of a difference, over that of its operands.
constexpr double near_zero = 0.05;
constexpr double very_near_zero = 1e-3;

/// A term this much smaller than its sum is there to keep the sum from zero.
constexpr double guard_share = 1e-5;

/// A cosine is only within 1 if its vectors were normalised as precisely, so this takes in what fills its buffers.
void add_inverse_cosine(const Dataflow &flow, NodeId call, std::vector<Hazard> &hazards) {
  const NodeId argument = flow.operands(call).front();
  if (flow.is_steady(argument) && !flow.depends_on_input(argument)) return;
  Dataflow::Nodes slice = flow.upstream_scalars(call);
  Part part = flow.part_of(slice);
  for (const NodeId n : slice)
    if (flow.reads_buffer(n))
      for (const NodeId store : flow.stores(flow.node(n).unit)) part.merge(flow.part_of(flow.upstream_scalars(store)));
  const ValueRange &values = flow.values(argument);
  const double nearest = flow.node(call).name == "acosh" ? values.smallest : values.largest;
  hazards.push_back({.kind = HazardKind::domain,
                     .concern = nearest > near_one && nearest < 1 / near_one ? Concern::likely : Concern::possible,
                     .node = call,
                     .part = std::move(part),
                     .text = fmt::format("the argument of {}() reaches {:.9g}; within 1e-7 of 1, fp32 loses the result "
                                         "or rounds past the edge, which gives NaN",
                                         flow.node(call).name, nearest),
                     .remedy = "an input with your smallest angles"});
}

/// "a divisor", "the argument of log()", or nothing if the value may well be zero or negative.
std::string edge_use(const Dataflow &flow, NodeId n) {
  if (flow.is_divisor(n)) return "a divisor";
  const NodeId parent = flow.node(n).parent;
  if (parent == none || !flow.is_call(parent, {"sqrt", "rsqrt", "log", "log2", "log10"})) return {};
  return fmt::format("the argument of {}()", flow.node(parent).name);
}

std::optional<Hazard> difference_hazard(const Dataflow &flow, NodeId difference, const std::string &use) {
  const ValueRange &values = flow.values(difference);
  const NodeId left = flow.operands(difference).front();
  const double operands = std::min(flow.size(left), flow.size(flow.sibling(left)));
  if (operands == 0 || values.smallest == 0 || flow.is_whole(difference)) return std::nullopt;
  const double closeness = values.smallest / operands;
  if (closeness > near_zero || (flow.is_steady(difference) && !flow.depends_on_input(difference))) return std::nullopt;
  return Hazard{.concern = closeness < very_near_zero ? Concern::likely : Concern::possible,
                .part = flow.part_of(flow.upstream_scalars(difference)),
                .text =
                    fmt::format("{} is a difference that falls to {:.1g} of its operands; below 1e-7, fp32 makes it "
                                "zero or gives it the wrong sign",
                                use, closeness),
                .remedy = "an input on which the two come closest",
                .room = closeness * fp32_resolution};
}

/// A small term that keeps a value from zero fails if fp32 absorbs it before a subtraction, or cannot hold it.
std::optional<Hazard> guard_hazard(const Dataflow &flow, NodeId sum, bool subtracted, const std::string &use) {
  for (const NodeId guard : flow.operands(sum)) {
    const double size = flow.size(guard);
    if (!flow.is_steady(guard) || size == 0 || size > guard_share * flow.size(sum)) continue;
    const bool absorbed = subtracted && size * fp32_resolution < flow.size(sum);
    if (!absorbed && !flow.is_setting(guard)) continue;
    Part part = flow.part_of(flow.upstream_scalars(guard));
    if (absorbed) part.merge(flow.part_of(flow.tree(flow.root(sum))));
    return Hazard{.concern = absorbed ? Concern::likely : Concern::possible,
                  .part = std::move(part),
                  .text = fmt::format("{} is kept from zero by {:.1g}, which {}", use, size,
                                      absorbed ? "fp32 rounds away" : "comes from the input; fp32 ends at 1e-38"),
                  .remedy = "an input that needs this guard"};
  }
  return std::nullopt;
}

void add_edges_at_zero(const Dataflow &flow, NodeId value, std::vector<Hazard> &hazards) {
  const std::string use = edge_use(flow, value);
  if (use.empty()) return;
  // fmax() and its kind are how a program keeps a value inside the domain.
  const auto passes_on = [&](NodeId n) {
    return flow.is_copy(n) && !flow.reads_buffer(n) && !flow.is_call(n, {"fmax", "max"}) &&
           (flow.is_divisor(value) || !flow.is_call(n, {"fabs", "abs"}));
  };
  const Dataflow::Nodes copies = flow.upstream(value, passes_on);
  for (const NodeId origin : copies) {
    if (flow.node(origin).op != Op::add && !flow.is_call(origin, {"fmax", "max"})) continue;
    std::optional<Hazard> hazard = guard_hazard(flow, origin, false, use);
    if (!hazard && flow.is_subtraction(origin)) hazard = difference_hazard(flow, origin, use);
    for (const NodeId operand : flow.operands(origin))
      if (!hazard && flow.is_subtraction(origin) && flow.node(operand).op == Op::add)
        hazard = guard_hazard(flow, operand, true, use);
    if (!hazard) continue;
    hazard->kind = HazardKind::domain;
    hazard->node = value;
    // Once a difference is taken, its copies hold it to fp32's full precision. Those of a tiny guard do not.
    if (!flow.is_subtraction(origin)) {
      hazard->part.merge(flow.part_of(copies));
      hazard->part.operations.insert(flow.node(value).parent);
    }
    hazards.push_back(std::move(*hazard));
  }
}

} // namespace

void find_domain_edges(const Dataflow &flow, std::vector<Hazard> &hazards) {
  for (const NodeId n : flow.executed()) {
    if (flow.is_call(n, {"acos", "asin", "acosh", "atanh"})) add_inverse_cosine(flow, n, hazards);
    add_edges_at_zero(flow, n, hazards);
  }
}

} // namespace mixtune
