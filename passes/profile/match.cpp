#include "passes/profile/match.h"

#include <algorithm>

namespace mixtune {
namespace {

const PlaceProfile *at_place(const Profile &profile, const Place &place) {
  const auto found = profile.find(place);
  return found == profile.end() ? nullptr : &found->second;
}

/// What was measured at the place, or else at the nearest place on its line.
const PlaceProfile &near_place(const Profile &profile, const Place &place) {
  static constexpr PlaceProfile nothing;
  const PlaceProfile *found = &nothing;
  int nearest = 0;
  for (auto each = profile.lower_bound({place.file, place.line, 0});
       each != profile.end() && each->first.file == place.file && each->first.line == place.line; ++each) {
    const int distance = std::abs(each->first.column - place.column);
    if (found != &nothing && distance >= nearest) break;
    nearest = distance;
    found = &each->second;
  }
  return *found;
}

mixtune_site_kind kind_of(Op op) {
  switch (op) {
  case Op::load: return mixtune_site_load;
  case Op::store: return mixtune_site_store;
  case Op::add: return mixtune_site_add;
  case Op::multiply: return mixtune_site_multiply;
  case Op::divide: return mixtune_site_divide;
  default: return mixtune_site_other;
  }
}

/// Each instance's share of its function's executions, by the work that it did for each call. A function that did
/// next to none itself is divided by the counts of the calls.
std::vector<double> instance_shares(const Model &model, const Profile &profile) {
  std::vector<std::vector<const Call *>> calls_to(model.instances.size());
  for (const Call &call : model.calls) calls_to[call.callee].push_back(&call);
  std::vector<double> shares(model.instances.size(), 1);
  for (const Function &function : model.functions) {
    std::vector<double> counts;
    double total = 0;
    for (const InstanceId instance : function.instances) {
      double count = 0;
      for (const Call *call : calls_to[instance]) {
        const PlaceProfile &site = near_place(profile, call->place);
        count += std::max(site.count, site.callee_work) * (call->caller == none ? 1 : shares[call->caller]);
      }
      counts.push_back(count);
      total += count;
    }
    for (std::size_t i = 0; i < counts.size(); ++i)
      shares[function.instances[i]] = total > 0 ? counts[i] / total : 1.0 / static_cast<double>(counts.size());
  }
  return shares;
}

/// A node without a site of its own runs as often as its parent; a root without one, as often as its operands.
std::vector<double> node_counts(const Model &model, const Profile &profile) {
  const List<Node> &nodes = model.nodes;
  std::vector<std::optional<double>> own(nodes.size());
  std::vector<std::optional<double>> below(nodes.size());
  for (const NodeId n : nodes.ids()) {
    if (const PlaceProfile *site = at_place(profile, nodes[n].place)) below[n] = own[n] = site->count;
    if (nodes[n].parent != none) below[nodes[n].parent] = std::max(below[nodes[n].parent], below[n]);
  }
  std::vector<double> counts(nodes.size());
  for (const NodeId n : nodes.reversed_ids()) {
    if (nodes[n].parent != none)
      counts[n] = own[n].value_or(counts[nodes[n].parent]);
    else
      counts[n] = below[n].value_or(near_place(profile, nodes[n].place).count);
  }
  return counts;
}

/// Passing an argument or returning a value leaves no site, so such a store takes the values of its operand.
void match_values(const Model &model, const Profile &profile, std::vector<NodeWeight> &weights) {
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    const PlaceProfile *site = at_place(profile, node.place);
    if (site != nullptr && node.op != Op::constant && weights[n].count > 0) {
      const ValueRange &values = site->values.at(kind_of(node.op));
      const ValueRange operand = weights[n].values;
      if (values.samples > 0) weights[n].values = values;
      if (node.op == Op::store) weights[n].values.take_extremes(operand);
      if (node.op == Op::load && values.samples == 0) weights[n].values = site->values[mixtune_site_other];
      if (node.memory) {
        weights[n].footprint = site->footprint;
        weights[n].address = site->address;
      }
    }
    if (node.parent != none && model.nodes[node.parent].op == Op::store)
      weights[node.parent].values = weights[n].values;
  }
}

} // namespace

Weights match(const Model &model, const Profile &profile) {
  Weights weights{.profiled = true};
  weights.nodes.resize(model.nodes.size());
  weights.loops.resize(model.loops.size());
  const std::vector<double> shares = instance_shares(model, profile);
  const std::vector<double> counts = node_counts(model, profile);
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    if (node.unbuilt) continue;
    const double count = counts[n] * (node.instance == none ? 1 : shares[node.instance]);
    weights.nodes[n].count = count;
    if (node.loop != none) weights.loops[node.loop].iterations = std::max(weights.loops[node.loop].iterations, count);
  }
  match_values(model, profile, weights.nodes);
  return weights;
}

FileIndex::FileIndex(const Model &model, const std::filesystem::path &root) {
  for (const FileId f : model.files.ids())
    files_.emplace(std::filesystem::weakly_canonical(root / model.files[f].path), f);
}

FileId FileIndex::find(const std::filesystem::path &path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  std::error_code ignored;
  const auto real = files_.find(std::filesystem::weakly_canonical(path, ignored));
  return files_[path] = real == files_.end() ? none : real->second;
}

} // namespace mixtune
