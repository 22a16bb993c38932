#include "tool/commands/tune/way.h"

#include "tool/commands/tune/arithmetic.h"
#include "tool/commands/tune/findings.h"
#include "tool/commands/tune/risks.h"
#include "tool/measure/confirm/wide_instruments.h"

#include <algorithm>
#include <future>

namespace mixtune {
namespace {

SearchOptions search_options(const Config &config, const SearchLimits &limits, bool on_cluster) {
  SearchOptions options{.strategy = config.search.strategy,
                        .seed = config.search.seed,
                        .max_candidates = limits.candidates.value_or(0),
                        .batch = config.jobs <= 3 ? 1 : std::min(config.jobs / 2, 4),
                        .min_gain = config.search.widen ? 1 : config.search.min_gain,
                        .widen = config.search.widen};
  if (on_cluster) options.batch = config.slurm.in_flight;
  std::vector<double> tolerances;
  for (const Check &check : config.checks)
    if (check.rel.value_or(0) > 0) tolerances.push_back(*check.rel);
  if (!tolerances.empty()) options.tolerance = std::ranges::min(tolerances);
  return options;
}

double default_budget(const Config &config, InputSet &inputs, double build_seconds, bool on_cluster) {
  // Time in the queue counts, and nothing says how long that is.
  constexpr double day = 24 * 3600;
  double one_trial = build_seconds;
  for (const int input : inputs.steering())
    one_trial += (1 + config.inputs[input].runs) * inputs.baseline(input).seconds();
  return std::max(on_cluster ? day : 300.0, 40 * one_trial);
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

/// A patch that is off by default is longer, and gains nothing until the build changes. So it must promise clearly
/// more, unless a plain one promises nothing.
void allow_opt_in_if_it_pays(Project &project, const Problem &problem, Progress &progress) {
  constexpr double least_gain = 1.1;
  const auto is_unread = [](const Unit &unit) { return unit.pin && unit.pin->kind == PinKind::unread; };
  if (widens(project) || !project.can_opt_in() || std::ranges::none_of(project.model().units, is_unread)) return;
  Model lifted = project.model();
  lift_unread_pins(lifted);
  const Verdict with_pins = early_verdict(problem);
  const Verdict without =
      early_verdict({lifted, problem.weights, problem.hardware, problem.objective, problem.formats});
  const bool is_only_hope = with_pins.best_speedup < project.config().search.min_gain &&
                            without.narrowable_share > with_pins.narrowable_share;
  if (!is_only_hope && without.best_speedup < least_gain * with_pins.best_speedup) return;
  project.allow_opt_in();
  project.apply_search_limits();
  progress.say(
      fmt::format("configurations that cannot be parsed here use the hot data, so a patch that changes it will "
                  "be off unless the build has {}",
                  opt_in_flag));
}

void warn_of_gaps(const Weighing &weighing, std::vector<Advice> &warnings) {
  if (!weighing.fallback.empty())
    warnings.push_back({"the search used estimates in place of a profile, because " + weighing.fallback});
  if (!weighing.unprobed.empty())
    warnings.push_back({"the program's values and coverage are unknown, because " + weighing.unprobed});
}

} // namespace

Way::Way(Project &project, std::unique_ptr<Objective> objective, const TuningSetting &setting, double build_seconds)
    : project_(project), objective_(std::move(objective)), setting_(setting),
      effort_{.build_seconds = build_seconds, .on_cluster = setting.cluster != nullptr}, inputs_(project) {
  const Config &config = project.config();
  Progress &progress = setting.progress;
  const bool on_cluster = setting.cluster != nullptr;
  progress.phase("running the original");
  run_originals(inputs_, progress);
  too_few_runs_ = weigh_noise(inputs_, progress);
  objective_->look_at_original(inputs_);
  const Timer &timer = timer_.emplace(config, inputs_.baseline(0));
  executor_ = on_cluster ? setting.cluster(inputs_) : make_local_executor(project, inputs_, timer, setting.store);
  emulator_.emplace(project, inputs_, setting.store, progress, emulation_obstacle(project, on_cluster));
  evaluator_.emplace(project, inputs_, timer, setting.store, *executor_, *emulator_, progress,
                     default_budget(config, inputs_, build_seconds, on_cluster));
  warnings_ = objective_->warnings(project, timer, inputs_.baseline(0));

  progress.phase(project.is_float_build() ? "profiling the float build" : "profiling");
  weighing_ = objective_->weigh(project, inputs_.baseline(0), timer, setting.hardware, setting.store, *evaluator_);
  warn_of_gaps(weighing_, warnings_);
  choose_frames(project, search_options(config, {}, on_cluster).tolerance, weighing_.weights, progress);
  problem_.emplace(objective_->pose(project, weighing_.weights, setting.hardware));
  allow_opt_in_if_it_pays(project, *problem_, progress);
  emulator_->consider_profile(weighing_.weights);
  effort_.earlier_seconds = effort_.clock.seconds();
}

Finding Way::search(const SearchLimits &limits, const Problem &original,
                    const std::optional<BuildVariant> &float_build) {
  const Config &config = project_.config();
  Progress &progress = setting_.progress;
  Problem &problem = *problem_;
  // Another way may have been searched since.
  effort_.clock = {};
  for (const Advice &warning : warnings_) progress.say("warning: " + warning.text);
  problem.hazards = weigh_hazards(project_, problem);
  if (project_.is_float_build()) require_wide_instruments(config, inputs_, problem);
  objective_->start_search(problem, *evaluator_, progress);

  if (limits.seconds) evaluator_->set_budget(*limits.seconds);
  const SearchOptions options = search_options(config, limits, setting_.cluster != nullptr);
  const Conclusion conclusion =
      search_and_confirm(project_, inputs_, *evaluator_, problem, original, options, effort_, progress);
  Outcome outcome = gather_findings(project_, inputs_, *evaluator_, problem, options, conclusion, float_build);
  objective_->report(problem, conclusion.winner, outcome);
  outcome.warnings.insert(outcome.warnings.end(), warnings_.begin(), warnings_.end());
  if (conclusion.winner)
    add_transformations(project_, inputs_, *conclusion.winner, setting_.cluster != nullptr, progress, outcome);
  outcome.remarks = project_.remarks(outcome.vector);
  if (!conclusion.winner) outcome.warnings.insert(outcome.warnings.end(), too_few_runs_.begin(), too_few_runs_.end());
  outcome.ensemble_runs = fewest_runs(config);
  outcome.switch_macro = project_.switch_macro();
  return {std::move(outcome), conclusion.winner ? conclusion.winner->patch_folder : config.folder};
}

} // namespace mixtune
