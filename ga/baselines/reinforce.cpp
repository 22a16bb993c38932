// A learned policy, in the manner of HAQ and ReLeQ: each group narrows with a probability of its own, and REINFORCE
// moves those probabilities towards measured gain within the threshold.
#include "ga/baselines/classic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mixtune {
namespace {

constexpr std::size_t episodes_per_update = 6;
constexpr double learning_rate = 2.5;
constexpr int stale_updates = 12;

/// A failure's penalty grows with its error, which gives the policy a slope before anything passes.
double reward(const Trial &trial) {
  if (trial.status == TrialStatus::passed) return 1 - trial.cost.value_or(1);
  const double decades = trial.status == TrialStatus::inaccurate ? std::log10(std::clamp(trial.error, 1.0, 1e8)) : 8;
  return -0.2 - (0.05 * decades);
}

double narrowing_chance(double logit) { return 1 / (1 + std::exp(-logit)); }

/// One step of the policy gradient, with the rewards standardised within the batch.
void improve(std::vector<double> &logits, const std::vector<Bits> &episodes, const std::vector<double> &rewards) {
  const double mean = std::accumulate(rewards.begin(), rewards.end(), 0.0) / episodes_per_update;
  double variance = 1e-4;
  for (const double each : rewards) variance += std::pow(each - mean, 2) / episodes_per_update;
  for (std::size_t g = 0; g < logits.size(); ++g) {
    double slope = 0;
    for (std::size_t e = 0; e < episodes.size(); ++e)
      slope += (rewards[e] - mean) * ((episodes[e][g] ? 1 : 0) - narrowing_chance(logits[g]));
    logits[g] += learning_rate * slope / std::sqrt(variance) / episodes_per_update;
  }
}

} // namespace

void search_reinforce(SearchContext &context) {
  const Genes genes = group_genes(context.problem.model, context.groups);
  std::vector<double> logits(genes.size());
  double best = -failure_cost;
  for (int stale = 0; stale < stale_updates && context.history.is_open();) {
    std::vector<Bits> episodes(episodes_per_update);
    std::vector<Vector> candidates;
    for (Bits &bits : episodes) {
      for (const double logit : logits) bits.push_back(flip(context.random, narrowing_chance(logit)));
      candidates.push_back(decode(context.problem.model, genes, bits));
    }
    std::vector<double> rewards;
    for (const Trial &trial : context.history.run(candidates)) rewards.push_back(reward(trial));
    improve(logits, episodes, rewards);
    stale = std::ranges::max(rewards) > best ? 0 : stale + 1;
    best = std::max(best, std::ranges::max(rewards));
  }
}

} // namespace mixtune
