#include "tool/commands/tune/rounds.h"

#include "ga/contributions.h"
#include "ga/explain/wide_reasons.h"
#include "support/error.h"
#include "tool/commands/tune/stretching.h"
#include "tool/measure/confirm/undone_work.h"
#include "tool/measure/confirm/wide_instruments.h"
#include "tool/measure/profile/weigh.h"
#include "tool/measure/trial_runner.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace mixtune {
namespace {

/// When the best finalist fails an input, one that is this much slower is no substitute: searching again does better.
constexpr double substitute_slowdown = 1.1;

constexpr int most_neighbour_rounds = 3;

/// Finalists are about equally fast, and so much alike. When they are unsafe, the next best takes another search.
constexpr int most_unsafe_rounds = 3;

constexpr int most_repair_candidates = 12;

/// A trial has few runs. A repair that seems too slow by no more than this and its noise is left to its confirmation.
constexpr double trial_doubt = 0.1;

/// Profiled and emulated runs are slow, so they are made on a stretched input only if it takes at most this many times
/// as long as the first input, or these seconds.
constexpr double cheap_input_factor = 3;
constexpr double cheap_input_seconds = 0.1;

class Rounds {
public:
  Rounds(Project &project, InputSet &inputs, SearchEvaluator &evaluator, const Problem &original, Progress &progress)
      : project_(project), inputs_(inputs), evaluator_(evaluator), original_(original), progress_(progress),
        random_(project.config().search.seed) {}

  Conclusion run(Problem &problem, const SearchOptions &options, const Effort &effort) {
    Stretching stretching(project_, inputs_, progress_, effort, conclusion_);
    const auto stretch = [&] {
      return stretching.examine(problem, conclusion_.search.trials[winning_trial_].trial.cost.value_or(1),
                                confirmation_seconds_,
                                std::bind_front(&Rounds::repair_winner, this, std::cref(problem), std::cref(options)));
    };
    do {
      search_once(problem, options);
    } while (confirm_finalists(problem) || (conclusion_.winner && stretch()) ||
             (conclusion_.winner && project_.config().confidence && try_neighbours()));
    std::ranges::move(vain_repairs_, std::back_inserter(conclusion_.search.trials));
    stretching.conclude(problem);
    if (conclusion_.winner && !widens(project_) && evaluator_.emulation_width() > 0) {
      progress_.phase("measuring the error budget");
      conclusion_.error_budget = measure_error_budget(problem, evaluator_, conclusion_.winner->vector);
    }
    return std::move(conclusion_);
  }

private:
  void search_once(const Problem &problem, const SearchOptions &options) {
    progress_.phase("searching");
    const SearchResult earlier = std::move(conclusion_.search);
    evaluator_.start();
    SearchResult &result = conclusion_.search =
        search(problem, evaluator_, options, earlier.trials, std::exchange(setback_, {}));
    evaluator_.stop();
    result.proposed += earlier.proposed;
    result.filtered += earlier.filtered;
    result.audited += earlier.audited;
    result.filter_misses += earlier.filter_misses;
    // Where the only faster candidates proved unsafe, that stays the reason.
    if (unsafe_rounds_ == 0 || !result.finalists.empty()) conclusion_.reason = result.reason;
    conclusion_.conditions.reset();
    if (!result.converged && evaluator_.has_budget())
      conclusion_.reason = "the limit on candidates was reached before a faster one passed";
  }

  void mark_failed(int trial, const Judgement &judgement, const std::string &where) {
    TrialRecord &record = conclusion_.search.trials[trial];
    record_failure(judgement, record.trial);
    evaluator_.notes()[record.vector].failure = fmt::format("on {}, {}", where, judgement.failure);
  }

  /// One failing input is profiled, unless it is a long one, or its build is not the one that was analysed.
  Weights weights_on(const Problem &problem, int input) {
    Baseline &failing = inputs_.baseline(input);
    if (failing.input().production || failing.input().build || widens(project_) || std::exchange(profiled_again_, true))
      return problem.weights;
    progress_.phase(fmt::format("profiling input {}", input));
    return weigh_again(project_, failing, problem.weights).value_or(problem.weights);
  }

  void mark_unsafe(int trial, const std::string &refusal) {
    TrialRecord &record = conclusion_.search.trials[trial];
    record.trial = {.status = TrialStatus::failed, .error = INFINITY};
    for (const auto &[unit, pin] : evaluator_.pins())
      if (record.vector[unit] != project_.model().units[unit].original) record.trial.pinned.push_back(unit);
    evaluator_.notes()[record.vector].failure = refusal.substr(0, refusal.find('\n'));
    if (std::ranges::count(conclusion_.warnings, "a finalist was refused: " + refusal, &Advice::text) == 0)
      conclusion_.warnings.push_back({"a finalist was refused: " + refusal});
  }

  /// A finalist can pass its checks because it does less, because it no longer measures what they read, or because
  /// what it gets wrong is small on these inputs.
  void look_behind_checks(const Problem &problem, Confirmation &finalist) {
    if (!project_.config().search.widen) {
      progress_.phase("counting the patched program's work");
      check_work(project_, inputs_.baseline(0), problem, original_, finalist);
    }
    if (finalist.refusal.empty()) finalist.refusal = find_hidden_drift(project_, inputs_, problem, finalist.vector);
    if (finalist.refusal.empty()) {
      progress_.phase("comparing the patch with its emulation");
      finalist.refusal = evaluator_.find_other_bits(finalist.vector, problem.weights);
    }
    finalist.unsafe = !finalist.refusal.empty();
  }

  /// Returns whether to search again, since an input joined the search or a finalist proved unsafe.
  bool confirm_finalists(const Problem &problem) {
    const SearchResult &result = conclusion_.search;
    const auto time_of = [&](int trial) { return result.trials[trial].trial.cost.value_or(1); };
    if (!widens(project_)) project_.set_wide_reasons(find_wide_reasons(problem, result));
    std::set<int> failed_inputs;
    bool any_unsafe = false;
    double too_slow = INFINITY;
    for (const int finalist : result.finalists) {
      if (time_of(finalist) * project_.config().search.min_gain > too_slow) continue;
      if (!failed_inputs.empty() && time_of(finalist) > substitute_slowdown * time_of(result.finalists.front())) break;
      progress_.phase("confirming a finalist on a clean copy");
      const Stopwatch clock;
      Confirmation confirmation = evaluator_.confirm(result.trials[finalist].vector, timed_finalists_);
      if (confirmation.refusal.empty()) look_behind_checks(problem, confirmation);
      confirmation_seconds_ = clock.seconds();
      if (confirmation.speedup) {
        ++timed_finalists_;
        if (confirmation.refusal.empty() || finalist == result.finalists.front())
          conclusion_.conditions = confirmation.speedup->conditions;
      }
      if (confirmation.refusal.empty()) {
        conclusion_.winner = std::move(confirmation);
        winning_trial_ = finalist;
        return false;
      }
      progress_.say("not confirmed: " + confirmation.refusal);
      if (confirmation.unsafe) mark_unsafe(finalist, confirmation.refusal);
      any_unsafe |= confirmation.unsafe;
      if (finalist == result.finalists.front()) conclusion_.reason = confirmation.refusal;
      // Only one that ran clearly faster in the search can do better. This one's trial may have been lucky, though.
      if (confirmation.speedup && !confirmation.unsafe && !confirmation.memory &&
          confirmation.speedup->interval.median <
              project_.config().search.min_gain * confirmation.speedup->conditions.widened_for_load)
        too_slow = std::max(time_of(finalist), 1 / confirmation.speedup->interval.median);
      for (const auto &[input, judgement] : confirmation.failures) {
        mark_failed(finalist, judgement, fmt::format("input {}", input));
        if (inputs_.is_held_out(input)) failed_inputs.insert(input);
      }
    }
    if (!evaluator_.has_budget()) return false;
    for (const int input : failed_inputs) {
      inputs_.join(input);
      progress_.say(fmt::format("input {} joins the search, and is no longer held out", input));
    }
    if (failed_inputs.empty()) return any_unsafe && ++unsafe_rounds_ < most_unsafe_rounds;
    setback_ = {result.trials[result.finalists.front()].vector, weights_on(problem, *failed_inputs.begin())};
    return true;
  }

  /// Searches on with a stretched input, on a budget of its own, and leaves the finalists that meet the terms.
  void search_for_repair(const Problem &problem, SearchOptions options, const StretchFailure &failure,
                         const RepairTerms &terms) {
    StretchedInput input = failure.input;
    if (failure.fragile ||
        input.baseline->seconds() > std::max(cheap_input_seconds, cheap_input_factor * inputs_.baseline(0).seconds()))
      input.make_runner = nullptr;
    const bool is_cheap = input.make_runner && !terms.only_repair;
    inputs_.join(std::move(input));
    mark_failed(winning_trial_, failure.judgement, failure.input.description);
    setback_ = {conclusion_.winner->vector, is_cheap ? weights_on(problem, inputs_.size() - 1) : problem.weights,
                terms.slowdown, terms.only_repair};
    conclusion_.winner.reset();

    // Limits that the user has set hold for repairs too.
    const bool own_budget = !project_.config().search.budget;
    const double left = evaluator_.budget() - evaluator_.seconds();
    const int most = static_cast<int>(conclusion_.search.trials.size()) + most_repair_candidates;
    options.max_candidates = options.max_candidates == 0 ? most : std::min(most, options.max_candidates);
    // A candidate that cannot meet the terms is not worth a run.
    if (terms.slowest) options.min_gain = std::max(options.min_gain, 1 / (*terms.slowest * (1 + trial_doubt)));
    if (own_budget) evaluator_.set_budget(evaluator_.seconds() + terms.seconds);
    evaluator_.pause_emulation(!is_cheap);
    search_once(problem, options);
    evaluator_.pause_emulation(false);
    if (own_budget) evaluator_.set_budget(evaluator_.seconds() + left);
    std::erase_if(conclusion_.search.finalists, [&](int finalist) {
      const Trial &trial = conclusion_.search.trials[finalist].trial;
      const double doubt = terms.least_speedup > 0 ? trial_doubt + (2 * trial.cost_noise) : 0;
      return terms.slowest && trial.cost.value_or(1) > *terms.slowest * (1 + doubt);
    });
  }

  /// See Stretching::Repair.
  bool repair_winner(const Problem &problem, const SearchOptions &options, const StretchFailure &failure,
                     const RepairTerms &terms) {
    progress_.say(fmt::format("the patch differs with {}, which joins the search", failure.input.description));
    Conclusion before = conclusion_;
    const TrialNotes notes = evaluator_.notes()[before.winner->vector];
    const std::string prefix = fmt::format("on input {}", inputs_.size());
    search_for_repair(problem, options, failure, terms);
    confirm_finalists(problem);
    SearchResult &result = conclusion_.search;
    if (const std::optional<Confirmation> &winner = conclusion_.winner;
        winner && (!winner->speedup || winner->speedup->interval.high >= terms.least_speedup)) {
      result.converged = before.search.converged;
      if (result.contributions.empty()) result.contributions = before.search.contributions;
      return true;
    }

    progress_.say("no repair is fast enough, so that input leaves the search again");
    setback_.reset();
    evaluator_.drop_stretched();
    for (const TrialRecord &record : std::span(result.trials).subspan(before.search.trials.size())) {
      if (std::string &text = evaluator_.notes()[record.vector].failure; text.starts_with(prefix))
        text.replace(0, prefix.size(), "on " + failure.input.description);
      vain_repairs_.push_back(record);
    }
    evaluator_.notes()[before.winner->vector] = notes;
    before.search.proposed = result.proposed;
    before.search.filtered = result.filtered;
    // A confirmation has taken the place of the winner's program.
    if (!result.finalists.empty() && !build_finalist(project_, *before.winner))
      throw Error(Status::original_failed, "a patch builds once, but not a second time: " + before.winner->refusal);
    conclusion_ = std::move(before);
    if (!widens(project_)) project_.set_wide_reasons(find_wide_reasons(problem, conclusion_.search));
    return false;
  }

  /// Returns whether neighbours joined the search.
  bool try_neighbours() {
    progress_.phase(fmt::format("trying {} neighbouring inputs", project_.config().confidence->samples));
    NeighbourSample sample = sample_neighbours(project_, conclusion_.winner->program, random_);
    if (!sample.failures.empty() && ++neighbour_rounds_ < most_neighbour_rounds && evaluator_.has_budget()) {
      progress_.say(fmt::format("{} of {} neighbours fail, and {} of them join the search",
                                sample.summary.runs - sample.summary.passed, sample.summary.runs,
                                sample.failures.size()));
      for (FailedNeighbour &failure : sample.failures) {
        mark_failed(winning_trial_, failure.judgement, "a neighbour");
        inputs_.join(std::move(failure.neighbour));
      }
      conclusion_.winner.reset();
      return true;
    }
    if (!sample.failures.empty()) {
      const FailedNeighbour &first = sample.failures.front();
      mark_failed(winning_trial_, first.judgement, "a neighbour");
      conclusion_.reason = fmt::format("the best candidate fails on {} of {} neighbours, such as ({}): {}",
                                       sample.summary.runs - sample.summary.passed, sample.summary.runs,
                                       describe(first.neighbour), first.judgement.failure);
      conclusion_.winner.reset();
      return false;
    }
    conclusion_.neighbours = sample.summary;
    if (sample.unusable > 0)
      conclusion_.warnings.push_back({fmt::format("{} neighbours are not counted; on the last of them, {}",
                                                  sample.unusable, sample.why_unusable)});
    return false;
  }

  Project &project_;
  InputSet &inputs_;
  SearchEvaluator &evaluator_;
  const Problem &original_;
  Progress &progress_;
  std::mt19937_64 random_;
  Conclusion conclusion_;
  std::optional<Setback> setback_;
  std::vector<TrialRecord>
      vain_repairs_; ///< They ran with an input that has left, so no later search learns from them.
  double confirmation_seconds_ = 0;
  bool profiled_again_ = false;
  int winning_trial_ = none;
  int timed_finalists_ = 0;
  int neighbour_rounds_ = 0;
  int unsafe_rounds_ = 0;
};

} // namespace

Conclusion search_and_confirm(Project &project, InputSet &inputs, SearchEvaluator &evaluator, Problem &problem,
                              const Problem &original, const SearchOptions &options, const Effort &effort,
                              Progress &progress) {
  return Rounds(project, inputs, evaluator, original, progress).run(problem, options, effort);
}

} // namespace mixtune
