#include "ga/explain/wide_reasons.h"

namespace mixtune {
namespace {

std::string_view describe_part(HazardKind kind) {
  switch (kind) {
  case HazardKind::instrument: return "part of a measure of error";
  case HazardKind::counter: return "part of a count that could pass 2^24";
  case HazardKind::sum: return "part of a long sum";
  case HazardKind::phase: return "part of an angle that can grow large";
  case HazardKind::filter: return "part of a filter's feedback";
  case HazardKind::integer: return "part of a value that becomes an integer";
  case HazardKind::random: return "part of a random draw that float could round to 1";
  case HazardKind::domain: return "part of a sensitive divisor or argument";
  case HazardKind::overflow: return "part of a value that could overflow float";
  case HazardKind::underflow: return "part of a value that could underflow float";
  case HazardKind::cancellation: return "part of a difference of near values";
  case HazardKind::tolerance: return "part of an iteration to a tolerance";
  case HazardKind::untested: return "used by code that the profile did not run";
  }
  return {};
}

} // namespace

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
  for (const Hazard &hazard : problem.hazards)
    if (hazard.kept)
      for (const UnitId unit : hazard.part.units) note(unit, describe_part(hazard.kind));
  return reasons;
}

} // namespace mixtune
