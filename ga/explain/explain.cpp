// Says why each unit has its format. A reason cites a measurement, or says that it is an estimate.
#include "ga/explain/widening.h"
#include "ga/genome.h"
#include "ga/packing.h"
#include "ga/predict/error_model.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>

namespace mixtune {
namespace {

constexpr std::size_t most_trials_weighed = 60;
constexpr double notable_share = 0.001;
constexpr double notable_risk = 0.3;

std::string describe(Weakness weakness, const ValueRange &range) {
  switch (weakness) {
  case Weakness::cancellation: return "a subtraction further on cancels most of its digits";
  case Weakness::long_sum: return "it accumulates a long sum";
  case Weakness::large_integers: return "it holds exact integers that are too large for fp32";
  case Weakness::overflow: return fmt::format("it reaches {:.2g}, which overflows fp32", range.largest);
  case Weakness::underflow: return fmt::format("it never exceeds {:.2g}, which underflows fp32", range.largest);
  default: return {};
  }
}

/// What the trials that narrowed one unit showed.
struct Tally {
  int tried = 0;
  int passed = 0;
  double least_error = INFINITY;
  bool unbuildable = false;
  bool passed_emulated = false;
  const Contribution *contribution = nullptr; ///< The one with the fewest other units.
};

std::string describe_failures(const Tally &tally) {
  const std::string which = tally.tried == 1 ? "the one candidate that narrowed it"
                                             : fmt::format("all {} candidates that narrowed it", tally.tried);
  if (!std::isfinite(tally.least_error)) return which + " gave no usable result";
  return fmt::format("{} failed, by {}{:.3g} times the threshold", which, tally.tried == 1 ? "" : "at least ",
                     tally.least_error);
}

std::string describe(const Contribution &contribution) {
  const Trial &trial = contribution.trial;
  const std::size_t others = contribution.units.size() - 1;
  const std::string company =
      others == 0 ? "by itself" : fmt::format("with {} other{}", others, others == 1 ? "" : "s");
  if (trial.errors.empty()) return fmt::format("emulated as fp32 {}, it gave no usable result", company);
  const auto check = std::ranges::max_element(trial.errors) - trial.errors.begin();
  if (!std::isfinite(trial.error)) return fmt::format("emulated as fp32 {}, it failed check {}", company, check);
  return fmt::format("emulated as fp32 {}, it erred by {:.3g} times the threshold of check {}", company,
                     trial.errors[check], check);
}

Evidence why_wide(const Tally &tally, std::string weakness, double share, double risk, std::string_view cost) {
  if (tally.unbuildable) return {share, "narrowing it breaks the build, or changes what the program means"};
  const bool cleared = tally.passed > 0 || tally.passed_emulated;
  if (!weakness.empty()) weakness = "the profile suggests that " + weakness;
  if (const Contribution *measured = tally.contribution;
      !cleared && measured != nullptr && (share >= notable_share || measured->units.size() == 1))
    return {share, (risk > notable_risk && !weakness.empty() ? weakness + "; " : "") + describe(*measured), true};
  const std::string failures = tally.tried > 0 && !cleared ? describe_failures(tally) : "";
  if (!cleared && risk > notable_risk && !weakness.empty())
    return {share, weakness + (failures.empty() ? " (an estimate)" : "; " + failures), true};
  if (!failures.empty() && share >= notable_share) return {share, failures, true};
  if (share < notable_share) return {share, fmt::format("it takes too little {} to matter (an estimate)", cost)};
  if (tally.passed > 0)
    return {share, fmt::format("it passed as fp32 on the search's inputs, but gained no {} that counts", cost)};
  if (const Contribution *measured = tally.contribution; measured != nullptr && measured->trial.error <= 1)
    return {share, describe(*measured) + ", but beside the patch it was estimated to gain nothing that passes"};
  return {share, "narrowing it was estimated to gain nothing that passes"};
}

std::string why_changed(const Unit &unit, Format format, double share, std::string_view cost) {
  if (is_compute(unit))
    return format == Format::fp64 ? "its arithmetic stays wide while its operands narrow"
                                  : "literals or wide operands would otherwise keep its arithmetic in fp64";
  if (share < notable_share) return "it passes the checks, and narrowing it saves conversions or edits";
  return fmt::format("it passes the checks, and takes about {:.2g}% of the {}", std::min(99.0, 100 * share), cost);
}

std::vector<Tally> tally_trials(const Model &model, const Measurements &measured) {
  std::vector<Tally> tallies(model.units.size());
  for (const Contribution &contribution : measured.contributions)
    for (const UnitId unit : contribution.units)
      if (const Contribution *&known = tallies[unit].contribution;
          known == nullptr || contribution.units.size() < known->units.size())
        known = &contribution;
  for (const TrialRecord &record : measured.emulations)
    if (record.trial.status == TrialStatus::passed)
      for (const UnitId u : model.units.ids())
        tallies[u].passed_emulated |= record.vector[u] != model.units[u].original;
  for (const TrialRecord &record : measured.trials) {
    const Trial &trial = record.trial;
    for (const UnitId unit : trial.pinned) tallies[unit].unbuildable = true;
    if (trial.status != TrialStatus::passed && packs(model, record.vector)) continue;
    if (trial.status == TrialStatus::unbuildable) continue;
    // A unit that fails by itself takes the blame from those that were narrowed beside it.
    const auto is_culprit = [&](UnitId u) {
      const Contribution *measured = tallies[u].contribution;
      return record.vector[u] != model.units[u].original && measured != nullptr && measured->units.size() == 1 &&
             measured->trial.error > 1;
    };
    const bool is_explained = trial.status != TrialStatus::passed && std::ranges::any_of(model.units.ids(), is_culprit);
    for (const UnitId u : model.units.ids()) {
      if (record.vector[u] == model.units[u].original || (is_explained && !is_culprit(u))) continue;
      ++tallies[u].tried;
      if (trial.status == TrialStatus::passed) ++tallies[u].passed;
      if (trial.status == TrialStatus::inaccurate)
        tallies[u].least_error = std::min(tallies[u].least_error, trial.error);
    }
  }
  return tallies;
}

/// For what is no wider than fp32 to begin with, and has no other reason.
void explain_floats(const Problem &problem, std::vector<Evidence> &evidence) {
  for (const UnitId u : problem.model.units.ids()) {
    const Unit &unit = problem.model.units[u];
    if (!is_tunable(unit) || is_compute(unit) || !evidence[u].reason.empty()) continue;
    if (is_packed(unit.original))
      evidence[u].reason = "no format is narrower";
    else if (packed_formats(problem).empty())
      evidence[u].reason = "'formats' lists nothing narrower";
    else
      evidence[u].reason = unit.packable ? "16 bits were estimated to gain nothing here"
                                         : "16 bits are only for buffers whose every use can be converted";
  }
}

/// How much faster than `chosen` the best trial ran that passed with the hazard narrowed. Zero if there was none.
double measured_gain(const Model &model, const Hazard &hazard, std::span<const TrialRecord> trials,
                     const Vector &chosen) {
  const auto own = std::ranges::find(trials, chosen, &TrialRecord::vector);
  if (own == trials.end() || !own->trial.cost || is_exposed(model, hazard, resolve(model, chosen))) return 0;
  double gain = 0;
  for (const TrialRecord &record : trials.last(std::min(trials.size(), most_trials_weighed)))
    if (record.trial.status == TrialStatus::passed && record.trial.cost &&
        is_exposed(model, hazard, resolve(model, record.vector)))
      gain = std::max(gain, *own->trial.cost / *record.trial.cost);
  return gain;
}

/// A hazard is the reason for all that it keeps wide. The worst one speaks.
void explain_safeguards(const Problem &problem, std::span<const TrialRecord> trials, const Vector &chosen,
                        std::vector<Evidence> &evidence) {
  constexpr double notable_gain = 1.005;
  const Model &model = problem.model;
  const std::vector<NodeId> roots = find_roots(model);
  std::set<UnitId> explained;
  for (const Hazard &hazard : problem.hazards) {
    if (!hazard.kept && hazard.concern != Concern::likely) continue;
    const double gain = hazard.kept ? hazard.unpin_gain : measured_gain(model, hazard, trials, chosen);
    if (gain == 0) continue;
    std::set<UnitId> units = hazard.part.units;
    for (const NodeId operation : hazard.part.operations)
      if (const UnitId compute = model.nodes[roots[operation]].compute; compute != none) units.insert(compute);
    std::string reason = "code that the profiled input did not run uses it";
    if (hazard.kind != HazardKind::untested)
      reason = fmt::format("a hazard at {}: {}; {} {} to gain {}", describe(model, model.nodes[hazard.node].place),
                           hazard.text, hazard.unpinned ? "narrowing it" : "'unpin'",
                           hazard.kept && !hazard.gain_measured ? "is predicted" : "was measured",
                           gain < notable_gain ? "nothing" : fmt::format("{:.0f}%", 100 * (gain - 1)));
    for (const UnitId each : units)
      if (const UnitId unit = leader(model, each);
          is_tunable(model.units[unit]) && chosen[unit] == Format::fp64 && explained.insert(unit).second) {
        evidence[unit].reason = reason;
        evidence[unit].for_accuracy = hazard.kind != HazardKind::untested;
      }
  }
}

/// A variable that is cast to float wherever it is used has kept only its storage.
void explain_casts(const Problem &problem, const Vector &chosen, std::vector<Evidence> &evidence) {
  const Model &model = problem.model;
  const Formats formats = resolve(model, chosen);
  std::map<UnitId, std::set<bool>> is_narrow;
  for (const Node &node : model.nodes)
    if (node.op == Op::load && formats.units[node.unit] == Format::fp64 && node.parent != none &&
        is_arithmetic(model.nodes[node.parent].op))
      is_narrow[leader(model, node.unit)].insert(formats.nodes[node.parent] != Format::fp64);
  for (const auto &[unit, uses] : is_narrow)
    if (std::string &reason = evidence[unit].reason;
        uses.contains(true) && chosen[unit] == Format::fp64 && !reason.empty() && !evidence[unit].computed_narrow)
      reason = fmt::format("it is stored as fp64, but {} arithmetic on it is fp32; {}",
                           uses.contains(false) ? "some" : "all", reason);
}

/// Nor is a variable fp64 in more than name if all that is stored in it has been rounded to a narrower format.
void explain_narrow_values(const Model &model, const Vector &chosen, std::vector<Evidence> &evidence) {
  const Formats formats = resolve(model, chosen);
  std::map<UnitId, std::set<bool>> is_narrow;
  for (const NodeId n : model.nodes.ids())
    if (const Node &node = model.nodes[n]; node.parent != none && model.nodes[node.parent].op == Op::store &&
                                           node.op != Op::constant && model.nodes[node.parent].unit != none)
      is_narrow[leader(model, model.nodes[node.parent].unit)].insert(node.original == Format::fp64 &&
                                                                     formats.nodes[n] != Format::fp64);
  for (const auto &[unit, values] : is_narrow)
    if (Evidence &each = evidence[unit]; !values.contains(false) && chosen[unit] == Format::fp64) {
      each.computed_narrow = true;
      if (!each.reason.empty()) each.reason = "it is stored as fp64, but its value is computed in fp32; " + each.reason;
    }
}

void explain_calls(const Model &model, const Vector &chosen, std::vector<Evidence> &evidence) {
  for (const Call &call : model.calls)
    if (call.compute != none && chosen[leader(model, call.compute)] == Format::fp64)
      evidence[leader(model, call.compute)].reason =
          fmt::format("this call keeps {}() in fp64, since it is a hazard or did not run",
                      model.functions[model.instances[call.callee].function].name);
}

} // namespace

std::vector<Evidence> explain(const Problem &problem, const SearchOptions &options, const Measurements &measured,
                              const Vector &chosen) {
  const std::span<const TrialRecord> trials = measured.trials;
  if (problem.origin != nullptr) return explain_widening(problem, measured, chosen);
  const Model &model = problem.model;
  const CostModel cost(problem);
  const std::vector<Source> sources = find_sources(model, problem.weights);
  ErrorModel errors(sources, find_groups(model, problem.weights), options.tolerance);
  for (const TrialRecord &record : trials.last(std::min(trials.size(), most_trials_weighed)))
    if (!packs(model, record.vector))
      errors.observe(active_sources(sources, resolve(model, record.vector)), record.trial);
  for (const TrialRecord &record : measured.emulations)
    errors.observe(active_sources(sources, resolve(model, record.vector)), record.trial);
  errors.update();

  std::vector<Weakness> weaknesses(model.units.size());
  std::vector<double> risks(model.units.size());
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (sources[s].unit == none) continue;
    const UnitId unit = sources[s].units.front();
    weaknesses[unit] = std::max(weaknesses[unit], sources[s].weakness);
    risks[unit] = std::max(risks[unit], errors.burdens()[s]);
  }
  const std::vector<Tally> tallies = tally_trials(model, measured);
  const std::vector<ValueRange> ranges = unit_ranges(model, problem.weights);
  const std::string_view saved = problem.objective == ObjectiveKind::memory ? "memory" : "time";
  std::vector<Evidence> evidence;
  for (const UnitId u : model.units.ids()) {
    const Unit &unit = model.units[u];
    Evidence &each = evidence.emplace_back(Evidence{.time_share = cost.unit_shares()[u]});
    if (is_tunable(unit) && chosen[u] != unit.original)
      each.reason = why_changed(unit, chosen[u], each.time_share, saved);
    else if (can_narrow(unit))
      each = why_wide(tallies[u], describe(weaknesses[u], ranges[u]), each.time_share, risks[u], saved);
  }
  explain_packing(problem, cost, trials, chosen, evidence);
  explain_floats(problem, evidence);
  explain_safeguards(problem, trials, chosen, evidence);
  explain_narrow_values(model, chosen, evidence);
  explain_casts(problem, chosen, evidence);
  explain_calls(model, chosen, evidence);
  return evidence;
}

} // namespace mixtune
