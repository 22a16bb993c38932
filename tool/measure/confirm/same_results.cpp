#include "tool/measure/confirm/same_results.h"

#include "support/words.h"
#include "tool/build/bisection.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// How the program's results differ from those of `before`. Where its own runs differ, the program need only pass.
std::string find_changed_result(Baseline &baseline, const std::filesystem::path &before,
                                const std::filesystem::path &program) {
  const Judgement judgement = baseline.judge_once(program);
  if (!judgement.passed()) return judgement.failure;
  const std::vector<Comparison> first = baseline.judge_once(before).comparisons;
  const std::vector<Comparison> last = baseline.judge_once(before).comparisons;
  for (std::size_t check = 0; check < std::min(first.size(), last.size()); ++check)
    if (first[check].error == last[check].error && judgement.comparisons[check].error != first[check].error)
      return fmt::format("the numbers of check {} are not exactly the original's", check);
  return {};
}

/// It completes "the default build ...". Empty if the patch leaves that as it is.
std::string change_to_default(Project &project, InputSet &inputs, const Vector &vector) {
  Builder &builder = project.default_build().builder();
  const Edits edits = project.edits(vector);
  if (edits.empty()) return {};
  const Built built = builder.build(0, edits);
  if (!built.succeeded()) {
    require_scratch_space(built.log);
    return "would not compile:" + excerpt(built.log, 1);
  }
  const std::string change = find_other_results(inputs, builder.original(), built);
  return change.empty() ? "" : "would change " + change;
}

} // namespace

std::string find_other_results(InputSet &inputs, const Built &before, const Built &after) {
  // The same machine code settles it for every input, but for those with a build of their own.
  const bool is_same = !after.fingerprint.empty() && after.fingerprint == before.fingerprint;
  for (int input = 0; input < inputs.size(); ++input) {
    if (!inputs.has_baseline(input) || (is_same && !inputs.baseline(input).input().build)) continue;
    if (const std::string change = find_changed_result(inputs.baseline(input), before.program, after.program);
        !change.empty())
      return fmt::format("on input {}: {}", input, change);
  }
  return {};
}

std::optional<std::pair<UnitId, Pin>> find_change_to_default(Project &project, InputSet &inputs, const Vector &vector) {
  std::string change = change_to_default(project, inputs, vector);
  if (change.empty()) return std::nullopt;
  const UnitId unit = first_unit_at_fault(project.model(), vector, [&](const Vector &part) {
    const std::string found = change_to_default(project, inputs, part);
    if (!found.empty()) change = found;
    return !found.empty();
  });
  return std::pair(unit, Pin{"with it widened, the default build " + change, place_of(project.model(), unit)});
}

} // namespace mixtune
