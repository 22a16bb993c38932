#include "tool/measure/confirm/switch_check.h"

#include "passes/rewrite/merged_switch.h"
#include "support/words.h"
#include "tool/measure/confirm/same_results.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

Built build_switched_off(Project &project, int lane, Edits edits) {
  if (const std::optional<MergedSwitch> merged = find_merged_switch(project.model(), project.sources()))
    edits.try_emplace(project.model().files[merged->header].path, project.sources()[merged->header]);
  for (auto &[path, text] : edits)
    if (is_switch_header(path)) text = with_macro_defined(text, project.switch_macro());
  return edits.empty() ? project.builder().original() : project.builder().build(lane, edits);
}

} // namespace

std::string switch_to_use(const Project &project, const std::string &asked) {
  const std::optional<MergedSwitch> merged = find_merged_switch(project.model(), project.sources());
  return asked.empty() && merged ? merged->macro : asked;
}

std::string find_switch_failure(Project &project, InputSet &inputs, const Vector &vector) {
  const bool opt_in = needs_opt_in(project.model(), vector);
  if (project.switch_macro().empty() && !opt_in) return {};
  const std::string off =
      opt_in ? fmt::format("without {}", opt_in_flag) : fmt::format("with {} defined", project.switch_macro());
  const Built before = build_switched_off(project, 1, {});
  if (!before.succeeded()) return fmt::format("{}, today's source does not build:{}", off, excerpt(before.log, 1));
  const Built built = build_switched_off(project, 0, project.final_edits(vector));
  if (!built.succeeded()) return fmt::format("{}, the patch does not build:{}", off, excerpt(built.log, 1));
  const std::string change = find_other_results(inputs, before, built);
  return change.empty() ? "" : fmt::format("{}, the patch does not give the original back {}", off, change);
}

} // namespace mixtune
