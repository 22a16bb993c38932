#include "tool/tune/switch_check.h"

#include "passes/rewrite/switch.h"
#include "tool/system/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// How the program's results differ from the original's. Where the original's own runs differ, it need only pass.
std::string find_changed_result(Baseline &baseline, const std::filesystem::path &program) {
  const Judgement judgement = baseline.judge(program);
  if (!judgement.passed()) return judgement.failure;
  const std::vector<Comparison> first = baseline.reference().compare(baseline.runs().front().files);
  const std::vector<Comparison> last = baseline.reference().compare(baseline.runs().back().files);
  for (std::size_t check = 0; check < first.size(); ++check)
    if (first[check].error == last[check].error && judgement.comparisons[check].error != first[check].error)
      return fmt::format("the numbers of check {} are not exactly the original's", check);
  return {};
}

} // namespace

std::string find_switch_failure(Project &project, InputSet &inputs, const Vector &vector) {
  const std::string &macro = project.switch_macro();
  if (macro.empty()) return {};
  Edits edits = project.final_edits(vector);
  for (auto &[path, text] : edits)
    if (is_switch_header(path)) text = switched_off(text, macro);
  const Built built = project.builder().build(0, edits);
  if (!built.succeeded())
    return fmt::format("with {} defined, the patch does not build:{}", macro, excerpt(built.log, 1));
  // The same machine code settles it for every input, but for those with a build of their own.
  const bool is_original = !built.fingerprint.empty() && built.fingerprint == project.builder().original().fingerprint;
  for (int input = 0; input < inputs.size(); ++input) {
    if (!inputs.has_baseline(input) || (is_original && !inputs.baseline(input).input().build)) continue;
    if (const std::string change = find_changed_result(inputs.baseline(input), built.program); !change.empty())
      return fmt::format("with {} defined, the patch does not give the original back on input {}: {}", macro, input,
                         change);
  }
  return {};
}

} // namespace mixtune
