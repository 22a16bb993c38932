// All that a search knows of building and running: candidates go in, trials come out.
#pragma once

#include "ga/predict/trial.h"

#include <span>

namespace mixtune {

/// Why a candidate is run.
enum class Phase : std::uint8_t {
  search,
  audit,   ///< It is predicted to lose, and runs only because that prediction is unsure.
  restore, ///< A winner without the narrowing that earns no time.
};

struct Batch {
  std::span<const Vector> candidates; ///< Distinct, and free to be built in parallel.
  Phase phase = Phase::search;
  double cost_to_beat = 1; ///< Timing may stop once a candidate has clearly lost to this.
};

class Evaluator {
public:
  virtual ~Evaluator() = default;

  /// One trial for each candidate, in order. Fewer mean that the budget has run out. One batch of Phase::restore may
  /// still follow, and should be run.
  virtual std::vector<Trial> evaluate(const Batch &batch) = 0;

  /// How many emulated runs can go on at once. Zero if there are none to be had.
  [[nodiscard]] virtual int emulation_width() const { return 0; }

  /// Whether emulated candidates may have 16-bit formats.
  [[nodiscard]] virtual bool emulates_packing() const { return false; }

  /// Trials without times, from a program that rounds as each candidate would, and that needs no build for it. Fewer
  /// mean that no more are to be had. For Phase::restore, a few may still follow then.
  virtual std::vector<Trial> emulate(std::span<const Vector> /*candidates*/, Phase /*phase*/) { return {}; }

  /// The number of lines that the vector's patch adds. Builds nothing.
  virtual int patch_size(const Vector &vector) = 0;
};

} // namespace mixtune
