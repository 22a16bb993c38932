#include "passes/model/weights.h"

#include <algorithm>

namespace mixtune {
namespace {

/// With nothing measured, buffers are taken to outgrow the inner caches.
constexpr double assumed_footprint = 4 << 20;

constexpr double trips = 32;

/// The threads of a launch, or the numbers in a transfer.
constexpr double assumed_grid = trips * trips * trips;

/// Keeps deep nests of loops and calls from hiding everything else.
constexpr double most_executions = 1e12;

} // namespace

void ValueRange::take_extremes(const ValueRange &other) {
  if (other.smallest > 0 && (smallest == 0 || other.smallest < smallest)) smallest = other.smallest;
  largest = std::max(largest, other.largest);
}

void ValueRange::merge(const ValueRange &other) {
  if (other.samples == 0) return;
  take_extremes(other);
  wholes += other.wholes;
  samples += other.samples;
  mean += (other.mean - mean) * (other.samples / samples);
  large_integers += other.large_integers;
  for (std::size_t bin = 0; bin < histogram.size(); ++bin) histogram[bin] += other.histogram[bin];
}

std::vector<std::vector<const Call *>> calls_by_callee(const Model &model) {
  std::vector<std::vector<const Call *>> calls(model.instances.size());
  for (const Call &call : model.calls) calls[call.callee].push_back(&call);
  return calls;
}

Weights static_weights(const Model &model, const std::map<FunctionId, Launches> &launches) {
  std::vector<double> entries(model.instances.size(), 1);
  const auto executions = [&](InstanceId instance, LoopId loop) {
    double count = instance == none ? 1 : entries[instance];
    for (; loop != none; loop = model.loops[loop].parent) count *= trips;
    return std::min(count, most_executions);
  };
  const std::vector<std::vector<const Call *>> calls_to = calls_by_callee(model);
  for (const FunctionId f : model.functions.ids()) {
    const Function &function = model.functions[f];
    for (const InstanceId instance : function.instances) {
      for (const Call *call : calls_to[instance])
        entries[instance] =
            std::max(entries[instance], executions(call->caller, call->loop) * (function.kernel ? assumed_grid : 1));
      if (launches.contains(f))
        entries[instance] = launches.at(f).threads / static_cast<double>(function.instances.size());
    }
  }

  Weights weights;
  for (const Node &node : model.nodes)
    weights.nodes.push_back({.count = node.unbuilt ? 0 : executions(node.instance, node.loop),
                             .footprint = node.memory ? assumed_footprint : 0});
  for (const LoopId loop : model.loops.ids())
    weights.loops.push_back({.iterations = executions(model.loops[loop].instance, loop)});
  for (const Transfer &transfer : model.transfers)
    weights.transfers.push_back(executions(transfer.instance, transfer.loop) * assumed_grid);
  return weights;
}

std::vector<ValueRange> unit_ranges(const Model &model, const Weights &weights) {
  std::vector<ValueRange> ranges(model.units.size());
  for (const NodeId n : model.nodes.ids()) {
    const UnitId unit = model.nodes[n].unit;
    if (unit == none) continue;
    ranges[unit].merge(weights.nodes[n].values);
    if (leader(model, unit) != unit) ranges[leader(model, unit)].merge(weights.nodes[n].values);
  }
  return ranges;
}

std::vector<NodeId> find_roots(const Model &model) {
  std::vector<NodeId> roots(model.nodes.size());
  for (const NodeId n : model.nodes.reversed_ids())
    roots[n] = model.nodes[n].parent == none ? n : roots[model.nodes[n].parent];
  return roots;
}

} // namespace mixtune
