// fp32 spans 1e-38 to 3e38. A product of a few inputs, or an exponential, crosses much of that for a modest change.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

constexpr double largest_fp32 = std::numeric_limits<float>::max();
constexpr double smallest_fp32 = std::numeric_limits<float>::min();

/// Two thirds of the exponent's range.
constexpr double large_product = 1e25;

/// An exponential of this size overflows when its argument grows five times.
constexpr double large_exponential = 1e8;

/// A product that a loop multiplies up overflows when the loop is twenty times as long.
constexpr double large_running_product = 100;
constexpr double fewest_factors = 8;

/// The square of such a number is out of range.
constexpr double large_factor = 1e19;

bool is_exponential(const Dataflow &flow, NodeId n) {
  return flow.is_call(n, {"exp", "exp2", "exp10", "expm1", "sinh", "cosh", "tgamma"}) ||
         (flow.is_call(n, {"pow"}) && !flow.is_steady(flow.operands(n).back()));
}

/// By unit: how often it is written.
std::vector<double> count_writes(const Dataflow &flow) {
  std::vector<double> writes(flow.model.units.size());
  for (const NodeId n : flow.executed())
    if (flow.node(n).op == Op::store) writes[flow.node(n).unit] += flow.count(n);
  return writes;
}

/// `product *= factor`, many times in a row. An array that is scaled at each step, but stays about as large, is none.
bool is_running_product(const Dataflow &flow, const std::vector<double> &writes, NodeId n) {
  const NodeId store = flow.root(n);
  const UnitId unit = flow.node(store).unit;
  if (flow.node(n).parent != store || flow.node(store).op != Op::store) return false;
  const double restarts = writes[unit] - flow.count(store);
  const double elements = 1 + (flow.weights.nodes[store].footprint / sizeof(double));
  const auto multiplies = [&](NodeId each) {
    return !flow.is_divisor(each) && (flow.node(each).op == Op::multiply || flow.node(each).op == Op::divide);
  };
  const Dataflow::Nodes factors = flow.upstream({n}, multiplies);
  const auto old = std::ranges::find_if(factors, [&](NodeId each) { return flow.node(each).unit == unit; });
  const double steps = flow.count(store) / std::max(restarts, elements);
  if (steps < fewest_factors || old == factors.end()) return false;
  if (!flow.is_buffer(unit)) return true;
  return flow.size(*old) > 0 &&
         steps * std::abs(std::log(flow.size(n) / flow.size(*old))) > std::log(large_running_product);
}

/// In 1 / (x + 1e-30), the constant bounds the result whatever the input. In 1 / (1 + exp(x)), infinity does no harm.
bool is_bounded(const Dataflow &flow, NodeId n) {
  if (flow.node(n).op == Op::divide) {
    const NodeId divisor = flow.operands(n).back();
    return flow.node(divisor).op == Op::add && flow.is_steady(flow.operands(n).front()) &&
           std::ranges::any_of(flow.operands(divisor),
                               [&](NodeId term) { return flow.is_steady(term) && flow.size(term) > 0; });
  }
  const NodeId sum = flow.node(n).parent;
  return sum != none && flow.node(sum).op == Op::add && flow.is_divisor(sum) && flow.is_steady(flow.sibling(sum));
}

/// "a product in 'r3'"
std::string describe_operation(const Dataflow &flow, NodeId n) {
  const Node &node = flow.node(n);
  std::string what = node.op == Op::multiply ? "a product" : "a quotient";
  if (node.op == Op::math) what = node.name + "()";
  return flow.node(flow.root(n)).variable == none ? what : what + " in " + flow.name(flow.root(n));
}

void add_overflow(const Dataflow &flow, NodeId n, double limit, std::vector<Hazard> &hazards) {
  const double largest = flow.values(n).largest;
  if (largest < limit || is_bounded(flow, n)) return;
  const auto stays_large = [&](NodeId each) {
    return flow.is_copy(each) || flow.values(each).largest >= std::max(limit, large_exponential);
  };
  hazards.push_back(
      {.kind = HazardKind::overflow,
       .node = n,
       .part = flow.part_of(flow.downstream({n}, stays_large)),
       .text = fmt::format("{} reaches {:.1g}, and fp32 ends at 3e38", describe_operation(flow, n), largest),
       .remedy = "an input with your largest values",
       .room = largest_fp32 / largest});
}

bool is_small(const Dataflow &flow, NodeId n, double limit) {
  return flow.values(n).smallest > 0 && flow.values(n).smallest <= limit;
}

bool stays_small(const Dataflow &flow, NodeId n, double limit) {
  return flow.is_copy(n) || is_small(flow, n, limit) || flow.node(n).op == Op::sqrt;
}

/// By node: whether its value becomes a divisor, or the argument of a logarithm, while it is still small.
std::vector<bool> find_magnified(const Dataflow &flow, double limit) {
  const auto is_magnified = [&](NodeId n) {
    const Node &node = flow.node(n);
    if (node.parent == none || (!is_small(flow, n, limit) && node.op != Op::sqrt && node.op != Op::load)) return false;
    return flow.values(n).smallest <= std::sqrt(limit) &&
           (flow.is_divisor(n) || flow.is_call(node.parent, {"log", "log2", "log10"}));
  };
  return flow.any_downstream(is_magnified, [&](NodeId n) { return stays_small(flow, n, limit); });
}

/// Values that die away to nothing are common and harmless, unless all do, or one is then divided by.
void add_underflow(const Dataflow &flow, NodeId n, double limit, bool magnified, std::vector<Hazard> &hazards) {
  const ValueRange &values = flow.values(n);
  if (!magnified && values.largest > limit) return;
  const Dataflow::Nodes path = flow.downstream({n}, [&](NodeId each) { return stays_small(flow, each, limit); });
  hazards.push_back(
      {.kind = HazardKind::underflow,
       .node = n,
       .part = flow.part_of(path),
       .text = fmt::format("{} falls to {:.1g}, and fp32 ends at 1e-38", describe_operation(flow, n), values.smallest),
       .remedy = "an input with your smallest values",
       .room = values.smallest / smallest_fp32});
}

/// An extreme constant that this input hid: a guard under larger terms, or a marker that was never stored.
bool is_hidden(const Dataflow &flow, NodeId n, HazardKind kind) {
  const NodeId parent = flow.node(n).parent;
  if (parent == none || !flow.is_steady(n) || flow.size(n) == 0) return false;
  if (kind == HazardKind::underflow) return flow.node(parent).op == Op::add && flow.size(n) < 1 / large_factor;
  return flow.node(parent).op == Op::store && flow.count(parent) == 0 && flow.size(n) > large_factor;
}

Hazard square_hazard(const Dataflow &flow, NodeId square, double size, HazardKind kind,
                     const std::set<UnitId> &marked) {
  // Nothing was measured of where the square comes back into range.
  const auto is_result = [&](NodeId n) { return flow.node(n).op == Op::store && flow.is_buffer(flow.node(n).unit); };
  Dataflow::Nodes path = flow.downstream({square}, std::not_fn(is_result));
  std::erase_if(path, is_result);
  if (kind == HazardKind::overflow) {
    // The stores of the marker did not run, so a slice comes only to the loads of what they would write.
    const auto copies = [&](NodeId n) { return n == square || flow.is_copy(n); };
    for (const NodeId n : flow.upstream({square}, copies))
      if (marked.contains(flow.node(n).unit)) path.push_back(n);
  }
  return {.kind = kind,
          .node = square,
          .part = flow.part_of(path),
          .text = fmt::format("{} squares a value that can be {:.1g}, which leaves fp32's range",
                              describe_operation(flow, square), size),
          .remedy = kind == HazardKind::underflow ? "an input that needs this guard, such as a uniform field"
                                                  : "an input that stores this marker",
          .unrun = kind == HazardKind::overflow};
}

/// The squares of the hidden constants of one size. A program has few such sizes, however often it writes each.
void add_squares(const Dataflow &flow, const Dataflow::Nodes &constants, HazardKind kind,
                 const std::vector<bool> &divides, std::vector<Hazard> &hazards) {
  const double size = flow.size(constants.front());
  const auto copies = [&](NodeId n) { return flow.is_copy(n); };
  Dataflow::Nodes uses;
  for (const NodeId constant : constants) uses.push_back(flow.node(constant).parent);
  const std::set<UnitId> marked = flow.part_of(uses).units;
  const Dataflow::Nodes reached = flow.downstream(uses, copies);
  const std::set<NodeId> holders(reached.begin(), reached.end());
  const auto holds = [&](NodeId n) {
    const auto is_the_same = [&](NodeId term) { return flow.is_steady(term) && flow.size(term) == size; };
    return (flow.is_copy(n) && holders.contains(n)) ||
           (flow.node(n).op == Op::add && std::ranges::any_of(flow.operands(n), is_the_same));
  };
  for (const NodeId square : holders) {
    const bool squares = flow.is_call(square, {"pow"}) ||
                         (flow.node(square).op == Op::multiply && std::ranges::all_of(flow.operands(square), holds));
    if (squares && (kind == HazardKind::overflow || divides[square]))
      hazards.push_back(square_hazard(flow, square, size, kind, marked));
  }
}

} // namespace

void find_extremes(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const std::vector<double> writes = count_writes(flow);
  std::map<double, std::vector<bool>> magnified; // By limit.
  for (const NodeId n : flow.executed()) {
    const Op op = flow.node(n).op;
    if (op != Op::multiply && op != Op::divide && op != Op::math) continue;
    if (flow.is_steady(n) && !flow.depends_on_input(n)) continue;
    double limit = is_exponential(flow, n) ? large_exponential : large_product;
    if (is_running_product(flow, writes, n)) limit = large_running_product;
    add_overflow(flow, n, limit, hazards);
    if (!is_small(flow, n, 1 / limit)) continue;
    if (!magnified.contains(limit)) magnified.emplace(limit, find_magnified(flow, 1 / limit));
    add_underflow(flow, n, 1 / limit, magnified.at(limit)[n], hazards);
  }
  std::map<std::pair<HazardKind, double>, Dataflow::Nodes> hidden;
  for (const NodeId n : flow.model.nodes.ids())
    for (const HazardKind kind : {HazardKind::underflow, HazardKind::overflow})
      if (is_hidden(flow, n, kind)) hidden[{kind, flow.size(n)}].push_back(n);
  const std::vector<bool> divides =
      flow.any_downstream([&](NodeId n) { return flow.is_divisor(n); }, [&](NodeId n) { return flow.is_copy(n); });
  for (const auto &[key, constants] : hidden) add_squares(flow, constants, key.first, divides, hazards);
}

} // namespace mixtune
