#include "tool/commands/tune/tune.h"

#include "support/error.h"
#include "support/words.h"
#include "tool/build/packed_support.h"
#include "tool/commands/check/merged_patches.h"
#include "tool/commands/tune/better_way.h"
#include "tool/measure/confirm/switch_check.h"
#include "tool/measure/gpu.h"
#include "tool/measure/objectives.h"
#include "tool/measure/slurm/slurm_executor.h"
#include "tool/report/reports.h"
#include "tool/report/trial_commands.h"
#include "tool/results/read/readable.h"

#include <algorithm>
#include <fmt/format.h>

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

std::string project_arguments(const ConfigOptions &options) {
  std::vector<std::string> words = options.sources;
  if (!options.file.empty()) words = {"--config", options.file};
  if (options.compiler) words.insert(words.end(), {"--compiler", *options.compiler});
  if (!options.flags.empty()) words.emplace_back("--");
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  return quote_words(words);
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
  std::unique_ptr<Objective> objective = make_objective(config.search);
  objective->prepare(project);
  project.apply_search_limits();
  if (config.build.command.empty()) progress.phase("building the original");
  project.builder().original();
  const double build_seconds = preparation.seconds() + project.builder().seconds_saved();
  if (!config.build.test.empty()) progress.phase("running the project's tests on the original");
  project.require_tests_pass();

  TuningSetting setting{hardware, store, progress};
  if (on_cluster)
    setting.cluster = [&](InputSet &inputs) {
      return make_slurm_executor(project, options.project, inputs, *tasks, *dispatcher, say);
    };
  Way way(project, std::move(objective), setting, build_seconds);
  auto [outcome, patch_folder] = take_better_way(project, way, setting);
  outcome.merged = merged.formats;
  outcome.project_arguments = project_arguments(options.project);
  outcome.check_arguments = check_arguments(options.project);
  const std::string moved = write_reports(outcome, out);
  way.finish();
  dispatcher.reset();
  // A job that is just ending may still hold its log open.
  std::error_code in_use;
  if (tasks) fs::remove_all(tasks->path(), in_use);
  return summarize(outcome, out, fs::proximate(patch_folder), moved);
}

} // namespace mixtune
