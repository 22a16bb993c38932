#include "tool/report/basis.h"

#include "tool/results/ensemble/equivalence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {

std::vector<std::string> describe_basis(const Outcome &outcome) {
  std::vector<std::string> lines;
  if (!outcome.patch.empty() && outcome.ensemble_runs > 0) lines.push_back(describe_unseen(outcome.ensemble_runs));
  if (!outcome.merged.files.empty() && !outcome.widened)
    lines.push_back(fmt::format("errors include those of the merged patch in {}; the new precision.toml has its "
                                "variables too",
                                fmt::join(outcome.merged.files, " and ")));
  return lines;
}

} // namespace mixtune
