// Finds what changes from one run of the original to the next, and what its clocks and sizes reach.
#pragma once

#include "tool/results/read/source.h"
#include "tool/results/select/number_set.h"

namespace mixtune {

/// All but the first set leave out changes of under a tenth of a number's tolerance, which are the noise of a parallel
/// sum, say.
struct Variation {
  NumberSet differs; ///< At all, between runs or with a lagging clock.
  NumberSet varies;  ///< Between runs in which nothing is falsified.
  NumberSet clocked; ///< A clock or the memory in use has some part in it, if only as a random seed.
  NumberSet timings; ///< It grows or shrinks with the speed of a clock.
  NumberSet timers;  ///< Those of the timings that a marked timer reaches.
  NumberSet sizes;
  std::string untraced; ///< Why the run with a lagging clock was of no use, if it was not.

  [[nodiscard]] bool is_left_out(std::uint64_t index) const {
    return varies.contains(index) || clocked.contains(index) || timings.contains(index) || sizes.contains(index);
  }
};

/// Adds the lines whose words vary to the source's rules. Throws Error (original_failed) if `runs` do not line up. A
/// falsified run that does not line up with them is passed over.
Variation find_variation(CheckSource &source, std::span<const RunFiles> runs,
                         std::span<const FalsifiedRun> falsified_runs);

} // namespace mixtune
