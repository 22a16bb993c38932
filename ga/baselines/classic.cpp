#include "ga/baselines/classic.h"

#include "ga/genome.h"

#include <algorithm>

namespace mixtune {
namespace {

constexpr std::size_t population_size = 20;
constexpr std::size_t elite_size = 2;
constexpr int stale_generations = 10;

/// From the original to all narrow, so that some pass and some are fast.
std::vector<Bits> first_generation(std::size_t genes, Random &random) {
  std::vector<Bits> population(population_size, Bits(genes));
  for (std::size_t i = 0; i < population_size; ++i)
    for (auto &&bit : population[i]) bit = flip(random, static_cast<double>(i) / (population_size - 1));
  return population;
}

/// `ranked` has the fittest first.
std::vector<Bits> next_generation(const std::vector<std::pair<double, Bits>> &ranked, Random &random) {
  const auto tournament = [&]() -> const Bits & {
    const std::size_t first = draw(random, ranked.size());
    return ranked[std::min(first, draw(random, ranked.size()))].second;
  };
  std::vector<Bits> population;
  population.reserve(population_size);
  for (std::size_t i = 0; i < elite_size; ++i) population.push_back(ranked[i].second);
  while (population.size() < population_size) {
    Bits child = tournament();
    const Bits &other = tournament();
    for (std::size_t g = 0; g < child.size(); ++g) {
      if (flip(random, 0.5)) child[g] = other[g];
      if (flip(random, 1.0 / static_cast<double>(child.size()))) child[g].flip();
    }
    population.push_back(std::move(child));
  }
  return population;
}

} // namespace

Genes group_genes(const Model &model, const Groups &groups) {
  Genes genes;
  for (int g = 0; g < groups.outermost; ++g) {
    const Group &group = groups.all[g];
    if (group.heat > 0 && std::ranges::any_of(group.units, [&](UnitId unit) { return can_narrow(model.units[unit]); }))
      genes.push_back(group.units);
  }
  return genes;
}

Genes unit_genes(const Model &model, const Groups &groups) {
  Genes genes;
  for (const Group &group : groups.all)
    if (group.children.empty() && group.heat > 0 && can_narrow(model.units[group.units.front()]))
      genes.push_back(group.units);
  std::ranges::sort(genes);
  return genes;
}

Vector decode(const Model &model, const Genes &genes, const Bits &bits) {
  Vector vector = original_vector(model);
  for (std::size_t g = 0; g < genes.size(); ++g)
    if (bits[g]) set_format(model, vector, genes[g], Format::fp32);
  return vector;
}

void evolve_classic(SearchContext &context, const Genes &genes, const GenerationCosts &costs) {
  if (genes.empty()) return;
  std::vector<Bits> population = first_generation(genes.size(), context.random);
  double best = failure_cost;
  for (int stale = 0; stale < stale_generations && context.history.is_open();) {
    std::vector<Vector> vectors;
    vectors.reserve(population.size());
    for (const Bits &bits : population) vectors.push_back(decode(context.problem.model, genes, bits));
    const std::vector<double> cost = costs(vectors);
    std::vector<std::pair<double, Bits>> ranked;
    ranked.reserve(population.size());
    for (std::size_t i = 0; i < population.size(); ++i) ranked.emplace_back(cost[i], population[i]);
    std::ranges::sort(ranked);
    stale = ranked.front().first < best ? 0 : stale + 1;
    best = std::min(best, ranked.front().first);
    population = next_generation(ranked, context.random);
  }
}

} // namespace mixtune
