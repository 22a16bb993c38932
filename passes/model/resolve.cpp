#include "passes/model/resolve.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <unordered_map>
#include <utility>

namespace mixtune {
namespace {

/// By instance: whether a call asks for the function as it was. Callers' calls come before those of their callees.
std::vector<bool> find_wide_instances(const Model &model, const Vector &units) {
  std::vector<bool> wide(model.instances.size());
  for (const Call &call : model.calls) {
    if (call.compute == none) continue;
    const UnitId follows = model.units[call.compute].follows;
    if (units[follows == none ? call.compute : follows] == Format::fp64 || wide[call.caller]) wide[call.callee] = true;
  }
  return wide;
}

/// When some copies of a function serve changed buffers, the copies that do not keep the original text.
Vector resolve_units(const Model &model, Vector units) {
  for (const UnitId u : model.units.ids())
    units[u] = is_tunable(model.units[u]) ? allowed_format(model.units[u], units[u]) : model.units[u].original;
  // A buffer that has changed itself needs no copy.
  for (const WorkingCopy &function : model.working_copies)
    for (const Extent &extent : function.extents)
      if (extent.copy != none && units[extent.source] != model.units[extent.source].original)
        units[extent.copy] = units[extent.source];
  const auto changed = [&](InstanceId instance) {
    return std::ranges::any_of(model.instances[instance].buffers,
                               [&](UnitId unit) { return units[unit] != model.units[unit].original; });
  };
  const std::vector<bool> wide = find_wide_instances(model, units);
  for (const Function &function : model.functions) {
    const bool any_changed = std::ranges::any_of(function.instances, changed);
    for (const InstanceId instance : function.instances)
      if (!any_changed || changed(instance))
        for (const UnitId local : model.instances[instance].locals)
          if (!model.units[local].pin && (!wide[instance] || units[model.units[local].follows] == Format::fp64))
            units[local] = allowed_format(model.units[local], units[model.units[local].follows]);
  }
  return units;
}

/// For each node, the last of those that must be resolved with it.
std::vector<NodeId> find_clusters(const Model &model) {
  std::vector<NodeId> above = model.nodes.ids();
  const auto top = [&](NodeId n) {
    while (above[n] != n) n = above[n] = above[above[n]];
    return n;
  };
  const auto join = [&](NodeId one, NodeId other) {
    const auto [low, high] = std::minmax({top(one), top(other)});
    above[low] = high;
  };
  std::unordered_map<NodeId, NodeId> first_spelled;
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    if (node.parent != none) join(n, node.parent);
    if (node.spelling != none) join(n, first_spelled.try_emplace(node.spelling, n).first->second);
  }
  for (const NodeId n : model.nodes.ids()) above[n] = top(n);
  return above;
}

} // namespace

class NodeResolver {
public:
  NodeResolver(const Model &model, const Vector &units)
      : model_(model), nodes_(model.nodes), states_(nodes_.size()), units_(units) {}

  /// `chosen` holds whole clusters, with operands before their parents.
  void run(std::span<const NodeId> chosen, std::vector<Format> &formats) {
    chosen_ = chosen;
    find_states();
    do {
      from_operands(formats);
      from_parents(formats);
    } while (hold_disagreements(formats));
  }

private:
  struct State {
    Format forced = Format::follow; ///< The statement's compute format.
    bool touched = false;           ///< The statement reads a unit that changed.
    bool runs = false;              ///< Some operand below is an integer known only at run time.
    bool held = false;              ///< Its text stays as it is.
  };

  void find_states() {
    for (const NodeId n : chosen_) states_[n] = {.held = nodes_[n].rigid};
    for (const NodeId n : chosen_) {
      const Node &node = nodes_[n];
      State &state = states_[n];
      state.touched |= node.op == Op::load && units_[node.unit] != model_.units[node.unit].original;
      state.runs |= node.op == Op::integer;
      if (node.parent == none) continue;
      states_[node.parent].touched |= state.touched;
      states_[node.parent].runs |= state.runs;
    }
    for (const NodeId n : std::views::reverse(chosen_)) {
      const Node &node = nodes_[n];
      State &state = states_[n];
      if (node.parent != none) {
        state.forced = states_[node.parent].forced;
        state.touched = states_[node.parent].touched;
      } else if (node.framing == Framing::wide_statement) {
        state.forced = Format::fp64;
      } else if (node.compute != none) {
        state.forced = units_[node.compute];
      }
    }
  }

  /// Leaves `follow` on the nodes that have only constants and integers below them.
  void from_operands(std::vector<Format> &formats) const {
    for (const NodeId n : chosen_) formats[n] = Format::follow;
    for (const NodeId n : chosen_) {
      const Node &node = nodes_[n];
      const State &state = states_[n];
      if (node.op == Op::constant && node.framing == Framing::converted) {
        formats[n] = node.original;
        continue;
      }
      const bool forced = is_arithmetic(node.op) && state.forced != Format::follow;
      const bool untouched = !forced && !state.touched && formats[n] != Format::follow;
      if (node.unit != none)
        formats[n] = units_[node.unit];
      else if (node.op == Op::fixed || state.held || untouched)
        formats[n] = node.original;
      else if (forced)
        formats[n] = std::max(formats[n], state.forced);
      // Under a compute format, values are cast to it unless their text is fixed.
      const bool cast = state.forced != Format::follow && !state.held && !is_arithmetic(node.op) &&
                        node.parent != none && is_arithmetic(nodes_[node.parent].op);
      if (node.parent != none && !cast) formats[node.parent] = std::max(formats[node.parent], unpacked(formats[n]));
    }
  }

  void from_parents(std::vector<Format> &formats) const {
    for (const NodeId n : std::views::reverse(chosen_)) {
      const Node &node = nodes_[n];
      if (formats[n] != Format::follow) continue;
      formats[n] = node.original;
      if (node.parent == none || formats[node.parent] == nodes_[node.parent].original ||
          nodes_[node.parent].framing == Framing::wide_statement)
        continue;
      // Arithmetic on integers that is only stored, such as an initial condition, keeps its precision.
      const Op parent = nodes_[node.parent].op;
      if (is_arithmetic(parent) || (parent == Op::store && (!states_[n].runs || node.op == Op::integer)))
        formats[n] = unpacked(formats[node.parent]);
    }
  }

  /// Shared text changes only if every node that it spells wants the change.
  bool hold_disagreements(const std::vector<Format> &formats) {
    std::unordered_map<NodeId, bool> stays;
    for (const NodeId n : chosen_)
      if (nodes_[n].spelling != none) stays[nodes_[n].spelling] |= formats[n] == nodes_[n].original;
    bool any = false;
    for (const NodeId n : chosen_)
      if (nodes_[n].spelling != none && formats[n] != nodes_[n].original && stays[nodes_[n].spelling])
        any = states_[n].held = true;
    return any;
  }

  const Model &model_;
  const List<Node> &nodes_;
  std::vector<State> states_;
  const Vector &units_;
  std::span<const NodeId> chosen_;
};

Formats resolve(const Model &model, const Vector &vector) {
  Formats formats{.units = resolve_units(model, vector), .nodes = std::vector<Format>(model.nodes.size())};
  NodeResolver(model, formats.units).run(model.nodes.ids(), formats.nodes);
  return formats;
}

Resolver::Resolver(const Model &model)
    : model_(model), vector_(original_vector(model)), formats_(resolve(model, vector_)),
      nodes_(std::make_unique<NodeResolver>(model, formats_.units)), steers_copies_(model.units.size()),
      clusters_(model.nodes.size()), clusters_of_unit_(model.units.size()) {
  for (const Unit &unit : model.units)
    if (unit.follows != none) steers_copies_[unit.follows] = true;
  for (const Instance &instance : model.instances)
    for (const UnitId unit : instance.buffers) steers_copies_[unit] = true;
  for (const WorkingCopy &function : model.working_copies)
    for (const Extent &extent : function.extents) steers_copies_[extent.source] = true;
  for (const Call &call : model.calls)
    if (call.compute != none) steers_copies_[call.compute] = true;
  const std::vector<NodeId> cluster_of = find_clusters(model);
  for (const NodeId n : model.nodes.ids()) {
    clusters_[cluster_of[n]].push_back(n);
    for (const UnitId unit : {model.nodes[n].unit, model.nodes[n].compute})
      if (unit != none) clusters_of_unit_[unit].push_back(cluster_of[n]);
  }
}

Resolver::~Resolver() = default;

void Resolver::move_units(const Vector &vector, Change &change) {
  const auto set = [&](UnitId unit, Format format) {
    if (formats_.units[unit] != format) change.units.emplace_back(unit, std::exchange(formats_.units[unit], format));
  };
  bool moves_copies = false;
  for (const UnitId u : model_.units.ids()) {
    if (vector[u] == vector_[u]) continue;
    vector_[u] = vector[u];
    if (is_tunable(model_.units[u])) set(u, allowed_format(model_.units[u], vector[u]));
    moves_copies = moves_copies || steers_copies_[u];
  }
  if (!moves_copies) return;
  const Vector units = resolve_units(model_, vector);
  for (const UnitId u : model_.units.ids()) set(u, units[u]);
}

Resolver::Change Resolver::move_to(const Vector &vector) {
  Change change;
  move_units(vector, change);
  std::vector<bool> reached(clusters_.size());
  std::vector<NodeId> nodes;
  for (const auto &[unit, before] : change.units)
    for (const NodeId cluster : clusters_of_unit_[unit]) {
      if (!reached[cluster]) nodes.insert(nodes.end(), clusters_[cluster].begin(), clusters_[cluster].end());
      reached[cluster] = true;
    }
  for (const NodeId n : nodes) change.nodes.emplace_back(n, formats_.nodes[n]);
  nodes_->run(nodes, formats_.nodes);
  std::erase_if(change.nodes, [&](const auto &each) { return formats_.nodes[each.first] == each.second; });
  return change;
}

} // namespace mixtune
