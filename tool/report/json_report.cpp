// report.json. report.schema.json describes it, and a field once there stays.
#include "tool/report/formats.h"
#include "tool/report/rows.h"
#include "tool/results/ensemble/equivalence.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace mixtune {

namespace {

// It writes a number that is not finite as null.
using Json = nlohmann::ordered_json;

constexpr int report_format = 1;

Json or_null(const std::optional<double> &value) { return value ? Json(*value) : Json(); }
Json or_null(const std::string &text) { return text.empty() ? Json() : Json(text); }

template <class List, class Convert> Json each(const List &list, Convert convert) {
  Json array = Json::array();
  for (const auto &item : list) array.push_back(convert(item));
  return array;
}

Json check_json(const CheckResult &result) {
  const Comparison &comparison = result.comparison;
  Json worst;
  if (const std::optional<Difference> &number = comparison.worst)
    worst = {
        {"place", number->place}, {"label", number->label}, {"original", number->expected}, {"tuned", number->actual}};
  return {{"check", comparison.check},         {"input", result.input},
          {"holdout", result.holdout},         {"error", comparison.error},
          {"threshold", comparison.threshold}, {"passed", comparison.passed},
          {"compared", comparison.compared},   {"worst", worst}};
}

Json search_json(const SearchSummary &search) {
  return {{"strategy", search.strategy},
          {"seed", search.seed},
          {"proposed", search.proposed},
          {"filtered", search.filtered},
          {"executed", search.executed},
          {"emulated", search.emulated},
          {"not_emulated", or_null(search.not_emulated)},
          {"seconds", search.seconds},
          {"external_seconds", search.external_seconds},
          {"audited", search.filter_probes},
          {"filter_misses", search.filter_misses},
          {"hardware", search.hardware},
          {"stopped", search.stopped},
          {"predicted_ceiling", or_null(search.ceiling)}};
}

Json variable_json(const VariableRow &row) {
  const Variable &variable = *row.variable;
  return {{"id", variable.id},
          {"name", variable.name},
          {"file", row.file},
          {"line", variable.place.line},
          {"column", variable.place.column},
          {"kind", to_string(variable.kind)},
          {"unit", static_cast<int>(variable.unit)},
          {"group", row.findings.group},
          {"original", to_string(row.original)},
          {"format", to_string(row.format)},
          {"computed_narrow", row.findings.computed_narrow},
          {"pinned", row.pin != nullptr ? Json(row.pin->reason) : Json()},
          {"evidence", or_null(row.findings.evidence)},
          {"time_share", row.findings.time_share},
          {"smallest", or_null(row.findings.smallest)},
          {"largest", or_null(row.findings.largest)},
          {"lost_in_fp16", or_null(row.findings.lost_in_fp16)},
          {"fp16_scale", or_null(row.findings.fp16_scale)}};
}

Json trials_json(const Outcome &outcome) {
  const std::vector<bool> front = find_front(outcome.trials);
  Json trials = Json::array();
  for (const TrialSummary &trial : outcome.trials)
    trials.push_back({{"trial", trials.size()},
                      {"phase", trial.phase},
                      {"seconds", trial.at_seconds},
                      {"changed", count_changes(outcome.model, trial.vector)},
                      {"passed", trial.passed},
                      {"failure", or_null(trial.failure)},
                      {"error_ratio", or_null(trial.excess)},
                      {"speedup", or_null(trial.speedup)},
                      {"predicted_speedup", or_null(trial.predicted)},
                      {"memory_ratio", or_null(trial.memory_ratio)},
                      {"front", static_cast<bool>(front[trials.size()])},
                      {"chosen", outcome.is_tuned() && trial.vector == outcome.vector}});
  return trials;
}

Json timing_json(const Outcome &outcome) {
  if (!outcome.is_tuned() || outcome.predicted_speedup) return {};
  return {{"confidence", outcome.confidence},
          {"pairs", outcome.timed_pairs},
          {"original_seconds", outcome.original_seconds},
          {"tuned_seconds", outcome.tuned_seconds},
          {"timer", outcome.timer}};
}

Json conditions_json(const std::optional<TimingConditions> &conditions) {
  if (!conditions) return {};
  return {{"control",
           {{"median", conditions->control.median},
            {"low", conditions->control.low},
            {"high", conditions->control.high},
            {"rounds", conditions->control_rounds},
            {"widened_by", conditions->widened_for_control}}},
          {"load",
           {{"others", or_null(conditions->others)},
            {"waiting", conditions->waiting},
            {"pairs_set_aside", conditions->set_aside},
            {"widened_by", conditions->widened_for_load}}}};
}

Json speedup_json(const Outcome &outcome) {
  if (outcome.predicted_speedup) return {};
  const SpeedupInterval speedup = !outcome.is_tuned() ? SpeedupInterval{} : outcome.speedup;
  return {{"median", speedup.median}, {"low", speedup.low}, {"high", speedup.high}};
}

Json prediction_json(const Outcome &outcome) {
  if (!outcome.predicted_speedup) return {};
  return {{"hardware", outcome.search.hardware}, {"speedup", *outcome.predicted_speedup}};
}

Json memory_json(const std::optional<PeakMemory> &peak) {
  if (!peak) return {};
  return {{"original_bytes", peak->original}, {"tuned_bytes", peak->tuned}};
}

Json neighbours_json(const std::optional<NeighbourSummary> &sample) {
  if (!sample) return {};
  return {{"passed", sample->passed}, {"runs", sample->runs}, {"low", sample->low}, {"confidence", sample->confidence}};
}

Json input_json(const InputSummary &input) {
  return {{"description", input.description}, {"holdout", input.holdout && !input.joined}, {"joined", input.joined}};
}

Json left_out_json(const LeftOut &entry) {
  return {{"check", entry.check},
          {"place", entry.place},
          {"label", entry.label},
          {"reason", entry.reason},
          {"count", entry.count}};
}

Json warning_json(const Advice &warning) {
  return {{"text", warning.text}, {"configuration", or_null(warning.configuration)}};
}

Json costly_pin_json(const CostlyPin &pin) {
  return {{"variable", pin.variable},     {"file", pin.file},           {"line", pin.line},
          {"reason", pin.reason},         {"predicted", pin.predicted}, {"remedy", pin.remedy},
          {"time_share", pin.time_share}, {"paste", pin.paste}};
}

Json risk_json(const Risk &risk) {
  return {{"kind", risk.kind}, {"variables", risk.variables}, {"file", risk.file},
          {"line", risk.line}, {"text", risk.text},           {"remedy", risk.remedy}};
}

Json transformation_json(const ArithmeticChange &change) {
  return {{"kind", change.kind}, {"file", change.file}, {"line", change.line}, {"text", change.text}};
}

Json configuration_json(const Configuration &configuration) {
  return {{"name", configuration.name}, {"parsed", configuration.kind != ConfigurationKind::unreadable}};
}

Json in_double_json(const std::optional<SpeedupInterval> &speedup) {
  return speedup ? Json{{"median", speedup->median}, {"low", speedup->low}, {"high", speedup->high}} : Json();
}

Json error_budget_json(const Outcome &outcome) {
  const Model &model = outcome.model;
  return each(outcome.error_budget, [&](const ErrorShare &part) {
    Json ids = Json::array();
    for (const UnitId unit : part.units)
      for (const VariableId variable : model.units[unit].variables) ids.push_back(model.variables[variable].id);
    return Json{{"variables", ids}, {"in_patch", part.in_patch}, {"error_ratios", part.by_check}};
  });
}

Json float_build_json(const std::optional<BuildVariant> &variant) {
  if (!variant) return {};
  return {{"flags", variant->flags}, {"command", or_null(variant->command)}, {"program", or_null(variant->program)}};
}

Json ensemble_json(int runs) {
  return runs == 0 ? Json() : Json{{"runs", runs}, {"unseen_fault_rate", unseen_fault_rate(runs)}};
}

Json reach_json(const std::optional<Reach> &reach) {
  if (!reach) return {};
  Json growth;
  if (const std::optional<ErrorGrowth> &fit = reach->growth)
    growth = {{"measure", fit->measure},
              {"smallest", fit->smallest},
              {"largest", fit->largest},
              {"exponent", fit->exponent},
              {"extrapolated_limit", or_null(fit->limit)}};
  return {{"inputs", reach->inputs},
          {"profiled", reach->profiled},
          {"changed_statements", reach->changed_statements},
          {"statements_run", reach->statements_run},
          {"unrun", reach->unrun},
          {"cleared_hazards", reach->cleared_hazards},
          {"growth", growth}};
}

Json held_range_json(const HeldRange &range) {
  // A count reads best as an integer.
  const auto number = [](double value) {
    return value == std::trunc(value) && std::abs(value) < 1e15 ? Json(static_cast<std::int64_t>(value)) : Json(value);
  };
  return {{"input", range.input},         {"number", range.number},
          {"value", number(range.value)}, {"from", number(range.from)},
          {"to", number(range.to)},       {"fails_at", range.fails_at ? number(*range.fails_at) : Json()}};
}

} // namespace

std::string json_report(const Outcome &outcome) {
  const bool tuned = outcome.is_tuned();
  const Json report = {{"format", report_format},
                       {"outcome", tuned ? "tuned" : "unchanged"},
                       {"reason", tuned ? Json() : Json(outcome.reason)},
                       {"objective", outcome.objective},
                       {"widened", outcome.widened},
                       {"merged_vectors", outcome.merged.files},
                       {"ensemble", ensemble_json(outcome.ensemble_runs)},
                       {"speedup", speedup_json(outcome)},
                       {"prediction", prediction_json(outcome)},
                       {"memory", memory_json(outcome.memory)},
                       {"timing", timing_json(outcome)},
                       {"conditions", conditions_json(outcome.conditions)},
                       {"build", outcome.build},
                       {"build_with", outcome.build_with().value_or(BuildVariant()).flags},
                       {"float_build", float_build_json(outcome.float_build)},
                       {"other_way", or_null(outcome.other_way)},
                       {"inputs", each(outcome.inputs, input_json)},
                       {"checks", each(outcome.checks, check_json)},
                       {"neighbours", neighbours_json(outcome.neighbours)},
                       {"left_out", each(distinct_left_out(outcome.left_out), left_out_json)},
                       {"unchecked", outcome.unchecked},
                       {"warnings", each(distinct_warnings(outcome.warnings), warning_json)},
                       {"holds_for", each(outcome.holds_for, held_range_json)},
                       {"not_stretched", or_null(outcome.not_stretched)},
                       {"larger_input", or_null(outcome.larger_input)},
                       {"configurations", each(outcome.model.configurations, configuration_json)},
                       {"transformations", each(outcome.transformations, transformation_json)},
                       {"speedup_in_double", in_double_json(outcome.speedup_in_double)},
                       {"risks", each(outcome.risks, risk_json)},
                       {"costly_pins", each(outcome.costly_pins, costly_pin_json)},
                       {"error_budget", error_budget_json(outcome)},
                       {"reach", reach_json(outcome.reach)},
                       {"search", search_json(outcome.search)},
                       {"variables", each(variable_rows(outcome), variable_json)},
                       {"trials", trials_json(outcome)}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace mixtune
