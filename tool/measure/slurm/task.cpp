#include "tool/measure/slurm/task.h"

#include "support/error.h"
#include "support/files.h"
#include "support/nesting.h"
#include "tool/results/judge/json_forms.h"

/// An empty value is null.
template <class T> struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json &out, const std::optional<T> &value) { out = value ? json(*value) : json(); }
  static void from_json(const json &in, std::optional<T> &value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

namespace mixtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ConfigOptions, file, text, sources, flags, rel, abs, results, ignore_files, args,
                                   compiler, formats, budget, objective, max_slowdown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JoinedInputs, held_out, neighbours)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, directory, options, joined, link_flags, marked_edits, source_hashes,
                                   input_identities, edits, cost_to_beat, patch, patch_folder, opt_in_header,
                                   earlier_tries, wide_edits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, status, error, cost, cost_noise)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredTrial, trial, failure, comparisons, fingerprint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckResult, input, holdout, comparison)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Judgement, comparisons, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SpeedupInterval, median, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimingConditions, control, control_rounds, others, waiting, set_aside,
                                   widened_for_control, widened_for_load)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Speedup, interval, pairs, original_seconds, tuned_seconds, timer_distrusted,
                                   conditions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PeakMemory, original, tuned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnseenChange, source, obstacle, remedy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Confirmation, checks, failures, speedup, memory, timer, refusal, unseen, unsafe,
                                   warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskResult, node, trial, confirmation)

namespace {

constexpr int task_format = 8;

std::string to_bytes(nlohmann::json value) {
  value["format"] = task_format;
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

template <class T> T from_file(const std::filesystem::path &file) {
  try {
    const nlohmann::json value = nlohmann::json::from_cbor(shallow_cbor(read_file(file), file));
    if (value.at("format") == task_format) return value.get<T>();
  } catch (const nlohmann::json::exception &) {
    throw Error(Status::usage, "is damaged", file, "delete it, and run 'mixtune tune' again");
  }
  throw Error(Status::usage, "was written by another version of mixtune", file, "delete its folder");
}

} // namespace

std::string encode(const Task &task) { return to_bytes(task); }
std::string encode(const TaskResult &result) { return to_bytes(result); }
Task read_task(const std::filesystem::path &file) { return from_file<Task>(file); }
TaskResult read_task_result(const std::filesystem::path &file) { return from_file<TaskResult>(file); }

} // namespace mixtune
