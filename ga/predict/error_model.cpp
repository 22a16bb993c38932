#include "ga/predict/error_model.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

constexpr double notable_error = 0.1;

} // namespace

ErrorModel::ErrorModel(const std::vector<Source> &sources, const Groups &groups, double tolerance)
    : prior_(sources, groups, tolerance), ending_(prior_), in_use_{&prior_}, risks_(prior_.risks()), burdens_(risks_) {}

void ErrorModel::observe(const std::vector<int> &active, const Trial &trial) {
  if (trial.status == TrialStatus::unbuildable) return;
  const bool ended_badly = trial.status == TrialStatus::failed;
  any_ended_badly_ |= ended_badly;
  ending_.observe(active, ended_badly ? INFINITY : 0);
  if (ended_badly) return;
  const std::vector<double> errors = trial.errors.empty() ? std::vector{trial.error} : trial.errors;
  checks_.resize(std::max(checks_.size(), errors.size()), prior_);
  worst_errors_.resize(checks_.size());
  for (std::size_t c = 0; c < errors.size(); ++c) {
    checks_[c].observe(active, errors[c]);
    worst_errors_[c] = std::max(worst_errors_[c], errors[c]);
  }
}

std::vector<CheckModel *> ErrorModel::models_that_matter() {
  std::vector<CheckModel *> models;
  const double least = checks_.empty() ? 0 : std::min(notable_error, std::ranges::max(worst_errors_));
  for (std::size_t c = 0; c < checks_.size(); ++c)
    if (worst_errors_[c] >= least) models.push_back(&checks_[c]);
  if (any_ended_badly_) models.push_back(&ending_);
  if (models.empty()) models.push_back(&prior_);
  return models;
}

void ErrorModel::update() {
  in_use_ = models_that_matter();
  std::ranges::fill(risks_, 0);
  std::ranges::fill(burdens_, 0);
  for (CheckModel *model : in_use_) {
    model->update();
    for (std::size_t s = 0; s < risks_.size(); ++s) {
      risks_[s] = std::max(risks_[s], model->risks()[s]);
      burdens_[s] = std::max(burdens_[s], model->risks()[s] + model->squares()[s]);
    }
  }
}

// The checks share their prior, so a product of their chances would count it several times.
double ErrorModel::pass_chance(const std::vector<int> &active, const std::vector<int> &proven) const {
  double chance = 1;
  for (const CheckModel *model : in_use_) chance = std::min(chance, model->pass_chance(active, proven));
  return chance;
}

} // namespace mixtune
