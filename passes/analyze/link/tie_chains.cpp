#include "passes/analyze/link/tie_chains.h"

namespace mixtune::analyze {
namespace {

/// A chain through a call has several ties. The one that a reader needs is the least routine.
int interest(const SlotTie &tie) {
  if (tie.place.file == none) return 0;
  if (tie.reason == TieReason::assignment || tie.reason == TieReason::same_storage) return 1;
  return tie.reason == TieReason::argument || tie.reason == TieReason::result ? 2 : 3;
}

} // namespace

std::vector<Tie> find_tie_chains(const Facts &facts, const Program &program, const List<UnitId, SlotId> &unit_of,
                                 const std::map<SlotId, SlotId> &pinned_at) {
  List<std::vector<const SlotTie *>, SlotId> neighbours(program.base.size());
  for (const SlotTie &tie : program.body.ties)
    for (const SlotId end : {tie.to, tie.from}) neighbours[end].push_back(&tie);
  const auto variable_of = [&](SlotId slot) { return facts.slots[program.base[slot]].variable; };
  std::map<SlotId, SlotId> roots = pinned_at;
  for (const SlotId slot : program.base.ids())
    if (variable_of(slot) != none) roots.try_emplace(program.find(slot), slot);

  /// A slot, with the nearest variable between it and the root, and the most telling tie on the way there.
  struct Reached {
    SlotId slot;
    VariableId variable;
    const SlotTie *tie;
  };
  std::vector<Tie> chains;
  std::vector<bool> seen(program.base.size());
  for (const auto &[storage, root] : roots) {
    if (unit_of[storage] == none) continue;
    std::set<VariableId> listed{variable_of(root)};
    std::vector<Reached> queue{{root, variable_of(root), nullptr}};
    seen[root] = true;
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const Reached from = queue[head];
      for (const SlotTie *tie : neighbours[from.slot]) {
        const SlotId next = tie->to == from.slot ? tie->from : tie->to;
        if (seen[next]) continue;
        seen[next] = true;
        const SlotTie *telling = from.tie != nullptr && interest(*from.tie) > interest(*tie) ? from.tie : tie;
        const VariableId variable = variable_of(next);
        if (variable != none && listed.insert(variable).second)
          chains.push_back({unit_of[storage], variable, from.variable, telling->reason, telling->place});
        queue.push_back(variable == none ? Reached{next, from.variable, telling} : Reached{next, variable, nullptr});
      }
    }
  }
  return chains;
}

} // namespace mixtune::analyze
