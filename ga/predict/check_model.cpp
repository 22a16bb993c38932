#include "ga/predict/check_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>

namespace mixtune {
namespace {

using Distribution = CheckModel::Distribution;
constexpr int levels = CheckModel::levels;

// Spreads are standard deviations, in levels.
constexpr double levels_per_decade = 3;
constexpr double threshold_level = 8.5;
constexpr double guess_spread = 2.2;
constexpr double trial_spread = 0.9;
constexpr double shift_spread = 4;
constexpr int widest_shift = 24;

constexpr int fatal_guess = 1000;
constexpr double trust_in_amplification = 0.7; ///< The exponent that it gets.
constexpr double false_alarms = 0.15;          ///< The share of suspects that turn out to be ordinary.
constexpr double unexplained_trials = 1e-5;    ///< Error is not monotone, so a failure may have no one cause.
constexpr double proven_discount = 0.05;       ///< What remains of a source's risk once it has passed in like company.
constexpr double lucky_passes = 1e-30;         ///< A pass must outweigh the suspicion of hundreds of sources.

// Messages last from one update to the next, so a large model gets by with few sweeps.
constexpr int most_sweeps = 8;
constexpr int fewest_sweeps = 2;
constexpr double messages_per_update = 2e4;

double to_level(double ratio) { return threshold_level + (levels_per_decade * std::log10(ratio)); }

/// The square of the error at each level. The lowest stands for none.
const Distribution level_squares = [] {
  Distribution squares{};
  for (int l = 1; l < levels; ++l) squares[l] = std::pow(10, 2 * (l - threshold_level) / levels_per_decade);
  return squares;
}();

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// The outermost levels take in the tails.
Distribution bell(double centre, double spread) {
  Distribution distribution{};
  double below = 0;
  for (int l = 0; l < levels; ++l) {
    const double up_to = l + 1 == levels ? 1 : normal_cdf((l + 0.5 - centre) / spread);
    distribution[l] = up_to - below;
    below = up_to;
  }
  return distribution;
}

void normalize(Distribution &distribution) {
  const double scale = 1 / std::accumulate(distribution.begin(), distribution.end(), 0.0);
  for (double &each : distribution) each = std::max(each * scale, 1e-60);
}

Distribution cumulative(Distribution distribution) {
  std::partial_sum(distribution.begin(), distribution.end(), distribution.begin());
  return distribution;
}

double fail_chance(const Distribution &distribution) {
  double chance = 0;
  for (int l = 0; l < levels; ++l) chance += distribution[l] * std::clamp(0.5 + ((l - threshold_level) / 3), 0.0, 1.0);
  return chance;
}

/// `others` is the sum of the squares of all errors but the largest, for each level of that.
Distribution likelihood(double error, const Distribution &others = {}) {
  const double seen = std::clamp(to_level(std::max(error, 1e-30)), 0.0, levels - 1.0);
  // Far past the threshold errors saturate, so their size says less.
  const double spread = trial_spread + (0.08 * std::max(0.0, seen - threshold_level));
  Distribution result{};
  for (int l = 0; l < levels; ++l) {
    const double total = l == 0 ? 0 : to_level(std::sqrt(level_squares[l] + others[l]));
    const double over = std::clamp(0.5 + total - threshold_level, 0.0, 1.0);
    if (error == 0)
      result[l] = 1 - over;
    else if (std::isinf(error))
      result[l] = over;
    else
      result[l] = std::exp(-std::pow((total - seen) / spread, 2) / 2);
    result[l] += error <= 1 && l > threshold_level ? lucky_passes : unexplained_trials;
  }
  return result;
}

} // namespace

CheckModel::CheckModel(const std::vector<Source> &sources, const Groups &groups, double tolerance)
    : group_count_(groups.outermost + 1), surprise_(2.0 / (static_cast<double>(sources.size()) + 8)) {
  for (const Source &source : sources) {
    const double rounding = std::ldexp(1, -traits(source.format).digits) / std::clamp(tolerance, 1e-9, 1e-2);
    const double ratio = rounding * std::pow(source.amplification, trust_in_amplification);
    guesses_.push_back(is_fatal(source.weakness) ? fatal_guess : static_cast<int>(std::lround(to_level(ratio))));
    groups_.push_back(source.units.empty() ? 0 : groups.of_unit[source.units.back()] + 1);
    prominences_.push_back(source.prominence);
  }
  const double total = std::accumulate(prominences_.begin(), prominences_.end(), 0.0);
  for (double &each : prominences_) each *= static_cast<double>(sources.size()) / total;
  std::vector<int> sorted = guesses_;
  std::erase(sorted, fatal_guess);
  std::ranges::sort(sorted);
  typical_guess_ = sorted.empty() ? 0 : sorted[(sorted.size() - 1) / 2];
  update();
}

void CheckModel::observe(std::vector<int> active, double error) {
  if (active.empty()) return;
  sum_.observe(active, error);
  Distribution flat{};
  flat.fill(1.0 / levels);
  std::vector<Distribution> messages(active.size(), flat);
  observations_.push_back({std::move(active), error, likelihood(error), std::move(messages)});
}

CheckModel::Distribution CheckModel::prior(int guess, int shift, double surprise) const {
  const Distribution suspected = bell(guess + shift, guess_spread);
  const Distribution ordinary = bell(std::min(guess, typical_guess_) + shift, guess_spread);
  const double doubt = guess == fatal_guess ? false_alarms / 4 : false_alarms;
  Distribution result{};
  for (int l = 0; l < levels; ++l)
    result[l] = std::lerp(std::lerp(suspected[l], ordinary[l], doubt), 1.0 / levels, surprise);
  return result;
}

/// A prior that gave up on everything would never be corrected. So the guesses move down until no more than one
/// failure is expected among the ordinary sources.
int CheckModel::highest_shift() const {
  std::map<int, int> counts;
  for (const int guess : guesses_)
    if (guess <= typical_guess_ + levels_per_decade) ++counts[guess];
  for (int shift = 0;; --shift) {
    double failures = 0;
    for (const auto &[guess, count] : counts) failures += count * fail_chance(bell(guess + shift, guess_spread));
    if (failures <= 1) return shift;
  }
}

/// The shift of all guesses that explains the trials best, taking each trial by itself.
int CheckModel::fit_shift() const {
  std::vector<std::map<int, int>> counts(observations_.size());
  for (std::size_t t = 0; t < counts.size(); ++t)
    for (const int source : observations_[t].active) ++counts[t][guesses_[source]];

  const int highest = highest_shift();
  std::pair<double, int> best{-std::numeric_limits<double>::infinity(), highest};
  for (int shift = highest; shift > highest - widest_shift; --shift) {
    std::map<int, Distribution> log_cdfs;
    double score = -std::pow((shift - highest) / shift_spread, 2) / 2;
    for (std::size_t t = 0; t < counts.size(); ++t) {
      Distribution log_largest{};
      for (const auto &[guess, count] : counts[t]) {
        const auto [entry, is_new] = log_cdfs.try_emplace(guess);
        if (is_new)
          std::ranges::transform(cumulative(prior(guess, shift, surprise_)), entry->second.begin(),
                                 [](double chance) { return std::log(chance); });
        for (int l = 0; l < levels; ++l) log_largest[l] += count * entry->second[l];
      }
      double chance = 0;
      for (int l = 0; l < levels; ++l)
        chance +=
            observations_[t].likelihood[l] * (std::exp(log_largest[l]) - (l > 0 ? std::exp(log_largest[l - 1]) : 0));
      // Trials share most of their sources, so they count for less than independent ones.
      score += std::log(chance) / std::sqrt(static_cast<double>(counts.size()));
    }
    best = std::max(best, {score, shift});
  }
  return best.second;
}

/// Multiplies the priors by the messages so far, and learns from the result how common surprises are.
void CheckModel::set_beliefs(int shift) {
  Distribution ones{};
  ones.fill(1);
  beliefs_.assign(guesses_.size(), ones);
  for (const Observation &observation : observations_)
    for (std::size_t i = 0; i < observation.active.size(); ++i) {
      Distribution &belief = beliefs_[observation.active[i]];
      for (int l = 0; l < levels; ++l) belief[l] *= observation.messages[i][l];
      normalize(belief);
    }
  std::map<int, Distribution> priors;
  double surprises = 0;
  for (std::size_t s = 0; s < guesses_.size(); ++s) {
    const auto [entry, is_new] = priors.try_emplace(guesses_[s]);
    if (is_new) entry->second = prior(guesses_[s], shift, 0);
    Distribution &belief = beliefs_[s];
    const double surprise = std::min(0.5, surprise_ * prominences_[s]);
    const double as_surprise = surprise / levels * std::accumulate(belief.begin(), belief.end(), 0.0);
    for (int l = 0; l < levels; ++l) belief[l] *= std::lerp(entry->second[l], 1.0 / levels, surprise);
    surprises += as_surprise / std::accumulate(belief.begin(), belief.end(), 0.0);
    normalize(belief);
  }
  surprise_ = (1 + surprises) / ((1.5 * static_cast<double>(guesses_.size())) + 4);
}

/// Brings one trial's messages up to date. Returns each active source's chance of being its largest error.
std::vector<double> CheckModel::pass_messages(Observation &observation) {
  Distribution largest{}; // The cumulative distribution of the largest error, before this trial is heard.
  largest.fill(1);
  // Given the largest error, the rest add up to about their means below it.
  Distribution squares{};
  Distribution top_square{};
  for (std::size_t i = 0; i < observation.active.size(); ++i) {
    Distribution &belief = beliefs_[observation.active[i]];
    for (int l = 0; l < levels; ++l) belief[l] /= observation.messages[i][l];
    normalize(belief);
    const Distribution below = cumulative(belief);
    for (int l = 0; l < levels; ++l) largest[l] = largest[l] > 1e-200 ? largest[l] * below[l] : 0;
    double square = 0;
    for (int l = 0; l < levels; ++l) {
      square += belief[l] * level_squares[l];
      squares[l] += square / below[l];
      top_square[l] = std::max(top_square[l], square / below[l]);
    }
  }
  for (int l = 0; l < levels; ++l) squares[l] -= top_square[l];
  observation.likelihood = likelihood(observation.error, squares);
  std::vector<double> blame(observation.active.size());
  for (std::size_t i = 0; i < observation.active.size(); ++i) {
    Distribution &belief = beliefs_[observation.active[i]];
    Distribution others = cumulative(belief);
    for (int l = 0; l < levels; ++l) others[l] = largest[l] / others[l];
    Distribution message{};
    double hidden = 0; // The chance of what was seen, with another source's error above this level.
    for (int l = levels; l-- > 0;) {
      const double tied = std::max(0.0, others[l] - (l > 0 ? others[l - 1] : 0));
      message[l] = (observation.likelihood[l] * others[l]) + hidden;
      blame[i] += belief[l] * observation.likelihood[l] * (others[l] - (tied / 2));
      hidden += observation.likelihood[l] * tied;
    }
    normalize(message);
    for (int l = 0; l < levels; ++l) {
      observation.messages[i][l] = std::sqrt(observation.messages[i][l] * message[l]); // Damped, or it oscillates.
      belief[l] *= observation.messages[i][l];
    }
    normalize(belief);
  }
  return blame;
}

void CheckModel::update() {
  set_beliefs(fit_shift());
  double messages = 1;
  for (const Observation &observation : observations_) messages += static_cast<double>(observation.active.size());
  const int sweeps = std::clamp(static_cast<int>(messages_per_update / messages), fewest_sweeps, most_sweeps);
  for (int sweep = 1; sweep < sweeps; ++sweep)
    for (Observation &observation : observations_) pass_messages(observation);

  blame_.assign(guesses_.size(), {});
  for (int t = 0; t < std::ssize(observations_); ++t) {
    const std::vector<double> blame = pass_messages(observations_[t]);
    const double total = std::accumulate(blame.begin(), blame.end(), 0.0);
    for (std::size_t i = 0; i < blame.size() && observations_[t].error > 1; ++i)
      if (blame[i] > 1e-6 * total) blame_[observations_[t].active[i]].emplace_back(t, blame[i] / total);
  }
  risks_.clear();
  std::vector<double> squares;
  constexpr double least_square = 1e-8;
  constexpr int passing_levels = static_cast<int>(threshold_level) + 1;
  for (const Distribution &belief : beliefs_) {
    risks_.push_back(-std::log(std::max(1e-4, 1 - fail_chance(belief))));
    // The mean of a skewed distribution is about twice its typical value.
    squares.push_back(
        least_square +
        (std::inner_product(belief.begin(), belief.begin() + passing_levels, level_squares.begin(), 0.0) / 2));
  }
  sum_.fit(std::move(squares));
}

double CheckModel::pass_chance(const std::vector<int> &active, const std::vector<int> &proven) const {
  std::vector<double> group_risks(group_count_);
  std::vector<double> blame(observations_.size());
  auto known = proven.begin();
  for (const int source : active) {
    while (known != proven.end() && *known < source) ++known;
    const double weight = known != proven.end() && *known == source ? proven_discount : 1;
    group_risks[groups_[source]] += weight * risks_[source];
    for (const auto &[observation, chance] : blame_[source]) blame[observation] += weight * chance;
  }
  // The sources of one group tend to pass or fail together, so their risks add up to less than their sum.
  double chance = 1;
  for (const double risk : group_risks) chance /= 1 + risk;
  // Separate distributions cannot say "one of these did it". A candidate must also leave out each failure's cause.
  for (const double kept : blame) chance = std::min(chance, 1 - kept);
  return std::max(chance * sum_.pass_chance(active), 1e-6);
}

} // namespace mixtune
