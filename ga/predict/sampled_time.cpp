#include "ga/predict/sampled_time.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace mixtune {
namespace {

/// With this many samples in a loop, they and the model count alike.
constexpr double trusted_samples = 10;

/// The length of a buffer that only a library touches.
constexpr double assumed_elements = 1024;

/// The operations that ran on one line.
struct LineWork {
  std::vector<NodeId> library_nodes;
  bool calls_math = false;
};

std::map<Place, LineWork> work_by_line(const Model &model, const Weights &weights) {
  std::map<Place, LineWork> lines;
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    const Place line{node.place.file, node.place.line};
    if (node.op == Op::library) lines[line].library_nodes.push_back(n);
    if ((node.op == Op::math || node.op == Op::sqrt) && weights.nodes[n].count > 0) lines[line].calls_math = true;
  }
  return lines;
}

/// The place of the innermost loop or function around the line.
Place enclosing(const Model &model, const Place &line) {
  Place innermost;
  const auto consider = [&](const Place &start, int last_line) {
    if (start.file == line.file && start.line <= line.line && line.line <= last_line)
      innermost = std::max(innermost, start);
  };
  for (const Loop &loop : model.loops) consider(loop.place, loop.last_line);
  for (const Function &function : model.functions) consider(function.place, function.last_line);
  return innermost;
}

Place place_of(const Model &model, const Region &region) {
  if (region.loop != none) return model.loops[region.loop].place;
  return region.instance == none ? Place{} : model.functions[model.instances[region.instance].function].place;
}

/// Assembly kernels have no unwind tables, and a library's own threads do not start in the program, so such samples
/// show no caller. Each routine that ran gets a part of them, in proportion to its estimated work.
void divide_stray_samples(const Model &model, const Weights &weights, double samples, SampledTime &time) {
  std::map<NodeId, double> work_by_node;
  double all_work = 0;
  for (const RoutineCall &call : model.routine_calls)
    if (const double work = estimate_work(model, weights, call); work > 0) {
      work_by_node[call.node] += work;
      all_work += work;
    }
  for (const auto &[node, work] : work_by_node) time.by_library_node[node] += samples * work / all_work;
}

} // namespace

double largest_extent(const Model &model, const Weights &weights, UnitId unit) {
  // A memcpy has no footprint of its own, so its target is taken to be as long as its source.
  std::set<UnitId> units{unit};
  for (const Node &node : model.nodes) {
    if (node.op != Op::load || !node.memory || !node.rigid || node.parent == none) continue;
    const Node &parent = model.nodes[node.parent];
    if (parent.op == Op::store && parent.unit == unit && weights.nodes[node.parent].footprint == 0)
      units.insert(node.unit);
  }
  double bytes = 0;
  for (const NodeId n : model.nodes.ids())
    if (units.contains(model.nodes[n].unit)) bytes = std::max(bytes, weights.nodes[n].footprint);
  return bytes / size_in_bytes(model.units[unit].original);
}

double estimate_work(const Model &model, const Weights &weights, const RoutineCall &call) {
  if (call.order == 0) return 0;
  const double elements = std::max(assumed_elements, largest_extent(model, weights, model.nodes[call.node].unit));
  return weights.nodes[call.node].count * std::pow(elements, call.order);
}

SampledTime divide_samples(const Model &model, const Weights &weights, std::span<const Region> regions,
                           std::span<const double> modelled) {
  struct Tally {
    double cycles = 0;
    double samples = 0;
  };
  std::map<Place, Tally> tallies;
  for (std::size_t r = 0; r < regions.size(); ++r)
    if (modelled[r] > 0) tallies[place_of(model, regions[r])].cycles += modelled[r];

  SampledTime time;
  std::map<Place, LineWork> lines = work_by_line(model, weights);
  double own_samples = 0;
  for (const SampledLine &line : weights.samples) {
    if (line.place.file == none) {
      divide_stray_samples(model, weights, line.called, time);
      continue;
    }
    const LineWork &work = lines[line.place];
    for (const NodeId n : work.library_nodes)
      time.by_library_node[n] += (line.own + line.called) / static_cast<double>(work.library_nodes.size());
    const auto tally = tallies.find(enclosing(model, line.place));
    if (!work.library_nodes.empty() || tally == tallies.end()) continue;
    const double samples = line.own + (work.calls_math ? line.called : 0);
    tally->second.samples += samples;
    own_samples += samples;
  }

  const double all_cycles = std::accumulate(modelled.begin(), modelled.end(), 0.0);
  double steadied = 0;
  for (auto &[place, tally] : tallies) {
    const double expected = own_samples * tally.cycles / all_cycles;
    const double trust = std::max(tally.samples, expected) / trusted_samples;
    tally.samples = ((trust * tally.samples) + expected) / (trust + 1);
    steadied += tally.samples;
  }
  for (std::size_t r = 0; r < regions.size(); ++r) {
    const Tally &tally = tallies[place_of(model, regions[r])];
    time.by_region.push_back(tally.samples > 0 ? own_samples * tally.samples / steadied * modelled[r] / tally.cycles
                                               : 0);
  }
  return time;
}

} // namespace mixtune
