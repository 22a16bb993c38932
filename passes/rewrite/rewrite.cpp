#include "passes/rewrite/rewrite.h"

#include "passes/rewrite/plan/remarks.h"
#include "passes/rewrite/plan/shared_types.h"
#include "passes/rewrite/render/render.h"

namespace mixtune {

std::vector<ChangedFile> rewrite(const Model &model, std::span<const std::string> sources, const Vector &vector,
                                 const PatchStyle &style) {
  return rewrite(model, sources, choose(model, vector), style);
}

std::vector<ChangedFile> rewrite(const Model &model, std::span<const std::string> sources, const Choice &choice,
                                 const PatchStyle &style) {
  Plan plan = make_plan(model, sources, choice, style.switch_macro.empty());
  // A switch has names of its own.
  if (style.switch_macro.empty()) name_shared_types(model, sources, plan);
  plan_remarks(model, sources, choice.formats, choose_remarks(model, sources, choice.formats, style.wide_reasons),
               plan);
  return render(model, sources, plan, style);
}

} // namespace mixtune
