#include "passes/profile/probes.h"

#include "runtime/probes.h"
#include "support/files.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

namespace mixtune {
namespace {

static_assert(std::size(mixtune_probe_record{}.histogram) == mixtune_bins);

void add_record(const mixtune_probe_record &record, NodeWeight &total) {
  if (record.highest == 0) return;
  const auto real = [](auto number) { return static_cast<double>(number); };
  // A probe that ran only in threads that were not sampled has its extremes and nothing else.
  total.count += std::max(1.0, real(record.executions));
  ValueRange range{.samples = std::max(1.0, real(record.samples)),
                   .largest = std::bit_cast<double>(record.highest - 1),
                   .smallest = record.lowest == 0 ? 0 : std::bit_cast<double>(~record.lowest),
                   .large_integers = real(record.large_integers),
                   .wholes = real(record.wholes)};
  range.mean = record.weighted_sum > 0 ? record.weighted_sum / real(record.executions) : range.largest;
  std::ranges::transform(record.histogram, range.histogram.begin(), real);
  total.values.merge(range);
  if (record.highest_address == 0) return;
  total.address = real(~record.lowest_address);
  total.footprint = std::max(total.footprint, real(record.highest_address - ~record.lowest_address));
}

/// The copies of a function share its probes, so a count is divided among them as the estimates are.
void give_to_nodes(const Model &model, const Probe &probe, const NodeWeight &measured, const Weights &estimates,
                   Weights &weights) {
  std::map<InstanceId, double> by_instance;
  for (const NodeId n : probe.nodes) by_instance[model.nodes[n].instance] = std::max(1.0, estimates.nodes[n].count);
  double total = 0;
  for (const auto &[instance, estimate] : by_instance) total += estimate;
  for (const NodeId n : probe.nodes) {
    weights.nodes[n].count = measured.count * by_instance[model.nodes[n].instance] / total;
    weights.nodes[n].values = measured.values;
    if (measured.address == 0 || !model.nodes[n].memory) continue;
    // Buffers that lie far apart span more than any of them holds. An update stores where it has read.
    const double footprint = std::min(measured.footprint, estimates.nodes[n].footprint);
    weights.nodes[n].footprint = weights.nodes[model.nodes[model.nodes[n].parent].parent].footprint = footprint;
  }
}

/// A node without a probe runs as often as its tree. A tree without one runs as often as the nearest in its loop, or
/// else keeps its estimate, unless the probes show that its function never ran.
void count_unprobed(const Model &model, const std::vector<bool> &probed, Weights &weights) {
  const std::vector<NodeId> roots = find_roots(model);
  std::map<NodeId, double> tree_counts;
  std::map<InstanceId, double> instance_counts;
  std::map<std::pair<InstanceId, LoopId>, std::map<int, double>> line_counts;
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    if (!probed[n]) continue;
    for (double *most : {&tree_counts[roots[n]], &instance_counts[node.instance],
                         &line_counts[{node.instance, node.loop}][node.place.line]})
      *most = std::max(*most, weights.nodes[n].count);
  }
  for (const NodeId n : model.nodes.reversed_ids()) {
    const Node &node = model.nodes[n];
    double &count = weights.nodes[n].count;
    if (probed[n]) continue;
    if (node.parent != none) {
      count = weights.nodes[node.parent].count;
    } else if (tree_counts.contains(roots[n])) {
      count = tree_counts[roots[n]];
    } else if (const auto lines = line_counts.find({node.instance, node.loop}); lines != line_counts.end()) {
      const auto distance = [&](const auto &line) { return std::abs(line.first - node.place.line); };
      count = std::ranges::min_element(lines->second, {}, distance)->second;
    } else if (instance_counts.contains(node.instance) && instance_counts[node.instance] == 0) {
      count = 0;
    }
  }
}

bool kernels_are_silent(const Model &model, const std::vector<NodeWeight> &measured) {
  bool any = false;
  for (std::size_t p = 0; p < measured.size(); ++p)
    for (const NodeId n : model.probes[p].nodes) {
      const InstanceId instance = model.nodes[n].instance;
      if (instance == none || !model.functions[model.instances[instance].function].kernel) continue;
      if (measured[p].count > 0) return false;
      any = true;
    }
  return any;
}

} // namespace

std::string probe_table(const Model &model, const Formats &formats) {
  const auto is_narrowed = [&](NodeId n) {
    return n != none && model.nodes[n].original == Format::fp64 && formats.nodes[n] != Format::fp64;
  };
  std::string table;
  for (const Probe &probe : model.probes)
    table += static_cast<char>(std::ranges::any_of(probe.nodes, [&](NodeId n) {
      // A target is rounded where it lies, so that is only right if it is stored narrow.
      return is_narrowed(n) || (probe.kind != ProbeKind::target && is_narrowed(model.nodes[n].parent));
    }));
  return table;
}

std::string read_probes(const Model &model, const std::filesystem::path &folder, Weights &weights) {
  if (std::filesystem::is_empty(folder)) return "the program with probes wrote nothing";
  std::vector<NodeWeight> measured(model.probes.size());
  std::vector<mixtune_probe_record> records(measured.size());
  for (const std::filesystem::path &path : std::filesystem::directory_iterator(folder)) {
    const std::string bytes = read_file(path);
    if (bytes.size() != std::span(records).size_bytes()) return "what the probes wrote is cut short";
    std::memcpy(records.data(), bytes.data(), bytes.size());
    for (std::size_t p = 0; p < records.size(); ++p) add_record(records[p], measured[p]);
  }
  if (kernels_are_silent(model, measured)) return "the probes in the kernels recorded nothing";

  const Weights estimates = weights;
  std::vector<bool> probed(model.nodes.size());
  for (std::size_t p = 0; p < measured.size(); ++p) {
    give_to_nodes(model, model.probes[p], measured[p], estimates, weights);
    for (const NodeId n : model.probes[p].nodes) probed[n] = true;
  }
  count_unprobed(model, probed, weights);
  for (LoopWeight &loop : weights.loops) loop.iterations = 0;
  for (const NodeId n : model.nodes.ids())
    if (const LoopId loop = model.nodes[n].loop; loop != none)
      weights.loops[loop].iterations = std::max(weights.loops[loop].iterations, weights.nodes[n].count);
  return {};
}

} // namespace mixtune
