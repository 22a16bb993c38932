// Reads one check's source from several runs side by side, number for number.
#pragma once

#include "tool/results/read/source.h"

namespace mixtune {

/// Whether two tokens are both numbers, or are the same word.
bool same_shape(const Token &first, const Token &second);

/// Why two streams no longer line up at these tokens, either of which is null at its end. Empty if they do.
std::string mismatch(const Token *expected, const Token *actual);

/// One number of a result, as each run has it.
struct NumberInRuns {
  std::uint64_t index;
  std::span<const Token *const> by_run;
  const Stream &stream; ///< The first run's.

  [[nodiscard]] const Token &operator[](std::size_t run) const { return *by_run[run]; }
};

struct Mismatch {
  std::string place;
  std::string cause; ///< It completes "the result ...".
};

/// Stops where a run no longer lines up with the first. Throws Error (original_failed) for what cannot be read.
std::optional<Mismatch> read_in_step(const CheckSource &source, const std::vector<RunFiles> &runs,
                                     const std::function<void(const NumberInRuns &)> &visit);

/// The same for runs of a deceived original, which may have written anything. Returns whether all lined up.
bool lines_up(const CheckSource &source, const std::vector<RunFiles> &runs,
              const std::function<void(const NumberInRuns &)> &visit);

} // namespace mixtune
