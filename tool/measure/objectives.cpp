#include "tool/measure/objectives.h"

#include "ga/predict/cost.h"
#include "ga/widen/wide_view.h"
#include "support/error.h"
#include "support/words.h"
#include "tool/measure/gpu.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <sys/resource.h>

namespace mixtune {
namespace {

Advice scale_advice(const Model &model, const Unit &unit, const UnitFindings &findings) {
  const Variable &variable = model.variables[unit.variables.front()];
  const double lost = *findings.lost_in_fp16;
  const std::string share = lost < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * lost);
  return {fmt::format("{}: '{}' was not tried in fp16, which would lose {} of its values ({:.2g} to {:.2g}); "
                      "multiplied by 2^{} they would fit",
                      describe(model, variable.place), variable.name, share, findings.smallest.value_or(0),
                      findings.largest.value_or(0), std::ilogb(*findings.fp16_scale))};
}

// Linux starts a new program's peak from that of the process that started it.
std::optional<Advice> check_memory_is_measurable(const Baseline &baseline) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double own = 1024.0 * static_cast<double>(usage.ru_maxrss);
  if (peak_memory(baseline) > 2 * own) return std::nullopt;
  return Advice{fmt::format("a peak below mixtune's own {:.0f} MiB cannot be measured, which may hide a saving; use a "
                            "first input that needs several times that",
                            std::ldexp(own, -20))};
}

/// Whether the compiler was told to optimise. Formats make little difference to code that is not.
bool is_optimised(const Recipe &recipe) {
  return std::ranges::any_of(recipe.commands, [](const CompileCommand &command) {
    return std::ranges::any_of(command.arguments,
                               [](const std::string &flag) { return flag.starts_with("-O") && flag != "-O0"; });
  });
}

std::vector<Advice> timing_warnings(Project &project, const Timer &timer) {
  std::vector<Advice> warnings = timer.warnings();
  const bool cuda = uses_cuda(project.builder().recipe());
  if (cuda && timer.is_whole_run())
    warnings.push_back({"whole runs are timed, with the start of the CUDA context, which may hide a gain; give the "
                        "program's own timer under [time], or mark the work with mixtune.h"});
  // nvcc optimises device code without being asked.
  if (!cuda && !is_optimised(project.builder().recipe()))
    warnings.push_back({"the build has no -O flag, and narrowing gains little in unoptimised code"});
  return warnings;
}

Verdict announce(const Problem &problem, Progress &progress) {
  Verdict verdict = early_verdict(problem);
  progress.say(fmt::format(
      "with everything narrowed, the cost model predicts {:.2f}x; {:.0f}% of the fp64 operations can narrow",
      verdict.best_speedup, 100 * verdict.narrowable_share));
  if (verdict.explained_share)
    progress.say(fmt::format("by a sampled run, {:.0f}% of the time goes to floating-point code",
                             100 * *verdict.explained_share));
  for (const HotSpot &spot : verdict.hot_spots)
    if (spot.time_share >= 0.05)
      progress.say(fmt::format("  {:3.0f}% of the {} time: {} in {}{}", 100 * spot.time_share,
                               verdict.explained_share ? "sampled" : "modelled", describe(problem.model, spot.place),
                               spot.function, spot.vectorized ? ", vectorised" : ""));
  return verdict;
}

void predict_times(const Problem &problem, SearchEvaluator &evaluator) {
  evaluator.predict_with([cost = CostModel(problem)](const Vector &vector) { return cost.time(vector); });
}

void report_common(const Problem &problem, const std::optional<Confirmation> &winner, Outcome &outcome) {
  outcome.objective = to_string(problem.objective);
  if (winner) outcome.memory = winner->memory;
  if (winner && problem.objective == ObjectiveKind::model)
    outcome.predicted_speedup = 1 / CostModel(problem).time(outcome.vector);
  for (const UnitId u : outcome.model.units.ids())
    if (u < std::ssize(outcome.units) && outcome.units[u].fp16_scale)
      outcome.warnings.push_back(scale_advice(outcome.model, outcome.model.units[u], outcome.units[u]));
}

/// For a search whose trials had no measured times.
void drop_speedups(const Problem &problem, Outcome &outcome) {
  const CostModel time({problem.model, problem.weights, problem.hardware});
  for (TrialSummary &trial : outcome.trials) {
    trial.speedup.reset();
    trial.predicted = 1 / time.time(trial.vector);
  }
}

class MeasuredTime final : public Objective {
public:
  std::vector<Advice> warnings(Project &project, const Timer &timer, const Baseline & /*timed*/) const override {
    return timing_warnings(project, timer);
  }

  Weighing weigh(Project &project, Baseline &timed, const Timer &timer, const Hardware &hardware, TrialStore &store,
                 const SearchEvaluator &evaluator) override {
    Weighing weighing = mixtune::weigh(project, timed, store, evaluator.search_key(), true);
    Weights &weights = weighing.weights;
    weights.seconds = store.remember("seconds " + evaluator.context(), fastest_run(timer, timed));
    if (weighing.trace) weights.time_scales = fit_time_scales(project.model(), weights, hardware, *weighing.trace);
    return weighing;
  }

  void start_search(const Problem &problem, SearchEvaluator & /*evaluator*/, Progress &progress) override {
    verdict_ = announce(problem, progress);
  }

  void report(const Problem &problem, const std::optional<Confirmation> &winner, Outcome &outcome) const override {
    report_common(problem, winner, outcome);
    outcome.search.ceiling = verdict_.ceiling;
  }

private:
  Verdict verdict_;
};

class PredictedTime final : public Objective {
public:
  std::vector<Advice> warnings(Project & /*project*/, const Timer & /*timer*/,
                               const Baseline & /*timed*/) const override {
    return {};
  }

  Weighing weigh(Project &project, Baseline &timed, const Timer & /*timer*/, const Hardware & /*hardware*/,
                 TrialStore &store, const SearchEvaluator &evaluator) override {
    return mixtune::weigh(project, timed, store, evaluator.search_key(), false);
  }

  void start_search(const Problem &problem, SearchEvaluator &evaluator, Progress &progress) override {
    predict_times(problem, evaluator);
    verdict_ = announce(problem, progress);
  }

  void report(const Problem &problem, const std::optional<Confirmation> &winner, Outcome &outcome) const override {
    report_common(problem, winner, outcome);
    drop_speedups(problem, outcome);
    outcome.search.ceiling = verdict_.ceiling;
  }

private:
  Verdict verdict_;
};

class MeasuredMemory final : public Objective {
public:
  std::vector<Advice> warnings(Project &project, const Timer &timer, const Baseline &timed) const override {
    std::vector<Advice> warnings = timing_warnings(project, timer);
    if (std::optional<Advice> warning = check_memory_is_measurable(timed)) warnings.push_back(std::move(*warning));
    return warnings;
  }

  Weighing weigh(Project &project, Baseline &timed, const Timer & /*timer*/, const Hardware & /*hardware*/,
                 TrialStore &store, const SearchEvaluator &evaluator) override {
    Weighing weighing = mixtune::weigh(project, timed, store, evaluator.search_key(), false);
    weighing.weights.peak_bytes = store.remember("peak " + evaluator.context(), peak_memory(timed));
    return weighing;
  }

  void start_search(const Problem & /*problem*/, SearchEvaluator & /*evaluator*/, Progress & /*progress*/) override {}

  void report(const Problem &problem, const std::optional<Confirmation> &winner, Outcome &outcome) const override {
    report_common(problem, winner, outcome);
    for (TrialSummary &trial : outcome.trials)
      if (trial.speedup) trial.memory_ratio = 1 / *trial.speedup;
    drop_speedups(problem, outcome);
  }
};

Problem pose_widening(const Project &project, const WideView &view, const Hardware &hardware) {
  return {.model = view.model,
          .weights = view.weights,
          .hardware = hardware,
          .objective = project.config().search.objective,
          .origin = &view.origin};
}

/// The checks compare with the copy in which everything is wide. `cost` is what the widening should cost least of.
class Widening final : public Objective {
public:
  explicit Widening(std::unique_ptr<Objective> cost) : cost_(std::move(cost)) {}

  void prepare(Project &project) override {
    hold_wide_operations(project);
    reference_ = widest_vector(project.model(), false);
    const Edits edits = project.edits(reference_);
    if (edits.empty())
      throw Error(Status::usage, "the program has no float that can be widened", {},
                  "'mixtune analyze' lists the variables, and what is pinned and why");
    project.builder().original();
    const Built wide = project.builder().build(reference_lane, edits);
    if (!wide.succeeded()) throw Error(Status::original_failed, "the widened copy does not build:" + excerpt(wide.log));
    project.set_reference(wide);
  }

  /// If only held-out inputs show that the original misses its thresholds, they join the search.
  void look_at_original(InputSet &inputs) override {
    std::vector<int> failed;
    for (int input = 0; input < inputs.size(); ++input) {
      if (!inputs.has_baseline(input) && !failed.empty()) continue;
      const Judgement judgement = inputs.baseline(input).judge(inputs.original());
      for (const Comparison &comparison : judgement.comparisons)
        unwidened_.push_back({.input = input, .holdout = inputs.is_held_out(input), .comparison = comparison});
      if (!judgement.passed()) failed.push_back(input);
    }
    if (std::ranges::all_of(failed, [&](int input) { return inputs.is_held_out(input); }))
      for (const int input : failed) inputs.join(input);
  }

  std::vector<Advice> warnings(Project &project, const Timer &timer, const Baseline &timed) const override {
    return cost_->warnings(project, timer, timed);
  }

  Weighing weigh(Project &project, Baseline &timed, const Timer &timer, const Hardware &hardware, TrialStore &store,
                 const SearchEvaluator &evaluator) override {
    if (project.config().search.objective == ObjectiveKind::memory)
      return cost_->weigh(project, timed, timer, hardware, store, evaluator);
    return mixtune::weigh(project, timed, store, evaluator.search_key(), false);
  }

  Problem pose(const Project &project, const Weights &weights, const Hardware &hardware) override {
    view_ = make_wide_view(project.model(), weights, reference_, widest_vector(project.model(), false));
    return pose_widening(project, view_, hardware);
  }

  void start_search(const Problem &problem, SearchEvaluator &evaluator, Progress & /*progress*/) override {
    predict_times(problem, evaluator);
  }

  void report(const Problem &problem, const std::optional<Confirmation> &winner, Outcome &outcome) const override {
    report_common(problem, winner, outcome);
    drop_speedups(problem, outcome);
    // The model's times are shares of the widened copy's, and the user compares with the program as it stands.
    const double today = CostModel({problem.model, problem.weights, problem.hardware}).time(view_.origin.vector);
    if (outcome.predicted_speedup) *outcome.predicted_speedup *= today;
    for (TrialSummary &trial : outcome.trials) *trial.predicted *= today;
    if (!winner) outcome.checks = unwidened_;
  }

private:
  std::unique_ptr<Objective> cost_;
  Vector reference_;
  WideView view_;
  std::vector<CheckResult> unwidened_;
};

/// The checks and `gain` compare with the default build, and the patch widens the float build.
class FromFloatBuild final : public Objective {
public:
  FromFloatBuild(FloatBuild &build, std::unique_ptr<Objective> gain) : build_(build), gain_(std::move(gain)) {}

  void look_at_original(InputSet &inputs) override {
    Baseline &first = inputs.baseline(0);
    if (const Run run = first.run(build_.project().builder().original().program); !first.ended_alike(run.exit))
      throw Error(Status::original_failed, "it " + describe(run.exit));
  }

  std::vector<Advice> warnings(Project &project, const Timer &timer, const Baseline &timed) const override {
    return gain_->warnings(project, timer, timed);
  }

  Weighing weigh(Project &project, Baseline &timed, const Timer &timer, const Hardware &hardware, TrialStore &store,
                 const SearchEvaluator &evaluator) override {
    return gain_->weigh(project, timed, timer, hardware, store, evaluator);
  }

  Problem pose(const Project &project, const Weights &weights, const Hardware &hardware) override {
    const Model &model = project.model();
    view_ = make_wide_view(model, weights, build_.default_formats(), widest_vector(model, true));
    const std::vector<bool> kept = project.kept();
    for (const UnitId unit : model.units.ids()) {
      if (!kept[unit] || build_.default_formats()[unit] == model.units[unit].original) continue;
      if (const std::optional<Pin> &pin = model.units[unit].pin)
        throw Error(Status::usage, fmt::format("'keep' lists '{}', which cannot be widened in it: {}",
                                               model.variables[model.units[unit].variables.front()].id, pin->reason));
      view_.origin.required.units.insert(unit);
    }
    return pose_widening(project, view_, hardware);
  }

  void start_search(const Problem &problem, SearchEvaluator &evaluator, Progress &progress) override {
    gain_->start_search(problem, evaluator, progress);
  }

  void report(const Problem &problem, const std::optional<Confirmation> &winner, Outcome &outcome) const override {
    gain_->report(problem, winner, outcome);
  }

private:
  FloatBuild &build_;
  std::unique_ptr<Objective> gain_;
  WideView view_;
};

std::unique_ptr<Objective> make_cost(ObjectiveKind kind) {
  if (kind == ObjectiveKind::memory) return std::make_unique<MeasuredMemory>();
  if (kind == ObjectiveKind::model) return std::make_unique<PredictedTime>();
  return std::make_unique<MeasuredTime>();
}

} // namespace

Problem Objective::pose(const Project &project, const Weights &weights, const Hardware &hardware) {
  return {project.model(), weights, hardware, project.config().search.objective, project.config().search.formats};
}

double peak_memory(const Baseline &baseline) {
  const auto peak = [](const Run &run) { return run.exit.peak_memory; };
  return static_cast<double>(peak(std::ranges::min(baseline.runs(), {}, peak)));
}

void check_memory(const SearchConfig &search, Baseline &baseline, const std::filesystem::path &original,
                  Confirmation &confirmation) {
  const PeakMemory peak{.original = static_cast<double>(baseline.run(original).exit.peak_memory),
                        .tuned = static_cast<double>(baseline.run(confirmation.program).exit.peak_memory)};
  confirmation.memory = peak;
  if (search.widen) return;
  const SpeedupInterval &speed = confirmation.speedup->interval;
  if (peak.original <= search.min_gain * peak.tuned)
    confirmation.refusal = fmt::format("the original's peak memory is {:.2f} times the best candidate's, and that must "
                                       "pass {:.2f}",
                                       peak.original / peak.tuned, search.min_gain);
  else if (speed.low * search.max_slowdown < 1)
    confirmation.refusal = fmt::format("the best candidate takes {:.2f} times as long ({:.2f} to {:.2f}), and "
                                       "max_slowdown is {:.2f}",
                                       1 / speed.median, 1 / speed.high, 1 / speed.low, search.max_slowdown);
}

std::unique_ptr<Objective> make_objective(const SearchConfig &search) {
  std::unique_ptr<Objective> cost = make_cost(search.objective);
  return search.widen ? std::make_unique<Widening>(std::move(cost)) : std::move(cost);
}

std::unique_ptr<Objective> make_objective(FloatBuild &build) {
  return std::make_unique<FromFloatBuild>(build, make_cost(build.project().config().search.objective));
}

} // namespace mixtune
