#include "tool/commands/check/versions.h"

#include "passes/model/transforms.h"
#include "passes/model/weights.h"

#include <algorithm>
#include <set>
#include <utility>

namespace mixtune {

namespace {

/// The statements whose arithmetic the vector changes.
std::set<UnitId> changed_statements(const Model &model, const std::vector<NodeId> &roots, const Vector &vector) {
  const Formats formats = resolve(model, vector);
  std::set<UnitId> changed;
  for (const NodeId n : model.nodes.ids())
    if (const UnitId compute = model.nodes[roots[n]].compute;
        compute != none && is_arithmetic(model.nodes[n].op) && formats.nodes[n] != model.nodes[n].original)
      changed.insert(leader(model, compute));
  return changed;
}

/// A statement whose fp32 arithmetic the patch has written out no longer follows its operands back to fp64.
void widen_statements(const Model &model, const std::vector<NodeId> &roots, Versions &versions) {
  const std::set<UnitId> unpatched = changed_statements(model, roots, versions.narrow);
  const Vector narrow = without_loop_changes(model, versions.narrow);
  for (const UnitId u : model.units.ids())
    if (is_compute(model.units[u]) && narrow[u] == Format::fp32 && !unpatched.contains(u))
      versions.wide[u] = Format::fp64;
}

/// The casts to float that the patch added would keep rounding the widened values, and so hide the error. So every
/// cast is widened that stands in a statement with something widened, or has it as its operand.
void widen_casts(const Model &model, const std::vector<NodeId> &roots, Versions &versions) {
  const auto is_cast = [&](UnitId unit) {
    return is_tunable(model.units[unit]) && model.units[unit].variables.size() == 1 &&
           model.variables[model.units[unit].variables[0]].kind == VariableKind::cast;
  };
  for (bool grew = true; std::exchange(grew, false);) {
    const Vector wide = resolve(model, versions.wide).units;
    const auto is_widened = [&](UnitId unit) {
      return unit != none && wide[unit] == Format::fp64 && model.units[unit].original != Format::fp64 &&
             versions.narrow[leader(model, unit)] != Format::fp64;
    };
    std::set<NodeId> statements;
    for (const NodeId n : model.nodes.ids())
      if (is_widened(model.nodes[n].unit) || is_widened(model.nodes[n].compute)) statements.insert(roots[n]);
    for (const NodeId n : model.nodes.ids())
      if (const UnitId unit = model.nodes[n].unit;
          unit != none && statements.contains(roots[n]) && is_cast(leader(model, unit)))
        grew |= std::exchange(versions.wide[leader(model, unit)], Format::fp64) != Format::fp64;
  }
}

/// The lanes of a merged patch have no line in its vector.
void widen_lanes(const Model &model, Versions &versions) {
  for (const Variable &variable : model.variables)
    if (variable.name.ends_with(lanes_suffix) && variable.scope.ends_with(lanes_scope_suffix) &&
        is_tunable(model.units[variable.unit]))
      versions.wide[variable.unit] = Format::fp64;
}

} // namespace

std::vector<UnitId> Versions::units() const {
  std::vector<UnitId> units;
  for (std::size_t u = 0; u < wide.size(); ++u)
    if (wide[u] != narrow[u]) units.emplace_back(u);
  return units;
}

Versions find_versions(const Model &model, std::span<const ChosenFormat> choices) {
  std::vector<ChosenFormat> originals(choices.begin(), choices.end());
  for (ChosenFormat &choice : originals) choice.format = choice.original;
  Vector narrow = to_vector(model, choices);
  return complete_versions(model, {to_vector(model, originals), std::move(narrow)});
}

Versions complete_versions(const Model &model, Versions versions) {
  const std::vector<NodeId> roots = find_roots(model);
  widen_statements(model, roots, versions);
  widen_lanes(model, versions);
  widen_casts(model, roots, versions);
  return versions;
}

std::set<UnitId> statements_left_to_narrow(const Model &model) {
  Vector vector = original_vector(model);
  std::ranges::replace(vector, Format::follow, Format::fp32);
  return changed_statements(model, find_roots(model), vector);
}

Versions find_versions(const Model &model) { return {uniform_vector(model, Format::fp64), original_vector(model)}; }

Vector with_wide_part(const Model &model, const Versions &versions, const Part &part) {
  Vector vector = versions.narrow;
  for (const UnitId unit : part.units) vector[leader(model, unit)] = versions.wide[leader(model, unit)];
  const Formats wide = resolve(model, versions.wide);
  const Formats mixed = resolve(model, vector);
  const std::vector<NodeId> roots = find_roots(model);
  for (const NodeId operation : part.operations)
    if (const UnitId compute = model.nodes[roots[operation]].compute;
        compute != none && mixed.nodes[operation] < wide.nodes[operation])
      vector[leader(model, compute)] = Format::fp64;
  return vector;
}

} // namespace mixtune
