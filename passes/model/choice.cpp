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
  for (LoopChange &change : find_loop_changes(model))
    if (is_applied(model, change, choice.formats)) choice.transformations.emplace_back(std::move(change));
  for (const Frame &frame : model.frames)
    if (is_applied(model, frame, choice.formats)) choice.transformations.emplace_back(&frame);
  return choice;
}

Choice choose_without_narrowing(const Model &model, const Vector &vector) {
  Choice choice = choose(model, vector);
  choice.formats = resolve(model, original_vector(model));
  std::erase_if(choice.transformations, [](const Transformation &each) {
    const auto *change = std::get_if<LoopChange>(&each);
    return std::holds_alternative<CopyBuffers>(each) || (change != nullptr && change->kind == Transform::refine);
  });
  return choice;
}

Choice choose_as_emulated(const Model &model, const Vector &vector) {
  Choice choice = choose(model, vector);
  std::erase_if(choice.transformations, [](const auto &each) { return !std::holds_alternative<CopyBuffers>(each); });
  for (const Frame &frame : model.frames) choice.transformations.emplace_back(&frame);
  return choice;
}

} // namespace mixtune
