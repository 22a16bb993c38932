#include "passes/model/choice.h"

namespace mixtune {

Choice choose(const Model &model, const Vector &vector) {
  Choice choice{.formats = resolve(model, vector)};
  for (const WorkingCopy &function : model.working_copies) {
    CopyBuffers copies{.function = &function};
    for (const Extent &extent : function.extents)
      if (is_copied(extent, choice.formats)) copies.buffers.push_back(&extent);
    if (!copies.buffers.empty()) choice.transformations.emplace_back(std::move(copies));
  }
  return choice;
}

} // namespace mixtune
