#include "passes/dataflow/frames/references.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

/// In single variables, such as the weights of a stencil. The key lists the factors of a term.
using Polynomial = std::map<std::vector<VariableId>, double>;

constexpr std::size_t most_terms = 32;

/// Five times 0.2 is 1 only to a last digit, which is as near as the original's own arithmetic comes.
constexpr double last_digits = 1e-14;

Polynomial constant_polynomial(double value) { return value == 0 ? Polynomial() : Polynomial{{{}, value}}; }

Polynomial sum_of(Polynomial left, double factor, const Polynomial &right) {
  for (const auto &[term, weight] : right) {
    left[term] += factor * weight;
    if (std::abs(left[term]) <= last_digits * std::abs(factor * weight)) left.erase(term);
  }
  return left;
}

Polynomial product_of(const Polynomial &left, const Polynomial &right) {
  Polynomial product;
  for (const auto &[first, first_weight] : left)
    for (const auto &[second, second_weight] : right) {
      std::vector<VariableId> term;
      std::ranges::merge(first, second, std::back_inserter(term));
      product = sum_of(std::move(product), first_weight, {{term, second_weight}});
    }
  return product;
}

double as_number(const Polynomial &polynomial) {
  if (polynomial.empty()) return 0;
  return polynomial.size() == 1 && polynomial.begin()->first.empty() ? polynomial.begin()->second : HUGE_VAL;
}

class ReferenceFinder {
public:
  ReferenceFinder(const Statements &statements, const Shifts &shifts)
      : statements_(statements), nodes_(statements.model.nodes), shifts_(shifts) {}

  References run(NodeId root) && {
    for (const NodeId n : statements_.trees().at(root)) {
      offsets_[n] = offset_of(n);
      if (std::optional<Polynomial> value = value_of(n); value && value->size() <= most_terms && offsets_[n].empty())
        values_[n] = std::move(*value);
    }
    for (const auto &[n, offset] : offsets_)
      if (!offset.empty()) found_.of_node[n] = as_number(offset);
    found_.cancel = found_.cancel && found_.is_linear;
    return std::move(found_);
  }

private:
  [[nodiscard]] bool is_product(NodeId n) const {
    return (nodes_[n].op == Op::multiply || nodes_[n].op == Op::divide) && nodes_[n].name.empty() &&
           statements_.operands(n).size() == 2;
  }

  [[nodiscard]] double sign_of_second(NodeId n) const { return nodes_[n].role == Role::subtraction ? -1 : 1; }

  /// What the product or quotient `n` multiplies its other operand by.
  [[nodiscard]] std::optional<Polynomial> as_factor(NodeId n, NodeId operand) const {
    const auto value = values_.find(operand);
    if (value == values_.end()) return std::nullopt;
    if (nodes_[n].op == Op::multiply) return value->second;
    const double divisor = as_number(value->second);
    if (operand != statements_.operands(n)[1] || divisor == 0 || std::isinf(divisor)) return std::nullopt;
    return constant_polynomial(1 / divisor);
  }

  [[nodiscard]] std::optional<Polynomial> value_of(NodeId n) const {
    const Node &node = nodes_[n];
    const std::span<const NodeId> operands = statements_.operands(n);
    if (node.op == Op::constant && node.value) return constant_polynomial(*node.value);
    if (node.op == Op::load && !node.memory && node.variable != none &&
        statements_.model.variables[node.variable].kind <= VariableKind::parameter)
      return Polynomial{{{node.variable}, 1}};
    if (operands.empty() || !std::ranges::all_of(operands, [&](NodeId each) { return values_.contains(each); }))
      return std::nullopt;
    if (node.op == Op::add) return sum_of(values_.at(operands[0]), sign_of_second(n), values_.at(operands[1]));
    if (node.role == Role::negation) return sum_of({}, -1, values_.at(operands[0]));
    const std::optional<Polynomial> factor = is_product(n) ? as_factor(n, operands[1]) : std::nullopt;
    return factor ? std::optional(product_of(values_.at(operands[0]), *factor)) : std::nullopt;
  }

  /// A constant takes the offset of what it is compared with, or that which it would cancel in a sum.
  void adapt_constants(NodeId n) {
    const std::span<const NodeId> operands = statements_.operands(n);
    const auto shifted = std::ranges::find_if(operands, [&](NodeId each) { return !offsets_[each].empty(); });
    if (shifted == operands.end() || std::isinf(as_number(offsets_[*shifted]))) return;
    const bool adds = nodes_[n].op == Op::add;
    const double offset = as_number(offsets_[*shifted]) * (adds ? -sign_of_second(n) : 1);
    for (const NodeId each : operands)
      if (statements_.is_adaptable(each) && (!adds || is_near_reference(*nodes_[each].value, offset))) {
        offsets_[each] = constant_polynomial(offset);
        values_.erase(each);
      }
  }

  Polynomial offset_of_product(NodeId n) {
    const std::span<const NodeId> operands = statements_.operands(n);
    for (const std::size_t side : {0, 1})
      if (const std::optional<Polynomial> factor = as_factor(n, operands[1 - side]);
          factor && offsets_[operands[side]].size() <= most_terms)
        return product_of(offsets_[operands[side]], *factor);
    return require_none(operands);
  }

  Polynomial require_none(std::span<const NodeId> operands) {
    for (const NodeId each : operands) found_.is_linear &= offsets_[each].empty();
    return {};
  }

  Polynomial offset_of(NodeId n) {
    const Node &node = nodes_[n];
    const std::span<const NodeId> operands = statements_.operands(n);
    if (statements_.matches_operands(n)) {
      adapt_constants(n);
      if (node.op == Op::add) return sum_of(offsets_[operands[0]], sign_of_second(n), offsets_[operands[1]]);
      for (const NodeId each : operands) found_.is_linear &= sum_of(offsets_[each], -1, offsets_[operands[0]]).empty();
      return node.op == Op::compare || operands.empty() ? Polynomial() : offsets_[operands[0]];
    }
    if (node.role == Role::negation) return sum_of({}, -1, offsets_[operands[0]]);
    if (is_product(n)) return offset_of_product(n);
    const auto shift = shifts_.find(statements_.unit(n));
    Polynomial own = constant_polynomial(shift == shifts_.end() ? 0 : shift->second.offset);
    if (node.op == Op::store) {
      found_.stored = as_number(offsets_[operands[0]]);
      found_.cancel = sum_of(own, -1, offsets_[operands[0]]).empty();
    } else {
      require_none(operands);
      found_.is_linear &= node.op != Op::library || own.empty() || statements_.only_moves(n);
    }
    return own;
  }

  const Statements &statements_;
  const List<Node> &nodes_;
  const Shifts &shifts_;
  std::map<NodeId, Polynomial> offsets_;
  std::map<NodeId, Polynomial> values_; ///< Of the nodes that have no offset, and only single variables below them.
  References found_;
};

} // namespace

References find_references(const Statements &statements, NodeId root, const Shifts &shifts) {
  return ReferenceFinder(statements, shifts).run(root);
}

bool is_near_reference(double value, double reference) {
  return std::abs(value - reference) < std::abs(reference) / 32;
}

} // namespace mixtune
