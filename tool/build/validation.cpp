#include "tool/build/validation.h"

#include "support/error.h"
#include "tool/build/analyzer.h"
#include "tool/build/bisection.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// Each takes a bisection, and so a dozen parses.
constexpr std::size_t most_blamed_units = 12;

std::vector<PatchFault> faults_of(const Project &project, const Recipe &recipe, const Vector &vector) {
  std::vector<ChangedFile> changes = project.final_changes(vector);
  if (changes.empty()) return {};
  return run_validator(recipe, project.config().root, declare_patch(project.model(), project.sources(), changes));
}

/// Bisects the vector's changes. Only this line counts, since a part of a vector can have faults that the whole lacks.
/// `fault` becomes what the unit itself causes there.
UnitId unit_behind(const Project &project, Recipe recipe, const Vector &vector, PatchFault &fault) {
  if (fault.command != every_command) recipe.commands = {recipe.commands.at(fault.command)};
  const auto is_same = [&](const PatchFault &other) { return other.path == fault.path && other.line == fault.line; };
  const UnitId unit = first_unit_at_fault(project.model(), vector, [&](const Vector &part) {
    const std::vector<PatchFault> faults = faults_of(project, recipe, part);
    const auto same = std::ranges::find_if(faults, is_same);
    if (same != faults.end()) fault.effect = same->effect;
    return same != faults.end();
  });
  if (unit == none)
    throw Error(Status::usage, "a patch that changes no format would " + fault.effect, fault.path,
                "this is a fault in mixtune");
  return unit;
}

Pin pin_for(const Model &model, UnitId unit, const PatchFault &fault) {
  const auto file = std::ranges::find(model.files, fault.path, &SourceFile::path);
  return {.reason = "changing it would " + fault.effect,
          .place = file == model.files.end() ? place_of(model, unit)
                                             : Place{FileId(file - model.files.begin()), fault.line}};
}

} // namespace

std::map<UnitId, Pin> find_invalid_units(Project &project, Vector vector) {
  const Recipe &recipe = project.builder().recipe();
  std::vector<PatchFault> faults;
  try {
    faults = faults_of(project, recipe, vector);
  } catch (const Error &error) {
    if (!project.has_saved_model()) throw;
    const std::string_view cause = error.what();
    fmt::print(stderr, "mixtune: warning: the patch is not validated: {}\n", cause.substr(0, cause.find(":\n")));
  }
  std::map<UnitId, Pin> pins;
  for (; !faults.empty(); faults = faults_of(project, recipe, vector)) {
    if (pins.size() == most_blamed_units) {
      Pin pin = pin_for(project.model(), pins.begin()->first, faults.front());
      pin.reason = fmt::format("the rest of the patch would still {}, and mixtune looks for no more than {} causes",
                               faults.front().effect, most_blamed_units);
      for (const UnitId unit : project.model().units.ids())
        if (const Unit &each = project.model().units[unit]; is_tunable(each) && vector[unit] != each.original)
          pins.emplace(unit, pin);
      break;
    }
    const UnitId unit = unit_behind(project, recipe, vector, faults.front());
    pins.emplace(unit, pin_for(project.model(), unit, faults.front()));
    vector[unit] = project.model().units[unit].original;
  }
  return pins;
}

} // namespace mixtune
