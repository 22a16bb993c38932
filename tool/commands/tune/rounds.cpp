#include "tool/commands/tune/rounds.h"

#include "ga/contributions.h"
#include "ga/explain/wide_reasons.h"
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

class Rounds {
public:
  Rounds(Project &project, InputSet &inputs, SearchEvaluator &evaluator, const Problem &original, Progress &progress)
      : project_(project), inputs_(inputs), evaluator_(evaluator), original_(original), progress_(progress),
        random_(project.config().search.seed) {}

  Conclusion run(const Problem &problem, const SearchOptions &options) {
    do {
      search_once(problem, options);
    } while (confirm_finalists(problem) || (conclusion_.winner && project_.config().confidence && try_neighbours()));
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
      Confirmation confirmation = evaluator_.confirm(result.trials[finalist].vector, timed_finalists_);
      if (confirmation.refusal.empty()) look_behind_checks(problem, confirmation);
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
      // Only one that ran clearly faster in the search can do better.
      if (confirmation.speedup && !confirmation.unsafe && !confirmation.memory &&
          confirmation.speedup->interval.median <
              project_.config().search.min_gain * confirmation.speedup->conditions.widened_for_load)
        too_slow = time_of(finalist);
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
  bool profiled_again_ = false;
  int winning_trial_ = none;
  int timed_finalists_ = 0;
  int neighbour_rounds_ = 0;
  int unsafe_rounds_ = 0;
};

} // namespace

Conclusion search_and_confirm(Project &project, InputSet &inputs, SearchEvaluator &evaluator, const Problem &problem,
                              const Problem &original, const SearchOptions &options, Progress &progress) {
  return Rounds(project, inputs, evaluator, original, progress).run(problem, options);
}

} // namespace mixtune
