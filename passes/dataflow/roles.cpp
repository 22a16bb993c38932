#include "passes/dataflow/roles.h"

#include <algorithm>

namespace mixtune {
namespace {

constexpr double tiny_bytes = 1024;
constexpr double reads_per_write_of_a_table = 100;

} // namespace

std::vector<UnitRole> find_roles(const Model &model, const Weights &weights) {
  struct Use {
    double loads = 0;
    double stores = 0;
    double footprint = 0;
  };
  std::vector<Use> uses(model.units.size());
  for (const NodeId n : model.nodes.ids()) {
    if (model.nodes[n].unit == none) continue;
    Use &use = uses[leader(model, model.nodes[n].unit)];
    (model.nodes[n].op == Op::load ? use.loads : use.stores) += weights.nodes[n].count;
    use.footprint =
        std::max(use.footprint, model.nodes[n].op == Op::library ? 2 * tiny_bytes : weights.nodes[n].footprint);
  }
  std::vector<UnitRole> roles;
  for (const UnitId u : model.units.ids()) {
    const auto any = [&](auto test) {
      return std::ranges::any_of(model.units[u].variables,
                                 [&](VariableId variable) { return test(model.variables[variable]); });
    };
    const bool lasts =
        any([](const Variable &each) { return each.kind == VariableKind::global || each.kind == VariableKind::field; });
    if (uses[u].footprint <= tiny_bytes && !lasts)
      roles.push_back(UnitRole::temporary);
    else if (uses[u].footprint <= tiny_bytes && !any([](const Variable &each) { return each.buffer; }))
      roles.push_back(UnitRole::constant);
    else
      roles.push_back(uses[u].loads > reads_per_write_of_a_table * uses[u].stores ? UnitRole::table : UnitRole::state);
  }
  return roles;
}

} // namespace mixtune
