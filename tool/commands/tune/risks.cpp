#include "tool/commands/tune/risks.h"

#include "ga/polish/safeguards.h"
#include "ga/widen/wide_view.h"
#include "passes/dataflow/hazards/instruments.h"
#include "support/text.h"
#include "tool/commands/tune/error_growth.h"

#include <algorithm>
#include <fmt/format.h>
#include <functional>

namespace mixtune {
namespace {

Risk word_risk(const Problem &problem, const Vector &vector, bool can_keep, const ExposedCause &cause) {
  const Model &model = problem.model;
  const Hazard &hazard = *cause.worst;
  const Place &place = model.nodes[hazard.node].place;
  Risk risk{.kind = std::string(to_string(hazard.kind)),
            .file = place.file == none ? "" : model.files[place.file].path,
            .line = place.line,
            .text = hazard.text,
            .remedy = "hold out " + hazard.remedy};
  if (cause.lines.size() > 1)
    risk.text += fmt::format(" (and the like on {})", counted(cause.lines.size() - 1, "more line"));
  for (const VariableId variable : cause.variables) risk.variables.push_back(model.variables[variable].id);
  if (!can_keep || is_stuck(problem, hazard.part)) return risk;

  std::vector<VariableId> narrowed;
  std::ranges::copy_if(cause.variables, std::back_inserter(narrowed), [&](VariableId variable) {
    const UnitId unit = model.variables[variable].unit;
    return vector[unit] != model.units[unit].original;
  });
  if (narrowed.size() == 1) risk.remedy += fmt::format(", or list {} under 'keep'", model.variables[narrowed[0]].id);
  if (narrowed.size() > 1) risk.remedy += ", or list its variables under 'keep'";
  return risk;
}

/// A statement counts once, however many copies of its function there are.
void count_changed_statements(const Model &model, const Weights &weights, const Vector &vector, Reach &reach) {
  const Formats formats = resolve(model, vector);
  const std::vector<NodeId> roots = find_roots(model);
  std::map<Place, bool> ran;
  for (const NodeId n : model.nodes.ids())
    if (const Node &root = model.nodes[roots[n]]; root.instance != none && formats.nodes[n] != model.nodes[n].original)
      ran[root.place] |= weights.nodes[roots[n]].count > 0;
  reach.changed_statements = static_cast<int>(ran.size());
  reach.statements_run = static_cast<int>(std::ranges::count_if(ran, [](const auto &each) { return each.second; }));
}

} // namespace

std::vector<Hazard> weigh_hazards(const Project &project, const Problem &problem) {
  const Config &config = project.config();
  std::vector<Hazard> hazards = find_instruments(problem.model, project.sources(), bounded_labels(config.checks));
  std::ranges::move(find_hazards(problem.model, problem.weights), std::back_inserter(hazards));
  // What a narrow program does in code that did not run is its authors' choice, and no patch's doing.
  if (problem.origin != nullptr) std::erase_if(hazards, std::mem_fn(&Hazard::unrun));
  choose_safeguards(problem, config.search.min_gain, project.unpinned(), hazards);
  return hazards;
}

void add_risks(const Config &config, InputSet &inputs, const Problem &problem, Outcome &outcome) {
  if (!outcome.is_tuned()) return;
  Reach &reach = outcome.reach.emplace();
  const Formats formats = resolve(problem.model, outcome.vector);
  std::vector<Hazard> accepted;
  std::set<Place> unrun;
  for (const Hazard &hazard : problem.hazards) {
    if (!is_exposed(problem.model, hazard, formats)) continue;
    if (hazard.kind == HazardKind::untested)
      unrun.insert(problem.model.nodes[hazard.node].place);
    else if (hazard.cleared)
      ++reach.cleared_hazards;
    else
      accepted.push_back(hazard);
  }
  for (const Place &place : unrun) reach.unrun.push_back(describe(problem.model, place));
  for (const ExposedCause &cause : find_exposed_causes(problem.model, accepted, outcome.vector))
    outcome.risks.push_back(word_risk(problem, outcome.vector, !config.search.widen, cause));

  reach.profiled = has_values(problem.weights);
  if (reach.profiled)
    count_changed_statements(config.search.widen ? outcome.model : problem.model, problem.weights, outcome.vector,
                             reach);
  std::map<int, SizedInput> tried;
  for (const CheckResult &result : outcome.checks) {
    if (result.input >= std::ssize(config.inputs)) continue;
    const SizedInput first{config.inputs[result.input], inputs.baseline(result.input).seconds()};
    double &error = tried.try_emplace(result.input, first).first->second.error;
    error = std::max(error, excess(result.comparison));
  }
  reach.inputs = static_cast<int>(tried.size());
  std::vector<SizedInput> sized;
  sized.reserve(tried.size());
  for (const auto &[input, each] : tried) sized.push_back(each);
  reach.growth = fit_error_growth(sized);
}

} // namespace mixtune
