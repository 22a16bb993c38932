// Ties say which slots share storage, but not which way an address goes. Two questions need that: whether a pointer to
// a field is used to reach its neighbours, and whether a pointer that must be aligned may come from an offset.
#include "passes/analyze/link/count_values.h"
#include "passes/analyze/link/link.h"
#include <algorithm>

namespace mixtune::analyze {
namespace {

enum class Passage : std::uint8_t { closed, forward, both_ways };

Passage passage_of(TieReason reason) {
  switch (reason) {
  case TieReason::assignment:
  case TieReason::argument:
  case TieReason::result:
  case TieReason::same_storage: return Passage::forward;
  case TieReason::same_function:
  case TieReason::override:
  case TieReason::function_pointer: return Passage::both_ways;
  default: return Passage::closed;
  }
}

/// A step over whole pointers is as long in every format.
bool counts_pointers(const CountValue &bytes) {
  return !bytes.plain && !bytes.measures.empty() && std::ranges::all_of(bytes.measures, [](const Measure *measure) {
    return std::holds_alternative<element::Pointers>(measure->element);
  });
}

class Addresses {
public:
  Addresses(const Facts &facts, const Program &program) : program_(program), sources_(program.base.size()) {
    for (const SlotTie &tie : program.body.ties) {
      const Passage passage = passage_of(tie.reason);
      if (passage == Passage::closed) continue;
      sources_[tie.to].push_back(tie.from);
      if (passage == Passage::both_ways || facts.slots[program.base[tie.to]].indirect)
        sources_[tie.from].push_back(tie.to);
    }
  }

  /// Each slot whose address may arrive at such a use, with the place of the use.
  [[nodiscard]] std::map<SlotId, Place> leading_to(AddressUse use) const {
    std::map<SlotId, Place> found;
    for (const AddressFact &fact : program_.body.memory.addresses) {
      if (fact.use != use) continue;
      for (std::vector<SlotId> stack{fact.slot}; !stack.empty();) {
        const SlotId slot = stack.back();
        stack.pop_back();
        if (found.emplace(slot, fact.place).second)
          stack.insert(stack.end(), sources_[slot].begin(), sources_[slot].end());
      }
    }
    return found;
  }

private:
  const Program &program_;
  List<std::vector<SlotId>, SlotId> sources_;
};

} // namespace

void follow_addresses(const Facts &facts, Program &program) {
  const Addresses addresses(facts, program);
  const std::map<SlotId, Place> stepped = addresses.leading_to(AddressUse::stepped);
  const std::map<SlotId, Place> promised = addresses.leading_to(AddressUse::promised);
  for (const ScalarField &field : facts.scalar_fields) {
    const auto step = stepped.find(field.slot);
    if (step == stepped.end()) continue;
    const Record &record = facts.records[field.record];
    for (const SlotId other : record.fields) {
      if (record.homogeneous)
        program.tie(other, field.slot, TieReason::layout, step->second);
      else
        program.pin(other, {"a pointer to one field of its struct is used to reach others", step->second});
    }
  }
  const std::map<SlotId, Place> tables = addresses.leading_to(AddressUse::table);
  std::optional<CountValues> values;
  for (const AddressFact &fact : program.body.memory.addresses) {
    if (fact.use != AddressUse::offset) continue;
    if (const auto promise = promised.find(fact.slot); promise != promised.end())
      program.pin(fact.slot,
                  {"an address inside it is promised to be aligned, which depends on the size of its numbers",
                   promise->second});
    const auto table = tables.find(fact.slot);
    if (table == tables.end()) continue;
    if (!values) values.emplace(program);
    if (!counts_pointers(values->of(fact.bytes)))
      program.pin(fact.slot, {"its memory is also used to hold pointers, at an offset", table->second});
  }
}

} // namespace mixtune::analyze
