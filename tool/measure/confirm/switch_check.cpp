#include "tool/measure/confirm/switch_check.h"

#include "passes/rewrite/merged_switch.h"
#include "support/words.h"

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

Built build_switched_off(Project &project, int lane, Edits edits) {
  if (const std::optional<MergedSwitch> merged = find_merged_switch(project.model(), project.sources()))
    edits.try_emplace(project.model().files[merged->header].path, project.sources()[merged->header]);
  for (auto &[path, text] : edits)
    if (is_switch_header(path)) text = switched_off(text, project.switch_macro());
  return edits.empty() ? project.builder().original() : project.builder().build(lane, edits);
}

} // namespace

std::string switch_to_use(const Project &project, const std::string &asked) {
  const std::optional<MergedSwitch> merged = find_merged_switch(project.model(), project.sources());
  return asked.empty() && merged ? merged->macro : asked;
}

std::string find_switch_failure(Project &project, InputSet &inputs, const Vector &vector) {
  const std::string &macro = project.switch_macro();
  if (macro.empty()) return {};
  const Built before = build_switched_off(project, 1, {});
  if (!before.succeeded())
    return fmt::format("with {} defined, today's source does not build:{}", macro, excerpt(before.log, 1));
  const Built built = build_switched_off(project, 0, project.final_edits(vector));
  if (!built.succeeded())
    return fmt::format("with {} defined, the patch does not build:{}", macro, excerpt(built.log, 1));
  // The same machine code settles it for every input, but for those with a build of their own.
  const bool is_original = !built.fingerprint.empty() && built.fingerprint == before.fingerprint;
  for (int input = 0; input < inputs.size(); ++input) {
    if (!inputs.has_baseline(input) || (is_original && !inputs.baseline(input).input().build)) continue;
    if (const std::string change = find_changed_result(inputs.baseline(input), before.program, built.program);
        !change.empty())
      return fmt::format("with {} defined, the patch does not give the original back on input {}: {}", macro, input,
                         change);
  }
  return {};
}

} // namespace mixtune
