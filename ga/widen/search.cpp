#include "ga/widen/search.h"

#include "ga/polish/safeguards.h"
#include "ga/utility.h"
#include "ga/widen/shorten.h"

#include <algorithm>

namespace mixtune {
namespace {

class Widener {
public:
  Widener(SearchContext &context, Evaluator &evaluator)
      : context_(context), problem_(context.problem), history_(context.history), evaluator_(evaluator) {}

  SearchResult run(const std::function<void()> &explore) {
    const Vector &origin = problem_.origin->vector;
    // A program that is to be repaired is first tried as it is.
    history_.keep_only(context_.options.widen ? Part() : kept_part(problem_.hazards, Concern::binding));
    const bool bare_passes = passes(origin, Phase::restore);
    if (bare_passes && context_.options.widen)
      return without_finalist("it is already within its thresholds of its widened copy");
    const int bare = record_of(origin);

    if (!context_.options.widen && bare != none && gains_nothing(history_.records()[bare]))
      return without_finalist("it gains nothing over the default build");

    history_.keep_only(kept_part(problem_.hazards));
    // A repair must have an answer whatever is left of the budget.
    if (context_.options.widen) passes(problem_.origin->widest, Phase::restore);
    if (passes(origin, Phase::search)) {
      measure_safeguards(context_, origin);
    } else {
      if (!bare_passes && !can_pass())
        return without_finalist("it misses its thresholds even with everything widened that may change");
      explore();
      const std::optional<int> fastest = choose();
      shorten_widening(context_, fastest ? history_.records()[*fastest].vector : problem_.origin->widest);
    }

    SearchResult result;
    if (const std::optional<int> best = choose()) result.finalists = {*best};
    if (bare_passes && std::ranges::count(result.finalists, bare) == 0) result.finalists.push_back(bare);
    if (result.finalists.empty())
      result.reason =
          history_.is_open() ? "no candidate passed the checks" : "the budget ran out before a candidate passed";
    return result;
  }

private:
  bool passes(const Vector &vector, Phase phase) {
    return history_.run({vector}, phase).front().status == TrialStatus::passed;
  }

  /// Neither by its runs nor by the cost model. A trial that fails has only one run, which may have been disturbed.
  [[nodiscard]] bool gains_nothing(const TrialRecord &record) const {
    return record.trial.status == TrialStatus::passed && record.trial.cost.value_or(0) >= 1 &&
           record.predicted_cost * context_.options.min_gain >= 1;
  }

  bool can_pass() {
    const Vector &widest = problem_.origin->widest;
    if (record_of(widest) == none && history_.emulation_width() > 0)
      if (const std::optional<Trial> trial = history_.emulate({widest}).front();
          trial && trial->status == TrialStatus::passed)
        return true;
    return passes(widest, Phase::restore);
  }

  [[nodiscard]] int record_of(Vector vector) const {
    history_.apply_pins(vector);
    return history_.find(vector);
  }

  /// Of the guarded candidates that passed, the one of the greatest utility.
  std::optional<int> choose() {
    Appraiser appraiser(context_);
    appraiser.learn();
    std::vector<std::pair<double, int>> ranked;
    for (const int r : history_.passing())
      if (const Vector &vector = history_.records()[r].vector; record_of(vector) == r)
        ranked.emplace_back(appraiser.utility_of_trial(r) - price_of_widened_lines(evaluator_.patch_size(vector)), r);
    return ranked.empty() ? std::nullopt : std::optional(std::ranges::max(ranked).second);
  }

  static SearchResult without_finalist(std::string reason) {
    SearchResult result;
    result.reason = std::move(reason);
    return result;
  }

  SearchContext &context_;
  const Problem &problem_;
  History &history_;
  Evaluator &evaluator_;
};

} // namespace

SearchResult search_widening(SearchContext &context, Evaluator &evaluator, const std::function<void()> &explore) {
  return Widener(context, evaluator).run(explore);
}

} // namespace mixtune
