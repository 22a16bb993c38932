// Evolves vectors against the models of time and of error. Nothing here runs a candidate.
//
// Fitness is the expected gain over the best candidate so far: the predicted gain, times the chance of passing.
#pragma once

#include "ga/genome.h"
#include "ga/predict/error_model.h"
#include "ga/predict/refit.h"
#include "ga/predict/scorer.h"

namespace mixtune {

struct Individual {
  Vector vector;
  std::size_t key = 0;
  std::vector<int> active;
  double gain = 0;
  double fitness = 0;
};

/// What a new candidate has to beat.
struct Incumbent {
  Vector vector;
  std::vector<int> active;
  double time = 1;
};

/// What will be done with the fittest.
enum class Purpose : std::uint8_t {
  build,
  emulation,
  cleared_build, ///< Only those are built that have passed in emulation, or cannot be emulated.
};

/// What the population is judged by, and starts from, in one round.
struct Round {
  const TimeModel &times;
  const Incumbent &best;
  double cost_to_beat = 1;
  std::vector<Vector> starts;
  Purpose purpose = Purpose::build;
};

class Population {
public:
  /// Without `breeds`, a round only scores its starts and climbs from the best of them.
  Population(SearchContext &context, const std::vector<Source> &sources, Genome &genome, const ErrorModel &errors,
             bool breeds);

  /// The fittest distinct programs, in order. They last until the next round, which takes them up.
  const std::vector<Individual> &evolve(const Round &round);

private:
  Individual score(Vector vector);
  Individual climb(Individual from, bool outermost_only);
  void survive(std::vector<Individual> individuals);
  const Individual &tournament();
  Individual breed();

  SearchContext &context_;
  Genome &genome_;
  const ErrorModel &errors_;
  bool breeds_;
  Scorer scorer_;
  std::vector<Individual> members_;
  const Round *round_ = nullptr;
  int best_refinements_ = 0;
};

} // namespace mixtune
