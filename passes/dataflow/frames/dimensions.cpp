#include "passes/dataflow/frames/dimensions.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

class DimensionFinder {
public:
  explicit DimensionFinder(const Statements &statements) : statements_(statements), nodes_(statements.model.nodes) {}

  Dimensions run(NodeId root) && {
    for (const NodeId n : statements_.trees().at(root)) found_.of_node[n] = of(n);
    std::erase(found_.equations, Powers());
    return std::move(found_);
  }

private:
  [[nodiscard]] bool is_zero(NodeId n) const { return nodes_[n].op == Op::constant && nodes_[n].value == 0; }

  void equate(NodeId n, const Powers &wanted) {
    add_powers(found_.equations.emplace_back(found_.of_node[n]), -1, wanted);
  }

  Powers common(std::span<const NodeId> operands) {
    const auto decides = [&](NodeId n) { return !is_zero(n) && !statements_.is_adaptable(n); };
    const auto first = std::ranges::find_if(operands, decides);
    Powers powers = first == operands.end() ? Powers() : found_.of_node[*first];
    for (const NodeId n : operands)
      if (decides(n))
        equate(n, powers);
      else if (!is_zero(n))
        found_.of_node[n] = powers;
    return powers;
  }

  /// The power of its first operand's scale that the result has, if that is known and no other operand has one.
  [[nodiscard]] std::optional<double> degree(NodeId n) const {
    const Node &node = nodes_[n];
    const std::span<const NodeId> operands = statements_.operands(n);
    if (node.role == Role::negation || node.name == "fabs" || node.name == "abs") return 1;
    if (node.name == "sqrt") return 0.5;
    if (node.name == "cbrt") return 1.0 / 3;
    return node.name == "pow" && operands.size() == 2 ? nodes_[operands[1]].value : std::nullopt;
  }

  Powers of(NodeId n) {
    const Node &node = nodes_[n];
    const std::span<const NodeId> operands = statements_.operands(n);
    Powers powers = node.unit == none ? Powers() : Powers{{statements_.unit(n), 1}};
    if (statements_.matches_operands(n) || (node.op == Op::math && node.name == "hypot")) {
      powers = common(operands);
      return node.op == Op::compare ? Powers() : powers;
    }
    if ((node.op == Op::multiply || node.op == Op::divide) && node.name.empty() && operands.size() == 2) {
      add_powers(powers, 1, found_.of_node[operands[0]]);
      add_powers(powers, node.op == Op::multiply ? 1 : -1, found_.of_node[operands[1]]);
    } else if (const std::optional<double> power = degree(n); power && is_arithmetic(node.op) && !operands.empty()) {
      add_powers(powers, *power, found_.of_node[operands[0]]);
    } else {
      if (node.op == Op::library && !statements_.only_moves(n)) found_.equations.push_back(powers);
      for (const NodeId operand : operands)
        if (!is_zero(operand)) equate(operand, node.op == Op::store ? powers : Powers());
    }
    return powers;
  }

  const Statements &statements_;
  const List<Node> &nodes_;
  Dimensions found_;
};

} // namespace

void add_powers(Powers &to, double factor, const Powers &from) {
  constexpr double round_off = 1e-9;
  for (const auto &[unit, power] : from) {
    to[unit] += factor * power;
    if (std::abs(to[unit]) < round_off) to.erase(unit);
  }
}

Dimensions find_dimensions(const Statements &statements, NodeId root) { return DimensionFinder(statements).run(root); }

double exponent_of(const Powers &powers, const Shifts &shifts) {
  double exponent = 0;
  for (const auto &[unit, power] : powers)
    if (const auto shift = shifts.find(unit); shift != shifts.end()) exponent += power * shift->second.exponent;
  return exponent;
}

} // namespace mixtune
