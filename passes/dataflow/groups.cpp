#include "passes/dataflow/groups.h"

#include "passes/dataflow/value_graph.h"

#include <algorithm>
#include <array>
#include <map>

namespace mixtune {
namespace {

/// A flow joins two units at one level when it carries this share of the hotter one's accesses. A variable that a hot
/// loop only reads on entry thus stays apart from the loop's own. No share reaches the last level.
constexpr std::array<double, 4> levels{0.02, 0.12, 0.35, 1e30};

std::vector<double> unit_heat(const Model &model, const Weights &weights) {
  std::vector<double> heat(model.units.size());
  for (const NodeId n : model.nodes.ids())
    if (model.nodes[n].unit != none) heat[leader(model, model.nodes[n].unit)] += weights.nodes[n].count;
  return heat;
}

class GroupFinder {
public:
  GroupFinder(const Model &model, const Weights &weights) : heat_(unit_heat(model, weights)) {
    const std::vector<Flow> flows = find_flows(model, weights);
    for (const double share : levels) {
      Edges edges;
      for (const Flow &flow : flows)
        if (is_tunable(model.units[flow.from]) && is_tunable(model.units[flow.to]) && flow.count > 0 &&
            flow.count >= share * std::max(heat_[flow.from], heat_[flow.to]))
          edges.insert(edges.end(), {{flow.from, flow.to}, {flow.to, flow.from}});
      labels_.push_back(find_components(model.units.size(), edges));
    }
  }

  /// The parts of `units` at one level, hottest first.
  [[nodiscard]] std::vector<Group> parts(const std::vector<UnitId> &units, std::size_t level) const {
    std::map<int, Group> by_label;
    for (const UnitId unit : units) {
      Group &group = by_label[labels_[level][unit]];
      group.units.push_back(unit);
      group.heat += heat_[unit];
    }
    std::vector<Group> groups;
    groups.reserve(by_label.size());
    for (auto &[label, group] : by_label) groups.push_back(std::move(group));
    std::ranges::sort(groups, {}, [](const Group &group) { return std::pair(-group.heat, group.units.front()); });
    return groups;
  }

  /// The parts at the first level that divides `units`.
  [[nodiscard]] std::vector<Group> split(const std::vector<UnitId> &units) const {
    for (std::size_t level = 1; level < levels.size() && units.size() > 1; ++level)
      if (std::vector<Group> groups = parts(units, level); groups.size() > 1) return groups;
    return {};
  }

private:
  std::vector<double> heat_;
  std::vector<std::vector<int>> labels_;
};

} // namespace

std::vector<Flow> find_flows(const Model &model, const Weights &weights) {
  const ValueGraph<UnitId> graph = value_graph(model);
  std::map<std::pair<UnitId, UnitId>, double> counts;
  for (const NodeId n : model.nodes.ids()) {
    if (model.nodes[n].op != Op::load || graph.destination(n) == none) continue;
    const UnitId from = leader(model, graph.storage(n));
    const UnitId to = leader(model, graph.destination(n));
    if (from != to) counts[{from, to}] += weights.nodes[n].count;
  }
  std::vector<Flow> flows;
  flows.reserve(counts.size());
  for (const auto &[ends, count] : counts) flows.push_back({ends.first, ends.second, count});
  return flows;
}

std::vector<int> condense(const Model &model, const std::vector<Flow> &flows) {
  Edges edges;
  for (const Flow &flow : flows) edges.emplace_back(flow.from, flow.to);
  return find_components(model.units.size(), edges);
}

Groups find_groups(const Model &model, const Weights &weights) {
  std::vector<UnitId> units;
  for (const UnitId u : model.units.ids())
    if (is_tunable(model.units[u]) && !is_compute(model.units[u])) units.push_back(u);
  const GroupFinder finder(model, weights);
  Groups groups{.all = finder.parts(units, 0), .of_unit = std::vector<int>(model.units.size(), none)};
  groups.outermost = static_cast<int>(groups.all.size());
  for (int g = 0; g < groups.outermost; ++g)
    for (const UnitId unit : groups.all[g].units) groups.of_unit[unit] = g;
  for (const UnitId u : model.units.ids()) groups.of_unit[u] = groups.of_unit[leader(model, u)];

  for (std::size_t g = 0; g < groups.all.size(); ++g)
    for (Group &child : finder.split(groups.all[g].units)) {
      groups.all[g].children.push_back(static_cast<int>(groups.all.size()));
      groups.all.push_back(std::move(child));
    }
  return groups;
}

} // namespace mixtune
