// The inputs of one search, with the original's results on each, and which of them steer it.
#pragma once

#include "tool/build/workspace.h"
#include "tool/measure/original/baseline.h"
#include "tool/measure/outcome.h"

namespace mixtune {

/// An input drawn near a given one, with the original's results on it.
struct Neighbour {
  std::uint32_t seed = 0;
  std::unique_ptr<Baseline> baseline;
  std::filesystem::path scratch;
};

std::string describe(const Neighbour &neighbour);

/// A given input with one of its numbers moved.
struct StretchedInput {
  std::string description;
  std::shared_ptr<Baseline> baseline;
  /// Makes another runner for it, in a scratch folder. Empty if it is not to be emulated.
  std::function<Runner(const std::filesystem::path &)> make_runner;
};

/// The inputs that have joined a search.
struct JoinedInputs {
  std::vector<int> held_out;
  std::vector<std::uint32_t> neighbours; ///< Their seeds.
};

class InputSet {
public:
  /// If patches are merged, builds the program without them, which all are then judged against.
  explicit InputSet(Workspace &workspace);

  /// Runs the original on each input but the production one. baseline() does so for an input that it has not seen.
  void run_originals();

  [[nodiscard]] int size() const { return static_cast<int>(summaries_.size()); }
  Baseline &baseline(int input);

  /// The program as the user builds it today. With --widen, the baselines are those of its widened copy.
  [[nodiscard]] const std::filesystem::path &original() {
    return workspace_.default_build().builder().original().program;
  }
  [[nodiscard]] bool has_baseline(int input) const { return baselines_[input] != nullptr; }

  [[nodiscard]] bool is_held_out(int input) const { return summaries_[input].holdout && !summaries_[input].joined; }

  /// Those that every candidate runs on. The timed one is first.
  [[nodiscard]] std::vector<int> steering() const;

  /// The one on which a finalist's speedup is measured.
  [[nodiscard]] int confirming() const;

  void join(int input);
  void join(Neighbour neighbour);
  void join(StretchedInput input);

  /// Takes back the stretched input that joined last.
  void drop_stretched();

  /// Null for any other input.
  [[nodiscard]] const StretchedInput *stretched(int input) const;

  [[nodiscard]] const JoinedInputs &joined() const { return joined_; }

  [[nodiscard]] const std::vector<InputSummary> &summaries() const { return summaries_; }

private:
  Workspace &workspace_;
  JoinedInputs joined_;
  std::vector<InputSummary> summaries_;
  std::vector<std::shared_ptr<Baseline>> baselines_;
  std::map<int, StretchedInput> stretched_;
};

} // namespace mixtune
