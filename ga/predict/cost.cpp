#include "ga/predict/cost.h"

#include "ga/predict/sampled_time.h"
#include "passes/dataflow/accumulations.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace mixtune {
namespace {

/// Measured time that the model does not account for is partly stalls, which shrink with the work around them, and
/// partly work that no format changes. This is the second part.
constexpr double fixed_part_of_unexplained = 0.5;

/// The cast of an element that was loaded before is as often as not the same cast.
constexpr double repeated_cast = 0.5;

/// A library's time in fp32 over that in fp64, until trials show better.
constexpr double narrow_library_time = 0.6;

constexpr double cycles_per_allocation = 100;

/// A library's sum in lanes, over the same in fp32.
constexpr double lanes_library_time = 0.3;

/// A solver that factors in fp32 and refines, over the one in fp64.
constexpr double refined_library_time = 0.7;

/// A math function for a vector, over the same number of scalar calls. It is less than the lanes would give, since it
/// has no branches to skip work with.
constexpr double vector_math_time = 0.15;

/// A shorter loop spends as long on setting up its lanes as they save.
constexpr double fewest_passes_in_lanes = 64;

double cycles_per_byte(const std::vector<MemoryLevel> &levels, double bytes) {
  if (levels.empty()) return 0;
  const auto above = std::ranges::lower_bound(levels, bytes, {}, &MemoryLevel::bytes);
  if (above == levels.begin()) return levels.front().cycles_per_byte;
  if (above == levels.end()) return levels.back().cycles_per_byte;
  const MemoryLevel &below = *std::prev(above);
  return std::lerp(below.cycles_per_byte, above->cycles_per_byte,
                   std::log(bytes / below.bytes) / std::log(above->bytes / below.bytes));
}

std::pair<Work, FormatCosts> price(const Node &node, const OperationCosts &costs, const FormatCosts &math) {
  switch (node.op) {
  case Op::load:
  case Op::store: return {Work::memory, node.memory ? costs.access : FormatCosts{}};
  case Op::multiply: return {Work::arithmetic, costs.multiply};
  case Op::divide: return {Work::division, costs.divide};
  case Op::sqrt: return {Work::division, costs.sqrt};
  case Op::math: return {Work::math, math};
  case Op::add:
  case Op::integer:
  case Op::cheap:
  case Op::compare:
  case Op::library: return {Work::arithmetic, costs.add};
  default: return {};
  }
}

/// Whether the compiler may reorder a sum, and so vectorise it. It reports the loop as vectorised either way.
bool may_reorder_sums(const Model &model) {
  const std::set<std::string_view> flags{
      "-ffast-math", "-Ofast", "-fassociative-math", "-funsafe-math-optimizations", "-fopenmp", "-fopenmp-simd"};
  return std::ranges::any_of(model.commands, [&](const CompileCommand &command) {
    return std::ranges::any_of(command.arguments, [&](const std::string &flag) { return flags.contains(flag); });
  });
}

/// A vectorised loop takes in the loops and calls inside it, which the compiler unrolled and inlined.
class Vectorization {
public:
  Vectorization(const Model &model, const Weights &weights)
      : model_(model), weights_(weights), instances_(model.instances.size()) {
    const std::vector<std::vector<const Call *>> calls_to = calls_by_callee(model);
    for (const Function &function : model.functions)
      for (const InstanceId instance : function.instances)
        instances_[instance] =
            std::ranges::any_of(calls_to[instance], [&](const Call *call) { return covers(call->caller, call->loop); });
  }

  [[nodiscard]] bool covers(InstanceId instance, LoopId loop) const {
    for (; loop != none; loop = model_.loops[loop].parent)
      if (weights_.loops[loop].vectorized) return true;
    return instance != none && instances_[instance];
  }

private:
  const Model &model_;
  const Weights &weights_;
  std::vector<bool> instances_;
};

/// The nodes of a loop that the compiler cannot move out of it.
std::set<NodeId> varying_nodes(const Model &model, const Region &region, const std::vector<NodeId> &nodes) {
  std::set<UnitId> stored;
  for (const NodeId n : nodes)
    if (model.nodes[n].op == Op::store) stored.insert(model.nodes[n].unit);
  std::set<NodeId> varying;
  for (const NodeId n : nodes) {
    const Node &node = model.nodes[n];
    const bool steady = node.op == Op::constant || (is_arithmetic(node.op) && !varying.contains(n)) ||
                        (node.op == Op::load && region.loop != none && !node.memory && !stored.contains(node.unit));
    if (!steady) varying.insert({n, node.parent});
  }
  return varying;
}

} // namespace

CostModel::CostModel(const Problem &problem)
    : model_(problem.model), hardware_(problem.hardware), accumulations_(find_accumulations(model_)),
      reorders_sums_(may_reorder_sums(model_)) {
  std::map<std::pair<InstanceId, LoopId>, std::vector<NodeId>> nodes_by_region;
  for (const NodeId n : model_.nodes.ids())
    if (problem.weights.nodes[n].count > 0 && model_.nodes[n].role != Role::copied)
      nodes_by_region[{model_.nodes[n].instance, model_.nodes[n].loop}].push_back(n);

  if (problem.origin == nullptr && problem.objective == ObjectiveKind::time)
    for (LoopChange &change : find_loop_changes(model_))
      if (is_tunable(model_.units[leader(model_, change.gene)])) loop_changes_.insert({change.nodes.front(), change});

  const Vectorization vectorization(model_, problem.weights);
  const Formats formats = resolve(model_, original_vector(model_));
  for (const auto &[key, nodes] : nodes_by_region) {
    Region region{.loop = key.second, .instance = key.first, .vectorized = vectorization.covers(key.first, key.second)};
    std::set<UnitId> units;
    for (const NodeId n : nodes)
      if (model_.nodes[n].unit != none) units.insert(leader(model_, model_.nodes[n].unit));
    region.units.assign(units.begin(), units.end());
    Workload workload = make_workload(problem.weights, region, nodes);
    add_loop_changes(problem.weights, nodes, region, workload);
    add_region(region, std::move(workload), formats);
  }
  if (problem.objective == ObjectiveKind::memory) {
    count_bytes(problem.weights.peak_bytes, formats);
    index_regions();
    return;
  }
  add_transfers(problem.weights, formats);
  if (problem.weights.samples.empty()) estimate_routines(problem.weights, formats);
  if (const std::optional<TimeScales> &time_scales = problem.weights.time_scales)
    total_cycles_ /= std::max(1e-9, 1 - time_scales->fixed_share);
  const double measured = problem.weights.profiled ? problem.weights.seconds * hardware_.gigahertz * 1e9 : 0;
  if (measured > 0 && !problem.weights.samples.empty()) {
    fit_samples(problem.weights, formats);
    explained_share_ = std::min(1.0, total_cycles_ / measured);
    total_cycles_ = std::max(total_cycles_, measured);
  }
  add_working_copies(problem.weights, formats);
  total_cycles_ = std::max(1.0, total_cycles_ + (fixed_part_of_unexplained * std::max(0.0, measured - total_cycles_)));
  share_out(find_roots(model_));
  index_regions();
}

void CostModel::fit_samples(const Weights &weights, const Formats &original) {
  std::vector<double> modelled;
  modelled.reserve(original_.size());
  for (const Cycles &each : original_) modelled.push_back(each.total);
  const SampledTime sampled = divide_samples(model_, weights, regions_, modelled);
  const double cycles_per_sample = weights.seconds_per_sample * hardware_.gigahertz * 1e9;
  total_cycles_ = 0;
  for (std::size_t r = 0; r < workloads_.size(); ++r) {
    const double measured = sampled.by_region[r] * cycles_per_sample;
    const double stalls = fixed_part_of_unexplained * std::max(0.0, measured - modelled[r]);
    workloads_[r].time_scale = measured > 0 ? measured / (modelled[r] + stalls) : 0;
    workloads_[r].stalls = stalls;
    original_[r] = cycles(workloads_[r], original);
    total_cycles_ += original_[r].total;
  }
  for (const auto &[n, samples] : sampled.by_library_node) add_library_work(n, samples * cycles_per_sample, original);
}

void CostModel::add_library_work(NodeId n, double cycles, const Formats &original) {
  const Node &node = model_.nodes[n];
  std::vector<LoopChange> changes;
  if (const auto change = loop_changes_.find(n); change != loop_changes_.end()) changes.push_back(change->second);
  add_region({.loop = node.loop,
              .instance = node.instance,
              .library_call = Place{node.place.file, node.place.line},
              .units = {leader(model_, node.unit)},
              .changes = changes},
             {.library = {.unit = node.unit, .numbers = cycles}, .changes = changes}, original);
}

void CostModel::index_regions() {
  region_of_node_.assign(model_.nodes.size(), none);
  regions_of_unit_.resize(model_.units.size());
  for (int r = 0; r < std::ssize(workloads_); ++r) {
    const Workload &workload = workloads_[r];
    for (const Operation &operation : workload.operations)
      for (const NodeId node : {operation.node, operation.parent})
        if (node != none) region_of_node_[node] = r;
    for (const LoopChange &change : workload.changes) {
      regions_of_unit_[change.gene].push_back(r);
      for (const NodeId node : change.nodes) region_of_node_[node] = r;
    }
    for (const std::vector<Stream> &streams :
         {workload.streams,
          workload.held,
          {workload.transferred, workload.library, workload.copy.made, workload.copy.source}})
      for (const Stream &stream : streams)
        if (stream.unit != none) regions_of_unit_[stream.unit].push_back(r);
  }
}

void CostModel::add_region(Region region, Workload workload, const Formats &original) {
  original_.push_back(cycles(workload, original));
  total_cycles_ += original_.back().total;
  workloads_.push_back(std::move(workload));
  regions_.push_back(std::move(region));
}

void CostModel::add_transfers(const Weights &weights, const Formats &original) {
  for (std::size_t t = 0; t < weights.transfers.size(); ++t) {
    const Transfer &transfer = model_.transfers[t];
    Region region{.loop = transfer.loop, .instance = transfer.instance, .transfer = true};
    if (transfer.unit != none) region.units = {leader(model_, transfer.unit)};
    add_region(region,
               {.transferred = {.unit = transfer.unit, .numbers = weights.transfers[t]},
                .time_scale = weights.time_scales ? weights.time_scales->transfers : 1},
               original);
  }
}

void CostModel::estimate_routines(const Weights &weights, const Formats &original) {
  for (const RoutineCall &call : model_.routine_calls)
    if (const double work = estimate_work(model_, weights, call); work > 0)
      add_library_work(call.node, work * hardware_.vector.multiply.fp64, original);
}

/// Each copy is made once for each call, and stored back if it was written.
void CostModel::add_working_copies(const Weights &weights, const Formats &original) {
  for (const NodeId n : model_.nodes.ids()) {
    const Node &read = model_.nodes[n];
    if (read.role != Role::copied || read.op != Op::load || weights.nodes[n].count == 0) continue;
    const UnitId written = model_.nodes[read.parent].unit;
    const double elements =
        std::max(largest_extent(model_, weights, read.unit), largest_extent(model_, weights, written));
    const double bytes = elements * (size_in_bytes(Format::fp64) + size_in_bytes(Format::fp32));
    const double each =
        cycles_per_allocation + (elements * hardware_.scalar.cast) + (bytes * cycles_per_byte(hardware_.memory, bytes));
    add_region(
        {.loop = read.loop, .instance = read.instance, .units = {leader(model_, written), leader(model_, read.unit)}},
        {.copy = {.made = {written, weights.nodes[n].count * each}, .source = {read.unit}}}, original);
  }
}

CostModel::Workload CostModel::make_workload(const Weights &weights, const Region &region,
                                             const std::vector<NodeId> &nodes) const {
  const OperationCosts &costs = region.vectorized ? hardware_.vector : hardware_.scalar;
  const std::set<NodeId> varying = varying_nodes(model_, region, nodes);
  Workload workload{.fp16 = conversions(hardware_, Format::fp16, costs),
                    .bf16 = conversions(hardware_, Format::bf16, costs)};
  std::map<std::tuple<UnitId, VariableId, Op>, double> accesses;
  std::map<UnitId, Stream> streams;
  std::set<NodeId> fused_sums;
  std::map<std::tuple<UnitId, double, double>, Place> first_loads;
  for (const NodeId n : nodes) {
    if (!varying.contains(n)) continue;
    const Node &node = model_.nodes[n];
    const double count = weights.nodes[n].count;
    // An element is loaded once, however often the text names it. The loads of one macro cannot be told apart.
    if (const NodeWeight &weight = weights.nodes[n]; node.op == Op::load && weight.address > 0) {
      const auto first = first_loads.try_emplace({node.unit, weight.address, weight.footprint}, node.place).first;
      if (first->second != node.place) {
        workload.operations.push_back(
            {n, node.parent, Work::memory, {}, costs.cast * count * repeated_cast, count * repeated_cast});
        continue;
      }
    }
    const auto [work, cost] = price(node, costs, hardware_.math);
    const bool fusable = hardware_.fused && node.op == Op::multiply && node.parent != none &&
                         model_.nodes[node.parent].op == Op::add && fused_sums.insert(node.parent).second;
    workload.operations.push_back(
        {n, node.parent, work, {cost.fp32 * count, cost.fp64 * count}, costs.cast * count, count, fusable});
    if (node.parent != none && accumulations_[node.parent] && !model_.nodes[node.parent].memory && region.loop != none)
      workload.sums.push_back({n, count * hardware_.add_latency, !reorders_sums_ || !region.vectorized});
    if (!node.memory || node.unit == none) continue;

    // The neighbours that a stencil reads are already in the cache, so each variable streams once in each direction.
    Stream &stream = streams[node.unit];
    double &most = accesses[{node.unit, node.variable, node.op}];
    stream.unit = node.unit;
    stream.numbers += std::max(0.0, count - most);
    stream.extent = std::max(stream.extent, weights.nodes[n].footprint / size_in_bytes(node.original));
    most = std::max(most, count);
  }
  for (const auto &[unit, stream] : streams) workload.streams.push_back(stream);
  if (region.loop != none && !region.vectorized)
    workload.overhead = weights.loops[region.loop].iterations * hardware_.iteration;
  if (weights.time_scales)
    workload.time_scale = region.instance == none ? 0 : weights.time_scales->instances[region.instance];
  return workload;
}

void CostModel::add_loop_changes(const Weights &weights, const std::vector<NodeId> &nodes, Region &region,
                                 Workload &workload) const {
  if (region.loop == none) return;
  const LoopId outer = model_.loops[region.loop].parent;
  const bool is_short =
      outer != none && weights.loops[region.loop].iterations < fewest_passes_in_lanes * weights.loops[outer].iterations;
  for (const NodeId n : nodes)
    for (auto [each, end] = loop_changes_.equal_range(n); each != end && model_.nodes[n].op != Op::library; ++each)
      if (each->second.kind != Transform::sums || !is_short) region.changes.push_back(each->second);
  if (region.changes.empty()) return;
  Region in_vectors = region;
  in_vectors.vectorized = true;
  Workload changed = make_workload(weights, in_vectors, nodes);
  for (Operation &operation : changed.operations)
    for (const LoopChange &change : region.changes) {
      if (std::ranges::count(change.nodes, operation.node) == 0) continue;
      if (change.kind == Transform::sums)
        operation.cast = 0;
      else
        operation.cost = {vector_math_time * operation.cost.fp32, 2 * vector_math_time * operation.cost.fp64};
    }
  for (Sum &sum : changed.sums) sum.ordered = !reorders_sums_;
  workload.changes = region.changes;
  workload.changed.push_back(std::move(changed));
}

bool CostModel::applies(const Workload &workload, Transform kind, const Formats &formats) const {
  return std::ranges::any_of(workload.changes, [&](const LoopChange &change) {
    return change.kind == kind && is_applied(model_, change, formats);
  });
}

CostModel::Cycles CostModel::cycles(const Workload &original, const Formats &formats) const {
  const bool in_lanes = applies(original, Transform::sums, formats);
  const bool calls_math = std::ranges::count(original.changes, Transform::math, &LoopChange::kind) > 0;
  const bool in_vectors =
      !original.changed.empty() && (calls_math ? applies(original, Transform::math, formats) : in_lanes);
  const Workload &workload = in_vectors ? original.changed.front() : original;
  Cycles cycles;
  const auto spend = [&](Work work, double amount) { cycles.by_work[static_cast<std::size_t>(work)] += amount; };
  for (const Operation &operation : workload.operations) {
    const Format format = formats.nodes[operation.node];
    const bool cast = operation.parent != none && unpacked(formats.nodes[operation.parent]) != unpacked(format);
    if (operation.fusable && !cast) continue;
    spend(operation.work, operation.cost.in(format));
    if (cast) spend(Work::cast, operation.cast);
    if (is_packed(format)) {
      const Conversions &each = format == Format::fp16 ? workload.fp16 : workload.bf16;
      spend(Work::cast, operation.executions * (model_.nodes[operation.node].op == Op::load ? each.load : each.store));
    }
    if (format != Format::fp64 && operation.cost.fp32 >= operation.cost.fp64) cycles.unpriced += operation.cost.fp32;
  }
  for (const Stream &buffer : workload.held)
    spend(Work::memory, buffer.extent * size_in_bytes(formats.units[buffer.unit]));
  if (const Stream &work = workload.library; work.unit != none)
    spend(Work::math, work.numbers *
                          (formats.units[work.unit] == model_.units[work.unit].original ? 1 : narrow_library_time) *
                          (in_lanes ? lanes_library_time : 1) *
                          (applies(original, Transform::refine, formats) ? refined_library_time : 1));
  if (const Copy &copy = workload.copy;
      copy.made.unit != none && formats.units[copy.made.unit] != formats.units[copy.source.unit])
    spend(Work::cast, copy.made.numbers);
  const Stream &copied = workload.transferred;
  spend(Work::memory, copied.numbers * hardware_.transfer *
                          size_in_bytes(copied.unit == none ? Format::fp32 : formats.units[copied.unit]));
  // Between two uses of an element, each stream moves on by as many elements as this one has, or by all of its own.
  // So a short vector stays in the cache while a matrix passes.
  for (const Stream &stream : workload.streams) {
    double between = 0;
    for (const Stream &other : workload.streams)
      between += std::min(stream.extent, other.extent) * size_in_bytes(formats.units[other.unit]);
    spend(Work::memory,
          stream.numbers * size_in_bytes(formats.units[stream.unit]) * cycles_per_byte(hardware_.memory, between));
  }

  // A sum that is rounded after each term cannot be reordered, and also waits for a cast each way.
  double waiting = 0;
  for (const Sum &sum : workload.sums) {
    const bool rounded = formats.nodes[sum.addition] != formats.nodes[model_.nodes[sum.addition].parent];
    if ((rounded || sum.ordered) && !in_lanes) waiting = std::max(waiting, (rounded ? 3 : 1) * sum.latency);
  }
  // Computing, moving and waiting overlap, though never perfectly.
  const double moving = cycles.by_work[static_cast<std::size_t>(Work::memory)];
  const double computing = std::accumulate(cycles.by_work.begin(), cycles.by_work.end(), workload.overhead) - moving;
  cycles.total = original.time_scale *
                 (original.stalls + std::sqrt((computing * computing) + (moving * moving) + (waiting * waiting)));
  cycles.unpriced *= original.time_scale;
  for (double &each : cycles.by_work) each *= original.time_scale;
  return cycles;
}

/// Each buffer counts once, in the region that covers most of it.
void CostModel::count_bytes(double peak_bytes, const Formats &original) {
  std::map<UnitId, std::pair<double, std::size_t>> widest;
  for (std::size_t r = 0; r < workloads_.size(); ++r)
    for (const Workload workload = std::exchange(workloads_[r], {}); const Stream &stream : workload.streams)
      widest[stream.unit] = std::max(widest[stream.unit], {stream.extent, r});
  unit_shares_.resize(model_.units.size());
  for (const auto &[unit, where] : widest) {
    workloads_[where.second].held.push_back({.unit = unit, .extent = where.first});
    unit_shares_[leader(model_, unit)] += where.first * size_in_bytes(original.units[unit]);
  }
  total_cycles_ = std::max({1.0, peak_bytes, std::accumulate(unit_shares_.begin(), unit_shares_.end(), 0.0)});
  for (double &share : unit_shares_) share /= total_cycles_;
  for (std::size_t r = 0; r < workloads_.size(); ++r) {
    original_[r] = cycles(workloads_[r], original);
    regions_[r].time_share = original_[r].total / total_cycles_;
  }
}

void CostModel::share_out(const std::vector<NodeId> &roots) {
  unit_shares_.resize(model_.units.size());
  for (std::size_t r = 0; r < regions_.size(); ++r) {
    regions_[r].time_share = original_[r].total / total_cycles_;
    if (regions_[r].transfer || regions_[r].library_call)
      for (const UnitId unit : regions_[r].units) unit_shares_[unit] += regions_[r].time_share;
    std::map<NodeId, double> statements;
    std::map<NodeId, std::set<UnitId>> units;
    double all = 0;
    for (const Operation &operation : workloads_[r].operations) {
      statements[roots[operation.node]] += operation.cost.fp64 + (operation.cast * 1e-3);
      all += operation.cost.fp64 + (operation.cast * 1e-3);
      if (const UnitId unit = model_.nodes[operation.node].unit; unit != none)
        units[roots[operation.node]].insert(leader(model_, unit));
    }
    for (const auto &[root, cost] : statements) {
      const double share = all > 0 ? regions_[r].time_share * cost / all : 0;
      for (const UnitId unit : units[root]) unit_shares_[unit] += share / static_cast<double>(units[root].size());
      if (const UnitId compute = model_.nodes[root].compute; compute != none)
        unit_shares_[leader(model_, compute)] += share;
    }
  }
}

CostModel::Costs CostModel::costs(const Formats &formats) const {
  Costs costs;
  costs.by_region.reserve(workloads_.size());
  for (const Workload &workload : workloads_) costs.by_region.push_back(cycles(workload, formats));
  add_up(costs);
  return costs;
}

void CostModel::update(Costs &costs, const Formats &formats, const Resolver::Change &change) const {
  std::vector<bool> priced(workloads_.size());
  const auto price_again = [&](int region) {
    if (region == none || priced[region]) return;
    priced[region] = true;
    costs.by_region[region] = cycles(workloads_[region], formats);
  };
  for (const auto &[node, before] : change.nodes) price_again(region_of_node_[node]);
  for (const auto &[unit, before] : change.units) std::ranges::for_each(regions_of_unit_[unit], price_again);
  add_up(costs);
}

void CostModel::add_up(Costs &costs) const {
  const double share = 1 / total_cycles_;
  Savings &savings = costs.savings;
  savings.total = savings.unpriced = 0;
  savings.by_work = {};
  savings.by_region.resize(workloads_.size());
  savings.unpriced_by_region.resize(workloads_.size());
  for (std::size_t r = 0; r < workloads_.size(); ++r) {
    const Cycles &now = costs.by_region[r];
    const Cycles &before = original_[r];
    savings.total += savings.by_region[r] = (before.total - now.total) * share;
    savings.unpriced += savings.unpriced_by_region[r] = (now.unpriced - before.unpriced) * share;
    for (std::size_t w = 0; w < kinds_of_work; ++w) savings.by_work[w] += (before.by_work[w] - now.by_work[w]) * share;
  }
}

double CostModel::time(const Vector &vector) const { return 1 - savings(resolve(model_, vector)).total; }

} // namespace mixtune
