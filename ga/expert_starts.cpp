#include "ga/expert_starts.h"

#include "ga/predict/parameters.h"
#include "passes/dataflow/accumulations.h"
#include "passes/dataflow/roles.h"

#include <set>

namespace mixtune {
namespace {

/// A hot statement whose result is stored narrow might as well compute it so.
Vector with_casts(const Model &model, const CostModel &cost, Vector vector) {
  const Formats formats = resolve(model, vector);
  const std::vector<NodeId> roots = find_roots(model);
  for (const NodeId n : model.nodes.ids()) {
    const Node &root = model.nodes[roots[n]];
    if (!is_arithmetic(model.nodes[n].op) || formats.nodes[n] != Format::fp64 || root.op != Op::store ||
        formats.nodes[roots[n]] != Format::fp32 || root.compute == none)
      continue;
    const UnitId compute = leader(model, root.compute);
    if (is_tunable(model.units[compute]) && vector[compute] == Format::follow &&
        cost.unit_shares()[compute] >= parameters::hot_share)
      vector[compute] = Format::fp32;
  }
  return vector;
}

} // namespace

std::vector<Vector> expert_starts(const SearchContext &context, const Vector &boldest) {
  const Model &model = context.problem.model;
  const std::vector<UnitRole> roles = find_roles(model, context.problem.weights);
  const std::vector<bool> accumulations = find_accumulations(model);
  std::vector<bool> is_sum(boldest.size());
  for (const NodeId n : model.nodes.ids())
    if (const Node &node = model.nodes[n]; accumulations[n] && !node.memory && node.loop != none)
      is_sum[leader(model, node.unit)] = true;
  std::vector<bool> is_hot(boldest.size());
  for (const Region &region : context.cost.regions())
    for (const UnitId unit : region.units) is_hot[unit] = is_hot[unit] || region.time_share >= parameters::hot_share;

  std::set<Vector> starts;
  const auto add = [&](auto narrows) {
    Vector plain = original_vector(model);
    for (const UnitId u : model.units.ids())
      if (is_compute(model.units[u]) ? boldest[u] == Format::fp64 : narrows(u)) plain[u] = boldest[u];
    for (Vector vector : {plain, with_casts(model, context.cost, plain)}) {
      context.history.apply_pins(vector);
      if (context.cost.time(vector) * context.options.min_gain < 1) starts.insert(std::move(vector));
    }
  };
  const auto temporary = [&](UnitId unit) {
    return is_hot[unit] && roles[unit] == UnitRole::temporary && !is_sum[unit];
  };
  const auto table = [&](UnitId unit) { return is_hot[unit] && roles[unit] == UnitRole::table; };
  add(temporary);
  add(table);
  add([&](UnitId unit) { return temporary(unit) || table(unit); });
  add([&](UnitId unit) { return !is_sum[unit]; });
  return {starts.begin(), starts.end()};
}

} // namespace mixtune
