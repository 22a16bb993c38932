// Finds the lines of a text whose words change from one run of the original to another.
#pragma once

#include "tool/results/read/source.h"
#include "tool/results/select/number_set.h"

namespace mixtune {

/// Which lines a pair of runs may loosen, and how far.
enum class Loosening : std::uint8_t {
  words,        ///< Any line, but its real numbers must pair up.
  reals,        ///< Any line, even if real numbers come and go, as in "950 ms" and "1.2 s".
  changed_only, ///< The same, for the lines that are in `changed` already, and for zeros.
};

/// Adds to the source's rules, and adds each line that differs at all to `changed`. It adds no rule if the runs have
/// different numbers of lines, or if too many vary. Returns the lines whose words differ.
NumberSet find_loose_lines(CheckSource &source, const RunFiles &first, const RunFiles &second, Loosening loosening,
                           NumberSet &changed);

} // namespace mixtune
