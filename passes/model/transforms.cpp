#include "passes/model/transforms.h"

#include <algorithm>

namespace mixtune {

std::vector<LoopChange> find_loop_changes(const Model &model) {
  std::map<UnitId, LoopChange> by_gene;
  for (const Site &site : model.sites) {
    if (!site.is<site::LaneSum, site::LaneCall, site::VectorCall, site::SolverCall>()) continue;
    const auto gene = id_in<UnitId>(site.subject);
    const Transform kind = site.is<site::VectorCall>()   ? Transform::math
                           : site.is<site::SolverCall>() ? Transform::refine
                                                         : Transform::sums;
    by_gene.try_emplace(gene, LoopChange{gene, kind}).first->second.nodes.push_back(id_in<NodeId>(site.other));
  }
  std::vector<LoopChange> changes;
  changes.reserve(by_gene.size());
  for (auto &[gene, change] : by_gene) changes.push_back(std::move(change));
  return changes;
}

std::optional<Transform> gene_kind(std::string_view name) {
  for (const Transform kind : {Transform::sums, Transform::math, Transform::refine})
    if (name.starts_with(to_string(kind)) && name.substr(to_string(kind).size()).starts_with('#')) return kind;
  return std::nullopt;
}

bool is_applied(const Model &model, const LoopChange &change, const Formats &formats) {
  return formats.units[change.gene] == Format::fp32 && std::ranges::any_of(change.nodes, [&](NodeId n) {
           return (unpacked(formats.nodes[n]) < model.nodes[n].original) != (change.kind == Transform::refine);
         });
}

bool is_applied(const Model &model, const Frame &frame, const Formats &formats) {
  return std::ranges::any_of(frame.nodes, [&](const auto &each) {
    const NodeId parent = model.nodes[each.first].parent;
    return formats.nodes[each.first] != Format::fp64 ||
           (parent != none && is_arithmetic(model.nodes[parent].op) && formats.nodes[parent] != Format::fp64);
  });
}

Vector without_loop_changes(const Model &model, Vector vector) {
  for (const Variable &variable : model.variables)
    if (gene_kind(variable.name)) vector[variable.unit] = Format::follow;
  return vector;
}

} // namespace mixtune
