#include "ga/population.h"

#include "ga/packing.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

constexpr std::size_t population_size = 20;
constexpr std::size_t elite_size = 4;
constexpr int most_generations = 100;
constexpr int stale_generations = 8;
constexpr double least_progress = 0.002;
constexpr double crossover_rate = 0.5;
constexpr std::size_t most_climbing_steps = 120;

/// Timing cannot show a smaller gain, however sure the candidate is to pass.
constexpr double measurable_gain = 0.012;

/// A compute format lengthens the patch, so it must earn this much.
constexpr double refinement_price = 0.002;

} // namespace

Population::Population(SearchContext &context, const std::vector<Source> &sources, Genome &genome,
                       const ErrorModel &errors, bool breeds)
    : context_(context), genome_(genome), errors_(errors), breeds_(breeds),
      scorer_(context.problem.model, context.cost, sources) {}

Individual Population::score(Vector vector) {
  History &history = context_.history;
  history.apply_pins(vector);
  scorer_.move_to(vector);
  Individual result{.key = scorer_.key(), .active = scorer_.active()};
  const double price = refinement_price * (genome_.refinements(vector) - best_refinements_);
  result.gain = 1 - (round_->times.predict(scorer_.savings()) / round_->cost_to_beat) - price;
  const Trial *emulated = history.find_emulated(result.key);
  result.fitness = result.gain;
  // A real build rounds a little differently, so an emulated error at the threshold passes half of the time.
  if (result.gain > 0)
    result.fitness *= emulated == nullptr ? errors_.pass_chance(result.active, round_->best.active)
                                          : 1 - (std::pow(std::min(1.0, emulated->error), 4) / 2);
  if (result.gain > 0 && result.gain < measurable_gain) result.fitness *= result.gain / measurable_gain / 4;
  const bool can_be_emulated = emulated == nullptr && round_->purpose != Purpose::build &&
                               !(genome_.can_pack() && packs(context_.problem.model, vector));
  const bool suits = round_->purpose == Purpose::emulation ? can_be_emulated : !can_be_emulated;
  // What has run, or does not suit the round, can still be a parent, but gains nothing.
  if (history.knows(result.key) || !suits || (emulated != nullptr && emulated->status != TrialStatus::passed))
    result.gain = result.fitness = std::min(0.0, result.fitness);
  else
    history.propose(result.key);
  result.vector = std::move(vector);
  return result;
}

/// Keeps each move that helps, hottest first. Moves inside the outermost groups are what splits them.
Individual Population::climb(Individual from, bool outermost_only) {
  std::size_t steps = 0;
  for (const Move &move : genome_.moves()) {
    if (outermost_only && !move.outermost) continue;
    if (++steps > most_climbing_steps) break;
    Vector vector = from.vector;
    genome_.toggle(vector, move);
    if (Individual next = score(std::move(vector)); next.fitness > from.fitness) from = std::move(next);
  }
  return from;
}

void Population::survive(std::vector<Individual> individuals) {
  std::ranges::stable_sort(individuals, std::greater{}, &Individual::fitness);
  members_.clear();
  for (Individual &each : individuals)
    if (members_.size() < population_size && std::ranges::find(members_, each.key, &Individual::key) == members_.end())
      members_.push_back(std::move(each));
}

const Individual &Population::tournament() {
  const std::size_t first = draw(context_.random, members_.size());
  return members_[std::min(first, draw(context_.random, members_.size()))];
}

Individual Population::breed() {
  Random &random = context_.random;
  const Individual &parent = tournament();
  Vector child =
      flip(random, crossover_rate) ? genome_.cross(parent.vector, tournament().vector, random) : parent.vector;
  do genome_.mutate(child, parent.active, errors_.burdens(), random);
  while (flip(random, 0.3));
  return score(std::move(child));
}

const std::vector<Individual> &Population::evolve(const Round &round) {
  round_ = &round;
  best_refinements_ = genome_.refinements(round.best.vector);
  std::vector<Individual> seeds{score(round.best.vector)};
  seeds.push_back(climb(seeds.front(), true));
  for (const Vector &start : round.starts) seeds.push_back(score(start));
  for (Individual &each : members_) seeds.push_back(score(std::move(each.vector)));
  survive(std::move(seeds));
  for (int generation = 0, stale = 0; breeds_ && generation < most_generations && stale < stale_generations;
       ++generation) {
    const double fittest = members_.front().fitness;
    std::vector<Individual> next(members_.begin(),
                                 members_.begin() + std::min<std::ptrdiff_t>(elite_size, std::ssize(members_)));
    while (next.size() < population_size) next.push_back(breed());
    survive(std::move(next));
    stale = members_.front().fitness > fittest + (least_progress * std::abs(fittest)) ? 0 : stale + 1;
  }
  members_.push_back(climb(members_.front(), false));
  survive(members_);
  round_ = nullptr;
  return members_;
}

} // namespace mixtune
