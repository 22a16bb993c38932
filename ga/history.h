// The trials of one search. Every strategy runs its candidates through here, so none runs twice or past the budget.
#pragma once

#include "ga/predict/cost.h"
#include "ga/search.h"

#include <unordered_map>
#include <unordered_set>

namespace mixtune {

class History {
public:
  History(const Problem &problem, const CostModel &cost, Evaluator &evaluator, const SearchOptions &options,
          std::span<const TrialRecord> earlier);

  /// The trial of each candidate, run now or before. One that the budget left out counts as failed.
  std::vector<Trial> run(std::vector<Vector> candidates, Phase phase = Phase::search);

  /// The emulated trial of each candidate, made now or before. Empty for one that could not be emulated.
  std::vector<std::optional<Trial>> emulate(std::vector<Vector> candidates, Phase phase = Phase::search);

  /// How many candidates can be emulated at once. Zero once no more can.
  [[nodiscard]] int emulation_width() const { return emulates_ ? evaluator_.emulation_width() : 0; }

  [[nodiscard]] bool can_emulate(const Vector &vector) const;

  /// The record of the program with this key, or `none`.
  [[nodiscard]] int find(std::size_t key) const;
  [[nodiscard]] int find(const Vector &vector) const { return find(key_of(vector)); }

  /// Its emulated trial, or null.
  [[nodiscard]] const Trial *find_emulated(std::size_t key) const;

  /// Whether the program has been run, or is the one that all are judged against.
  [[nodiscard]] bool knows(std::size_t key) const { return key == reference_key_ || find(key) != none; }

  /// Counts a candidate that a strategy made, whether or not it will be run.
  void propose(std::size_t key) { proposed_.insert(key); }

  /// Returns the units that turned out to be pinned to their original formats, and widens the hazards that are kept.
  void apply_pins(Vector &vector) const;

  /// From now on, only this part of the hazards is kept wide, beside what the user keeps.
  void keep_only(Part part);

  /// False once the budget has run out.
  [[nodiscard]] bool is_open() const { return open_; }

  /// False for a trial that passed before another input joined the search.
  [[nodiscard]] bool is_current(int record) const;

  /// The current records that passed, oldest first.
  [[nodiscard]] std::vector<int> passing() const;

  void add_contribution(Contribution contribution) { measured_.contributions.push_back(std::move(contribution)); }

  [[nodiscard]] const Measurements &measured() const { return measured_; }
  [[nodiscard]] const std::vector<TrialRecord> &records() const { return measured_.trials; }
  [[nodiscard]] int proposed() const { return static_cast<int>(proposed_.size()); }
  [[nodiscard]] int filtered() const;

private:
  [[nodiscard]] std::size_t key_of(const Vector &vector) const;
  [[nodiscard]] std::size_t room(Phase phase) const;
  bool run_new(std::vector<Vector> &candidates, Phase phase);

  const Model &model_;
  Part kept_;
  mutable Resolver resolver_;
  const CostModel &cost_;
  Evaluator &evaluator_;
  int max_candidates_;
  const Origin *origin_;
  int earlier_;
  std::optional<std::size_t> reference_key_; ///< Empty when widening: even the widest version gets a trial.
  Measurements measured_;
  std::unordered_map<std::size_t, int> by_key_;
  std::unordered_map<std::size_t, int> emulated_by_key_;
  std::unordered_set<std::size_t> proposed_;
  std::vector<UnitId> pinned_;
  double best_time_ = 1;
  bool open_ = true;
  bool emulates_ = true;
};

} // namespace mixtune
