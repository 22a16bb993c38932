// Guesses the tolerances for one result. None is looser than the user's, unless the original's own round-off was seen
// to break that, or the program has a bound of its own. What only the look of the numbers suggests is offered as a
// comment.
#pragma once

#include "tool/commands/init/series.h"

namespace mixtune {

/// The [[check]] table as the command line gives it.
std::string plain_table(const Check &check);

/// That table with its guesses, and one more for each bound. `summary` is that of `source` in `run`.
std::string guess_tolerances(const Check &given, const CheckSource &source, const ResultSummary &summary,
                             const RunFiles &run);

} // namespace mixtune
