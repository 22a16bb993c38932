#include "tool/measure/profile/probed_build.h"

#include "support/words.h"

namespace mixtune {

Built build_with_probes(Project &project, Probing probing) {
  // Above those of the marked programs.
  constexpr int first_lane = 24;
  if (project.model().probes.empty())
    return {.log = "the model has no probes: it is an earlier release's, or 'main' cannot be edited"};
  Edits edits;
  for (ChangedFile &change : insert_probes(project.model(), project.sources(), probing))
    edits.emplace(change.path, std::move(change.text));
  Built built = project.builder().build(first_lane + static_cast<int>(probing), edits);
  if (!built.succeeded()) built.log = "the program does not build with probes:" + excerpt(built.log, 3);
  return built;
}

} // namespace mixtune
