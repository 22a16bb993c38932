// Tries to break a patch: it moves each of the inputs' numbers, and compares the patch with the original there.
#pragma once

#include "support/stopwatch.h"
#include "tool/measure/progress.h"
#include "tool/measure/stretch/ladders.h"
#include "tool/measure/stretch/moved_inputs.h"

namespace mixtune {

struct StretchFailure {
  StretchedInput input;
  Judgement judgement;
  int number = 0; ///< An index into MovedInputs::numbers().
  double value = 0;
  double factor = 1;    ///< How far that is from the given value.
  bool gross = false;   ///< It crashes, hangs, or gives a result that has no likeness to the original's.
  bool fragile = false; ///< The original does not agree with itself here, so this does not count against the patch.
};

/// One program's way up all ladders.
class Stretcher {
public:
  /// The program must pass the given inputs, and `moved` must be prepared.
  Stretcher(MovedInputs &moved, InputSet &inputs, Progress &progress, std::span<const CheckResult> checks,
            double seconds);

  /// Goes on until the program fails. Empty once every ladder has ended, or the time is up.
  std::optional<StretchFailure> next_failure(const std::filesystem::path &program);

  /// The failure proved to be the original's own.
  void withdraw(const StretchFailure &failure) { findings_[failure.number].failed.erase(failure.value); }

  /// For each number that was moved.
  [[nodiscard]] std::vector<HeldRange> ranges() const;

  /// How many numbers it did not get to.
  [[nodiscard]] int untried() const;

  /// Whether the program held somewhere along each number that the original lets move.
  [[nodiscard]] bool pushed_all() const;

  /// The longest run on which it held, over that of the given input. Zero if it held on none.
  [[nodiscard]] double longest_run() const { return longest_run_; }

  [[nodiscard]] double seconds() const { return spent_; }

private:
  struct Climb {
    int number = 0;
    Ladder ladder;
    bool whole = false;
    bool probes_fraction = false; ///< Its one rung shows whether a number that is written whole is read as a real.
  };

  struct Findings {
    std::map<double, Rung> held;
    std::set<double> failed;
    bool refused = false; ///< The original gave no result that counts, at some value.
    bool fixed = false;   ///< There is nowhere to move it.
  };

  void add_ladders(int number, std::vector<Ladder> ladders, bool whole, int later = 0);
  [[nodiscard]] double seconds_for_a_run(const Climb &climb) const;
  std::optional<StretchFailure> climb(Climb current, double value, const std::filesystem::path &program);
  void go_on(Climb current, const Rung &rung);
  std::optional<StretchFailure> weigh(StretchFailure failure);
  [[nodiscard]] bool is_as_given(int input, const Judgement &judgement) const;

  MovedInputs &moved_;
  InputSet &inputs_;
  Progress &progress_;
  std::vector<CheckResult> checks_;
  double allowance_;
  double spent_ = 0;
  double longest_run_ = 0;
  std::vector<Climb> climbs_;
  std::vector<Findings> findings_; ///< By number.
};

} // namespace mixtune
