// The file is CBOR rather than JSON, which could not hold a source or a patch that is not UTF-8.
#include "tool/report/stored/stored_outcome.h"

#include "passes/model/stored/json.h"
#include "support/error.h"
#include "support/files.h"
#include "support/nesting.h"
#include "support/stored_format.h"
#include "tool/report/stored/stored_vector.h"
#include "tool/results/judge/json_forms.h"

template <class T> struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json &out, const std::optional<T> &value) { out = value ? json(*value) : json(); }
  static void from_json(const json &in, std::optional<T> &value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

namespace mixtune {

using nlohmann::json;

// A field that an older file lacks keeps its default.
// NOLINTBEGIN: the library's macros
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SpeedupInterval, median, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TimingConditions, control, control_rounds, others, waiting, set_aside,
                                                widened_for_control, widened_for_load)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(MergedFormats, before, after, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BuildVariant, flags, command, program)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PeakMemory, original, tuned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CheckResult, input, holdout, comparison)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(InputSummary, description, holdout, joined)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(UnitFindings, group, time_share, smallest, largest, evidence,
                                                for_accuracy, computed_narrow, lost_in_fp16, fp16_scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(UnitFlow, from, to, weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrialSummary, vector, phase, at_seconds, passed, failure, excess,
                                                speedup, predicted, memory_ratio)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SearchSummary, strategy, hardware, seed, proposed, filtered, executed,
                                                filter_probes, filter_misses, seconds, external_seconds, stopped,
                                                ceiling, emulated, not_emulated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ErrorShare, units, in_patch, by_check)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NeighbourSummary, passed, runs, low, confidence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LeftOut, check, place, label, reason, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Advice, text, configuration, topic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Risk, kind, variables, file, line, text, remedy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CostlyPin, variable, file, line, reason, predicted, remedy, time_share,
                                                paste)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ErrorGrowth, measure, smallest, largest, exponent, limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Reach, inputs, profiled, changed_statements, statements_run, growth,
                                                unrun, cleared_hazards)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ArithmeticChange, kind, file, line, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Shift, exponent, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(HeldRange, input, number, value, from, to, fails_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Outcome, remarks, risks, reach, sources, vector, patch, reason, speedup,
                                                confidence, timed_pairs, original_seconds, tuned_seconds, timer, inputs,
                                                checks, neighbours, left_out, unchecked, warnings, search, units, flows,
                                                trials, build, project_arguments, objective, widened, predicted_speedup,
                                                memory, error_budget, costly_pins, conditions, program, check_arguments,
                                                switch_macro, merged, ensemble_runs, float_build, other_way, holds_for,
                                                not_stretched, larger_input, shifts, transformations, speedup_in_double)
// NOLINTEND

namespace {

/// Of the body. The model inside it has a format of its own.
StoredFormat<json> outcome_format() { return {.name = "an outcome", .upgrades = {}}; }

constexpr std::string_view file_name = "outcome.cbor";
constexpr const char *tune_again = "run 'mixtune tune', which takes up the trials that it has stored";

Error damaged(const std::filesystem::path &path) { return {Status::usage, "is damaged", path.string(), tune_again}; }

} // namespace

void store_outcome(const Outcome &outcome, const std::filesystem::path &folder) {
  const Model &model = outcome.model;
  json stored = outcome;
  Model kept{.files = model.files, .variables = model.variables, .units = model.units};
  std::ranges::copy_if(model.nodes, std::back_inserter(kept.nodes),
                       [](const Node &node) { return node.variable != none; });
  stored["model"] = to_json(kept);
  std::string body;
  json::to_cbor(stored, body);
  // The reports trust its indices, so it carries a hash.
  std::string bytes;
  json::to_cbor({{"format", outcome_format().version()},
                 {"hash", hash_text(body)},
                 {"body", json::binary({body.begin(), body.end()})}},
                bytes);
  write_file(folder / file_name, bytes);
}

Outcome load_outcome(const std::filesystem::path &folder) {
  const std::filesystem::path path = folder / file_name;
  if (!std::filesystem::exists(path))
    throw Error(Status::usage, "holds no finished search to report on", folder.string(),
                "run 'mixtune tune' first, or name its folder with --out");
  try {
    const json file = json::from_cbor(shallow_cbor(read_file(path), path));
    outcome_format().require_known(file.at("format"), path.string(), tune_again);
    const std::string body(file.at("body").get_binary().begin(), file.at("body").get_binary().end());
    if (file.at("hash") != hash_text(body)) throw damaged(path);
    json stored = json::from_cbor(shallow_cbor(body, path));
    outcome_format().upgrade(stored, file.at("format"), path.string(), tune_again);
    Outcome outcome = stored;
    outcome.model = parse_model_excerpt(stored.at("model").get<std::string>(), path.string());
    return outcome;
  } catch (const json::exception &) {
    throw damaged(path);
  }
}

} // namespace mixtune
