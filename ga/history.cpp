#include "ga/history.h"

#include <algorithm>
#include <limits>

namespace mixtune {

std::size_t program_key(const Model &model, const Formats &formats) {
  std::string text(formats.nodes.size(), '\0');
  std::ranges::transform(formats.nodes, text.begin(), [](Format format) { return static_cast<char>(format); });
  for (std::size_t u = 0; u < formats.units.size(); ++u)
    if (!is_compute(model.units[u])) text += static_cast<char>(formats.units[u]);
  return std::hash<std::string>{}(text);
}

History::History(const Problem &problem, const CostModel &cost, Evaluator &evaluator, int max_candidates,
                 std::span<const TrialRecord> earlier)
    : model_(problem.model), kept_(kept_part(problem.hazards)), cost_(cost), evaluator_(evaluator),
      max_candidates_(max_candidates), earlier_(static_cast<int>(earlier.size())),
      original_key_(key_of(original_vector(model_))), records_(earlier.begin(), earlier.end()) {
  for (int r = 0; r < earlier_; ++r) {
    if (is_current(r)) by_key_[key_of(records_[r].vector)] = r;
    pinned_.insert(pinned_.end(), records_[r].trial.pinned.begin(), records_[r].trial.pinned.end());
  }
}

std::size_t History::key_of(const Vector &vector) const { return program_key(model_, resolve(model_, vector)); }

bool History::is_current(int record) const {
  return record >= earlier_ || records_[record].trial.status != TrialStatus::passed;
}

int History::find(std::size_t key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? none : found->second;
}

int History::filtered() const {
  return static_cast<int>(std::ranges::count_if(proposed_, [&](std::size_t key) { return find(key) == none; }));
}

void History::apply_pins(Vector &vector) const {
  for (const int unit : pinned_) vector[leader(model_, unit)] = model_.units[unit].original;
  keep_wide(model_, kept_, vector);
}

/// Of more than a few candidates, the last is kept for the restoring pass.
std::size_t History::room(Phase phase) const {
  if (!open_ && phase != Phase::restore) return 0;
  if (max_candidates_ == 0) return std::numeric_limits<std::size_t>::max();
  const int kept = phase != Phase::restore && max_candidates_ > 3 ? 1 : 0;
  return std::max(0, max_candidates_ - kept - static_cast<int>(records_.size()));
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
    by_key_[keys[i]] = static_cast<int>(records_.size());
    records_.push_back({fresh[i], trial, phase, cost_.time(fresh[i])});
    pinned_.insert(pinned_.end(), trial.pinned.begin(), trial.pinned.end());
    if (trial.status == TrialStatus::passed) best_time_ = std::min(best_time_, trial.time.value_or(1));
  }
  return pinned_.size() > pins;
}

std::vector<Trial> History::run(std::vector<Vector> candidates, Phase phase) {
  while (run_new(candidates, phase)) continue;
  std::vector<Trial> trials;
  for (const Vector &candidate : candidates) {
    const std::size_t key = key_of(candidate);
    if (key == original_key_)
      trials.push_back({.status = TrialStatus::passed, .time = 1});
    else if (find(key) == none)
      trials.push_back({.error = std::numeric_limits<double>::infinity()});
    else
      trials.push_back(records_[find(key)].trial);
  }
  return trials;
}

} // namespace mixtune
