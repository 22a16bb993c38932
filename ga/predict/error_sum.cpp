#include "ga/predict/error_sum.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mixtune {
namespace {

constexpr double gross_error = 3.5;
constexpr double near_threshold = 0.3;
constexpr double least_square = 1e-12;

/// A pass whose size is unknown is taken to have a square of at most this.
constexpr double unsized_square = 0.5;

// The standard deviations of the logarithm of an error around its prediction.
constexpr double fitted_spread = 0.2;
constexpr double guessed_spread = 1;

/// Guesses that gave up on a source would never be corrected, so they count for less until it is seen.
constexpr double unseen_discount = 0.15;

/// Early sweeps take whole steps. Later ones take short steps, and so average trials that disagree.
constexpr int sweeps = 8;

double sum_of(const std::vector<double> &squares, const std::vector<int> &active) {
  double sum = least_square;
  for (const int source : active) sum += squares[source];
  return sum;
}

} // namespace

void ErrorSum::observe(const std::vector<int> &active, double error) {
  if (error > gross_error) return;
  observations_.push_back({active, error * error});
  if (squares_.empty()) return;
  // A search picks the candidates that a fit is too hopeful about, and only its misses show by how much.
  const double predicted = std::sqrt(sum_of(squares_, active));
  if (std::min(predicted, error) > near_threshold)
    optimism_ = std::max(0.0, std::lerp(optimism_, std::log(error / predicted), 0.4));
}

void ErrorSum::fit(std::vector<double> guesses) {
  unseen_squares_ = squares_ = std::move(guesses);
  for (int sweep = 1; sweep <= sweeps; ++sweep) {
    double misfit = 0;
    for (const auto &[active, square] : observations_) {
      const double sum = sum_of(squares_, active);
      const double ratio = (square > 0 ? std::max(square, least_square) : std::min(sum, unsized_square)) / sum;
      const double step = std::pow(ratio, std::min(1.0, 2.0 / sweep));
      for (const int source : active) squares_[source] *= step;
      // An error far below the threshold may scatter, and does no harm.
      if (square > near_threshold * near_threshold) misfit += std::pow(std::log(ratio) / 2, 2);
    }
    misfit_ = std::sqrt(misfit / static_cast<double>(observations_.size() + 1));
  }
  for (const Observation &observation : observations_)
    for (const int source : observation.active) unseen_squares_[source] = 0;
  for (std::size_t s = 0; s < squares_.size(); ++s)
    if (unseen_squares_[s] > 0) squares_[s] = unseen_squares_[s] *= unseen_discount;
}

double ErrorSum::pass_chance(const std::vector<int> &active) const {
  const double sum = sum_of(squares_, active);
  const double spread = std::hypot(fitted_spread, misfit_, guessed_spread * sum_of(unseen_squares_, active) / sum);
  return std::erfc(((std::log(sum) / 2) + optimism_) / spread / std::numbers::sqrt2) / 2;
}

} // namespace mixtune
