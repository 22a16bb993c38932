#include "tool/report/basis.h"

#include "support/text.h"
#include "tool/results/ensemble/equivalence.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {

namespace {

std::string describe_configurations(const Outcome &outcome, std::size_t most_named) {
  std::vector<std::string> names;
  for (const Configuration &each : outcome.model.configurations)
    if (each.kind != ConfigurationKind::unreadable && !outcome.patch.empty()) names.push_back(each.name);
  if (names.empty()) return {};
  return fmt::format("the patch also covers {}, which mixtune parsed and did not run: {}{}",
                     counted(names.size(), "other configuration"),
                     fmt::join(std::span(names).first(std::min(names.size(), most_named)), ", "),
                     names.size() > most_named ? ", ..." : "");
}

} // namespace

std::string describe(const HeldRange &range) {
  return fmt::format("{}{} {}{}", range.input == 0 ? "" : fmt::format("input {}, ", range.input), range.number,
                     range.from == range.to ? fmt::format("at {:.10g}", range.from)
                                            : fmt::format("from {:.10g} to {:.10g}", range.from, range.to),
                     range.fails_at ? fmt::format(", but FAILS at {:.10g}", *range.fails_at) : "");
}

std::vector<std::string> describe_basis(const Outcome &outcome, std::size_t most_ranges) {
  std::vector<std::string> lines;
  std::vector<HeldRange> ranges = outcome.holds_for;
  const std::size_t failing =
      std::ranges::stable_partition(ranges, [](const HeldRange &each) { return each.fails_at.has_value(); }).begin() -
      ranges.begin();
  const std::size_t shown = std::min(ranges.size(), std::max(failing, most_ranges));
  for (const HeldRange &range : std::span(ranges).first(shown)) lines.push_back("it holds with " + describe(range));
  if (shown < ranges.size())
    lines.push_back(fmt::format("it holds wherever {} went; see holds_for in report.json",
                                counted(ranges.size() - shown, "more number")));
  for (const ArithmeticChange &change : outcome.transformations)
    lines.push_back(fmt::format("the patch {} ({}:{})", change.text, change.file, change.line));
  if (const std::optional<SpeedupInterval> &alone = outcome.speedup_in_double)
    lines.push_back(
        fmt::format("the same arithmetic in double, with nothing narrowed, measures {:.2f}x ({:.2f}x to {:.2f}x)",
                    alone->median, alone->low, alone->high));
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
  for (const std::string &line :
       {describe_configurations(outcome, most_ranges), outcome.not_stretched, outcome.larger_input})
    if (!line.empty()) lines.push_back(line);
  return lines;
}

} // namespace mixtune
