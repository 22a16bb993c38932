// Whatever code outside the analysis can see keeps its type: symbols, interface files, and unread configurations.
#include "passes/analyze/link/link.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

/// A pin in its slot's own function reaches every instance.
Body &home_of(Facts &facts, SlotId slot) {
  const BodyId owner = facts.slots[slot].owner;
  return owner == none ? facts.outside : facts.functions[owner].body;
}

void pin_everywhere(Facts &facts, SlotId slot, const Pin &pin, bool of_signature = false) {
  if (slot == none) return;
  Body &body = home_of(facts, slot);
  if (facts.slots[slot].kind != SlotKind::count) return body.pins.push_back({slot, pin, of_signature});
  body.memory.flows.push_back({{}, slot});
  if (facts.slots[slot].owner == none) body.memory.observations.push_back({slot, pin});
}

void pin_symbol(Facts &facts, const Symbol &symbol, const Pin &pin) {
  for (const Symbol::Part &part : symbol.parts) pin_everywhere(facts, part.slot, pin, true);
  for (const SlotId field : symbol.reachable) pin_everywhere(facts, field, pin);
}

/// C lets two files declare one name with different types.
bool disagree(const Facts &facts, const Symbol &first, const Symbol &second) {
  const auto is_defined = [&](RecordId record) { return record != none && facts.records[record].defined; };
  const auto has_numbers = [&](const Symbol::Part &part) {
    return part.slot != none ? facts.slots[part.slot].kind != SlotKind::count : is_defined(part.record);
  };
  for (std::size_t i = 0; i < std::min(first.parts.size(), second.parts.size()); ++i) {
    const Symbol::Part &a = first.parts[i];
    const Symbol::Part &b = second.parts[i];
    if (has_numbers(a) && has_numbers(b) && (a.slot != b.slot || a.record != b.record)) return true;
  }
  return false;
}

void pin_symbols(Facts &facts) {
  std::multimap<std::string, const SeenOutside *> seen;
  for (const SeenOutside &symbol : facts.outside_symbols) seen.emplace(symbol.name, &symbol);
  std::map<std::pair<std::string, FileId>, std::vector<const Symbol *>> declarations;
  for (const Symbol &symbol : facts.symbols) {
    if (symbol.names.empty()) continue;
    declarations[{symbol.names.front(), symbol.external ? FileId() : symbol.place.file}].push_back(&symbol);
    if (facts.every_symbol && symbol.external) pin_symbol(facts, symbol, *facts.every_symbol);
    if (symbol.pin) pin_symbol(facts, symbol, *symbol.pin);
    for (const std::string &name : symbol.names)
      for (auto [use, end] = seen.equal_range(name); use != end; ++use)
        if (symbol.external || use->second->kind == PinKind::necessary)
          pin_symbol(facts, symbol, {use->second->reason, symbol.place, use->second->kind});
  }
  for (const auto &[name, symbols] : declarations) {
    const Symbol &first = *symbols.front();
    const auto defines = [&](const Symbol *other) {
      return other->defined && other->configuration.empty() == first.configuration.empty();
    };
    if (first.global && first.external && std::ranges::none_of(symbols, defines))
      pin_symbol(facts, first,
                 in_configuration({"it is defined outside the analysed sources", first.place}, first.configuration));
    for (const Symbol *other : symbols)
      if (other->configuration == first.configuration && disagree(facts, first, *other))
        for (const Symbol *symbol : symbols)
          pin_symbol(facts, *symbol,
                     {fmt::format("'{}' is declared with two different types", name.first), other->place});
  }
}

/// Nothing in the file is edited unless the pin is lifted.
void keep_text(Facts &facts, Body &body, FileId file, const SeenOutside &use) {
  const Pin pin{use.reason, {}, use.kind};
  std::erase_if(body.sites, [&](const SiteFact &site) {
    const bool has_twin_there = site.alias() != none && facts.aliases[site.alias()].end.file == file;
    const bool defines_there = definitions_place(site.form).value_or(site.range).file == file;
    if (site.range.file != file && !has_twin_there && !defines_there) return false;
    if (const auto alias = id_in<AliasId>(site.subject); alias != none) facts.aliases[alias].changeable = false;
    const auto constant = id_in<NodeId>(site.subject);
    if (constant != none && shows_format(site.form)) return body.operations[constant].node.rigid = true;
    for (const SubjectFact &subject : {site.subject, site.other}) {
      const auto node = id_in<NodeId>(subject);
      if (const SlotId slot = node == none ? id_in<SlotId>(subject) : body.operations[node].slot; slot != none)
        body.pins.push_back({slot, pin, true});
    }
    return false;
  });
  for (const Operation &operation : body.operations)
    if (operation.compute != none && operation.node.place.file == file) body.pins.push_back({operation.compute, pin});
}

void pin_interfaces(Facts &facts) {
  for (const SeenOutside &use : facts.interface_files) {
    const auto found = std::ranges::find(facts.files, use.name, &SourceFile::path);
    if (found == facts.files.end()) continue;
    const FileId file(found - facts.files.begin());
    for (const Symbol &symbol : facts.symbols)
      if (symbol.place.file == file) pin_symbol(facts, symbol, {use.reason, symbol.place, use.kind});
    keep_text(facts, facts.outside, file, use);
    for (FunctionFacts &function : facts.functions) {
      keep_text(facts, function.body, file, use);
      for (const Declaration &declaration : function.function.declarations)
        function.clonable &= declaration.text.file != file;
    }
  }
}

} // namespace

void pin_seen_outside(Facts &facts) {
  pin_symbols(facts);
  pin_interfaces(facts);
  for (const SlotPin &unread : facts.unread_pins) pin_everywhere(facts, unread.slot, unread.pin);
}

} // namespace mixtune::analyze
