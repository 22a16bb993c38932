#include "tool/commands/check/new_fp64.h"

#include "passes/model/resolve.h"
#include "passes/model/weights.h"
#include "tool/report/stored/merged_ids.h"

#include <map>
#include <set>

namespace mixtune {

namespace {

/// What the subtree under a node reads.
struct Operands {
  VariableId narrowed;
  bool wide = false;
};

class Finder {
public:
  Finder(const Model &model, const Versions &versions)
      : model_(model), versions_(versions), formats_(resolve(model, versions.narrow)), roots_(find_roots(model)),
        ids_(ids_before_copying(model)) {
    for (const Node &node : model.nodes)
      if (is_narrowed(node.unit)) tuned_.emplace(node.instance, node.loop);
    for (bool grew = true; grew;) {
      grew = false;
      for (const Call &call : model.calls) {
        if (call.loop != none || repeated_.contains(call.caller)) grew |= repeated_.insert(call.callee).second;
        if (is_tuned_loop(call.caller, call.loop)) grew |= tuned_.emplace(call.callee, none).second;
      }
    }
  }

  std::vector<WideStatement> run() {
    std::vector<Operands> operands(model_.nodes.size());
    for (const NodeId n : model_.nodes.ids()) {
      const Node &node = model_.nodes[n];
      Operands &below = operands[n];
      const bool wide = formats_.nodes[n] == Format::fp64;
      if (node.op == Op::load && is_narrowed(node.unit)) below.narrowed = node.variable;
      if (node.op == Op::load || node.op == Op::fixed || node.rigid) below.wide |= wide;
      if (wide && is_arithmetic(node.op) && is_tuned_loop(node.instance, node.loop)) add(n, below);
      if (node.parent == none) continue;
      operands[node.parent].wide |= below.wide;
      if (below.narrowed != none) operands[node.parent].narrowed = below.narrowed;
    }
    std::vector<WideStatement> statements;
    statements.reserve(found_.size());
    for (auto &[unit, statement] : found_) statements.push_back(std::move(statement));
    return statements;
  }

private:
  [[nodiscard]] bool is_narrowed(UnitId unit) const {
    if (unit == none || formats_.units[unit] != Format::fp32) return false;
    const UnitId follows = model_.units[unit].follows;
    return versions_.wide[follows == none ? unit : follows] == Format::fp64;
  }

  [[nodiscard]] bool is_tuned_loop(InstanceId instance, LoopId loop) const {
    return tuned_.contains({instance, loop}) && (loop != none || repeated_.contains(instance));
  }

  void add(NodeId n, const Operands &operands) {
    const Node &node = model_.nodes[n];
    UnitId unit = model_.nodes[roots_[n]].compute;
    if (unit != none && model_.units[unit].follows != none) unit = model_.units[unit].follows;
    if (unit == none || model_.units[unit].variables.empty() || versions_.narrow[unit] == Format::fp64) return;
    const VariableId compute = model_.units[unit].variables[0];
    const WideStatement statement{ids_[compute], node.place, model_.variables[compute].scope};
    WideStatement &known = found_.emplace(unit, statement).first->second;
    if (!operands.wide && operands.narrowed != none) known.promoted = model_.variables[operands.narrowed].name;
  }

  const Model &model_;
  const Versions &versions_;
  Formats formats_;
  std::vector<NodeId> roots_;
  std::vector<std::string> ids_;
  std::set<std::pair<InstanceId, LoopId>>
      tuned_;                     ///< An instance and its innermost loop, or `none` for the rest of its body.
  std::set<InstanceId> repeated_; ///< The instances that a loop calls.
  std::map<UnitId, WideStatement> found_;
};

} // namespace

std::vector<WideStatement> find_wide_statements(const Model &model, const Versions &versions) {
  return Finder(model, versions).run();
}

} // namespace mixtune
