#include "ga/explain/wide_reasons.h"

namespace mixtune {

std::vector<std::string> find_wide_reasons(const Problem &problem, const Measurements &measured) {
  const Model &model = problem.model;
  std::vector<std::string> reasons(model.units.size());
  const auto note = [&](UnitId unit, std::string_view reason) {
    if (std::string &known = reasons[leader(model, unit)]; known.empty()) known = reason;
  };
  // What the user has listed needs no explaining to them.
  for (const UnitId unit : model.units.ids())
    if (const std::optional<Pin> &pin = model.units[unit].pin; pin && !pin->reason.starts_with('\''))
      reasons[unit] = pin->reason;
  for (const Contribution &each : measured.contributions)
    if (each.units.size() == 1 && each.trial.status == TrialStatus::inaccurate)
      note(each.units.front(), "it fails a check when emulated in float");
  // Any other hazard is a suspicion, which has no place in the user's source.
  for (const Hazard &hazard : problem.hazards)
    if (hazard.kept && hazard.kind == HazardKind::untested)
      for (const UnitId unit : hazard.part.units) note(unit, "used by code that the profile did not run");
  return reasons;
}

} // namespace mixtune
