// All that a search knows of building and running: candidates go in, trials come out.
#pragma once

#include "passes/model/model.h"

#include <span>

namespace mixtune {

enum class TrialStatus : std::uint8_t {
  passed,
  inaccurate,  ///< It ran to its end, and a check failed.
  failed,      ///< It crashed, hung, flooded its output or printed something that cannot be compared.
  unbuildable, ///< It did not compile or link.
};

/// What building and running one candidate showed.
struct Trial {
  TrialStatus status = TrialStatus::failed;
  /// The worst error as a ratio to its threshold, so at most 1 when it passed. Infinite when it has no size.
  double error = 0;
  /// Time over the original's. An inaccurate candidate has one too, from the run that checked it.
  std::optional<double> time;
  double time_noise = 0.05; ///< The relative standard error of `time`.
  std::vector<int> pinned;  ///< The units that made it unbuildable. The search leaves them alone from then on.
  /// For each check, what it adds to the original's error, over what that leaves of the threshold. Empty if
  /// the program did not run to its end.
  std::vector<double> errors;
};

/// Why a candidate is run.
enum class Phase : std::uint8_t {
  search,
  audit,   ///< The filter rejected it; it runs to show whether the filter was right.
  restore, ///< A winner without the narrowing that earns no time.
};

struct Batch {
  std::span<const Vector> candidates; ///< Distinct, and free to be built in parallel.
  Phase phase = Phase::search;
  double time_to_beat = 1; ///< Timing may stop once a candidate has clearly lost to this.
};

class Evaluator {
public:
  virtual ~Evaluator() = default;

  /// One trial for each candidate, in order. Fewer mean that the budget has run out. One batch of Phase::restore may
  /// still follow, and should be run.
  virtual std::vector<Trial> evaluate(const Batch &batch) = 0;

  /// How many emulated runs can go on at once. Zero if there are none to be had.
  [[nodiscard]] virtual int emulation_width() const { return 0; }

  /// Trials without times, from a program that rounds as each candidate would, and that needs no build for it. Fewer
  /// mean that no more are to be had. For Phase::restore, a few may still follow then. No candidate has 16-bit formats.
  virtual std::vector<Trial> emulate(std::span<const Vector> /*candidates*/, Phase /*phase*/) { return {}; }

  /// The number of lines that the vector's patch adds. Builds nothing.
  virtual int patch_size(const Vector &vector) = 0;
};

} // namespace mixtune
