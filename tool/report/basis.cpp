#include "tool/report/basis.h"

#include "tool/results/ensemble/equivalence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {

std::vector<std::string> describe_basis(const Outcome &outcome) {
  std::vector<std::string> lines;
  if (outcome.float_build)
    lines.emplace_back(outcome.patch.empty()
                           ? "the project's own float build passes as it is, so the patch is empty"
                           : "the patch widens the project's own float build, and leaves the default build as it is");
  if (outcome.is_opt_in())
    lines.emplace_back(
        "the patch is off without that flag, because configurations that cannot be parsed here use what it changes");
  if (!outcome.other_way.empty()) lines.push_back(outcome.other_way);
  if (outcome.is_tuned() && outcome.ensemble_runs > 0) lines.push_back(describe_unseen(outcome.ensemble_runs));
  if (!outcome.merged.files.empty() && !outcome.widened)
    lines.push_back(fmt::format("errors include those of the merged patch in {}; the new precision.toml has its "
                                "variables too",
                                fmt::join(outcome.merged.files, " and ")));
  return lines;
}

} // namespace mixtune
