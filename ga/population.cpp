#include "ga/population.h"

#include "ga/predict/parameters.h"

#include <algorithm>
#include <cmath>

namespace mixtune {

Population::Population(SearchContext &context, Genome &genome, bool breeds)
    : random_(context.random), genome_(genome),
      generations_(breeds ? 1 + (parameters::breeding_work / (1 + context.problem.model.nodes.size())) : 0) {}

/// Keeps each move that helps, hottest first. Moves inside the outermost groups are what splits them.
Individual Population::climb(Individual from, bool outermost_only) const {
  std::size_t steps = 0;
  for (const Move &move : genome_.moves()) {
    if (outermost_only && !move.outermost) continue;
    if (++steps > parameters::most_climbing_steps) break;
    Vector vector = from.vector;
    genome_.toggle(vector, move);
    if (Individual next = rate_(std::move(vector)); next.fitness > from.fitness) from = std::move(next);
  }
  return from;
}

void Population::survive(std::vector<Individual> individuals) {
  std::ranges::stable_sort(individuals, std::greater{}, &Individual::fitness);
  members_.clear();
  for (Individual &each : individuals)
    if (members_.size() < parameters::population_size &&
        std::ranges::find(members_, each.key, &Individual::key) == members_.end())
      members_.push_back(std::move(each));
}

const Individual &Population::tournament() {
  const std::size_t first = draw(random_, members_.size());
  return members_[std::min(first, draw(random_, members_.size()))];
}

Individual Population::breed() {
  const Individual &parent = tournament();
  Vector child = flip(random_, parameters::crossover_rate) ? genome_.cross(parent.vector, tournament().vector, random_)
                                                           : parent.vector;
  do genome_.mutate(child, parent.active, random_);
  while (flip(random_, parameters::another_mutation));
  return rate_(std::move(child));
}

const std::vector<Individual> &Population::evolve(const std::vector<Vector> &starts, Rating rate) {
  using namespace parameters;
  rate_ = std::move(rate);
  std::vector<Individual> seeds{climb(rate_(starts.front()), true)};
  for (const Vector &start : starts) seeds.push_back(rate_(start));
  for (Individual &each : members_) seeds.push_back(rate_(std::move(each.vector)));
  survive(std::move(seeds));
  for (std::size_t generation = 0, stale = 0; generation < generations_ && stale < stale_generations; ++generation) {
    const double fittest = members_.front().fitness;
    std::vector<Individual> next(members_.begin(),
                                 members_.begin() + std::min<std::ptrdiff_t>(elite_size, std::ssize(members_)));
    while (next.size() < population_size) next.push_back(breed());
    survive(std::move(next));
    stale = members_.front().fitness > fittest + (least_progress * std::abs(fittest)) ? 0 : stale + 1;
  }
  members_.push_back(climb(members_.front(), false));
  survive(members_);
  return members_;
}

} // namespace mixtune
