// A file keeps its format, so numbers that reach it through a `void *` must be converted. Each instance of the function
// knows what its callers hand it.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/views.h"

#include <algorithm>

namespace mixtune::analyze {

void convert_untyped_files(const Facts &facts, Program &program) {
  if (program.body.memory.files.empty()) return;
  std::map<SlotId, Uses> all = find_uses(facts, program);
  std::map<SlotId, Format> formats;
  std::vector<SlotTie> ties;
  for (const UntypedFile &file : program.body.memory.files) {
    if (file.memory == none) continue;
    const Uses &uses = all[program.find(file.memory)];
    const auto is_mixed = [&](const auto &seen) { return !facts.records[seen.first].homogeneous; };
    if (uses.foreign != nullptr || uses.table != nullptr || !uses.objects.empty() ||
        std::ranges::any_of(uses.records, is_mixed) || (!uses.is_numeric() && uses.records.empty())) {
      program.pin(file.memory, file.pin);
      continue;
    }
    Format &format = formats[file.memory] = uses.format;
    for (const auto &[record, view] : uses.records)
      for (const SlotId field : facts.records[record].fields) {
        ties.push_back({field, file.memory, TieReason::layout, file.pin.place});
        format = facts.slots[field].format;
      }
  }
  for (const SlotTie &tie : ties) program.tie(tie.to, tie.from, tie.reason, tie.place);
  for (SiteFact &site : program.body.sites)
    if (const auto format = formats.find(id_in<SlotId>(site.subject));
        site.is<site::FileCall>() && format != formats.end())
      site.original = format->second;
}

} // namespace mixtune::analyze
