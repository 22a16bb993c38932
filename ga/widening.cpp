#include "ga/widening.h"

#include "ga/halving.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// Among candidates whose predicted times are this close, the shortest patch wins.
constexpr double equally_cheap = 1.01;

/// Starts from everything wide, and gives units their own formats back for as long as the checks pass.
class Widener {
public:
  Widener(SearchContext &context, Evaluator &evaluator)
      : problem_(context.problem), model_(problem_.model), cost_(context.cost), history_(context.history),
        evaluator_(evaluator), original_(original_vector(model_)) {}

  SearchResult run() {
    // These two run whatever is left of the budget, so that there is an answer.
    if (passes(original_, Phase::restore)) return finish("it is already within its thresholds of its widened copy");
    best_ = uniform_vector(model_, Format::fp64);
    if (!passes(best_, Phase::restore))
      return finish("it misses its thresholds even with everything widened that may change");

    // Wide arithmetic on narrow storage is often enough, so statements stay wide until the variables are settled.
    std::vector<UnitId> statements = narrow_statements();
    for (const UnitId unit : statements) best_[unit] = Format::fp64;
    const auto give_back = [&](std::span<const UnitId> units) {
      Vector vector = best_;
      for (const UnitId unit : units) vector[unit] = original_[unit];
      if (fails_in_emulation(vector)) return false;
      if (!passes(vector, Phase::search)) return !history_.is_open();
      best_ = std::move(vector);
      return true;
    };
    offer_by_halves(widened_variables(), give_back);
    offer_by_halves(statements, give_back);
    SearchResult result;
    result.finalists = {cheapest()};
    return result;
  }

private:
  /// The dearest first: buffers before single numbers, and each by its share of the time.
  [[nodiscard]] std::vector<UnitId> widened_variables() const {
    std::vector<UnitId> units;
    for (const UnitId u : model_.units.ids())
      if (!is_compute(model_.units[u]) && best_[u] != original_[u]) units.push_back(u);
    std::ranges::stable_sort(units, std::greater{}, [&](UnitId unit) {
      const double share = cost_.unit_shares()[unit];
      return std::pair(share > 0 && model_.variables[model_.units[unit].variables.front()].buffer, share);
    });
    return units;
  }

  /// The compute formats of the statements that run, the dearest first.
  [[nodiscard]] std::vector<UnitId> narrow_statements() const {
    std::vector<UnitId> units;
    for (const NodeId n : model_.nodes.ids())
      if (const UnitId compute = model_.nodes[n].compute; compute != none && problem_.weights.nodes[n].count > 0)
        if (const UnitId unit = leader(model_, compute);
            is_tunable(model_.units[unit]) && std::ranges::count(units, unit) == 0)
          units.push_back(unit);
    std::ranges::stable_sort(units, std::greater{}, [&](UnitId unit) { return cost_.unit_shares()[unit]; });
    return units;
  }

  bool fails_in_emulation(const Vector &vector) {
    if (!history_.is_open() || history_.emulation_width() == 0) return false;
    const std::optional<Trial> trial = history_.emulate({vector}).front();
    return trial && trial->status != TrialStatus::passed;
  }

  bool passes(const Vector &vector, Phase phase) {
    return history_.run({vector}, phase).front().status == TrialStatus::passed;
  }

  /// Conversions cost time too, so the candidate with the fewest wide units is not always the cheapest.
  int cheapest() {
    const std::vector<TrialRecord> &records = history_.records();
    std::vector<int> passed = history_.passing();
    const auto time_of = [&](int r) { return records[r].predicted_cost; };
    const double least = time_of(std::ranges::min(passed, {}, time_of));
    std::erase_if(passed, [&](int r) { return time_of(r) > least * equally_cheap; });
    return std::ranges::min(passed, {}, [&](int r) { return std::pair(evaluator_.patch_size(records[r].vector), -r); });
  }

  static SearchResult finish(std::string reason) {
    SearchResult result;
    result.reason = std::move(reason);
    return result;
  }

  const Problem &problem_;
  const Model &model_;
  const CostModel &cost_;
  History &history_;
  Evaluator &evaluator_;
  Vector original_;
  Vector best_;
};

} // namespace

SearchResult search_widening(SearchContext &context, Evaluator &evaluator) { return Widener(context, evaluator).run(); }

std::vector<Evidence> explain_widening(const Problem &problem, const Measurements &measured, const Vector &chosen) {
  const CostModel cost(problem);
  std::vector<Evidence> evidence;
  for (const UnitId u : problem.model.units.ids()) {
    Evidence &each = evidence.emplace_back(Evidence{.time_share = cost.unit_shares()[u]});
    if (chosen[u] == problem.model.units[u].original) continue;
    double least_error = INFINITY;
    for (const auto *records : {&measured.trials, &measured.emulations})
      for (const TrialRecord &record : *records)
        if (record.vector[u] != chosen[u]) least_error = std::min(least_error, record.trial.error);
    each.for_accuracy = least_error > 1;
    if (!each.for_accuracy)
      each.reason = "widening it is estimated to save conversions";
    else if (std::isfinite(least_error))
      each.reason = fmt::format("every candidate that left it narrow failed, by at least {:.3g} times the threshold",
                                least_error);
    else
      each.reason = "no candidate that left it narrow gave a usable result";
  }
  return evidence;
}

} // namespace mixtune
