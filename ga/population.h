// Evolves vectors against a fitness that costs no run.
#pragma once

#include "ga/genome.h"
#include "ga/utility.h"

#include <functional>

namespace mixtune {

struct Individual : Appraisal {
  Improvement improvement;
  double fitness = 0;
};

using Rating = std::function<Individual(Vector)>;

class Population {
public:
  /// Without `breeds`, a round only rates its starts and climbs from the best of them.
  Population(SearchContext &context, Genome &genome, bool breeds);

  /// The fittest distinct programs, in order. The first start is the best so far, and the last round's join in.
  const std::vector<Individual> &evolve(const std::vector<Vector> &starts, Rating rate);

private:
  [[nodiscard]] Individual climb(Individual from, bool outermost_only) const;
  void survive(std::vector<Individual> individuals);
  const Individual &tournament();
  Individual breed();

  Random &random_;
  Genome &genome_;
  std::size_t generations_;
  Rating rate_;
  std::vector<Individual> members_;
};

} // namespace mixtune
