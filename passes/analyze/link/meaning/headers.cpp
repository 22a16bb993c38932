// One allocation may hold a struct and, behind it, the numbers that it points at. These are its tail. A tail is other
// memory than its header, but each size of the whole must follow it, and what pins the whole pins it too.
#include "passes/analyze/link/link.h"

#include <algorithm>

namespace mixtune::analyze {

void find_tails(const Facts &facts, Program &program) {
  MemoryFacts &memory = program.body.memory;
  // Code that gets the header can reach the tail, so a field must lead there: a header that escapes pins its fields.
  for (const HeaderStep &step : memory.header_steps) {
    const auto leads_there = [&](const Record::Part &part) {
      return part.slot != none && part.type.ends_with('*') && program.find(part.slot) == program.find(step.moved);
    };
    if (std::ranges::any_of(facts.records[step.header].parts, leads_there))
      program.tails.emplace(step.header, step.moved);
  }
  for (const HeaderStep &step : memory.header_steps) {
    const auto tail = program.tails.find(step.header);
    const bool has_tail = tail != program.tails.end();
    program.tie(step.moved, has_tail ? tail->second : step.memory, TieReason::same_storage, step.place);
    if (has_tail)
      memory.views.push_back({step.memory, step.header, none, {"its memory starts with a struct", step.place}});
    if (step.bytes) memory.size_uses.push_back(*step.bytes);
  }
}

} // namespace mixtune::analyze
