#include "tool/report/group_graph.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>
#include <set>

namespace mixtune {

namespace {

constexpr std::size_t max_groups = 10;
constexpr std::size_t max_boxes = 36;
constexpr std::size_t max_edges = 50;
constexpr double hot_share = 0.005;

struct Cluster {
  int group = 0;
  double time_share = 0;
  std::vector<UnitId> units; ///< Hottest first.
};

std::vector<Cluster> find_clusters(std::span<const VariableRow> all) {
  std::vector<VariableRow> rows(all.begin(), all.end());
  std::ranges::stable_sort(rows, std::greater(), [](const VariableRow &row) { return row.findings.time_share; });
  std::map<int, Cluster> by_group;
  std::set<UnitId> seen;
  for (const VariableRow &row : rows) {
    if (!seen.insert(row.variable->unit).second) continue;
    Cluster &cluster = by_group[row.findings.group];
    cluster.group = row.findings.group;
    cluster.time_share += row.findings.time_share;
    cluster.units.push_back(row.variable->unit);
  }
  std::vector<Cluster> clusters;
  clusters.reserve(by_group.size());
  for (auto &[group, cluster] : by_group) clusters.push_back(std::move(cluster));
  std::ranges::stable_sort(clusters, std::greater(), &Cluster::time_share);
  return clusters;
}

/// A cold group is worth its room only if values pass between it and a hot one.
void drop_cold_strays(std::vector<Cluster> &clusters, std::span<const UnitFlow> flows) {
  std::set<UnitId> hot;
  for (const Cluster &cluster : clusters)
    if (cluster.time_share >= hot_share) hot.insert(cluster.units.begin(), cluster.units.end());
  if (hot.empty()) return;
  std::set<UnitId> near = hot;
  for (const UnitFlow &flow : flows)
    if (hot.contains(flow.from) || hot.contains(flow.to)) near.insert({flow.from, flow.to});
  std::erase_if(clusters, [&](const Cluster &cluster) {
    return std::ranges::none_of(cluster.units, [&](UnitId unit) { return near.contains(unit); });
  });
}

/// Nearly all of a group has a flow with the box of its cooler units, so those flows are not drawn.
std::string edges(const std::vector<std::vector<UnitId>> &boxes, const std::vector<int> &groups,
                  std::span<const UnitFlow> flows) {
  std::map<UnitId, int> box_of;
  for (int box = 0; box < std::ssize(boxes); ++box)
    for (const UnitId unit : boxes[box]) box_of[unit] = box;
  std::map<std::pair<int, int>, double> weights;
  for (const UnitFlow &flow : flows)
    if (box_of.contains(flow.from) && box_of.contains(flow.to) && box_of[flow.from] != box_of[flow.to])
      weights[{box_of[flow.from], box_of[flow.to]}] += flow.weight;

  struct Edge {
    int from;
    int to;
    double weight;
  };
  std::vector<Edge> heaviest;
  heaviest.reserve(weights.size());
  for (const auto &[ends, weight] : weights)
    if (const auto [from, to] = ends; groups[from] != groups[to] || (boxes[from].size() == 1 && boxes[to].size() == 1))
      heaviest.push_back({from, to, weight});
  std::ranges::stable_sort(heaviest, std::greater(), &Edge::weight);
  heaviest.resize(std::min(heaviest.size(), max_edges));
  std::string text;
  for (const Edge &edge : heaviest)
    text += fmt::format("{} -> {} [penwidth={:.1f}]\n", edge.from, edge.to,
                        0.6 + (2 * std::sqrt(edge.weight / std::max(heaviest[0].weight, 1.0))));
  return text;
}

} // namespace

GroupGraph group_graph(std::span<const VariableRow> rows, std::span<const UnitFlow> flows) {
  std::vector<Cluster> clusters = find_clusters(rows);
  GroupGraph graph{.groups = clusters.size()};
  drop_cold_strays(clusters, flows);
  clusters.resize(std::min(clusters.size(), max_groups));
  graph.dot = "digraph { rankdir=LR; newrank=true; nodesep=0.12; ranksep=0.45; fontsize=12\n"
              "node [shape=box, fixedsize=true, width=1.9, height=0.3, label=\"\"]\n";
  std::vector<int> groups;
  for (const Cluster &cluster : clusters) {
    graph.dot +=
        fmt::format("subgraph cluster{0} {{ label=\"group {0} ({1:.1f}%)\"\n", cluster.group, 100 * cluster.time_share);
    const auto room =
        static_cast<std::size_t>(2 + (std::min(cluster.time_share, 1.0) * (max_boxes - (2 * clusters.size()))));
    for (std::size_t i = 0; i < cluster.units.size(); ++i) {
      if (i < room) {
        graph.dot += fmt::format("{}\n", graph.boxes.size());
        graph.boxes.emplace_back();
        groups.push_back(cluster.group);
      }
      graph.boxes.back().push_back(cluster.units[i]);
    }
    graph.dot += "}\n";
  }
  graph.dot += edges(graph.boxes, groups, flows) + "}\n";
  return graph;
}

} // namespace mixtune
