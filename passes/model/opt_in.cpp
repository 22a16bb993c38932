#include "passes/model/opt_in.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace mixtune {

void lift_unread_pins(Model &model) {
  for (Unit &unit : model.units) {
    if (!unit.pin || unit.pin->kind != PinKind::unread) continue;
    unit.pin = std::exchange(unit.precaution, std::nullopt);
    unit.opt_in = true;
  }
}

bool needs_opt_in(const Model &model, const Vector &vector) {
  return std::ranges::any_of(model.units.ids(), [&](UnitId id) {
    const Unit &unit = model.units[id];
    return unit.opt_in && vector[unit.follows == none ? id : unit.follows] != unit.original;
  });
}

bool has_merged_opt_in(const Model &model) {
  return std::ranges::any_of(model.files, [](const SourceFile &file) {
    return std::filesystem::path(file.path).filename() == opt_in_header_name;
  });
}

} // namespace mixtune
