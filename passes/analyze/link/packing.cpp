#include "passes/analyze/link/packing.h"

#include <algorithm>
#include <set>

namespace mixtune::analyze {

Packing find_packing(const Facts &facts, const Program &program) {
  Packing packing;
  const Body &body = program.body;
  // A single number saves no memory that matters.
  for (const SlotId slot : program.base.ids()) {
    const VariableId listed = facts.slots[program.base[slot]].variable;
    if (listed == none) continue;
    const Variable &variable = facts.variables[listed].variable;
    if (variable.buffer || variable.kind == VariableKind::field) packing.possible.insert(program.find(slot));
  }
  for (const SlotId slot : body.unpacked) packing.possible.erase(program.find(slot));
  for (const auto &[slot, format] : body.packed) packing.stored.emplace(program.find(slot), format);

  // A copy within one unit moves the bits as they are.
  std::set<NodeId> copies;
  for (const NodeId n : body.operations.ids()) {
    const Operation &operation = body.operations[n];
    const Operation *parent = operation.node.parent == none ? nullptr : &body.operations[operation.node.parent];
    if (operation.node.op == Op::load && parent != nullptr && parent->node.op == Op::store &&
        program.find(operation.slot) == program.find(parent->slot))
      copies.insert({n, operation.node.parent});
    if (operation.slot != none && !operation.packs && !copies.contains(n))
      packing.possible.erase(program.find(operation.slot));
  }
  for (const SiteFact &site : body.sites) {
    const auto *type = site.as<site::Type>();
    const bool follows = shows_format(site.form) && (type == nullptr || !type->text.has_packed_forms());
    if (const auto slot = id_in<SlotId>(site.subject); follows && slot != none)
      packing.possible.erase(program.find(slot));
  }
  return packing;
}

} // namespace mixtune::analyze
