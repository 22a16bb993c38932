#include "passes/rewrite/plan/plan.h"

#include "passes/rewrite/plan/clones.h"
#include "passes/rewrite/plan/frame_edits.h"
#include "passes/rewrite/plan/loop_changes.h"

namespace mixtune {

Plan make_plan(const Model &model, std::span<const std::string> sources, const Choice &choice, bool templates) {
  EditsByInstance edits = site_edits(model, sources, choice.formats);
  add_loop_changes(model, sources, choice, edits);
  add_frame_edits(model, sources, choice, edits);
  return merge_instances(model, sources, choice, std::move(edits), templates);
}

} // namespace mixtune
