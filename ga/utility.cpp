#include "ga/utility.h"

#include "ga/predict/parameters.h"
#include "passes/dataflow/roles.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace mixtune {
namespace {

std::vector<double> price_sources(const Problem &problem, const std::vector<Source> &sources) {
  using namespace parameters;
  const Model &model = problem.model;
  std::vector<double> prices(sources.size());
  // A patch that widens starts from a program in which all of them round.
  if (problem.origin != nullptr) return prices;

  const std::vector<UnitRole> roles = find_roles(model, problem.weights);
  const std::vector<NodeId> roots = find_roots(model);
  std::vector<bool> compared(model.units.size());
  for (const NodeId n : model.nodes.ids())
    if (const UnitId unit = model.nodes[n].unit; unit != none && model.nodes[roots[n]].op == Op::compare)
      compared[unit] = true;
  std::ranges::transform(sources, prices.begin(), [&](const Source &source) {
    if (source.unit == none)
      return statement_weight * (model.nodes[source.root].op == Op::compare ? lasting_weight : 1);
    return compared[source.unit] || roles[leader(model, source.unit)] == UnitRole::state ? lasting_weight : 1;
  });
  const double all = std::accumulate(prices.begin(), prices.end(), spare_weight);
  for (double &price : prices) price *= rounding_price / all;
  return prices;
}

} // namespace

double price_of_lines(int lines) {
  return parameters::line_price * std::log1p(std::max(0, lines) / parameters::lines_read_closely);
}

double price_of_widened_lines(int lines) {
  return parameters::widened_line_price * std::log1p(lines / parameters::few_widened_lines);
}

double Appraisal::utility(double time) const {
  const double gain = -std::log(time);
  return gain - price -
         (exposed ? std::clamp(parameters::hazard_share_of_gain * gain, 0.0, parameters::hazard_price) : 0);
}

Appraiser::Appraiser(const SearchContext &context)
    : context_(context),
      sources_(find_sources(context.problem.model, context.problem.weights, context.problem.formats)),
      prices_(price_sources(context.problem, sources_)), scorer_(context.problem.model, context.cost, sources_),
      times_(context.problem.objective) {
  for (const Hazard &hazard : context.problem.hazards)
    if (hazard.concern == Concern::likely && !hazard.unpinned && context.problem.origin == nullptr)
      likely_hazards_.merge(hazard.part);
  original_ = appraise(original_vector(context.problem.model));
}

Appraisal Appraiser::appraise(Vector vector) {
  scorer_.move_to(vector);
  Appraisal appraisal{std::move(vector), scorer_.key(), scorer_.active(), scorer_.effects()};
  for (const int source : appraisal.active) appraisal.price += prices_[source];
  const Part narrowed = narrowed_part(context_.problem.model, likely_hazards_, scorer_.formats());
  appraisal.exposed = !narrowed.units.empty() || !narrowed.operations.empty();
  return appraisal;
}

void Appraiser::learn() {
  for (const TrialRecord &record : std::span(context_.history.records()).subspan(trials_.size()))
    times_.observe(trials_.emplace_back(appraise(record.vector)).effects, record.trial);
}

double Appraiser::utility_of_trial(int record) const {
  return trials_[record].utility(times_.estimate(trials_[record].effects, context_.history.records()[record].trial));
}

Improvement Appraiser::improvement(const Appraisal &candidate, const Appraisal &best) const {
  const double time = times_.predict(candidate.effects);
  const double best_time = times_.predict(best.effects);
  const double to_beat =
      std::max(best.utility(best_time), std::log(context_.options.min_gain) - parameters::rounding_price);
  const double mean = candidate.utility(time) - std::max(0.0, best.price - candidate.price) - to_beat;
  // Only the part of the doubt that one more noisy trial would settle is a reason to run it.
  const double doubt = times_.spread(candidate.effects, best.effects) / std::max(time, best_time);
  if (doubt == 0) return {mean, std::max(0.0, mean)};
  const double spread = doubt * doubt / std::hypot(doubt, times_.noise());
  const double z = mean / spread;
  return {mean, (mean * std::erfc(-z / std::numbers::sqrt2) / 2) +
                    (spread * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi))};
}

} // namespace mixtune
