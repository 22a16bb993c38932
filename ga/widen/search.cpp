#include "ga/widen/search.h"

#include "ga/polish/safeguards.h"
#include "ga/predict/refit.h"
#include "ga/widen/shorten.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

/// Candidates whose times are this close count as equally fast.
constexpr double equally_fast = 0.01;

/// Shares of the time. A widening patch has few lines, and its brevity is its point, so each costs far more than one of
/// a patch that narrows.
constexpr double price_of_line = 0.01;
constexpr double most_for_lines = 0.08;

class Widener {
public:
  Widener(SearchContext &context, Evaluator &evaluator)
      : context_(context), problem_(context.problem), history_(context.history), evaluator_(evaluator) {}

  SearchResult run(const std::function<void()> &explore) {
    const Vector &origin = problem_.origin->vector;
    keep_hazards(Concern::binding);
    const bool bare_passes = passes(origin, Phase::restore);
    if (bare_passes && context_.options.widen)
      return without_finalist("it is already within its thresholds of its widened copy");
    const int bare = record_of(origin);

    if (!context_.options.widen && bare != none && gains_nothing(history_.records()[bare]))
      return without_finalist("it gains nothing over the default build");

    keep_hazards(Concern::slight);
    // A repair must have an answer whatever is left of the budget.
    if (context_.options.widen) passes(problem_.origin->widest, Phase::restore);
    if (!passes(origin, Phase::search)) {
      if (!bare_passes && !can_pass())
        return without_finalist("it misses its thresholds even with everything widened that may change");
      explore();
      const std::optional<int> fastest = choose();
      shorten_widening(context_, fastest ? history_.records()[*fastest].vector : problem_.origin->widest);
    }

    SearchResult result;
    if (const std::optional<int> best = choose()) result.finalists = {*best};
    if (bare_passes) add_unguarded(bare, result.finalists);
    if (result.finalists.empty())
      result.reason =
          history_.is_open() ? "no candidate passed the checks" : "the budget ran out before a candidate passed";
    return result;
  }

private:
  /// Keeps those wide that are of this concern or greater. A program that is to be repaired is first tried as it is.
  void keep_hazards(Concern least) {
    Part part = problem_.origin->required;
    if (!context_.options.widen || least != Concern::binding) part.merge(kept_part(problem_.hazards, least));
    history_.keep_only(std::move(part));
  }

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

  /// Of the guarded candidates that passed, the shortest patch among those that are not clearly slower than the
  /// fastest.
  std::optional<int> choose() {
    const std::vector<TrialRecord> &records = history_.records();
    TimeModel times;
    std::vector<Savings> savings;
    for (const TrialRecord &record : records)
      times.observe(savings.emplace_back(context_.cost.savings(resolve(problem_.model, record.vector))), record.trial);
    std::vector<int> passed = history_.passing();
    std::erase_if(passed, [&](int r) { return record_of(records[r].vector) != r; });
    if (passed.empty()) return std::nullopt;

    const auto time_of = [&](int r) { return times.estimate(savings[r], records[r].trial); };
    const int fastest = std::ranges::min(passed, {}, time_of);
    std::vector<std::pair<int, int>> by_size;
    const int fastest_size = evaluator_.patch_size(records[fastest].vector);
    for (const int r : passed) {
      const int size = evaluator_.patch_size(records[r].vector);
      const double slack = 1 + equally_fast + std::clamp(price_of_line * (fastest_size - size), 0.0, most_for_lines);
      const Trial &own = records[r].trial;
      const Trial &best = records[fastest].trial;
      // Where the model sees no difference, only a clear one in the measurements counts.
      const bool alike =
          records[r].predicted_cost <= slack * records[fastest].predicted_cost &&
          own.cost.value_or(1) <= best.cost.value_or(1) * (slack + (3 * std::hypot(own.cost_noise, best.cost_noise)));
      if (alike || time_of(r) <= slack * time_of(fastest)) by_size.emplace_back(size, -r);
    }
    return -std::ranges::min(by_size).second;
  }

  /// The origin passes without its safeguards. It comes first if they are measured to cost more than they are worth.
  void add_unguarded(int bare, std::vector<int> &finalists) const {
    if (finalists.empty()) return finalists.push_back(bare);
    if (finalists.front() == bare) return;
    const Trial &exposed = history_.records()[bare].trial;
    const Trial &safe = history_.records()[finalists.front()].trial;
    const double sure_time = exposed.cost.value_or(1) * (1 + (2 * std::hypot(exposed.cost_noise, safe.cost_noise)));
    const auto worst = std::ranges::find_if(
        problem_.hazards, [](const Hazard &hazard) { return hazard.kept && hazard.concern != Concern::binding; });
    const bool too_dear = worst != problem_.hazards.end() &&
                          !is_affordable(*worst, sure_time, safe.cost.value_or(1), context_.options.min_gain);
    finalists.insert(too_dear ? finalists.begin() : finalists.end(), bare);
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
