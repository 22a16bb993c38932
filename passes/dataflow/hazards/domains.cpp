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

/// No two doubles differ by a smaller share of their size.
constexpr double fp64_resolution = 0x1p-53;

/// A term this much smaller than its sum is there to keep the sum from zero.
constexpr double guard_share = 1e-5;

/// A cosine is only within 1 if its vectors were normalised as precisely, so this takes in what fills its buffers.
void add_inverse_cosine(const Dataflow &flow, NodeId call, std::vector<Hazard> &hazards) {
  const NodeId argument = flow.operands(call).front();
  if (flow.is_steady(argument) && !flow.depends_on_input(argument)) return;
  std::set<UnitId> buffers;
  Dataflow::Nodes starts{call};
  for (const NodeId n : flow.upstream_scalars({call}))
    if (const UnitId unit = flow.node(n).unit; flow.reads_buffer(n) && buffers.insert(unit).second)
      starts.insert(starts.end(), flow.stores(unit).begin(), flow.stores(unit).end());
  const ValueRange &values = flow.values(argument);
  const double nearest = flow.node(call).name == "acosh" ? values.smallest : values.largest;
  hazards.push_back({.kind = HazardKind::domain,
                     .concern = nearest > near_one && nearest < 1 / near_one ? Concern::likely : Concern::possible,
                     .node = call,
                     .part = flow.part_of(flow.upstream_scalars(starts)),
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

/// The least size of the difference over the usual size of its operands. Empty if it stays well away from zero. Also
/// empty if no cancellation can be that close: the operands themselves die away then, so the original meets the edge
/// too, and every trial shows how the program deals with it.
std::optional<double> find_closeness(const Dataflow &flow, NodeId difference) {
  const ValueRange &values = flow.values(difference);
  const NodeId left = flow.operands(difference).front();
  const double operands = std::min(flow.size(left), flow.size(flow.sibling(left)));
  if (operands == 0 || values.smallest == 0 || flow.is_whole(difference)) return std::nullopt;
  const double closeness = values.smallest / operands;
  if (closeness > near_zero || closeness < fp64_resolution) return std::nullopt;
  if (flow.is_steady(difference) && !flow.depends_on_input(difference)) return std::nullopt;
  return closeness;
}

/// Why a value may reach zero in fp32: it is a close difference, or else it has a small term that keeps it from zero.
struct Edge {
  double closeness = 0;
  NodeId guard;
  bool absorbed = false;
};

/// A guard fails if fp32 absorbs it before a subtraction, or cannot hold it.
std::optional<Edge> find_guard(const Dataflow &flow, NodeId sum, bool subtracted) {
  for (const NodeId guard : flow.operands(sum)) {
    const double size = flow.size(guard);
    if (!flow.is_steady(guard) || size == 0 || size > guard_share * flow.size(sum)) continue;
    const bool absorbed = subtracted && size * fp32_resolution < flow.size(sum);
    if (absorbed || flow.is_setting(guard)) return Edge{.guard = guard, .absorbed = absorbed};
  }
  return std::nullopt;
}

std::optional<Edge> find_edge(const Dataflow &flow, NodeId origin) {
  if (flow.node(origin).op != Op::add && !flow.is_call(origin, {"fmax", "max"})) return std::nullopt;
  std::optional<Edge> edge = find_guard(flow, origin, false);
  if (edge || !flow.is_subtraction(origin)) return edge;
  if (const std::optional<double> closeness = find_closeness(flow, origin)) return Edge{.closeness = *closeness};
  for (const NodeId operand : flow.operands(origin))
    if (!edge && flow.node(operand).op == Op::add) edge = find_guard(flow, operand, true);
  return edge;
}

Hazard difference_hazard(const Dataflow &flow, NodeId difference, double closeness, const std::string &use) {
  return {.concern = closeness < very_near_zero ? Concern::likely : Concern::possible,
          .part = flow.part_of(flow.upstream_scalars({difference})),
          .text = fmt::format("{} is a difference that falls to {:.1g} of its operands; below 1e-7, fp32 makes it "
                              "zero or gives it the wrong sign",
                              use, closeness),
          .remedy = "an input on which the two come closest",
          .room = closeness * fp32_resolution};
}

Hazard guard_hazard(const Dataflow &flow, const Edge &edge, const std::string &use) {
  Part part = flow.part_of(flow.upstream_scalars({edge.guard}));
  if (edge.absorbed) part.merge(flow.part_of(flow.tree(flow.root(edge.guard))));
  return {.concern = edge.absorbed ? Concern::likely : Concern::possible,
          .part = std::move(part),
          .text = fmt::format("{} is kept from zero by {:.1g}, which {}", use, flow.size(edge.guard),
                              edge.absorbed ? "fp32 rounds away" : "comes from the input; fp32 ends at 1e-38"),
          .remedy = "an input that needs this guard"};
}

/// The values that reach either the divisors, or the functions that take no negative argument.
class EdgesAtZero {
public:
  EdgesAtZero(const Dataflow &flow, bool of_divisors)
      : flow_(flow), of_divisors_(of_divisors),
        reached_(flow.any_upstream([&](NodeId n) { return find_edge(flow, n).has_value(); },
                                   [&](NodeId n) { return passes_on(n); })) {}

  void add(NodeId value, std::vector<Hazard> &hazards) const {
    const std::string use = reached_[value] ? edge_use(flow_, value) : "";
    if (use.empty()) return;
    const Dataflow::Nodes copies = flow_.upstream({value}, [&](NodeId n) { return passes_on(n); });
    for (const NodeId origin : copies) {
      const std::optional<Edge> edge = find_edge(flow_, origin);
      if (!edge) continue;
      Hazard hazard = edge->guard == none ? difference_hazard(flow_, origin, edge->closeness, use)
                                          : guard_hazard(flow_, *edge, use);
      hazard.kind = HazardKind::domain;
      hazard.node = value;
      // Once a difference is taken, its copies hold it to fp32's full precision. Those of a tiny guard do not.
      if (!flow_.is_subtraction(origin)) {
        hazard.part.merge(flow_.part_of(copies));
        hazard.part.operations.insert(flow_.node(value).parent);
      }
      hazards.push_back(std::move(hazard));
    }
  }

private:
  /// fmax() and its kind are how a program keeps a value inside the domain.
  [[nodiscard]] bool passes_on(NodeId n) const {
    return flow_.is_copy(n) && !flow_.reads_buffer(n) && !flow_.is_call(n, {"fmax", "max"}) &&
           (of_divisors_ || !flow_.is_call(n, {"fabs", "abs"}));
  }

  const Dataflow &flow_;
  bool of_divisors_;
  std::vector<bool> reached_; ///< By node: whether it may be a copy of a value with an edge.
};

} // namespace

void find_domain_edges(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const EdgesAtZero divisors(flow, true);
  const EdgesAtZero arguments(flow, false);
  for (const NodeId n : flow.executed()) {
    if (flow.is_call(n, {"acos", "asin", "acosh", "atanh"})) add_inverse_cosine(flow, n, hazards);
    (flow.is_divisor(n) ? divisors : arguments).add(n, hazards);
  }
}

} // namespace mixtune
