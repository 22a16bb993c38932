#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

SlotId Scope::add_slot(SlotKind kind, Format format, BodyId owner) const {
  const SlotId slot = facts().slots.add({.kind = kind, .format = format, .owner = owner});
  if (owner != none) {
    facts().slots.back().index = static_cast<int>(facts().functions[owner].slots.size());
    facts().functions[owner].slots.push_back(slot);
  }
  return slot;
}

SlotId Scope::fresh(const Shape &shape, SourceLocation at) const {
  if (!shape.has_slot()) return none;
  const SlotId slot = add_slot(shape.opaque ? SlotKind::opaque : SlotKind::number, shape.format, function);
  if (shape.problem != nullptr) pin(slot, shape.problem, at);
  if (shape.complex) body().unpacked.push_back(slot);
  return slot;
}

SlotId Scope::shared_slot(const shared::Key &key, SlotKind kind, Format format) const {
  const auto [entry, is_new] = unit.index.slots.try_emplace(key, none);
  if (is_new) entry->second = add_slot(kind, format, none);
  return entry->second;
}

void Scope::list(SlotId slot, Variable variable, SourceLocation at) const {
  variable.place = place(at);
  if (variable.place.file == none || !unit.index.configuration.empty()) return;
  VariableId &entry = facts().slots[slot].variable;
  if (entry == none) entry = facts().variables.add({});
  const bool outside = variable.kind == VariableKind::global || variable.kind == VariableKind::field;
  facts().variables[entry] = {std::move(variable), slot, outside ? BodyId() : function};
}

SlotId Scope::tie(SlotId to, SlotId from, TieReason reason) const {
  if (to != none && from != none && to != from) body().ties.push_back({to, from, reason, place(here)});
  return to == none ? from : to;
}

void Scope::pin(SlotId slot, const std::string &reason, SourceLocation at, PinKind pin_kind) const {
  if (slot != none && kind(slot) != SlotKind::count)
    body().pins.push_back({slot, in_configuration({reason, place(at), pin_kind}, unit.index.configuration)});
}

void Scope::pin(SlotId slot, const std::string &reason, SourceLocation at, const std::string &remedy) const {
  if (slot != none && kind(slot) != SlotKind::count)
    body().pins.push_back(
        {slot, in_configuration({reason, place(at), PinKind::necessary, remedy}, unit.index.configuration)});
}

void Scope::note_address(SlotId slot, AddressUse use) const {
  std::vector<AddressFact> &known = memory().addresses;
  if (slot != none && (known.empty() || known.back().slot != slot || known.back().use != use))
    known.push_back({slot, use, place(here)});
}

NodeId Scope::add_node(Op op, Format original, const Expr *expr, std::vector<NodeId> operands) {
  const NodeId index =
      body().operations.add({{.op = op, .original = original, .loop = loop.id, .place = place(expr->getExprLoc())}});
  for (const NodeId operand : operands) node(operand).parent = index;
  origins[index] = {expr, std::move(operands)};
  return index;
}

NodeId Scope::add_access(Op op, SlotId slot, const Expr *expr, std::vector<NodeId> operands) {
  const Slot &target = facts().slots[slot];
  const NodeId index = add_node(op, target.format, expr, std::move(operands));
  operation(index).slot = slot;
  operation(index).named = target.proxied == none ? slot : target.proxied;
  return index;
}

std::vector<NodeId> Scope::tree(NodeId root) const {
  std::vector<NodeId> nodes{root};
  for (std::size_t i = 0; i < nodes.size(); ++i) llvm::append_range(nodes, origins.at(nodes[i]).operands);
  return nodes;
}

} // namespace mixtune::analyze
