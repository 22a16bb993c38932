#include "passes/rewrite/plan/plan.h"

#include "passes/rewrite/plan/clones.h"

namespace mixtune {

Plan make_plan(const Model &model, std::span<const std::string> sources, const Choice &choice, bool templates) {
  return merge_instances(model, sources, choice, site_edits(model, sources, choice.formats), templates);
}

} // namespace mixtune
