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

/// `product *= factor`, many times in a row. An array that is scaled at each step, but stays about as large, is none.
bool is_running_product(const Dataflow &flow, NodeId n) {
  const NodeId store = flow.root(n);
  const UnitId unit = flow.node(store).unit;
  if (flow.node(n).parent != store || flow.node(store).op != Op::store) return false;
  double restarts = 0;
  for (const NodeId other : flow.stores(unit)) restarts += other == store ? 0 : flow.count(other);
  const double elements = 1 + (flow.weights.nodes[store].footprint / sizeof(double));
  const auto multiplies = [&](NodeId each) {
    return !flow.is_divisor(each) && (flow.node(each).op == Op::multiply || flow.node(each).op == Op::divide);
  };
  const Dataflow::Nodes factors = flow.upstream(n, multiplies);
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

/// The node, and all that holds or takes its value for as long as that stays extreme.
Dataflow::Nodes extreme_path(const Dataflow &flow, NodeId n, const Dataflow::Test &is_extreme) {
  return flow.downstream(n, [&](NodeId each) { return flow.is_copy(each) || is_extreme(each); });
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
  const auto is_large = [&](NodeId each) { return flow.values(each).largest >= std::max(limit, large_exponential); };
  hazards.push_back(
      {.kind = HazardKind::overflow,
       .node = n,
       .part = flow.part_of(extreme_path(flow, n, is_large)),
       .text = fmt::format("{} reaches {:.1g}, and fp32 ends at 3e38", describe_operation(flow, n), largest),
       .remedy = "an input with your largest values",
       .room = largest_fp32 / largest});
}

/// Values that die away to nothing are common and harmless, unless all do, or one is then divided by.
void add_underflow(const Dataflow &flow, NodeId n, double limit, std::vector<Hazard> &hazards) {
  const ValueRange &values = flow.values(n);
  if (values.smallest == 0 || values.smallest > limit) return;
  const auto is_small = [&](NodeId each) {
    return flow.values(each).smallest > 0 && flow.values(each).smallest <= limit;
  };
  const Dataflow::Nodes path =
      extreme_path(flow, n, [&](NodeId each) { return is_small(each) || flow.node(each).op == Op::sqrt; });
  const bool magnified = std::ranges::any_of(path, [&](NodeId each) {
    const NodeId parent = flow.node(each).parent;
    if (parent == none || (!is_small(each) && flow.node(each).op != Op::sqrt && flow.node(each).op != Op::load))
      return false;
    return flow.values(each).smallest <= std::sqrt(limit) &&
           (flow.is_divisor(each) || flow.is_call(parent, {"log", "log2", "log10"}));
  });
  if (!magnified && values.largest > limit) return;
  hazards.push_back(
      {.kind = HazardKind::underflow,
       .node = n,
       .part = flow.part_of(path),
       .text = fmt::format("{} falls to {:.1g}, and fp32 ends at 1e-38", describe_operation(flow, n), values.smallest),
       .remedy = "an input with your smallest values",
       .room = values.smallest / smallest_fp32});
}

/// An extreme constant that this input hid: a guard under larger terms, or a marker that was never stored.
void add_squared(const Dataflow &flow, NodeId constant, HazardKind kind, std::vector<Hazard> &hazards) {
  const auto copies = [&](NodeId each) { return flow.is_copy(each); };
  const Dataflow::Nodes holders = flow.downstream(flow.node(constant).parent, copies);
  const auto holds = [&](NodeId n) {
    const auto is_the_same = [&](NodeId term) {
      return flow.is_steady(term) && flow.size(term) == flow.size(constant);
    };
    return (flow.is_copy(n) && std::ranges::count(holders, n) > 0) ||
           (flow.node(n).op == Op::add && std::ranges::any_of(flow.operands(n), is_the_same));
  };
  for (const NodeId square : holders) {
    const bool squares = flow.is_call(square, {"pow"}) ||
                         (flow.node(square).op == Op::multiply && std::ranges::all_of(flow.operands(square), holds));
    if (!squares) continue;
    const Dataflow::Nodes divisors = flow.downstream(square, copies);
    if (kind == HazardKind::underflow && std::ranges::none_of(divisors, [&](NodeId n) { return flow.is_divisor(n); }))
      continue;
    // Nothing was measured of where the square comes back into range.
    const auto is_result = [&](NodeId n) { return flow.node(n).op == Op::store && flow.is_buffer(flow.node(n).unit); };
    Dataflow::Nodes path = flow.downstream(square, [&](NodeId n) { return !is_result(n); });
    std::erase_if(path, is_result);
    if (kind == HazardKind::overflow) path.push_back(flow.node(constant).parent);
    hazards.push_back({.kind = kind,
                       .node = square,
                       .part = flow.part_of(path),
                       .text = fmt::format("{} squares a value that can be {:.1g}, which leaves fp32's range",
                                           describe_operation(flow, square), flow.size(constant)),
                       .remedy = kind == HazardKind::underflow
                                     ? "an input that needs this guard, such as a uniform field"
                                     : "an input that stores this marker"});
  }
}

} // namespace

void find_extremes(const Dataflow &flow, std::vector<Hazard> &hazards) {
  for (const NodeId n : flow.executed()) {
    const Op op = flow.node(n).op;
    if (op != Op::multiply && op != Op::divide && op != Op::math) continue;
    if (flow.is_steady(n) && !flow.depends_on_input(n)) continue;
    double limit = is_exponential(flow, n) ? large_exponential : large_product;
    if (is_running_product(flow, n)) limit = large_running_product;
    add_overflow(flow, n, limit, hazards);
    add_underflow(flow, n, 1 / limit, hazards);
  }
  for (const NodeId n : flow.model.nodes.ids()) {
    const NodeId parent = flow.node(n).parent;
    if (parent == none || !flow.is_steady(n) || flow.size(n) == 0) continue;
    const Op use = flow.node(parent).op;
    if (use == Op::add && flow.size(n) < 1 / large_factor) add_squared(flow, n, HazardKind::underflow, hazards);
    if (use == Op::store && flow.count(parent) == 0 && flow.size(n) > large_factor)
      add_squared(flow, n, HazardKind::overflow, hazards);
  }
}

} // namespace mixtune
