// A memcpy may only convert what is known to be numbers. Programs also use buffers of doubles to carry other bits.
#include "passes/analyze/link/count_values.h"
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/views.h"

namespace mixtune::analyze {
namespace {

/// The classes whose bytes are also seen as something else, or reach across the fields of a struct.
std::set<SlotId> reinterpreted_classes(const Facts &facts, const Program &program) {
  std::set<SlotId> classes;
  for (const auto &[storage, uses] : find_uses(facts, program))
    if (uses.foreign != nullptr || uses.table != nullptr || !uses.objects.empty() || !uses.records.empty())
      classes.insert(storage);
  for (const ScalarField &field : facts.scalar_fields) classes.insert(program.find(field.slot));
  return classes;
}

bool counts_numbers(const CountValue &size) {
  return !size.plain && !size.measures.empty() && std::ranges::all_of(size.measures, [](const Measure *measure) {
    return std::holds_alternative<element::Numbers>(measure->element);
  });
}

} // namespace

void tie_byte_copies(const Facts &facts, Program &program) {
  const std::vector<ByteCopy> &copies = program.body.memory.copies;
  if (copies.empty()) return;
  const auto tie = [&](const ByteCopy &copy) {
    program.tie(copy.target, copy.source, TieReason::copied_bytes, copy.place);
  };
  const CountValues values(program);
  for (const ByteCopy &copy : copies)
    if (!counts_numbers(values.of(copy.size))) tie(copy);
  // Instances that share their text must all convert, or none.
  std::map<std::pair<Range, InstanceId>, const SiteFact *> first_at;
  for (const SiteFact &site : program.body.sites) {
    if (!site.is<site::ByteCopy>()) continue;
    const SiteFact *first = first_at.try_emplace({site.range, site.instance}, &site).first->second;
    program.tie(std::get<SlotId>(site.subject), std::get<SlotId>(first->subject), TieReason::shared_text);
    program.tie(std::get<SlotId>(site.other), std::get<SlotId>(first->other), TieReason::shared_text);
  }
  std::set<SlotId> reinterpreted = reinterpreted_classes(facts, program);
  for (bool changed = true; std::exchange(changed, false);)
    for (const ByteCopy &copy : copies) {
      const SlotId target = program.find(copy.target);
      const SlotId source = program.find(copy.source);
      if (target == source || (!reinterpreted.contains(target) && !reinterpreted.contains(source))) continue;
      tie(copy);
      reinterpreted.insert(program.find(target));
      changed = true;
    }
}

} // namespace mixtune::analyze
