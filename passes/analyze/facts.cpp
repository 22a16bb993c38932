#include "passes/analyze/facts.h"

#include <algorithm>

namespace mixtune::analyze {
namespace {

using SlotVisitor = llvm::function_ref<void(SlotId &)>;

void visit_counts(Counts &counts, SlotVisitor visit) {
  for (Product &product : counts) std::ranges::for_each(product, visit);
}

void visit_site(SiteFact &site, SlotVisitor visit) {
  for (SubjectFact *subject : {&site.subject, &site.other})
    if (auto *slot = std::get_if<SlotId>(subject)) visit(*slot);
}

void visit_memory(MemoryFacts &memory, SlotVisitor visit) {
  for (View &view : memory.views)
    for (SlotId *slot : {&view.memory, &view.target}) visit(*slot);
  for (Measure &measure : memory.measures) {
    for (SlotId *slot : {&measure.count, &measure.format}) visit(*slot);
    if (measure.keep_value) visit_site(*measure.keep_value, visit);
  }
  for (CountFlow &flow : memory.flows) {
    std::ranges::for_each(flow.from, visit);
    visit(flow.to);
  }
  for (SizeUse &use : memory.size_uses) {
    visit(use.buffer);
    visit_counts(use.size, visit);
  }
  for (Agreement &agreement : memory.agreements)
    for (Counts *side : {&agreement.left, &agreement.right}) visit_counts(*side, visit);
  for (Observation &observation : memory.observations) visit(observation.count);
  for (PrintedCount &printed : memory.printed) std::ranges::for_each(printed.factors, visit);
  for (ByteCopy &copy : memory.copies) {
    for (SlotId *slot : {&copy.target, &copy.source}) visit(*slot);
    visit_counts(copy.size, visit);
  }
  for (AddressFact &address : memory.addresses) {
    visit(address.slot);
    visit_counts(address.bytes, visit);
  }
  for (HeaderStep &step : memory.header_steps) {
    for (SlotId *slot : {&step.memory, &step.moved}) visit(*slot);
    if (!step.bytes) continue;
    visit(step.bytes->buffer);
    visit_counts(step.bytes->size, visit);
  }
  for (Measure &measure : memory.header_sizes) visit(measure.count);
  for (UntypedFile &file : memory.files) visit(file.memory);
}

} // namespace

void for_each_slot(Body &body, SlotVisitor visit) {
  for (SlotTie &tie : body.ties)
    for (SlotId *slot : {&tie.to, &tie.from}) visit(*slot);
  for (SlotPin &pin : body.pins) visit(pin.slot);
  std::ranges::for_each(body.unpacked, visit);
  std::ranges::for_each(body.zeroed, visit);
  for (auto &[slot, format] : body.packed) visit(slot);
  visit_memory(body.memory, visit);
  for (TypedObject &object : body.objects) visit(object.slot);
  for (Operation &operation : body.operations) {
    for (SlotId *slot : {&operation.slot, &operation.compute, &operation.matched}) visit(*slot);
    std::ranges::for_each(operation.counts, visit);
  }
  for (CallFact &call : body.calls)
    for (Link &link : call.links)
      for (SlotId *slot : {&link.proxy, &link.referent}) visit(*slot);
  for (TransferFact &transfer : body.transfers) visit(transfer.slot);
  for (RoutineFact &routine : body.routines) visit(routine.slot);
  for (RoleFact &role : body.roles)
    for (SlotId *slot : {&role.slot, &role.call}) visit(*slot);
  for (SiteFact &site : body.sites) visit_site(site, visit);
}

} // namespace mixtune::analyze
