#include "tool/build/bisection.h"

#include <span>

namespace mixtune {

UnitId first_unit_at_fault(const Model &model, const Vector &vector,
                           const std::function<bool(const Vector &)> &has_fault) {
  const Vector original = original_vector(model);
  std::vector<UnitId> changed = model.units.ids();
  std::erase_if(changed, [&](UnitId unit) { return !is_tunable(model.units[unit]) || vector[unit] == original[unit]; });
  if (changed.empty()) return none;
  // The first `good` changes do not have the fault, and the first `bad` do.
  std::size_t good = 0;
  for (std::size_t bad = changed.size(); good + 1 < bad;) {
    const std::size_t middle = (good + bad) / 2;
    Vector part = original;
    for (const UnitId unit : std::span(changed).first(middle)) part[unit] = vector[unit];
    (has_fault(part) ? bad : good) = middle;
  }
  return changed[good];
}

Place place_of(const Model &model, UnitId unit) { return model.variables[model.units[unit].variables.front()].place; }

} // namespace mixtune
