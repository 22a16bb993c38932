#include "passes/rewrite/plan/aliases.h"

#include <set>

namespace mixtune {

AliasFormats::AliasFormats(const Model &model, const Formats &formats, const ConfiguredTypes &configured)
    : formats_(formats), needed_(model.aliases.size()) {
  for (const Alias &alias : model.aliases) aliases_.push_back(alias.original);
  for (const Site &site : model.sites)
    if (site.alias() != none && id_in<AliasId>(site.subject) != site.alias()) needed_[site.alias()] = true;
  std::vector<std::vector<const Site *>> uses(aliases_.size());
  for (const Site &site : model.sites)
    if (site.alias() != none && !is_idle(site)) uses[site.alias()].push_back(&site);

  // An alias is defined through earlier ones, so the last is decided first.
  for (const AliasId alias : model.aliases.reversed_ids())
    if (model.aliases[alias].changeable && !configured.contains(alias)) choose(alias, uses[alias]);
}

Format AliasFormats::of(const Subject &subject, const Site &site) const {
  if (const auto *unit = std::get_if<UnitId>(&subject)) return formats_.units[*unit];
  if (const auto *node = std::get_if<NodeId>(&subject)) return unpacked(formats_.nodes[*node]);
  if (const auto *alias = std::get_if<AliasId>(&subject)) return aliases_[*alias];
  return site.original;
}

bool AliasFormats::is_idle(const Site &site) const {
  const auto alias = id_in<AliasId>(site.subject);
  return alias != none && (alias == site.alias() || !needed_[alias]);
}

void AliasFormats::choose(AliasId alias, const std::vector<const Site *> &uses) {
  std::set<Range> changed;
  std::set<Range> kept;
  Format target = aliases_[alias];
  for (const Site *use : uses) {
    const Format format = of(use->subject, *use);
    if (is_packed(format)) continue; // Always spelled out, since the alias also makes constants and casts.
    if (format == aliases_[alias]) {
      kept.insert(use->range);
    } else if (!is_lazy(use->form)) {
      changed.insert(use->range);
      target = format;
    }
  }
  if (kept.empty() || changed.size() > kept.size() + 1) aliases_[alias] = target;
}

} // namespace mixtune
