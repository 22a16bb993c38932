// fp32 spans 1e-38 to 3e38. A product of a few inputs, or an exponential, crosses much of that for a modest change.
#include "ga/hazards/families.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace mixtune {
namespace {

constexpr double largest_fp32 = std::numeric_limits<float>::max();
constexpr double smallest_fp32 = std::numeric_limits<float>::min();

/// Two thirds of the exponent's range.
constexpr double large_product = 1e25;

/// An exponential of this size overflows when its argument grows five times.
constexpr double large_exponential = 1e8;

/// An exponential, or a product that a loop multiplies up.
bool grows_exponentially(const Dataflow &flow, int n) {
  if (flow.is_call(n, {"exp", "exp2", "exp10", "expm1", "sinh", "cosh", "tgamma"})) return true;
  if (flow.is_call(n, {"pow"})) return !flow.is_steady(flow.operands(n).back());
  const Node &root = flow.node(flow.root(n));
  return flow.node(n).op != Op::math && flow.node(n).parent == flow.root(n) && root.op == Op::store &&
         root.loop != none && !flow.is_buffer(root.unit) && std::ranges::any_of(flow.tree(n), [&](int below) {
           return flow.node(below).unit == root.unit && flow.node(flow.node(below).parent).op != Op::add;
         });
}

/// In 1 / (x + 1e-30), the constant bounds the result whatever the input. In 1 / (1 + exp(x)), infinity does no harm.
bool is_bounded(const Dataflow &flow, int n) {
  if (flow.node(n).op == Op::divide) {
    const int divisor = flow.operands(n).back();
    return flow.node(divisor).op == Op::add && flow.is_steady(flow.operands(n).front()) &&
           std::ranges::any_of(flow.operands(divisor),
                               [&](int term) { return flow.is_steady(term) && flow.size(term) > 0; });
  }
  const int sum = flow.node(n).parent;
  return sum != none && flow.node(sum).op == Op::add && flow.is_divisor(sum) && flow.is_steady(flow.sibling(sum));
}

/// The node, and all that holds or takes its value for as long as that stays extreme.
Dataflow::Nodes extreme_path(const Dataflow &flow, int n, const Dataflow::Test &is_extreme) {
  return flow.downstream(n, [&](int each) { return flow.is_copy(each) || is_extreme(each); });
}

/// "a product in 'r3'"
std::string describe_operation(const Dataflow &flow, int n) {
  const Node &node = flow.node(n);
  std::string what = node.op == Op::multiply ? "a product" : "a quotient";
  if (node.op == Op::math) what = node.name + "()";
  return flow.node(flow.root(n)).variable == none ? what : what + " in " + flow.name(flow.root(n));
}

void add_overflow(const Dataflow &flow, int n, double limit, std::vector<Hazard> &hazards) {
  const double largest = flow.values(n).largest;
  if (largest < limit || is_bounded(flow, n)) return;
  const auto is_large = [&](int each) { return flow.values(each).largest >= limit; };
  hazards.push_back(
      {.kind = HazardKind::overflow,
       .node = n,
       .part = flow.part_of(extreme_path(flow, n, is_large)),
       .text = fmt::format("{} reaches {:.1g}, and fp32 ends at 3e38", describe_operation(flow, n), largest),
       .remedy = "an input with your largest values",
       .room = largest_fp32 / largest});
}

/// Values that die away to nothing are common and harmless, unless all do, or one is then divided by.
void add_underflow(const Dataflow &flow, int n, double limit, std::vector<Hazard> &hazards) {
  const ValueRange &values = flow.values(n);
  if (values.smallest == 0 || values.smallest > limit) return;
  const auto is_small = [&](int each) { return flow.values(each).smallest > 0 && flow.values(each).smallest <= limit; };
  const Dataflow::Nodes path =
      extreme_path(flow, n, [&](int each) { return is_small(each) || flow.node(each).op == Op::sqrt; });
  const bool magnified = std::ranges::any_of(path, [&](int each) {
    const int parent = flow.node(each).parent;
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

} // namespace

void find_extremes(const Dataflow &flow, std::vector<Hazard> &hazards) {
  for (const int n : flow.executed()) {
    const Op op = flow.node(n).op;
    if (op != Op::multiply && op != Op::divide && op != Op::math) continue;
    if (flow.is_steady(n) && !flow.depends_on_input(n)) continue;
    const double limit = grows_exponentially(flow, n) ? large_exponential : large_product;
    add_overflow(flow, n, limit, hazards);
    add_underflow(flow, n, 1 / limit, hazards);
  }
}

} // namespace mixtune
