#include "ga/polish/climb.h"

#include "ga/genome.h"
#include "ga/predict/parameters.h"
#include "ga/utility.h"
#include "passes/model/literals.h"

#include <algorithm>
#include <set>
#include <utility>

namespace mixtune {
namespace {

/// Units that go back to their original formats together, or a statement that is to be computed in fp64.
struct Step {
  std::vector<UnitId> units;
  bool keeps_literals = false;
};

/// What only cold code uses, then the genome's moves by how much they restore for their time, then single statements.
std::vector<Step> list_steps(const SearchContext &context, const std::vector<Source> &sources) {
  const Model &model = context.problem.model;
  std::vector<double> heat = context.cost.unit_shares();
  for (const Region &region : context.cost.regions())
    for (const UnitId unit : region.units) heat[unit] = std::max(heat[unit], region.time_share);
  std::vector<Step> steps;
  for (const double level : parameters::cold_levels)
    std::erase_if(steps.emplace_back(Step{model.units.ids()}).units, [&](UnitId unit) { return heat[unit] > level; });

  std::vector<Move> moves = Genome(context, sources).moves();
  std::ranges::stable_sort(moves, {}, [](const Move &move) {
    return (move.time_share + parameters::cold_share) / static_cast<double>(move.units.size());
  });
  for (Move &move : moves) steps.push_back({std::move(move.units)});
  for (const UnitId unit : model.units.ids())
    if (is_compute(model.units[unit])) steps.push_back({{unit}});

  const std::vector<NodeId> roots = find_roots(model);
  std::set<UnitId> with_literals;
  for (const Site &site : model.sites)
    if (is_wide_literal(model, site))
      if (const UnitId compute = model.nodes[roots[id_in<NodeId>(site.subject)]].compute;
          compute != none && is_tunable(model.units[leader(model, compute)]))
        with_literals.insert(leader(model, compute));
  for (const UnitId compute : with_literals) steps.push_back({{compute}, true});
  return steps;
}

/// Takes each step that raises the utility. None adds a rounding, so the result should pass as its start did.
class Climb {
public:
  Climb(const SearchContext &context, Appraiser &appraiser, Evaluator &evaluator, Appraisal start)
      : context_(context), model_(context.problem.model), appraiser_(appraiser), evaluator_(evaluator),
        now_(std::move(start)), lines_(evaluator.patch_size(now_.vector)),
        slowest_(
            std::max(1 / context.options.min_gain, appraiser.times().predict(now_.effects) + parameters::cold_share)),
        rewrites_left_(std::clamp(parameters::rewriting_work / (model_.sites.size() + 1), parameters::fewest_rewrites,
                                  parameters::most_rewrites)) {}

  Vector run() && {
    const std::vector<Step> steps = list_steps(context_, appraiser_.sources());
    // A variable can be worth narrowing only for the sake of one that a later step restores.
    for (bool changed = true; std::exchange(changed, false);)
      for (const Step &step : steps) changed |= steps_left_ > 0 && rewrites_left_ > 0 && take(step);
    return std::move(now_.vector);
  }

private:
  [[nodiscard]] int most_lines_saved(UnitId unit) const {
    const auto is_buffer = [&](VariableId variable) { return model_.variables[variable].buffer; };
    return std::ranges::any_of(model_.units[unit].variables, is_buffer) ? lines_ : parameters::lines_of_a_number;
  }

  bool take(const Step &step) {
    Vector vector = now_.vector;
    int fewest_lines = lines_;
    for (const UnitId unit : step.units) {
      // A statement that is computed in fp64 is restored only by itself, since that may round more.
      if (vector[unit] == Format::fp64 && step.units.size() > 1) continue;
      vector[unit] = step.keeps_literals ? Format::fp64 : model_.units[unit].original;
      if (vector[unit] != now_.vector[unit]) fewest_lines -= most_lines_saved(unit);
    }
    if (vector == now_.vector) return false;
    --steps_left_;
    context_.history.apply_pins(vector);
    if (vector == now_.vector) return false;
    Appraisal next = appraiser_.appraise(std::move(vector));
    const TimeModel &times = appraiser_.times();
    const double time = times.predict(next.effects);
    const double before_lines = next.utility(time + (parameters::caution * times.spread(next.effects, now_.effects))) -
                                now_.utility(times.predict(now_.effects)) + price_of_lines(lines_);
    if (time > slowest_ || before_lines < price_of_lines(fewest_lines) ||
        !std::ranges::includes(now_.active, next.active))
      return false;
    int lines = lines_;
    if (next.key != now_.key) {
      --rewrites_left_;
      lines = evaluator_.patch_size(next.vector);
    }
    // Keeping literals may take a cast instead, which no count of lines shows.
    if (before_lines < price_of_lines(lines) || (step.keeps_literals && lines >= lines_)) return false;
    now_ = std::move(next);
    lines_ = lines;
    return true;
  }

  const SearchContext &context_;
  const Model &model_;
  Appraiser &appraiser_;
  Evaluator &evaluator_;
  Appraisal now_;
  int lines_;
  double slowest_; ///< Beyond this, it could not be confirmed.
  std::size_t rewrites_left_;
  std::size_t steps_left_ = parameters::most_polishing_steps;
};

/// With or without casts to float where they are read, whichever is predicted to be faster.
Appraisal without_likely_hazards(const SearchContext &context, Appraiser &appraiser, const Vector &vector) {
  const Model &model = context.problem.model;
  const Formats formats = resolve(model, vector);
  const Part exposed = narrowed_part(model, appraiser.likely_hazards(), formats);
  std::vector<Appraisal> ways;
  for (Vector way : {vector, with_casts_from(model, exposed, formats, vector)}) {
    keep_wide(model, appraiser.likely_hazards(), way);
    ways.push_back(appraiser.appraise(std::move(way)));
  }
  return std::ranges::min(ways, {}, [&](const Appraisal &way) { return appraiser.times().predict(way.effects); });
}

/// The trials that passed and may reach min_gain, by falling utility.
std::vector<int> rank_trials(const SearchContext &context, Appraiser &appraiser, Evaluator &evaluator,
                             std::span<const UnitId> idle_genes = {}) {
  appraiser.learn();
  const TimeModel &times = appraiser.times();
  std::vector<std::pair<double, int>> ranked;
  for (const int r : context.history.passing()) {
    const Appraisal &appraisal = appraiser.of_trial(r);
    if (std::ranges::any_of(idle_genes,
                            [&](UnitId gene) { return has_effect(context.problem.model, appraisal.vector, gene); }))
      continue;
    const Trial &trial = context.history.records()[r].trial;
    const double hoped = times.predict(appraisal.effects) -
                         (parameters::benefit_of_doubt * times.spread(appraisal.effects, appraiser.original().effects));
    if (std::min(hoped, trial.cost.value_or(1)) * context.options.min_gain < 1)
      ranked.emplace_back(appraiser.utility_of_trial(r), r);
  }
  std::ranges::sort(ranked, std::greater{});
  ranked.resize(std::min(ranked.size(), parameters::most_contenders));
  for (auto &[utility, r] : ranked) utility -= price_of_lines(evaluator.patch_size(appraiser.of_trial(r).vector));
  std::ranges::sort(ranked, std::greater{});
  std::vector<int> finalists;
  for (const auto &[utility, r] : ranked)
    if (finalists.size() < parameters::most_finalists && utility > ranked.front().first - parameters::substitute_loss)
      finalists.push_back(r);
  return finalists;
}

} // namespace

std::vector<int> choose_finalists(SearchContext &context, Evaluator &evaluator) {
  Appraiser appraiser(context);
  std::vector<int> winners = rank_trials(context, appraiser, evaluator);
  if (winners.empty()) return {};
  const std::vector<UnitId> idle_genes = find_idle_genes(context, context.history.records()[winners.front()]);
  if (!idle_genes.empty()) winners = rank_trials(context, appraiser, evaluator, idle_genes);
  if (winners.empty()) return {};
  std::vector<Vector> variants{Climb(context, appraiser, evaluator, appraiser.of_trial(winners.front())).run()};
  // A hazard has so high a price that no prediction decides against keeping it wide, as long as some gain is left.
  if (Appraisal safe = without_likely_hazards(context, appraiser, variants.front());
      appraiser.improvement(safe, appraiser.original()).expected > parameters::worth_a_build)
    variants.push_back(std::move(safe.vector));
  context.history.run(std::move(variants), Phase::restore);
  return rank_trials(context, appraiser, evaluator, idle_genes);
}

} // namespace mixtune
