#include "tool/commands/tune/findings.h"

#include "ga/explain/pin_gains.h"
#include "ga/packing.h"
#include "passes/dataflow/groups.h"
#include "support/words.h"
#include "tool/commands/tune/risks.h"
#include "tool/measure/timing/statistics.h"
#include "tool/report/pin_advice.h"
#include "tool/results/judge/blockers.h"
#include "tool/results/select/unchecked.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

template <class T> void append(std::vector<T> &list, const std::vector<T> &more) {
  list.insert(list.end(), more.begin(), more.end());
}

void add_winner(const Confirmation &winner, Outcome &outcome) {
  outcome.vector = winner.vector;
  outcome.patch = winner.patch;
  outcome.checks = winner.checks;
  if (std::ranges::all_of(winner.checks, is_unmoved, &CheckResult::comparison))
    outcome.warnings.push_back({"the patch changes no digit of the numbers that are compared; see whether the checks "
                                "select the program's results"});
  if (const std::string unread = describe_unreadable(outcome.model.configurations);
      !unread.empty() && !winner.patch.empty())
    outcome.warnings.push_back({outcome.is_opt_in() ? fmt::format("with {}, {}", opt_in_flag, unread) : unread});
  for (const std::string &warning : winner.warnings) outcome.warnings.push_back({warning});
  if (!winner.speedup) return;
  outcome.speedup = winner.speedup->interval;
  outcome.timed_pairs = winner.speedup->pairs;
  outcome.original_seconds = winner.speedup->original_seconds;
  outcome.tuned_seconds = winner.speedup->tuned_seconds;
  outcome.timer = winner.timer;
  if (winner.speedup->conditions.widened_for_load > 1)
    outcome.warnings.push_back({"the machine was busy while the patch was timed, which can change a speedup; its "
                                "interval was widened, and a quiet machine would give a surer figure"});
  if (winner.speedup->timer_distrusted)
    outcome.warnings.push_back(
        {"the program's own timer shows a saving that its whole runs do not, so the speedup is that of whole runs"});
}

void add_inputs(InputSet &inputs, Outcome &outcome) {
  outcome.inputs = inputs.summaries();
  for (int input = 0; input < inputs.size(); ++input) {
    if (!inputs.has_baseline(input)) continue;
    const Baseline &baseline = inputs.baseline(input);
    if (inputs.stretched(input) != nullptr) continue;
    append(outcome.left_out, baseline.reference().left_out());
    append(outcome.warnings, baseline.warnings());
    outcome.unchecked.merge(baseline.reference().unchecked());
    if (outcome.is_tuned()) continue;
    for (const Comparison &comparison : baseline.own_comparisons())
      outcome.checks.push_back({.input = input, .holdout = inputs.is_held_out(input), .comparison = comparison});
  }
}

void add_units(const Problem &problem, const SearchOptions &options, const SearchResult &result, Outcome &outcome) {
  const Groups groups = find_groups(problem.model, problem.weights);
  const std::vector<ValueRange> ranges = unit_ranges(problem.model, problem.weights);
  // What passed before an input joined the search has not passed that input.
  Measurements current{.emulations = result.emulations, .contributions = result.contributions};
  for (int t = 0; t < std::ssize(result.trials); ++t)
    if (t >= result.earlier || result.trials[t].trial.status != TrialStatus::passed)
      current.trials.push_back(result.trials[t]);
  const std::vector<Evidence> evidence = explain(problem, options, current, outcome.vector);
  for (std::size_t u = 0; u < evidence.size(); ++u) {
    UnitFindings &unit = outcome.units.emplace_back(UnitFindings{.group = groups.of_unit[u],
                                                                 .time_share = evidence[u].time_share,
                                                                 .evidence = evidence[u].reason,
                                                                 .for_accuracy = evidence[u].for_accuracy,
                                                                 .computed_narrow = evidence[u].computed_narrow,
                                                                 .lost_in_fp16 = evidence[u].lost_in_fp16});
    if (evidence[u].scale_exponent) unit.fp16_scale = std::ldexp(1, *evidence[u].scale_exponent);
    if (ranges[u].samples > 0) unit.largest = ranges[u].largest;
    if (ranges[u].smallest > 0) unit.smallest = ranges[u].smallest;
  }
  for (const Flow &flow : find_flows(problem.model, problem.weights))
    outcome.flows.push_back({flow.from, flow.to, flow.count});
}

ErrorShare to_share(const Contribution &contribution, bool in_patch) {
  return {.units = contribution.units, .in_patch = in_patch, .by_check = contribution.trial.errors};
}

void add_error_budget(const Conclusion &conclusion, const SearchEvaluator &evaluator, Outcome &outcome) {
  for (const Contribution &each : conclusion.error_budget) outcome.error_budget.push_back(to_share(each, true));
  const std::vector<Contribution> &measured = conclusion.search.contributions;
  const auto is_narrowed = [&](UnitId unit) { return outcome.vector[unit] != outcome.model.units[unit].original; };
  for (const Contribution &each : outcome.widened ? std::span<const Contribution>() : measured) {
    const bool is_divided = std::ranges::any_of(measured, [&](const Contribution &other) {
      return other.units.size() < each.units.size() && other.trial.error > 1 &&
             std::ranges::includes(each.units, other.units);
    });
    if (!is_divided && !std::ranges::all_of(each.units, is_narrowed))
      outcome.error_budget.push_back(to_share(each, false));
  }
  outcome.search.emulated = evaluator.emulated();
  outcome.search.not_emulated = evaluator.emulation_obstacle();
  if (packs(outcome.model, outcome.vector) && outcome.search.not_emulated.empty())
    outcome.search.not_emulated = "the emulator has no 16-bit formats";
}

std::string phase_name(Phase phase) {
  if (phase == Phase::audit) return "audit";
  return phase == Phase::restore ? "restore" : "search";
}

void add_trials(const SearchResult &result, SearchEvaluator &evaluator, Outcome &outcome) {
  for (const auto &[vector, trial, phase, predicted_cost] : result.trials) {
    const TrialNotes &notes = evaluator.notes()[vector];
    TrialSummary &summary = outcome.trials.emplace_back(TrialSummary{.vector = vector,
                                                                     .phase = phase_name(phase),
                                                                     .at_seconds = notes.at_seconds,
                                                                     .passed = trial.status == TrialStatus::passed,
                                                                     .failure = notes.failure,
                                                                     .predicted = 1 / predicted_cost});
    if (summary.passed || trial.status == TrialStatus::inaccurate) summary.excess = trial.error;
    if (trial.cost) summary.speedup = 1 / *trial.cost;
  }
}

/// A program that ends by itself with another status has judged its own result.
void name_own_check(Outcome &outcome) {
  const auto judged = std::ranges::find_if(outcome.trials, [](const TrialSummary &trial) {
    return trial.failure.find("exited with status") != std::string::npos;
  });
  if (outcome.reason == no_candidate_ran && judged != outcome.trials.end())
    outcome.reason =
        fmt::format("no candidate that could gain time passed the program's own check; trial {} {}",
                    judged - outcome.trials.begin(), judged->failure.substr(judged->failure.find("exited")));
}

void add_search_pins(const SearchEvaluator &evaluator, Outcome &outcome) {
  for (const auto &[index, pin] : evaluator.pins()) {
    Unit &unit = outcome.model.units[index];
    if (outcome.vector[index] != unit.original) continue;
    const Variable &variable = outcome.model.variables[unit.variables.front()];
    unit.pin = pin;
    outcome.warnings.push_back({fmt::format("{}: '{}' was pinned during the search: {}",
                                            describe(outcome.model, pin.place), variable.name, pin.reason)});
  }
}

void add_costly_pins(const Problem &problem, const SearchOptions &options, const SearchConfig &search,
                     Outcome &outcome) {
  const std::vector<PinGain> gains =
      find_pin_gains(problem, !outcome.is_tuned() ? std::nullopt : std::optional(options.min_gain));
  for (const PinGain &gain : gains) outcome.costly_pins.push_back(advise_on_pin(problem.model, gain, search));
  const bool any_gain =
      std::ranges::any_of(gains, [&](const PinGain &gain) { return gain.speedup >= std::max(options.min_gain, 1.1); });
  if (!outcome.is_tuned() && any_gain && early_verdict(problem).best_speedup < options.min_gain)
    outcome.reason = "what takes the time is pinned";
}

std::string name_program(const BuildConfig &build, const Model &model) {
  if (!build.program.empty()) return std::filesystem::path(build.program).filename();
  const auto entry = std::ranges::find(model.functions, "main", &Function::name);
  return entry == model.functions.end() || entry->place.file == none ? build.sources.front()
                                                                     : model.files[entry->place.file].path;
}

std::string describe_build(const BuildConfig &build) {
  if (!build.added_flags.empty())
    return fmt::format("{}, with {} given to its compilers", build.command, quote_words(build.added_flags));
  if (!build.command.empty()) return build.command;
  std::vector<std::string> words{build.compiler};
  append(words, build.sources);
  append(words, build.flags);
  return quote_words(words);
}

} // namespace

Outcome gather_findings(const Project &project, InputSet &inputs, SearchEvaluator &evaluator, const Problem &problem,
                        const SearchOptions &options, const Conclusion &conclusion,
                        const std::optional<BuildVariant> &float_build) {
  const std::vector<Check> &checks = project.config().checks;
  if (conclusion.winner && !conclusion.winner->unseen.source.empty())
    throw blind_check(checks[0], conclusion.winner->unseen);
  const SearchResult &result = conclusion.search;
  Outcome outcome{.model = project.model(),
                  .sources = project.sources(),
                  .vector = original_vector(project.model()),
                  .reason = conclusion.winner ? "" : conclusion.reason,
                  .float_build = conclusion.winner ? float_build : std::nullopt,
                  .widened = widens(project),
                  .confidence = confidence_level,
                  .conditions = conclusion.conditions,
                  .neighbours = conclusion.neighbours,
                  .warnings = conclusion.warnings,
                  .holds_for = conclusion.holds_for,
                  .not_stretched = conclusion.not_stretched,
                  .larger_input = conclusion.larger_input,
                  .search = {.strategy = options.strategy,
                             .hardware = problem.hardware.name,
                             .seed = options.seed,
                             .proposed = result.proposed,
                             .filtered = result.filtered,
                             .executed = evaluator.executed(),
                             .filter_probes = result.audited,
                             .filter_misses = result.filter_misses,
                             .seconds = evaluator.seconds(),
                             .external_seconds = evaluator.external_seconds(),
                             .stopped = evaluator.has_budget() ? "max_candidates" : "budget"},
                  .program = name_program(project.config().build, project.model()),
                  .build = describe_build(project.config().build)};
  for (const Frame &frame : outcome.model.frames)
    for (const auto &[unit, shift] : frame.units)
      outcome.shifts[outcome.model.variables[outcome.model.units[unit].variables.front()].id] = shift;
  if (result.converged) outcome.search.stopped = "converged";
  if (conclusion.winner) add_winner(*conclusion.winner, outcome);
  for (const std::string &advice : project.link_advice(outcome.vector)) outcome.warnings.push_back({advice});
  if (!widens(project) && problem.objective != ObjectiveKind::memory)
    add_costly_pins(problem, options, project.config().search, outcome);
  add_inputs(inputs, outcome);
  add_units(problem, options, result, outcome);
  add_risks(project.config(), inputs, problem, outcome);
  add_trials(result, evaluator, outcome);
  name_own_check(outcome);
  add_search_pins(evaluator, outcome);
  add_error_budget(conclusion, evaluator, outcome);
  append(outcome.warnings, find_blockers(checks, evaluator.comparisons(), project.config().inputs));
  return outcome;
}

} // namespace mixtune
