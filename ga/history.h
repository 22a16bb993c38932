// The trials of one search. Every strategy runs its candidates through here, so none runs twice or past the budget.
#pragma once

#include "ga/cost.h"

#include <unordered_map>
#include <unordered_set>

namespace mixtune {

/// Equal for vectors that give the same program.
std::size_t program_key(const Model &model, const Formats &formats);

class History {
public:
  History(const Problem &problem, const CostModel &cost, Evaluator &evaluator, int max_candidates,
          std::span<const TrialRecord> earlier);

  /// The trial of each candidate, run now or before. One that the budget left out counts as failed.
  std::vector<Trial> run(std::vector<Vector> candidates, Phase phase = Phase::search);

  /// The record of the program with this key, or `none`.
  [[nodiscard]] int find(std::size_t key) const;

  /// Whether the program is the original or has been run.
  [[nodiscard]] bool knows(std::size_t key) const { return key == original_key_ || find(key) != none; }

  /// Counts a candidate that a strategy made, whether or not it will be run.
  void propose(std::size_t key) { proposed_.insert(key); }

  /// Returns the units that turned out to be pinned to their original formats, and widens the hazards that are kept.
  void apply_pins(Vector &vector) const;

  /// False once the budget has run out.
  [[nodiscard]] bool is_open() const { return open_; }

  /// False for a trial that passed before another input joined the search.
  [[nodiscard]] bool is_current(int record) const;

  [[nodiscard]] const std::vector<TrialRecord> &records() const { return records_; }
  [[nodiscard]] int proposed() const { return static_cast<int>(proposed_.size()); }
  [[nodiscard]] int filtered() const;

private:
  [[nodiscard]] std::size_t key_of(const Vector &vector) const;
  [[nodiscard]] std::size_t room(Phase phase) const;
  bool run_new(std::vector<Vector> &candidates, Phase phase);

  const Model &model_;
  Part kept_;
  const CostModel &cost_;
  Evaluator &evaluator_;
  int max_candidates_;
  int earlier_;
  std::size_t original_key_;
  std::vector<TrialRecord> records_;
  std::unordered_map<std::size_t, int> by_key_;
  std::unordered_set<std::size_t> proposed_;
  std::vector<int> pinned_;
  double best_time_ = 1;
  bool open_ = true;
};

} // namespace mixtune
