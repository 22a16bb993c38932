#include "tool/commands/tune/tune.h"

#include "support/error.h"
#include "support/words.h"
#include "tool/build/packed_support.h"
#include "tool/commands/check/merged_patches.h"
#include "tool/commands/tune/findings.h"
#include "tool/commands/tune/risks.h"
#include "tool/measure/confirm/switch_check.h"
#include "tool/measure/gpu.h"
#include "tool/measure/objectives.h"
#include "tool/measure/slurm/slurm_executor.h"
#include "tool/report/reports.h"
#include "tool/report/trial_commands.h"
#include "tool/results/read/readable.h"

#include <algorithm>
#include <fmt/format.h>
#include <future>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

void validate_request(const TuneOptions &options, const Config &config) {
  if (!is_one_of(options.executor, {"local", "slurm"}))
    throw Error(Status::usage, fmt::format("unknown executor '{}'", options.executor), {}, "choose local or slurm");
  if (config.search.widen && options.executor == "slurm")
    throw Error(Status::usage, "widening runs on this machine only", {}, "leave out --executor slurm");
  if (config.search.widen && !options.switch_macro.empty())
    throw Error(Status::usage, "widening cannot confirm a patch with a switch", {},
                "tune without --switch, and give it to 'mixtune apply --vector'");
  require_checks(config);
  for (const Check &check : config.checks) require_readable(check);
  validate_time_pattern(config);
  const std::vector<std::string> names = strategy_names();
  if (std::ranges::count(names, config.search.strategy) == 0)
    throw Error(Status::usage,
                fmt::format("unknown strategy '{}'; did you mean '{}'?", config.search.strategy,
                            nearest_name(config.search.strategy, names)),
                options.project.strategy ? "" : config.search.place, "the strategies are: " + quote_words(names));
}

SearchOptions search_options(const Config &config, bool on_cluster) {
  SearchOptions options{.strategy = config.search.strategy,
                        .seed = config.search.seed,
                        .max_candidates = config.search.max_candidates.value_or(0),
                        .batch = config.jobs <= 3 ? 1 : std::min(config.jobs / 2, 4),
                        .min_gain = config.search.min_gain,
                        .widen = config.search.widen};
  if (on_cluster) options.batch = config.slurm.in_flight;
  std::vector<double> tolerances;
  for (const Check &check : config.checks)
    if (check.rel.value_or(0) > 0) tolerances.push_back(*check.rel);
  if (!tolerances.empty()) options.tolerance = std::ranges::min(tolerances);
  return options;
}

double search_budget(const Config &config, InputSet &inputs, double build_seconds, bool on_cluster) {
  // Time in the queue counts, and nothing says how long that is.
  constexpr double day = 24 * 3600;
  double one_trial = build_seconds;
  for (const int input : inputs.steering())
    one_trial += (1 + config.inputs[input].runs) * inputs.baseline(input).seconds();
  return config.search.budget.value_or(std::max(on_cluster ? day : 300.0, 40 * one_trial));
}

/// The original runs several times before anything else is said, so a slow one gets a word while that goes on.
void run_originals(InputSet &inputs, Progress &progress) {
  std::promise<void> done;
  const std::jthread adviser([&progress, ended = done.get_future()] {
    if (ended.wait_for(std::chrono::seconds(60)) == std::future_status::timeout)
      progress.say("the original is still running. A search takes dozens of runs, so consider a smaller first input, "
                   "and this one with 'production = true'");
  });
  // Destroyed first, which wakes the thread however this ends.
  const std::promise<void> ends_here = std::move(done);
  inputs.run_originals();
}

/// Runs the original's ensembles, and says at once if they are too small.
std::vector<Advice> weigh_noise(InputSet &inputs, Progress &progress) {
  std::vector<Advice> warnings;
  for (int input = 0; input < inputs.size(); ++input)
    if (inputs.has_baseline(input))
      std::ranges::move(inputs.baseline(input).weigh_noise(), std::back_inserter(warnings));
  for (const Advice &warning : warnings) progress.say("warning: " + warning.text);
  return warnings;
}

/// Why errors cannot be emulated, as a clause. Empty if nothing is known to prevent it.
std::string emulation_obstacle(Project &project, bool on_cluster) {
  const SearchConfig &search = project.config().search;
  if (search.max_emulated == 0) return "max_emulated is 0";
  if (project.config().inputs[0].runs > 0) return "the emulator does not run ensembles";
  return on_cluster ? "the emulator does not run on a cluster's nodes" : "";
}

std::string project_arguments(const ConfigOptions &options) {
  std::vector<std::string> words = options.sources;
  if (!options.file.empty()) words = {"--config", options.file};
  if (options.compiler) words.insert(words.end(), {"--compiler", *options.compiler});
  if (!options.flags.empty()) words.emplace_back("--");
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  return quote_words(words);
}

void warn_of_gaps(const Weighing &weighing, std::vector<Advice> &warnings) {
  if (!weighing.fallback.empty())
    warnings.push_back({"the search used estimates in place of a profile, because " + weighing.fallback});
  if (!weighing.unprobed.empty())
    warnings.push_back({"the program's values and coverage are unknown, because " + weighing.unprobed});
}

} // namespace

std::string tune(const TuneOptions &options) {
  const Config config = load_config(options.project);
  validate_request(options, config);
  Hardware hardware =
      load_hardware(config.search.hardware.empty() ? std::string(default_hardware) : config.search.hardware);
  if (lists_cuda(config.build)) require_gpu();
  const fs::path out = options.out.empty() ? fs::proximate(config.folder / "mixtune-out") : fs::path(options.out);
  TrialStore store(out);

  Progress progress;
  const Notify say = [&](const std::string &line) { progress.say(line); };
  const bool on_cluster = options.executor == "slurm";
  const std::optional<TaskFolder> tasks = on_cluster ? std::optional(TaskFolder(out / "slurm-tasks")) : std::nullopt;
  std::unique_ptr<Dispatcher> dispatcher = on_cluster ? make_dispatcher(config.slurm, *tasks, say) : nullptr;
  progress.phase(config.build.command.empty() ? "analysing" : "building and analysing");
  const Stopwatch preparation;
  Project project(config, options.model);
  const MergedPatches merged = find_merged_patches(project, options.vector, out);
  project.set_wide_edits(merged.wide_edits);
  project.set_switch(config.search.widen ? "" : switch_to_use(project, options.switch_macro));
  if (uses_cuda(project.builder().recipe())) {
    require_gpu();
    if (config.search.hardware.empty()) hardware = load_hardware("a100");
  }
  hardware.native_fp16 = require_formats(project, config.search.formats).native_fp16;
  const std::unique_ptr<Objective> objective = make_objective(config.search);
  objective->prepare(project);
  project.apply_search_limits();
  if (config.build.command.empty()) progress.phase("building the original");
  project.builder().original();
  const double build_seconds = preparation.seconds() + project.builder().seconds_saved();
  if (!config.build.test.empty()) progress.phase("running the project's tests on the original");
  project.require_tests_pass();

  progress.phase("running the original");
  InputSet inputs(project);
  run_originals(inputs, progress);
  const std::vector<Advice> too_few_runs = weigh_noise(inputs, progress);
  objective->look_at_original(inputs);
  const Timer timer(config, inputs.baseline(0));
  const std::unique_ptr<Executor> executor =
      on_cluster ? make_slurm_executor(project, options.project, inputs, *tasks, *dispatcher, say)
                 : make_local_executor(project, inputs, timer, store);
  Emulator emulator(project, inputs, store, progress, emulation_obstacle(project, on_cluster));
  SearchEvaluator evaluator(project, inputs, timer, store, *executor, emulator, progress,
                            search_budget(config, inputs, build_seconds, on_cluster));
  std::vector<Advice> warnings = objective->warnings(project, timer, inputs.baseline(0));

  progress.phase("profiling");
  const Weighing weighing = objective->weigh(project, inputs.baseline(0), timer, hardware, store, evaluator);
  warn_of_gaps(weighing, warnings);
  for (const Advice &warning : warnings) progress.say("warning: " + warning.text);
  const Weights &weights = weighing.weights;
  emulator.consider_libraries(weights);
  Problem problem{project.model(), weights, hardware, config.search.objective, config.search.formats};
  problem.hazards = weigh_hazards(project, problem);
  objective->start_search(problem, evaluator, progress);

  const SearchOptions search = search_options(config, on_cluster);
  const Conclusion conclusion = search_and_confirm(project, inputs, evaluator, problem, search, progress);
  Outcome outcome = gather_findings(project, inputs, evaluator, problem, search, conclusion);
  objective->report(problem, conclusion.winner, outcome);
  outcome.warnings.insert(outcome.warnings.end(), warnings.begin(), warnings.end());
  outcome.remarks = project.remarks(outcome.vector);
  if (!conclusion.winner) outcome.warnings.insert(outcome.warnings.end(), too_few_runs.begin(), too_few_runs.end());
  outcome.merged = merged.formats;
  outcome.ensemble_runs = fewest_runs(config);
  outcome.project_arguments = project_arguments(options.project);
  outcome.check_arguments = check_arguments(options.project);
  outcome.switch_macro = project.switch_macro();
  const std::string moved = write_reports(outcome, out);
  evaluator.finish();
  dispatcher.reset();
  // A job that is just ending may still hold its log open.
  std::error_code in_use;
  if (tasks) fs::remove_all(tasks->path(), in_use);
  return summarize(outcome, out, fs::proximate(conclusion.winner ? conclusion.winner->patch_folder : config.folder),
                   moved);
}

} // namespace mixtune
