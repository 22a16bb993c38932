#include "ga/predict/scorer.h"

#include "ga/predict/parameters.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace mixtune {
namespace {

/// A key is the sum of these over the nodes and the units, so that a change can be taken out of it again.
std::size_t key_part(std::size_t index, Format format) {
  std::size_t hash = 0x9e3779b97f4a7c15;
  boost::hash_combine(hash, index);
  boost::hash_combine(hash, static_cast<std::size_t>(format));
  boost::hash_combine(hash, hash);
  return hash;
}

std::size_t unit_key_part(const Model &model, UnitId unit, Format format) {
  return is_compute(model.units[unit]) ? 0 : key_part(model.nodes.size() + unit, format);
}

std::size_t formats_key(const Model &model, const Formats &formats) {
  std::size_t key = 0;
  for (std::size_t n = 0; n < formats.nodes.size(); ++n) key += key_part(n, formats.nodes[n]);
  for (const UnitId u : model.units.ids()) key += unit_key_part(model, u, formats.units[u]);
  return key;
}

std::size_t changes_key(const Model &model, const std::vector<LoopChange> &changes, const Formats &formats) {
  std::size_t key = 0;
  for (const LoopChange &change : changes)
    if (is_applied(model, change, formats)) key += key_part(model.nodes.size() + change.gene, Format::fp32);
  return key;
}

} // namespace

std::size_t program_key(const Model &model, const Formats &formats) {
  return formats_key(model, formats) + changes_key(model, find_loop_changes(model), formats);
}

std::size_t Scorer::key() const { return key_ + changes_key(model_, loop_changes_, formats()); }

Scorer::Scorer(const Model &model, const CostModel &cost, const std::vector<Source> &sources)
    : model_(model), cost_(cost), sources_(sources), resolver_(model), loop_changes_(find_loop_changes(model)),
      key_(formats_key(model, resolver_.formats())), costs_(cost.costs(resolver_.formats())),
      is_active_(sources.size()), sources_of_node_(model.nodes.size()), sources_of_unit_(model.units.size()) {
  for (int s = 0; s < std::ssize(sources); ++s) {
    if (sources[s].unit != none) sources_of_unit_[sources[s].unit].push_back(s);
    for (const NodeId node : sources[s].operations) sources_of_node_[node].push_back(s);
    is_active_[s] = static_cast<char>(is_active(sources[s], resolver_.formats()));
  }
}

void Scorer::move_to(const Vector &vector) {
  const Resolver::Change change = resolver_.move_to(vector);
  const Formats &formats = resolver_.formats();
  std::vector<bool> seen(sources_.size());
  const auto look_at = [&](const std::vector<int> &sources) {
    for (const int s : sources) {
      if (!seen[s]) is_active_[s] = static_cast<char>(is_active(sources_[s], formats));
      seen[s] = true;
    }
  };
  for (const auto &[node, before] : change.nodes) {
    key_ += key_part(node, formats.nodes[node]) - key_part(node, before);
    look_at(sources_of_node_[node]);
  }
  for (const auto &[unit, before] : change.units) {
    key_ += unit_key_part(model_, unit, formats.units[unit]) - unit_key_part(model_, unit, before);
    look_at(sources_of_unit_[unit]);
    if (const Format original = model_.units[unit].original; !is_compute(model_.units[unit]))
      narrowed_ +=
          cost_.unit_shares()[unit] * ((before == original ? 1 : 0) - (formats.units[unit] == original ? 1 : 0));
  }
  cost_.update(costs_, formats, change);
}

double Scorer::mixed_share() const {
  double share = 0;
  for (std::size_t r = 0; r < costs_.by_region.size(); ++r)
    if (const double casts = costs_.by_region[r].by_work[static_cast<std::size_t>(Work::cast)]; casts > 0)
      share += cost_.regions()[r].time_share * casts / (casts + (parameters::mixing_casts * costs_.by_region[r].total));
  return share;
}

std::vector<int> Scorer::active() const {
  std::vector<int> active;
  active.reserve(is_active_.size());
  for (int s = 0; s < std::ssize(is_active_); ++s)
    if (is_active_[s] != 0) active.push_back(s);
  return active;
}

} // namespace mixtune
