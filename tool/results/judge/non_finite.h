// Counts the NaNs and infinities in a text, also in the parts that no check compares.
#pragma once

#include "tool/results/read/lines.h"

#include <set>

namespace mixtune {

struct NonFinite {
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
  std::string first_excess; ///< The place and text of the first that went past the counts that were allowed.
};

/// Where the text has a time or a speed, going by what a lagging clock does to it.
std::set<std::string> find_timed_places(const ResultFile &usual, const ResultFile &lagging);

/// The `timed` places are not counted: a speed is infinite when a coarse timer reads zero.
NonFinite count_non_finite(const ResultFile &file, const std::set<std::string> &timed, const NonFinite &allowed = {});

} // namespace mixtune
