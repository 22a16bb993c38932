#include "ga/polish/restore.h"

#include "ga/genome.h"
#include "ga/packing.h"
#include "ga/polish/safeguards.h"
#include "ga/polish/trim.h"
#include "ga/predict/error_model.h"
#include "ga/predict/refit.h"
#include "ga/predict/scorer.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <deque>
#include <map>

namespace mixtune {
namespace {

// Shares of the winner's time.
constexpr double loss_per_step = 0.002;
constexpr double loss_in_all = 0.006;
constexpr double loss_in_trimming = 0.003; ///< Beyond what the lines saved are worth.
constexpr double near_enough = 0.01;       ///< Finalists this close count as equally fast.

/// Those shares shrink with a predicted saving below this. A model that sees little of a gain also sees little of a
/// loss.
constexpr double ample_saving = 0.2;

constexpr double layout_noise = 0.02;
constexpr double notable_noise = 0.05;
constexpr double cold_share = 0.03;

constexpr int most_steps = 600;
constexpr std::size_t most_finalists = 3;
constexpr std::size_t most_contenders = 8;

/// An error this far below the threshold, or within twice the least among the finalists, costs no accuracy.
constexpr double harmless_error = 0.1;
constexpr double harmless_risk = 0.02;

double tolerated(double share, double predicted_cost, double least_part = 0.05) {
  return share * std::clamp((1 - predicted_cost) / ample_saving, least_part, 1.0);
}

/// Sets of units whose formats are written once if they agree: the users of an alias, and neighbouring declarators.
std::vector<std::vector<UnitId>> sharing_text(const Model &model) {
  std::vector<std::vector<UnitId>> sets(model.aliases.size());
  std::map<Range, std::vector<UnitId>> declarations;
  for (const Site &site : model.sites) {
    if (!std::holds_alternative<UnitId>(site.subject)) continue;
    const UnitId unit = leader(model, std::get<UnitId>(site.subject));
    if (site.alias() != none) sets[site.alias()].push_back(unit);
    if (!site.is<site::Comma>() || !std::holds_alternative<UnitId>(site.other)) continue;
    declarations[site.as<site::Comma>()->specifiers].push_back(unit);
    declarations[site.as<site::Comma>()->specifiers].push_back(leader(model, std::get<UnitId>(site.other)));
  }
  for (auto &[specifiers, units] : declarations) sets.push_back(std::move(units));
  return sets;
}

class Finisher {
public:
  Finisher(SearchContext &context, Evaluator &evaluator)
      : context_(context), model_(context.problem.model), records_(context.history.records()), evaluator_(evaluator),
        scorer_(model_, context.cost, no_sources_) {}

  std::vector<int> run() {
    const std::vector<int> winners = contenders();
    if (winners.empty()) return {};
    const Vector winner = records_[winners.front()].vector;
    const Vector lean = trimmed(restored(winner));
    Vector filled = with_harmless_units(lean, winner);
    if (filled != lean) filled = trimmed(filled);
    const int lean_size = evaluator_.patch_size(lean);
    const int filled_size = evaluator_.patch_size(filled);
    const int winner_size = evaluator_.patch_size(winner);
    // A variant runs only if it could be preferred: for its length, its accuracy or its hazards.
    std::vector<Vector> variants;
    if (lean_size <= std::min(filled_size, winner_size) || records_[winners.front()].trial.error > harmless_error ||
        exposure(lean) < exposure(winner))
      variants.push_back(lean);
    if (filled_size < std::min(lean_size, winner_size) && exposure(filled) <= exposure(lean))
      variants.push_back(filled);
    std::vector<Safeguard> safeguards = list_safeguards(context_.problem, lean);
    // With nothing left that narrows, there is nothing to measure.
    std::erase_if(safeguards, [&](const Safeguard &each) { return predicted(each.vector).back() > 1 - near_enough; });
    for (const Safeguard &each : safeguards) variants.push_back(each.vector);
    context_.history.run(variants, Phase::restore);
    return prefer_safeguards(contenders(), safeguards);
  }

private:
  std::vector<int> contenders() {
    const std::vector<int> ranked = rank_by_time();
    return rank_by_patch(ranked.empty() ? doubtful_candidates() : ranked);
  }

  /// A candidate that should gain, and measured a loss or a very noisy time, may have met a busy machine. One that
  /// measured a gain against the prediction may have a gain that the model misses. Confirmation times them afresh.
  [[nodiscard]] std::vector<int> doubtful_candidates() const {
    std::vector<int> doubtful;
    for (const int r : context_.history.passing()) {
      const Trial &trial = records_[r].trial;
      const double time = trial.cost.value_or(1);
      const bool disturbed = records_[r].predicted_cost * context_.options.min_gain < 1 &&
                             (time > 1 + notable_noise || trial.cost_noise > notable_noise);
      if (disturbed || time * context_.options.min_gain < 1) doubtful.push_back(r);
    }
    std::ranges::stable_sort(doubtful, {}, [&](int r) { return records_[r].predicted_cost; });
    return doubtful;
  }

  /// Whether two records differ only in code in which the sampled run spent next to no time.
  [[nodiscard]] bool differ_where_cold(int one, int other) const {
    if (!context_.cost.explained_share()) return false;
    double share = 0;
    for (std::size_t r = 0; r < context_.cost.regions().size(); ++r)
      if (savings_[one].by_region[r] != savings_[other].by_region[r] ||
          savings_[one].unpriced_by_region[r] != savings_[other].unpriced_by_region[r])
        share += context_.cost.regions()[r].time_share;
    return share < cold_share;
  }

  [[nodiscard]] std::vector<int> prefer_safeguards(std::vector<int> finalists,
                                                   std::span<const Safeguard> safeguards) const {
    for (const Safeguard &each : safeguards) {
      const int record = context_.history.find(each.vector);
      if (finalists.empty() || record == none || records_[record].trial.status != TrialStatus::passed ||
          !is_affordable(*each.worst, time_of(finalists.front()), time_of(record), context_.options.min_gain))
        continue;
      std::erase(finalists, record);
      finalists.insert(finalists.begin(), record);
      finalists.resize(std::min(finalists.size(), most_finalists));
      break;
    }
    return finalists;
  }

  /// The records that passed and seem faster than the original, fastest first.
  std::vector<int> rank_by_time() {
    for (std::size_t r = savings_.size(); r < records_.size(); ++r) {
      savings_.push_back(context_.cost.savings(resolve(model_, records_[r].vector)));
      times_.observe(savings_.back(), records_[r].trial);
    }
    // Confirmation decides, so one that only just misses min_gain still gets its chance.
    const double slowest = 1 / std::lerp(1.0, context_.options.min_gain, 0.75);
    std::vector<int> ranked;
    for (const int r : context_.history.passing())
      if (time_of(r) < slowest) ranked.push_back(r);
    std::ranges::stable_sort(ranked, {}, [&](int r) { return time_of(r); });
    return ranked;
  }

  [[nodiscard]] double time_of(int record) const { return times_.estimate(savings_[record], records_[record].trial); }

  /// How much of the program's hazards the vector narrows.
  [[nodiscard]] std::size_t exposure(const Vector &vector) const {
    const Formats formats = resolve(model_, vector);
    return std::ranges::count_if(context_.problem.hazards,
                                 [&](const Hazard &hazard) { return is_exposed(model_, hazard, formats); });
  }

  /// Of those about as fast as the fastest, the accurate ones come first, then those with the fewest hazards, and then
  /// those with the shortest patch.
  std::vector<int> rank_by_patch(std::vector<int> ranked) {
    if (ranked.empty()) return ranked;
    const int fastest = ranked.front();
    const int fastest_size = evaluator_.patch_size(records_[fastest].vector);
    std::erase_if(ranked, [&](int r) {
      if (differ_where_cold(r, fastest)) return false;
      // A shorter patch may be slower by what its lines are worth.
      const double slack =
          near_enough + worth_of_lines(time_of(r) > time_of(fastest) * (1 + near_enough + worth_of_lines(INT_MAX))
                                           ? 0
                                           : fastest_size - evaluator_.patch_size(records_[r].vector));
      // Where the model sees no difference, only a clear one in the measurements counts.
      const double best = times_.predict(savings_[fastest]);
      const bool alike = times_.predict(savings_[r]) < best * (1 + tolerated(slack, best));
      const double noise = std::hypot(records_[r].trial.cost_noise, records_[fastest].trial.cost_noise);
      if (!alike) return time_of(r) > time_of(fastest) * (1 + slack);
      return records_[r].trial.cost.value_or(1) >
             records_[fastest].trial.cost.value_or(1) * (1 + slack + layout_noise + (2 * noise));
    });
    std::ranges::stable_partition(ranked, [&](int r) { return records_[r].phase == Phase::restore; });
    ranked.resize(std::min(ranked.size(), most_contenders));

    double least_error = 1;
    for (const int r : ranked) least_error = std::min(least_error, records_[r].trial.error);
    std::vector<std::tuple<bool, std::size_t, int, double, int>> order;
    for (const int r : ranked) {
      const double error = records_[r].trial.error;
      order.emplace_back(error > std::max(harmless_error, 2 * least_error), exposure(records_[r].vector),
                         evaluator_.patch_size(records_[r].vector), error, r);
    }
    std::ranges::sort(order);
    std::vector<int> finalists;
    for (std::size_t i = 0; i < std::min(order.size(), most_finalists); ++i) finalists.push_back(std::get<4>(order[i]));
    return finalists;
  }

  /// By the cost model both before and after its refit, since either may be wrong.
  [[nodiscard]] std::array<double, 2> predicted(const Vector &vector) const {
    scorer_.move_to(vector);
    return {TimeModel{}.predict(scorer_.savings()), times_.predict(scorer_.savings())};
  }

  /// Restores sets of units for as long as that costs next to nothing, and splits a set that costs more.
  [[nodiscard]] Vector restored(Vector vector) const {
    const std::array<double, 2> start = predicted(vector);
    std::array<double, 2> now = start;
    int steps = 0;
    const auto try_restoring = [&](const std::vector<UnitId> &units) {
      Vector next = vector;
      for (const UnitId unit : units) next[unit] = model_.units[unit].original;
      if (next == vector) return true;
      if (++steps > most_steps) return false;
      const std::array<double, 2> after = predicted(next);
      for (std::size_t i = 0; i < after.size(); ++i)
        if (after[i] > std::min(now[i] + (tolerated(loss_per_step, start[i]) * start[i]),
                                start[i] * (1 + tolerated(loss_in_all, start[i]))))
          return false;
      vector = std::move(next);
      now = after;
      return true;
    };
    const auto restore_compute_formats = [&] {
      std::vector<UnitId> computes;
      for (const UnitId u : model_.units.ids())
        if (is_compute(model_.units[u]) && vector[u] != Format::follow) computes.push_back(u);
      if (!try_restoring(computes))
        for (const UnitId unit : computes) try_restoring({unit});
    };

    const Groups &groups = context_.groups;
    std::vector<UnitId> unused;
    std::deque<int> pending;
    for (int g = groups.outermost; g-- > 0;) {
      if (groups.all[g].heat > 0) pending.push_back(g);
      if (groups.all[g].heat == 0) unused.insert(unused.end(), groups.all[g].units.begin(), groups.all[g].units.end());
    }
    try_restoring(unused);
    restore_compute_formats();
    for (; !pending.empty(); pending.pop_front())
      if (const Group &group = groups.all[pending.front()]; !try_restoring(group.units))
        pending.insert(pending.end(), group.children.begin(), group.children.end());
    restore_compute_formats();
    return vector;
  }

  [[nodiscard]] Vector trimmed(Vector vector) const {
    const std::array<double, 2> start = predicted(vector);
    std::array<double, 2> now = start;
    int saved = 0;
    const auto is_affordable = [&](const Vector &next, int lines, bool take) {
      const std::array<double, 2> after = predicted(next);
      for (std::size_t i = 0; i < after.size(); ++i) {
        const auto share = [&](double loss) { return tolerated(loss, start[i], 0.25) * start[i]; };
        if (after[i] > std::min(now[i] + share(loss_per_step + worth_of_lines(lines)),
                                start[i] + share(loss_in_trimming + worth_of_lines(saved + lines))))
          return false;
      }
      if (!take) return true;
      now = after;
      saved += lines;
      return true;
    };
    vector =
        trim_patch(model_, context_.problem.weights, context_.groups, evaluator_, std::move(vector), is_affordable);
    context_.history.apply_pins(vector);
    return vector;
  }

  /// Narrowing more can shorten a patch, down to one changed typedef.
  [[nodiscard]] Vector with_harmless_units(const Vector &lean, const Vector &winner) const {
    const std::vector<Source> sources = find_sources(model_, context_.problem.weights);
    ErrorModel errors(sources, context_.groups, context_.options.tolerance);
    // The last trials are the closest to the winner, and a baseline strategy may have run thousands.
    for (int r = std::max(0, static_cast<int>(records_.size()) - 60); r < std::ssize(records_); ++r)
      if (context_.history.is_current(r) && !packs(model_, records_[r].vector))
        errors.observe(active_sources(sources, resolve(model_, records_[r].vector)), records_[r].trial);
    for (const TrialRecord &record : context_.history.measured().emulations)
      errors.observe(active_sources(sources, resolve(model_, record.vector)), record.trial);
    errors.update();
    std::vector<double> risks(model_.units.size());
    for (std::size_t s = 0; s < sources.size(); ++s)
      if (sources[s].unit != none) risks[sources[s].units.front()] += errors.risks()[s];

    Vector filled = lean;
    for (std::vector<UnitId> &units : sharing_text(model_)) {
      if (std::ranges::all_of(units, [&](UnitId unit) { return filled[unit] == model_.units[unit].original; }))
        continue;
      std::erase_if(units, [&](UnitId unit) { return risks[unit] >= harmless_risk && winner[unit] != Format::fp32; });
      std::erase_if(units, [&](UnitId unit) { return is_packed(filled[unit]); });
      set_format(model_, filled, units, Format::fp32);
    }
    context_.history.apply_pins(filled);
    return predicted(filled).back() > predicted(winner).back() * (1 + loss_in_all) ? lean : filled;
  }

  SearchContext &context_;
  const Model &model_;
  const std::vector<TrialRecord> &records_;
  Evaluator &evaluator_;
  const std::vector<Source> no_sources_;
  mutable Scorer scorer_;
  TimeModel times_;
  std::vector<Savings> savings_; ///< By record.
};

} // namespace

std::vector<int> choose_finalists(SearchContext &context, Evaluator &evaluator) {
  return Finisher(context, evaluator).run();
}

} // namespace mixtune
