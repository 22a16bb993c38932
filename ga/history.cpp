#include "ga/history.h"

#include "ga/packing.h"
#include "ga/predict/scorer.h"
#include "ga/widen/wide_view.h"

#include <algorithm>
#include <limits>

namespace mixtune {

History::History(const Problem &problem, const CostModel &cost, Evaluator &evaluator, const SearchOptions &options,
                 std::span<const TrialRecord> earlier)
    : model_(problem.model), kept_(kept_part(problem.hazards)), resolver_(model_), cost_(cost), evaluator_(evaluator),
      max_candidates_(options.max_candidates), origin_(problem.origin), earlier_(static_cast<int>(earlier.size())),
      measured_{.trials = {earlier.begin(), earlier.end()}} {
  if (origin_ == nullptr) reference_key_ = key_of(original_vector(model_));
  for (int r = 0; r < earlier_; ++r) {
    if (is_current(r)) by_key_[key_of(earlier[r].vector)] = r;
    pinned_.insert(pinned_.end(), earlier[r].trial.pinned.begin(), earlier[r].trial.pinned.end());
  }
}

std::size_t History::key_of(const Vector &vector) const { return program_key(model_, resolve(model_, vector)); }

bool History::is_current(int record) const {
  return record >= earlier_ || measured_.trials[record].trial.status != TrialStatus::passed;
}

std::vector<int> History::passing() const {
  std::vector<int> passed;
  for (int r = 0; r < std::ssize(measured_.trials); ++r)
    if (measured_.trials[r].trial.status == TrialStatus::passed && is_current(r)) passed.push_back(r);
  return passed;
}

int History::find(std::size_t key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? none : found->second;
}

const Trial *History::find_emulated(std::size_t key) const {
  const auto found = emulated_by_key_.find(key);
  return found == emulated_by_key_.end() ? nullptr : &measured_.emulations[found->second].trial;
}

bool History::can_emulate(const Vector &vector) const {
  return evaluator_.emulates_packing() || !packs(model_, vector);
}

int History::filtered() const {
  return static_cast<int>(std::ranges::count_if(proposed_, [&](std::size_t key) { return find(key) == none; }));
}

void History::keep_only(Part part) {
  kept_ = std::move(part);
  if (origin_ != nullptr) kept_.merge(origin_->required);
}

void History::apply_pins(Vector &vector) const {
  for (const UnitId unit : pinned_) vector[leader(model_, unit)] = model_.units[unit].original;
  if (origin_ == nullptr) return keep_wide(model_, kept_, vector, resolver_);

  const auto fit = [&] {
    for (const UnitId unit : pinned_) vector[leader(model_, unit)] = origin_->vector[unit];
    fit_to_origin(*origin_, vector);
  };
  fit();
  keep_wide(model_, kept_, vector, resolver_);
  fit();
}

/// Of more than a few candidates, the last is kept for the restoring pass.
std::size_t History::room(Phase phase) const {
  if (!open_ && phase != Phase::restore) return 0;
  // Widening has no answer without its two ends, nor a short one without its last candidate.
  if (max_candidates_ == 0 || (origin_ != nullptr && phase == Phase::restore))
    return std::numeric_limits<std::size_t>::max();
  const int kept = phase != Phase::restore && origin_ == nullptr && max_candidates_ > 3 ? 1 : 0;
  return std::max(0, max_candidates_ - kept - static_cast<int>(measured_.trials.size()));
}

/// Returns whether a unit got pinned, which changes the candidates that had narrowed it.
bool History::run_new(std::vector<Vector> &candidates, Phase phase) {
  std::vector<Vector> fresh;
  std::vector<std::size_t> keys;
  for (Vector &candidate : candidates) {
    apply_pins(candidate);
    const std::size_t key = key_of(candidate);
    if (knows(key) || std::ranges::find(keys, key) != keys.end()) continue;
    fresh.push_back(candidate);
    keys.push_back(key);
  }
  fresh.resize(std::min(fresh.size(), room(phase)));
  const std::vector<Trial> trials =
      fresh.empty() ? std::vector<Trial>{} : evaluator_.evaluate({fresh, phase, best_time_});
  if (trials.size() < keys.size() && phase != Phase::restore) open_ = false;

  const std::size_t pins = pinned_.size();
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Trial &trial = trials[i];
    propose(keys[i]);
    by_key_[keys[i]] = static_cast<int>(measured_.trials.size());
    measured_.trials.push_back(
        {fresh[i], trial, origin_ != nullptr && phase == Phase::restore ? Phase::search : phase, cost_.time(fresh[i])});
    pinned_.insert(pinned_.end(), trial.pinned.begin(), trial.pinned.end());
    if (trial.status == TrialStatus::passed) best_time_ = std::min(best_time_, trial.cost.value_or(1));
  }
  return pinned_.size() > pins;
}

std::vector<Trial> History::run(std::vector<Vector> candidates, Phase phase) {
  while (run_new(candidates, phase)) continue;
  std::vector<Trial> trials;
  for (const Vector &candidate : candidates) {
    const std::size_t key = key_of(candidate);
    if (key == reference_key_)
      trials.push_back({.status = TrialStatus::passed, .cost = 1});
    else if (find(key) == none)
      trials.push_back({.error = std::numeric_limits<double>::infinity()});
    else
      trials.push_back(measured_.trials[find(key)].trial);
  }
  return trials;
}

std::vector<std::optional<Trial>> History::emulate(std::vector<Vector> candidates, Phase phase) {
  std::vector<std::size_t> keys;
  std::vector<Vector> fresh;
  std::vector<std::size_t> fresh_keys;
  for (Vector &candidate : candidates) {
    apply_pins(candidate);
    const std::size_t key = keys.emplace_back(key_of(candidate));
    if (key == reference_key_ || !can_emulate(candidate) || emulated_by_key_.contains(key) ||
        std::ranges::count(fresh_keys, key) > 0)
      continue;
    fresh.push_back(std::move(candidate));
    fresh_keys.push_back(key);
  }
  const std::vector<Trial> made = fresh.empty() ? std::vector<Trial>{} : evaluator_.emulate(fresh, phase);
  if (made.size() < fresh.size()) emulates_ = false;
  for (std::size_t i = 0; i < made.size(); ++i) {
    emulated_by_key_[fresh_keys[i]] = static_cast<int>(measured_.emulations.size());
    measured_.emulations.push_back({fresh[i], made[i], phase, cost_.time(fresh[i])});
  }
  std::vector<std::optional<Trial>> trials(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i)
    if (const Trial *trial = find_emulated(keys[i])) trials[i] = *trial;
  return trials;
}

} // namespace mixtune
