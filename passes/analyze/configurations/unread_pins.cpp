#include "passes/analyze/configurations/unread_pins.h"

#include "support/files.h"

#include <fmt/format.h>

namespace mixtune::analyze {

void UnreadPins::add(const Need &need, const std::vector<Mention> &mentions, const std::string &configuration,
                     const std::string &cause) {
  const auto is_harmless = [](const Mention &each) {
    return each.slots.empty() && each.passed.empty() && each.alias == none;
  };
  if (llvm::all_of(mentions, is_harmless)) return;
  const FileId file =
      need.passage.file != none ? need.passage.file : index_.add_file(need.path, [&] { return read_file(need.path); });
  for (const Mention &mention : mentions) {
    Pin pin = in_configuration({"code that cannot be parsed here uses it", {file, mention.line, 1}, PinKind::unread},
                               configuration);
    pin.reason += fmt::format(" ({})", cause);
    if (mention.alias != none) index_.facts.aliases[mention.alias].changeable = false;
    for (const SlotId slot : mention.slots)
      if (pinned_.insert(slot).second) index_.facts.unread_pins.push_back({slot, pin});
    if (!mention.passed.empty() && called_.insert(mention.passed.front()).second) add_pinned_call(mention.passed, pin);
  }
}

/// The function must go on taking these buffers as they are. The build's calls may still get a copy of it.
void UnreadPins::add_pinned_call(const std::vector<SlotId> &buffers, const Pin &pin) {
  Facts &facts = index_.facts;
  CallFact call{.callee = facts.slots[buffers.front()].owner, .place = pin.place};
  for (const SlotId buffer : buffers) {
    const SlotId proxy = facts.slots.add({.format = facts.slots[buffer].format, .proxied = buffer});
    call.links.push_back({proxy, TieReason::argument, true});
    facts.outside.pins.push_back({proxy, pin});
  }
  if (call.callee != none) return facts.outside.calls.push_back(std::move(call));
  for (const SlotId buffer : buffers) facts.unread_pins.push_back({buffer, pin});
}

} // namespace mixtune::analyze
