#include "passes/analyze/link/arithmetic.h"

namespace mixtune::analyze {

void withdraw_loop_changes(const Facts &facts, Body &body) {
  for (const SiteFact &site : body.sites)
    if (facts.reads_math_errors && site.is<site::VectorCall>())
      body.pins.push_back({id_in<SlotId>(site.subject), {"the program reads errno or the floating-point exceptions"}});
}

void describe_storage(const Facts &facts, const Program &program, const List<UnitId, SlotId> &unit_of,
                      List<Unit> &units) {
  for (Unit &unit : units) {
    unit.transparent = !facts.has_cuda && unit.original == Format::fp64;
    unit.zeroed = false;
  }
  const auto set = [&](SlotId slot, bool Unit::*property, bool value) {
    if (const UnitId unit = slot == none ? none : unit_of[program.find(slot)]; unit != none)
      units[unit].*property = value;
  };
  const Body &body = program.body;
  for (const SlotId slot : body.zeroed) set(slot, &Unit::zeroed, true);
  // What cannot be converted from 16 bits is used in some way that no load or store shows.
  for (const SlotId slot : body.unpacked) set(slot, &Unit::transparent, false);
  // A user who lifts a pin has thought about formats only.
  for (const SlotPin &pin : body.pins) set(pin.slot, &Unit::transparent, false);
  for (const SiteFact &site : body.sites)
    if (site.is<site::Name, site::ScanConversion, site::FileCall, site::WorkspaceSize, site::MergedCopy>())
      for (const SubjectFact &subject : {site.subject, site.other})
        set(id_in<SlotId>(subject), &Unit::transparent, false);
  for (const WorkerFacts &worker : program.workers)
    for (const CopyOffer::Buffer &buffer : worker.offer.buffers)
      for (const SlotId slot : {buffer.parameter, buffer.copy}) set(slot, &Unit::transparent, false);
}

} // namespace mixtune::analyze
