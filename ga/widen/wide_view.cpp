#include "ga/widen/wide_view.h"

#include <algorithm>

namespace mixtune {

Vector widest_vector(const Model &narrow, bool statements) {
  Vector vector = uniform_vector(narrow, Format::fp64);
  if (!statements) return vector;
  const Formats formats = resolve(narrow, vector);
  const std::vector<NodeId> roots = find_roots(narrow);
  for (const NodeId n : narrow.nodes.ids())
    if (const UnitId compute = narrow.nodes[roots[n]].compute;
        compute != none && is_arithmetic(narrow.nodes[n].op) && !narrow.nodes[n].rigid &&
        formats.nodes[n] != Format::fp64 && is_tunable(narrow.units[leader(narrow, compute)]))
      vector[leader(narrow, compute)] = Format::fp64;
  return vector;
}

WideView make_wide_view(const Model &narrow, Weights weights, const Vector &reference, Vector widest) {
  WideView view{narrow, std::move(weights), {original_vector(narrow), std::move(widest)}};
  Model &model = view.model;
  for (const UnitId u : model.units.ids()) {
    Unit &unit = model.units[u];
    if (is_compute(unit) || unit.variables.empty() || unit.follows != none) continue;
    if (reference[u] == unit.original) {
      unit.pin = Pin{"it has this format in the reference too"};
    } else if (unit.pin) {
      unit.pin.reset();
      view.origin.stuck.push_back(u);
    }
  }
  for (Unit &unit : model.units)
    if (unit.follows != none && std::ranges::binary_search(view.origin.stuck, unit.follows)) unit.pin.reset();
  // A call cannot ask for a wide function that the narrow program does not have.
  for (Call &call : model.calls) call.compute = none;
  for (Node &node : model.nodes) node.rigid |= node.unit == none && node.original == Format::fp64;

  const Formats formats = resolve(model, reference);
  for (const UnitId u : model.units.ids()) {
    Unit &unit = model.units[u];
    if (is_compute(unit)) continue;
    // Each copy of a function is wide, whichever buffers it serves.
    unit.original = unit.follows != none && !unit.pin ? reference[unit.follows] : formats.units[u];
  }
  for (const NodeId n : model.nodes.ids()) {
    Node &node = model.nodes[n];
    const Format format = node.unit == none ? formats.nodes[n] : model.units[node.unit].original;
    if (node.memory && format != node.original) {
      const double growth = static_cast<double>(size_in_bytes(format)) / size_in_bytes(node.original);
      view.weights.nodes[n].footprint *= growth;
      view.weights.nodes[n].address *= growth;
    }
    node.original = format;
  }
  return view;
}

void fit_to_origin(const Origin &origin, Vector &vector) {
  for (std::size_t u = 0; u < vector.size(); ++u)
    if (vector[u] != Format::fp64 || origin.vector[u] == Format::fp64) vector[u] = origin.vector[u];
  for (const UnitId unit : origin.stuck) vector[unit] = origin.vector[unit];
}

bool is_stuck(const Problem &problem, const Part &part) {
  return problem.origin != nullptr && std::ranges::any_of(part.units, [&](UnitId unit) {
           return std::ranges::binary_search(problem.origin->stuck, leader(problem.model, unit));
         });
}

} // namespace mixtune
