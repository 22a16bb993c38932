// One piece of text can show only one format, however many macro expansions or instantiations it serves.
#include "passes/analyze/link/link.h"

#include <map>
#include <set>

namespace mixtune::analyze {

namespace {

/// A later translation unit may find that a file is included repeatedly.
void freeze_files(const Facts &facts, Body &body) {
  std::erase_if(body.sites, [&](const SiteFact &site) {
    const FileId defines = definitions_place(site.form).value_or(site.range).file;
    if (facts.files[site.range.file].editable && facts.files[defines].editable) return false;
    const auto freeze = [&](SlotId slot) {
      if (slot != none) body.pins.push_back({slot, {"it is used in a file that is included repeatedly"}});
    };
    for (const SubjectFact &subject : {site.subject, site.other}) {
      freeze(id_in<SlotId>(subject));
      if (!std::holds_alternative<NodeId>(subject)) continue;
      Operation &operation = body.operations[std::get<NodeId>(subject)];
      operation.node.rigid = true;
      freeze(operation.slot);
      freeze(operation.compute);
    }
    return true;
  });
}

} // namespace

void tie_shared_text(const Facts &facts, Program &program) {
  freeze_files(facts, program.body);
  using Text = std::pair<Range, InstanceId>;
  const auto is_text = [](const SiteFact &site) {
    return shows_format(site.form) || site.is<site::Comma, site::Deduced>();
  };
  std::vector<SiteFact> &sites = program.body.sites;
  std::map<Text, SlotId> slots;
  std::set<std::pair<FileId, int>> claimed; // file and end: a qualified name ends where its last part does
  for (const SiteFact &site : sites) {
    if (!is_text(site) || std::holds_alternative<std::monostate>(site.subject)) continue;
    claimed.emplace(site.range.file, site.range.end);
    if (const auto slot = id_in<SlotId>(site.subject); slot != none)
      program.tie(slot, slots.try_emplace({site.range, site.instance}, slot).first->second, TieReason::shared_text);
  }

  std::map<Text, NodeId> nodes;
  std::erase_if(sites, [&](const SiteFact &site) {
    if (!is_text(site)) return false;
    if (std::holds_alternative<std::monostate>(site.subject))
      return claimed.contains({site.range.file, site.range.end});
    const auto node = id_in<NodeId>(site.subject);
    if (node == none) return false;
    Operation &operation = program.body.operations[node];
    // A macro that uses its type argument for a declaration and for the cast of a constant.
    if (const auto slot = slots.find({site.range, site.instance}); slot != slots.end()) {
      operation.node.op = Op::load;
      operation.slot = slot->second;
      return true;
    }
    const NodeId first = nodes.try_emplace({site.range, site.instance}, node).first->second;
    if (first != node) operation.node.spelling = program.body.operations[first].node.spelling = first;
    return false;
  });
}

} // namespace mixtune::analyze
