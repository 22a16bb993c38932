#include "passes/rewrite/plan/loop_changes.h"

#include "passes/rewrite/source_text.h"

#include <algorithm>

namespace mixtune {

void add_loop_changes(const Model &model, std::span<const std::string> sources, const Choice &choice,
                      EditsByInstance &edits) {
  std::set<UnitId> genes;
  for (const Transformation &each : choice.transformations)
    if (const auto *change = std::get_if<LoopChange>(&each)) genes.insert(change->gene);
  if (genes.empty()) return;

  std::map<std::pair<UnitId, InstanceId>, Edit> loops;
  for (const Site &site : model.sites) {
    const auto gene = id_in<UnitId>(site.subject);
    if (!genes.contains(gene)) continue;
    if (const auto *loop = site.as<site::LaneLoop>()) {
      loops.try_emplace({gene, site.instance}, Edit{site.range, edit::SumInLanes{*loop}});
      continue;
    }
    const auto node = id_in<NodeId>(site.other);
    const Format format = unpacked(choice.formats.nodes[node]);
    if (site.is<site::LaneSum>()) {
      edit::SumInLanes::Sum &sum = std::get<edit::SumInLanes>(loops.at({gene, site.instance}).form)
                                       .sums[std::string(text_of(sources, site.range))];
      sum.format = std::max(sum.format, format);
      sum.names.insert(site.range);
      continue;
    }
    std::vector<Edit> &own = edits[site.instance];
    std::erase_if(own, [&](const Edit &edit) { return site.range.contains(edit.range); });
    if (const auto *call = site.as<site::VectorCall>())
      own.push_back({site.range, edit::CallVectorMath{model.nodes[node].name + (format == Format::fp32 ? "f" : ""),
                                                      format, call->arguments, call->glibc_minor, call->definitions}});
    if (const auto *call = site.as<site::LaneCall>())
      own.push_back({site.range, edit::CallLanes{call->products, call->definitions}});
    if (const auto *call = site.as<site::SolverCall>()) own.push_back({site.range, edit::RefineSolver{*call}});
  }
  for (auto &[key, edit] : loops) edits[key.second].push_back(std::move(edit));
}

} // namespace mixtune
