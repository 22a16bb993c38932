#include "passes/analyze/link/ids.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace mixtune::analyze {
namespace {

/// Sorts by place, and merges the variables that several instantiations make of one declaration.
void sort_variables(Model &model) {
  const auto key = [&](VariableId index) {
    const Variable &variable = model.variables[index];
    return std::tie(model.files[variable.place.file].path, variable.place, variable.name, variable.unit);
  };
  std::vector<VariableId> order = model.variables.ids();
  std::ranges::stable_sort(order, {}, key);

  List<Variable> sorted;
  std::vector<VariableId> position(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || key(order[i]) != key(order[i - 1])) sorted.push_back(model.variables[order[i]]);
    position[order[i]] = VariableId(sorted.size() - 1);
  }
  model.variables = std::move(sorted);
  for (Node &node : model.nodes)
    if (node.variable != none) node.variable = position[node.variable];
  for (Tie &tie : model.ties)
    for (VariableId *end : {&tie.from, &tie.to})
      if (*end != none) *end = position[*end];
  std::erase_if(model.ties, [](const Tie &tie) { return tie.from == tie.to; });
}

} // namespace

void name_variables(Model &model, const std::vector<std::string> &signatures) {
  sort_variables(model);
  const auto signature = [&](const Variable &variable) {
    return variable.function == none ? "" : signatures[variable.function];
  };
  std::map<std::string, std::set<std::string>> overloads;
  for (Variable &variable : model.variables) {
    variable.id = fmt::format("{}::{}{}{}", model.files[variable.place.file].path, variable.scope,
                              variable.scope.empty() ? "" : "::", variable.name);
    overloads[variable.id].insert(signature(variable));
  }
  std::map<std::string, int> uses;
  for (const VariableId v : model.variables.ids()) {
    Variable &variable = model.variables[v];
    if (overloads[variable.id].size() > 1) variable.id += fmt::format("#({})", signature(variable));
    if (const int use = ++uses[variable.id]; use > 1) variable.id += fmt::format("#{}", use);
    model.units[variable.unit].variables.push_back(v);
  }
}

} // namespace mixtune::analyze
