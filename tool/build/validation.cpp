#include "tool/build/validation.h"

#include "support/error.h"
#include "tool/build/analyzer.h"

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
  const Model &model = project.model();
  const Vector original = original_vector(model);
  std::vector<UnitId> changed;
  for (const UnitId u : model.units.ids())
    if (is_tunable(model.units[u]) && vector[u] != original[u]) changed.push_back(u);
  if (changed.empty())
    throw Error(Status::usage, "a patch that changes no format would " + fault.effect, fault.path,
                "this is a fault in mixtune");

  const auto is_same = [&](const PatchFault &other) { return other.path == fault.path && other.line == fault.line; };
  // The first `good` changes do not have the fault, and the first `bad` do.
  std::size_t good = 0;
  for (std::size_t bad = changed.size(); good + 1 < bad;) {
    const std::size_t middle = (good + bad) / 2;
    Vector part = original;
    for (const UnitId unit : std::span(changed).first(middle)) part[unit] = vector[unit];
    const std::vector<PatchFault> faults = faults_of(project, recipe, part);
    const auto same = std::ranges::find_if(faults, is_same);
    (same != faults.end() ? bad : good) = middle;
    if (same != faults.end()) fault.effect = same->effect;
  }
  return changed[good];
}

Pin pin_for(const Model &model, UnitId unit, const PatchFault &fault) {
  const auto file = std::ranges::find(model.files, fault.path, &SourceFile::path);
  return {.reason = "changing it would " + fault.effect,
          .place = file == model.files.end() ? model.variables[model.units[unit].variables.front()].place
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
