#include "passes/model/opt_in.h"

#include "passes/model/weights.h"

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
    return unit.opt_in && vector[leader(model, id)] != unit.original;
  });
}

bool is_opt_in_header(const std::string &path) { return std::filesystem::path(path).filename() == opt_in_header_name; }

bool has_merged_opt_in(const Model &model) {
  return std::ranges::any_of(model.files, is_opt_in_header, &SourceFile::path);
}

} // namespace mixtune
