// First-order error analysis on mean magnitudes, backwards from the program's outputs. A sum scales the relative
// error of an operand by |operand| / |sum|, which captures both cancellation and absorption.
#include "passes/dataflow/sensitivity.h"

#include "passes/dataflow/accumulations.h"
#include "passes/dataflow/groups.h"
#include "passes/dataflow/solver.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace mixtune {
namespace {

constexpr double least_amplification = 0.03;
constexpr double most_amplification = 1e8;
constexpr double notable_amplification = 100;

/// A difference this much smaller than its operands is round-off already, and no check can rest on it.
constexpr double total_cancellation = 1e9;

/// Around a cycle, the noise in mean magnitudes would grow without bound, so there is no fixed point to seek. The first
/// sweep gives each unit an estimate, however far it is from the output, and the second corrects it.
constexpr int sweeps_of_sensitivity = 2;

/// A comparison matters only to the few values near its edge.
constexpr double comparison_sensitivity = 0.1;

// Unforeseen error mostly comes from state that lives long, and is there whichever statements work on that state.
constexpr double buffer_prominence = 4;
constexpr double statement_prominence = 0.25;

/// The factor by which a node's relative error reaches its parent.
double gain(const Model &model, const Weights &weights, NodeId n) {
  const NodeId parent = model.nodes[n].parent;
  const ValueRange &operand = weights.nodes[n].values;
  const ValueRange &result = weights.nodes[parent].values;
  if (model.nodes[parent].op == Op::sqrt) return 0.5;
  if (model.nodes[parent].op != Op::add || operand.samples == 0 || result.mean == 0) return 1;
  const double ratio = operand.mean / result.mean;
  return ratio > total_cancellation ? 1 : ratio;
}

class Sensitivities {
public:
  Sensitivities(const Model &model, const Weights &weights)
      : of_unit(model.units.size()), of_node(model.nodes.size(), 1), terms(model.units.size(), 1), model_(model),
        weights_(weights), graph_(value_graph(model)) {
    count_terms();
    // Until the units are known, `of_node` is relative to the node's root.
    for (const NodeId n : model.nodes.reversed_ids()) {
      const NodeId parent = model.nodes[n].parent;
      if (parent != none) of_node[n] = of_node[parent] * gain(model, weights, n) * repeats(n);
    }
    propagate();
    for (const NodeId n : model.nodes.ids()) of_node[n] *= of_root(graph_.root(n));
  }

  std::vector<double> of_unit;
  std::vector<double> of_node;
  std::vector<double> terms; ///< By unit: the length of the sums that it accumulates.

private:
  void count_terms() {
    accumulates_ = find_accumulations(model_);
    std::vector<double> additions(terms.size());
    std::vector<double> resets(terms.size());
    for (const NodeId n : model_.nodes.ids()) {
      const Node &node = model_.nodes[n];
      if (node.op != Op::store) continue;
      (accumulates_[n] ? additions : resets)[node.unit] += weights_.nodes[n].count;
      const double elements = weights_.nodes[n].footprint / size_in_bytes(node.original);
      if (accumulates_[n]) resets[node.unit] = std::max(resets[node.unit], elements);
    }
    for (std::size_t u = 0; u < terms.size(); ++u) terms[u] = std::max(1.0, additions[u] / std::max(1.0, resets[u]));
  }

  /// The errors of a sum's terms add up, at random.
  [[nodiscard]] double repeats(NodeId n) const {
    const NodeId root = graph_.root(n);
    const NodeId parent = model_.nodes[n].parent;
    const bool is_term = accumulates_[root] && model_.nodes[parent].parent == root &&
                         model_.nodes[n].unit != model_.nodes[root].unit &&
                         weights_.nodes[n].values.mean < weights_.nodes[parent].values.mean;
    if (!is_term || weights_.nodes[n].values.mean == 0) return 1;
    return std::sqrt(std::min(terms[model_.nodes[root].unit], 1 / gain(model_, weights_, n)));
  }

  [[nodiscard]] double of_root(NodeId root) const {
    const Node &node = model_.nodes[root];
    if (node.op == Op::store) return of_unit[node.unit];
    return node.op == Op::compare ? comparison_sensitivity : 1;
  }

  /// Whether the error of a load counts for its unit. That of a sum's old value is in `terms`.
  [[nodiscard]] bool is_use(NodeId load) const {
    return weights_.nodes[load].count != 0 && graph_.destination(load) != graph_.storage(load);
  }

  /// A unit is as sensitive as its most sensitive use.
  void propagate() {
    const auto through = [&](NodeId load, double of_statement) {
      return std::clamp(of_node[load] * of_statement, 1e-30, most_amplification);
    };
    Solver<double> solver(graph_, {Direction::backward, Order::by_storage, sweeps_of_sensitivity},
                          [&](Vertex<UnitId> from, Vertex<UnitId> to, double sensitivity) {
                            if (!to.is_storage()) return sensitivity;
                            return is_use(from.node) ? through(from.node, sensitivity) : 0;
                          });
    for (const NodeId n : model_.nodes.ids())
      if (model_.nodes[n].op == Op::load && is_use(n) && graph_.destination(n) == none)
        solver.add(graph_.storage(n), through(n, of_root(graph_.root(n))));
    // What is written and never read leaves by a way that the model does not show.
    for (const UnitId unit : model_.units.ids())
      if (std::ranges::none_of(graph_.loads(unit), [&](NodeId load) { return is_use(load); })) solver.add(unit, 1);
    solver.run();
    for (const UnitId unit : model_.units.ids()) of_unit[unit] = solver.at(unit);
  }

  const Model &model_;
  const Weights &weights_;
  ValueGraph<UnitId> graph_;
  std::vector<bool> accumulates_;
};

Weakness range_weakness(const ValueRange &range, double sensitivity) {
  if (range.largest > std::numeric_limits<float>::max()) return Weakness::overflow;
  if (range.largest > 0 && range.largest < std::numeric_limits<float>::min()) return Weakness::underflow;
  // Many such values are the state of a generator or a hash. A single one is its multiplier if its last digits
  // matter, and otherwise a constant like the speed of light.
  if (range.large_integers > range.samples / 4 &&
      (range.smallest < range.largest || sensitivity > notable_amplification))
    return Weakness::large_integers;
  return Weakness::nothing;
}

/// The copies of a cloned function are one piece of text, and share its prominence.
double copies(const Model &model, InstanceId instance) {
  return instance == none ? 1
                          : static_cast<double>(model.functions[model.instances[instance].function].instances.size());
}

Source storage_source(const Model &model, const Sensitivities &sensitivities, UnitId unit, const ValueRange &range) {
  // The error of a long sum grows faster than a random walk, since like terms round alike.
  const double growth = std::pow(sensitivities.terms[unit], 0.6);
  const double sensitivity = sensitivities.of_unit[unit];
  Source source{.unit = unit,
                .units = {leader(model, unit)},
                .amplification = sensitivity * growth,
                .weakness = range_weakness(range, sensitivity)};
  const std::vector<VariableId> &variables = model.units[leader(model, unit)].variables;
  if (std::ranges::any_of(variables, [&](VariableId variable) { return model.variables[variable].buffer; }))
    source.prominence = buffer_prominence;
  if (source.weakness == Weakness::nothing && source.amplification > notable_amplification)
    source.weakness = growth > sensitivity ? Weakness::long_sum : Weakness::cancellation;
  return source;
}

/// By unit: whether it is a buffer whose new values are computed from its old ones.
std::vector<bool> find_state(const Model &model, const Weights &weights) {
  const std::vector<int> components = condense(model, find_flows(model, weights));
  std::vector<int> sizes(model.units.size());
  for (const int component : components) ++sizes[component];
  const std::vector<NodeId> roots = find_roots(model);
  std::vector<bool> is_state(model.units.size());
  for (const NodeId n : model.nodes.ids())
    if (const Node &node = model.nodes[n];
        node.op == Op::load && node.memory &&
        (model.nodes[roots[n]].unit == node.unit || sizes[components[leader(model, node.unit)]] > 1))
      is_state[node.unit] = true;
  return is_state;
}

void add_packed_sources(const Model &model, const Sensitivities &sensitivities, std::span<const Format> formats,
                        std::vector<Source> &sources) {
  for (const UnitId u : model.units.ids())
    for (const Format format : formats)
      if (is_packed(format) && is_tunable(model.units[u]) && model.units[u].packable &&
          model.units[u].original != format)
        sources.emplace_back(storage_source(model, sensitivities, u, {})).format = format;
}

} // namespace

std::vector<Source> find_sources(const Model &model, const Weights &weights, std::span<const Format> formats) {
  const Sensitivities sensitivities(model, weights);
  std::vector<ValueRange> ranges = unit_ranges(model, weights);
  // The extremes of a unit that holds a marker are that marker, which a patch replaces.
  const std::vector<NodeId> roots = find_roots(model);
  for (const NodeId n : model.nodes.ids())
    if (const UnitId holder = model.nodes[roots[n]].unit; holder != none && is_translated(model.nodes[n]))
      ranges[holder] = {};
  std::vector<Source> sources;
  std::vector<int> storage(model.units.size(), none);
  for (const UnitId u : model.units.ids()) {
    if (!can_narrow(model.units[leader(model, u)])) continue;
    storage[u] = static_cast<int>(sources.size());
    sources.push_back(storage_source(model, sensitivities, u, ranges[u]));
  }

  for (const InstanceId instance : model.instances.ids())
    for (const UnitId local : model.instances[instance].locals)
      if (storage[local] != none) sources[storage[local]].prominence /= copies(model, instance);

  const std::vector<bool> is_state = find_state(model, weights);
  std::map<NodeId, Source> statements;
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    if (weights.nodes[n].count == 0) continue;
    Source &source = statements.try_emplace(roots[n], Source{.root = roots[n], .amplification = 0}).first->second;
    if (node.op == Op::load && node.parent != none && is_arithmetic(model.nodes[node.parent].op) &&
        storage[node.unit] != none && !is_state[node.unit])
      sources[storage[node.unit]].operations.push_back(node.parent);
    if (node.unit != none) source.units.push_back(leader(model, node.unit));
    if (!is_arithmetic(node.op) || node.original != Format::fp64) continue;
    source.operations.push_back(n);
    source.amplification = std::max(source.amplification, sensitivities.of_node[n]);
    source.weakness = std::max(source.weakness, range_weakness(weights.nodes[n].values, sensitivities.of_node[n]));
    source.prominence = statement_prominence / copies(model, node.instance);
  }
  for (auto &[root, source] : statements)
    if (!source.operations.empty()) sources.push_back(std::move(source));
  add_packed_sources(model, sensitivities, formats, sources);
  for (Source &source : sources)
    source.amplification = std::clamp(source.amplification, least_amplification, most_amplification);
  return sources;
}

bool is_active(const Source &source, const Formats &formats) {
  if (is_packed(source.format)) return formats.units[source.unit] == source.format;
  return (source.unit != none && formats.units[source.unit] != Format::fp64) ||
         std::ranges::any_of(source.operations, [&](NodeId node) { return formats.nodes[node] != Format::fp64; });
}

std::vector<int> active_sources(const std::vector<Source> &sources, const Formats &formats) {
  std::vector<int> active;
  active.reserve(sources.size());
  for (int s = 0; s < std::ssize(sources); ++s)
    if (is_active(sources[s], formats)) active.push_back(s);
  return active;
}

} // namespace mixtune
