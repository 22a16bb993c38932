#include "passes/model/resolve.h"

#include <algorithm>
#include <unordered_map>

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
  for (std::size_t u = 0; u < units.size(); ++u)
    units[u] = is_tunable(model.units[u]) ? allowed_format(model.units[u], units[u]) : model.units[u].original;
  const auto changed = [&](int instance) {
    return std::ranges::any_of(model.instances[instance].buffers,
                               [&](int unit) { return units[unit] != model.units[unit].original; });
  };
  const std::vector<bool> wide = find_wide_instances(model, units);
  for (const Function &function : model.functions) {
    const bool any_changed = std::ranges::any_of(function.instances, changed);
    for (const int instance : function.instances)
      if (!any_changed || changed(instance))
        for (const int local : model.instances[instance].locals)
          if (!model.units[local].pin && (!wide[instance] || units[model.units[local].follows] == Format::fp64))
            units[local] = allowed_format(model.units[local], units[model.units[local].follows]);
  }
  return units;
}

class NodeResolver {
public:
  NodeResolver(const Model &model, const Vector &units) : nodes_(model.nodes), states_(nodes_.size()), units_(units) {
    for (std::size_t n = 0; n < nodes_.size(); ++n) {
      const Node &node = nodes_[n];
      State &state = states_[n];
      state.held = node.rigid;
      state.touched |= node.op == Op::load && units[node.unit] != model.units[node.unit].original;
      state.runs |= node.op == Op::integer;
      if (node.parent == none) continue;
      states_[node.parent].touched |= state.touched;
      states_[node.parent].runs |= state.runs;
    }
    for (std::size_t n = nodes_.size(); n-- > 0;) {
      const Node &node = nodes_[n];
      State &state = states_[n];
      if (node.parent != none) {
        state.forced = states_[node.parent].forced;
        state.touched = states_[node.parent].touched;
      } else if (node.compute != none) {
        state.forced = units[node.compute];
      }
    }
  }

  std::vector<Format> run() {
    std::vector<Format> formats(nodes_.size());
    do {
      from_operands(formats);
      from_parents(formats);
    } while (hold_disagreements(formats));
    return formats;
  }

private:
  struct State {
    Format forced = Format::follow; ///< The statement's compute format.
    bool touched = false;           ///< The statement reads a unit that changed.
    bool runs = false;              ///< Some operand below is an integer known only at run time.
    bool held = false;              ///< Its text stays as it is.
  };

  /// Leaves `follow` on the nodes that have only constants and integers below them.
  void from_operands(std::vector<Format> &formats) const {
    std::ranges::fill(formats, Format::follow);
    for (std::size_t n = 0; n < nodes_.size(); ++n) {
      const Node &node = nodes_[n];
      const State &state = states_[n];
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
    for (std::size_t n = nodes_.size(); n-- > 0;) {
      const Node &node = nodes_[n];
      if (formats[n] != Format::follow) continue;
      formats[n] = node.original;
      if (node.parent == none || formats[node.parent] == nodes_[node.parent].original) continue;
      // Arithmetic on integers that is only stored, such as an initial condition, keeps its precision.
      const Op parent = nodes_[node.parent].op;
      if (is_arithmetic(parent) || (parent == Op::store && (!states_[n].runs || node.op == Op::integer)))
        formats[n] = unpacked(formats[node.parent]);
    }
  }

  /// Shared text changes only if every node that it spells wants the change.
  bool hold_disagreements(const std::vector<Format> &formats) {
    std::unordered_map<int, bool> stays;
    for (std::size_t n = 0; n < nodes_.size(); ++n)
      if (nodes_[n].spelling != none) stays[nodes_[n].spelling] |= formats[n] == nodes_[n].original;
    bool any = false;
    for (std::size_t n = 0; n < nodes_.size() && !stays.empty(); ++n)
      if (nodes_[n].spelling != none && formats[n] != nodes_[n].original && stays[nodes_[n].spelling])
        any = states_[n].held = true;
    return any;
  }

  const std::vector<Node> &nodes_;
  std::vector<State> states_;
  const Vector &units_;
};

} // namespace

Formats resolve(const Model &model, const Vector &vector) {
  Formats formats{.units = resolve_units(model, vector)};
  formats.nodes = NodeResolver(model, formats.units).run();
  return formats;
}

} // namespace mixtune
