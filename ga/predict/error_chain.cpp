#include "ga/predict/error_chain.h"

#include "ga/predict/parameters.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace mixtune {
namespace {

double square_of(double decades) { return std::exp(2 * std::numbers::ln10 * decades); }

const double least_square = square_of(parameters::least_size);
const double greatest_square = square_of(parameters::greatest_size);

/// Student's density is a negative power of this.
double misfit(double square, double error, double scatter) {
  using namespace parameters;
  // An error of unknown size only says on which side of the threshold it lies.
  if (std::isnan(error) || (error == 0 && square < 0.5) || (std::isinf(error) && square > 2)) return 1;
  const double seen = error == 0 ? 0.5 : (std::isinf(error) ? 2 : error * error);
  const double ratio =
      std::clamp(square, least_square, greatest_square) / std::clamp(seen, least_square, greatest_square);
  const double off = std::log(static_cast<float>(ratio)) / (2 * std::numbers::ln10 * scatter);
  return 1 + (off * off / trial_freedom);
}

} // namespace

ErrorChain::ErrorChain(const ErrorCauses &causes, unsigned seed)
    : causes_(&causes), random_(seed), shift_(parameters::common_spread * normal_(random_)),
      scatter_(parameters::most_scatter) {
  for (const auto &guess : causes.guesses)
    ordinary_.push_back(std::min(square_of(normal_(random_, guess)), greatest_square));
}

std::size_t ErrorChain::draw_cause() {
  const std::vector<double> &sums = causes_->prominences;
  return std::ranges::lower_bound(sums, uniform() * sums.back()) - sums.begin();
}

void ErrorChain::add(std::size_t cause, double Fit::*part, double square) {
  for (const int trial : causes_->trials[cause]) proposal_[trial].*part += square;
}

void ErrorChain::hear(const CheckErrors &check) {
  check_ = &check;
  std::erase_if(surprises_, [&](const Surprise &each) { return each.square > check.ceilings[each.cause]; });
  proposal_.assign(check.errors.size(), {});
  fits_ = proposal_;
  // A pass can clear hundreds of suspects at once, while clearing any one of them would fit it no better.
  for (std::size_t s = 0; s < ordinary_.size(); ++s) {
    if (ordinary_[s] * square_of(shift_) > check.ceilings[s]) ordinary_[s] = least_square / square_of(shift_ + 1);
    add(s, &Fit::ordinary, ordinary_[s]);
  }
  for (const Surprise &each : surprises_) add(each.cause, &Fit::surprising, each.square);
  for (std::size_t t = 0; t < fits_.size(); ++t) {
    fits_[t] = proposal_[t];
    fits_[t].misfit = misfit((fits_[t].ordinary * square_of(shift_)) + fits_[t].surprising, check.errors[t], scatter_);
  }
  proposal_ = fits_;
}

/// Makes the proposal the chain's state, or else takes it back.
bool ErrorChain::accept(double prior_odds, double shift, double scatter) {
  const double scale = square_of(shift);
  const bool moves_all = shift != shift_ || scatter != scatter_;
  double better = 1;
  for (std::size_t t = 0; t < fits_.size(); ++t) {
    Fit &fit = proposal_[t];
    if (!moves_all && fit.ordinary == fits_[t].ordinary && fit.surprising == fits_[t].surprising) continue;
    fit.misfit = misfit((fit.ordinary * scale) + fit.surprising, check_->errors[t], scatter);
    better *= fits_[t].misfit / fit.misfit;
  }
  if (uniform() >= prior_odds * std::pow(better, (parameters::trial_freedom + 1) / 2)) {
    proposal_ = fits_;
    return false;
  }
  fits_ = proposal_;
  shift_ = shift;
  scatter_ = scatter;
  return true;
}

/// Turns a source's error toward a fresh draw, a little or all the way. That keeps the prior, and so needs no odds.
void ErrorChain::change_ordinary() {
  const std::size_t source = draw_cause();
  if (source >= ordinary_.size()) return;
  const double turn = random_() % 2 == 0 ? 1 : parameters::chain_stride;
  const auto &guess = causes_->guesses[source];
  const double off = (std::log10(ordinary_[source]) / 2) - guess.mean();
  const double square =
      square_of(guess.mean() + (std::sqrt(1 - (turn * turn)) * off) + (turn * guess.stddev() * normal_(random_)));
  if (square > greatest_square || square * square_of(shift_) > check_->ceilings[source]) return;
  add(source, &Fit::ordinary, square - ordinary_[source]);
  if (accept(1, shift_, scatter_)) ordinary_[source] = square;
}

/// Adds a surprise, takes one away, gives one another size, or blames it on another cause.
void ErrorChain::change_surprises() {
  using namespace parameters;
  enum Change : std::uint8_t { birth, death, resize, move };
  const auto change = static_cast<Change>(random_() % 4);
  if (change != birth && surprises_.empty()) return;
  const auto old = change == birth ? surprises_.end() : surprises_.begin() + (random_() % surprises_.size());
  Surprise fresh =
      change == birth ? Surprise{draw_cause(), square_of(std::lerp(least_size, greatest_size, uniform()))} : *old;
  if (change == resize) fresh.square *= square_of(scatter_ * normal_(random_));
  // Most causes are soon cleared, so it looks further for one that could have this size.
  for (int tries = 0; change == move && tries < most_blame_tries; ++tries) {
    fresh.cause = draw_cause();
    if (fresh.square <= check_->ceilings[fresh.cause]) break;
  }
  if (fresh.square < least_square || fresh.square > check_->ceilings[fresh.cause]) return;

  if (change != birth) add(old->cause, &Fit::surprising, -old->square);
  if (change != death) add(fresh.cause, &Fit::surprising, fresh.square);
  if (!accept(change == birth ? another_surprise : (change == death ? 1 / another_surprise : 1), shift_, scatter_))
    return;
  if (change != birth) surprises_.erase(old);
  if (change != death) surprises_.push_back(fresh);
}

void ErrorChain::walk(int steps) {
  using namespace parameters;
  const double shift = shift_ + (scatter_ * normal_(random_));
  accept(std::exp(((shift_ * shift_) - (shift * shift)) / (2 * common_spread * common_spread)), shift, scatter_);
  // A wider scatter makes each error that has a size less likely. Its own logarithm has a flat prior.
  const auto sized = std::ranges::count_if(
      check_->errors, [](double error) { return error * error > least_square && error * error < greatest_square; });
  if (const double scatter = scatter_ * std::exp(chain_stride * normal_(random_));
      scatter > least_scatter && scatter < most_scatter)
    accept(std::pow(scatter_ / scatter, sized), shift_, scatter);
  for (int step = 0; step < steps; ++step) step % 2 == 0 ? change_ordinary() : change_surprises();
}

void ErrorChain::write(float *squares, std::size_t stride) {
  const double luck = square_of(scatter_ * normal_(random_));
  const double scale = luck * square_of(shift_);
  for (std::size_t s = 0; s < ordinary_.size(); ++s) squares[s * stride] = static_cast<float>(ordinary_[s] * scale);
  for (const Surprise &each : surprises_) squares[each.cause * stride] += static_cast<float>(each.square * luck);
}

} // namespace mixtune
