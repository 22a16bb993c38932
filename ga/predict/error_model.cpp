#include "ga/predict/error_model.h"

#include "ga/predict/parameters.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace mixtune {

using parameters::error_samples;

ErrorModel::ErrorModel(const std::vector<Source> &sources, const Groups &groups, double tolerance)
    : checks_(1), burdens_(sources.size()) {
  using namespace parameters;
  if (sources.empty()) return;
  causes_.prominences.resize(sources.size() + groups.outermost + 1);
  causes_.trials.resize(causes_.prominences.size());
  std::vector<double> sizes;
  for (const Source &source : sources) {
    const int group = source.units.empty() ? 0 : groups.of_unit[source.units.back()] + 1;
    causes_.prominences[sizes.size()] = source.prominence;
    causes_.prominences[group_causes_.emplace_back(sources.size() + group)] += group_prominence * source.prominence;
    sizes.push_back(std::log10(std::ldexp(1, -traits(source.format).digits) / tolerance) +
                    (trust_in_amplification * std::log10(source.amplification)));
  }
  std::partial_sum(causes_.prominences.begin(), causes_.prominences.end(), causes_.prominences.begin());

  std::vector<double> sorted = sizes;
  std::ranges::sort(sorted);
  const double excess = std::max(0.0, sorted[(sorted.size() - 1) / 2] + (std::log10(sorted.size()) / 2) - hopeful_size);
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const double spread = std::hypot(source_spread, amplification_spread * std::log10(sources[s].amplification));
    const bool fatal = is_fatal(sources[s].weakness);
    causes_.guesses.emplace_back(fatal ? fatal_size : sizes[s] - excess, fatal ? fatal_spread : spread);
  }
}

std::vector<int> ErrorModel::causes_of(const std::vector<int> &active) const {
  std::vector<int> causes = active;
  std::vector<bool> has(causes_.trials.size());
  for (const int source : active) has[group_causes_[source]] = true;
  for (int cause = static_cast<int>(group_causes_.size()); cause < std::ssize(has); ++cause)
    if (has[cause]) causes.push_back(cause);
  return causes;
}

void ErrorModel::observe(const std::vector<int> &active, const Trial &trial) {
  if (trial.status == TrialStatus::unbuildable || active.empty()) return;
  std::vector<double> errors{trial.status == TrialStatus::failed ? HUGE_VAL : 0};
  if (trial.status != TrialStatus::failed && trial.errors.empty()) errors.push_back(trial.error);
  if (trial.status != TrialStatus::failed) errors.insert(errors.end(), trial.errors.begin(), trial.errors.end());
  checks_.resize(std::max(checks_.size(), errors.size()));
  const std::vector<int> causes = causes_of(active);
  for (const int cause : causes) causes_.trials[cause].push_back(trials_);
  ++trials_;
  ++unheard_;
  for (std::size_t c = 0; c < checks_.size(); ++c) {
    Check &check = checks_[c];
    check.errors.resize(trials_, NAN);
    check.ceilings.resize(causes_.trials.size(), std::pow(100, parameters::greatest_size));
    if (c >= errors.size()) continue;
    check.errors.back() = errors[c];
    check.worst = std::max(check.worst, errors[c]);
    const double error = errors[c] == 0 ? 1 : std::max(errors[c], std::pow(10, parameters::least_size));
    for (const int cause : causes)
      check.ceilings[cause] = std::min(check.ceilings[cause], parameters::most_cancellation * error * error);
  }
}

void ErrorModel::sample(Check &check) const {
  using namespace parameters;
  constexpr int samples_of_a_chain = error_samples / error_chains;
  const int steps = std::clamp(static_cast<int>(causes_.trials.size()), fewest_chain_steps, most_chain_steps);
  // A chain first has to find what explains the news.
  const int news = check.chains.empty() ? trials_ + 1 : unheard_;
  const int dropped = std::min(news, samples_of_a_chain) * samples_of_a_chain / 4;
  check.ceilings.resize(causes_.trials.size(), std::pow(100, greatest_size));
  check.squares.assign(causes_.trials.size() * error_samples, 0);
  while (check.chains.size() < error_chains) check.chains.emplace_back(causes_, check.chains.size());
  float *column = check.squares.data();
  for (ErrorChain &chain : check.chains) {
    chain.hear(check);
    for (int sample = -dropped; sample < samples_of_a_chain; ++sample) {
      chain.walk(steps);
      if (sample >= 0) chain.write(column++, error_samples);
    }
  }
}

void ErrorModel::update() {
  if (unheard_ == 0 || burdens_.empty()) return;
  const Check &hardest = *std::ranges::max_element(checks_, {}, &Check::worst);
  std::ranges::fill(burdens_, 0);
  for (Check &check : checks_) {
    check.squares.clear();
    if (&check != &hardest && check.worst < parameters::notable_error) continue;
    sample(check);
    for (std::size_t s = 0; s < burdens_.size(); ++s) {
      const float *own = &check.squares[s * error_samples];
      const float *shared = &check.squares[group_causes_[s] * error_samples];
      float sum = 0;
      for (int sample = 0; sample < error_samples; ++sample) sum += std::min(1.0F, own[sample] + shared[sample]);
      burdens_[s] = std::max<double>(burdens_[s], sum / error_samples);
    }
  }
  unheard_ = 0;
}

// The checks share their prior, so a product of their chances would count it several times.
double ErrorModel::pass_chance(const std::vector<int> &active) const {
  const std::vector<int> causes = causes_of(active);
  double least = 1;
  for (const Check &check : checks_) {
    if (check.squares.empty()) continue;
    std::array<float, error_samples> sums{};
    for (const int cause : causes) {
      const float *squares = &check.squares[cause * error_samples];
      for (int sample = 0; sample < error_samples; ++sample) sums[sample] += squares[sample];
    }
    // A step with soft edges, and with a tail that still shows breeding the way when no sample passes.
    double chance = 0;
    for (const double sum : sums) {
      const double cube = sum * sum * sum;
      chance += 1 / (1 + (cube * cube));
    }
    least = std::min(least, chance / error_samples);
  }
  return least;
}

} // namespace mixtune
