// The search's Evaluator: it answers from the trial store, or else asks an executor or the emulator, and keeps the
// budget.
#pragma once

#include "tool/measure/emulator.h"
#include "tool/measure/executor.h"
#include "tool/measure/progress.h"

#include <set>

namespace mixtune {

/// What is known of a candidate beyond its Trial.
struct TrialNotes {
  std::string failure;
  double at_seconds = 0;
};

int added_lines(std::string_view patch);

class SearchEvaluator final : public Evaluator {
public:
  SearchEvaluator(Project &project, InputSet &inputs, const Timer &timer, TrialStore &store, Executor &executor,
                  Emulator &emulator, Progress &progress, double budget);

  std::vector<Trial> evaluate(const Batch &batch) override;
  [[nodiscard]] int emulation_width() const override { return emulation_paused_ ? 0 : emulator_.width(); }
  [[nodiscard]] bool emulates_packing() const override { return emulator_.packs(); }
  std::vector<Trial> emulate(std::span<const Vector> candidates, Phase phase) override;
  int patch_size(const Vector &vector) override;

  /// From now on, this gives each candidate's time, and none is measured.
  void predict_with(std::function<double(const Vector &)> time) { predict_ = std::move(time); }

  /// Validates the vector's patch, builds it on a clean copy, checks it on every input and times it afresh.
  Confirmation confirm(const Vector &vector, int earlier_tries);

  /// Why the patch does not give the bits of its emulation, as a clause. Empty if it does, or if that cannot be told.
  std::string find_other_bits(const Vector &vector, const Weights &weights);

  void set_budget(double seconds) { budget_ = seconds; }

  [[nodiscard]] double budget() const { return budget_; }

  /// While an input steers the search that the emulator does not run, its results would only mislead.
  void pause_emulation(bool paused) { emulation_paused_ = paused; }

  /// Takes back the stretched input that joined last.
  void drop_stretched();

  /// The budget is only spent between these calls. start() takes in the inputs that have joined.
  void start();
  void stop();

  /// The search is over, and no later run resumes it.
  void finish();

  /// A hash of all that a trial depends on, but for the candidate.
  [[nodiscard]] const std::string &context() const { return context_; }

  /// What the store knows this search by.
  [[nodiscard]] const std::string &search_key() const { return search_; }

  [[nodiscard]] bool has_budget() const { return seconds() < budget_; }
  [[nodiscard]] double seconds() const { return spent_ + (clock_ ? clock_->seconds() : 0); }
  [[nodiscard]] double external_seconds() const { return external_seconds_; }
  [[nodiscard]] int emulated() const { return emulated_; }
  [[nodiscard]] std::string emulation_obstacle() const;
  [[nodiscard]] int executed() const { return static_cast<int>(programs_.size()); }
  [[nodiscard]] const std::vector<Comparison> &comparisons() const { return comparisons_; }
  [[nodiscard]] std::map<Vector, TrialNotes> &notes() { return notes_; }

  /// The units that were found to break the build or to fail a proof.
  [[nodiscard]] const std::map<UnitId, Pin> &pins() const { return pins_; }

private:
  void evaluate_together(std::span<const Vector> vectors, double cost_to_beat, std::vector<Trial> &trials);
  [[nodiscard]] std::string key_of(const Attempt &attempt) const;
  void find_errors(StoredTrial &result) const;
  std::string find_invalid_change(const Vector &vector);
  StoredTrial blame_unit(const Vector &vector, std::string log);
  void take_note(const Vector &vector, const StoredTrial &result, bool from_store);

  Project &project_;
  InputSet &inputs_;
  TrialStore &store_;
  Executor &executor_;
  Emulator &emulator_;
  Progress &progress_;
  double budget_;
  std::function<double(const Vector &)> predict_;
  std::string setting_;
  std::string context_;
  std::string search_;
  std::vector<double> original_errors_; ///< By check, as ratios to the thresholds.

  std::optional<Stopwatch> clock_;
  double spent_ = 0;
  double external_seconds_ = 0;
  double best_speedup_ = 1;
  int trials_ = 0; ///< Numbered as the reports number them.
  int emulated_ = 0;
  std::optional<double> last_emulation_; ///< By the emulator's clock: when the error budget must be done.
  bool cut_short_ = false;
  bool emulation_paused_ = false;
  std::set<std::string> programs_;
  std::vector<Comparison> comparisons_;
  std::map<Vector, TrialNotes> notes_;
  std::map<UnitId, Pin> pins_;
};

} // namespace mixtune
