#include "passes/dataflow/frames/statements.h"

#include <algorithm>

namespace mixtune {
namespace {

/// Of the hottest operation's count.
constexpr double hot_count_share = 0.01;

bool computes(Op op) { return op >= Op::add && op <= Op::math; }

} // namespace

Statements::Statements(const Model &model)
    : model(model), operands_(model.nodes.size()), naming_(model.units.size()), can_shift_(model.units.size()),
      zeroed_(model.units.size()) {
  const std::vector<NodeId> roots = find_roots(model);
  for (const NodeId n : model.nodes.ids()) {
    trees_[roots[n]].push_back(n);
    if (model.nodes[n].parent != none) operands_[model.nodes[n].parent].push_back(n);
    if (unit(n) != none) naming_[unit(n)].push_back(roots[n]);
  }
  // Code that was not walked may read a number in a way that suits every format, but no other frame.
  const bool is_all_known = std::ranges::all_of(
      model.configurations, [](const Configuration &each) { return each.kind == ConfigurationKind::rewritten; });
  for (const UnitId u : model.units.ids()) can_shift_[u] = is_all_known && can_narrow(model.units[u]);
  for (const UnitId u : model.units.ids()) {
    if (!model.units[u].transparent) can_shift_[leader(model, u)] = false;
    if (model.units[u].zeroed) zeroed_[leader(model, u)] = true;
  }
}

UnitId Statements::unit(NodeId n) const {
  return model.nodes[n].unit == none ? none : leader(model, model.nodes[n].unit);
}

bool Statements::is_buffer(UnitId unit) const {
  return std::ranges::any_of(model.units[unit].variables, [&](VariableId v) { return model.variables[v].buffer; });
}

bool Statements::matches_operands(NodeId n) const {
  const Node &node = model.nodes[n];
  return node.op == Op::add || node.op == Op::compare || node.role == Role::selection;
}

bool Statements::is_adaptable(NodeId n) const {
  const Node &node = model.nodes[n];
  return node.op == Op::constant && node.value && node.original == Format::fp64 && !is_translated(node) && has_text(n);
}

bool Statements::is_updated(NodeId n) const {
  const NodeId operation = model.nodes[n].parent;
  const NodeId root = operation == none ? none : model.nodes[operation].parent;
  return root != none && model.nodes[root].updates && operands_[operation].front() == n;
}

bool Statements::has_text(NodeId n) const {
  const Node &node = model.nodes[n];
  // An operator beside the operand of a cast would stand outside the cast.
  const bool is_cast =
      node.op == Op::store && node.variable != none && model.variables[node.variable].kind == VariableKind::cast;
  return node.text.file != none && model.files[node.text.file].editable && !is_cast;
}

bool Statements::can_be_wide(NodeId root) const {
  const Node &top = model.nodes[root];
  return std::ranges::none_of(trees_.at(root), [&](NodeId n) {
    const Node &node = model.nodes[n];
    return is_translated(node) || (is_arithmetic(node.op) && node.original != Format::fp64) ||
           (computes(node.op) && top.compute == none && top.instance != none && !top.unbuilt);
  });
}

bool Statements::only_moves(NodeId n) const {
  const std::string &name = model.nodes[n].name;
  return name == "swap" || name == "fill" || name == "fill_n";
}

double least_hot_count(const Model &model, const Weights &weights) {
  double most = 1;
  for (const NodeId n : model.nodes.ids())
    if (computes(model.nodes[n].op)) most = std::max(most, weights.nodes[n].count);
  return hot_count_share * most;
}

} // namespace mixtune
