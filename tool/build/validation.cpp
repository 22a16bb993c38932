#include "tool/build/validation.h"

#include "passes/model/weights.h"
#include "passes/rewrite/words.h"
#include "support/error.h"
#include "tool/build/analyzer.h"
#include "tool/build/bisection.h"

#include <algorithm>
#include <fmt/format.h>
#include <sstream>

namespace mixtune {
namespace {

/// Each takes a bisection, and so a dozen parses.
constexpr std::size_t most_blamed_units = 12;

/// The sources that the validator reads.
struct Readings {
  Recipe recipe;
  std::vector<Configuration> configurations;
};

std::vector<PatchFault> validate(const Project &project, const Readings &readings, const Vector &vector) {
  std::vector<ChangedFile> changes = project.tuned_changes(vector);
  if (changes.empty()) return {};
  // Of another configuration, only the sources that read a changed file are of interest.
  std::vector<Configuration> touched;
  std::vector<std::vector<int>> positions;
  const auto is_changed = [&](FileId file) { return std::ranges::count(changes, file, &ChangedFile::file) > 0; };
  for (const Configuration &configuration : readings.configurations) {
    Configuration &part = touched.emplace_back(
        Configuration{.kind = configuration.kind, .flags = configuration.flags, .name = configuration.name});
    positions.emplace_back();
    for (int i = 0; i < std::ssize(configuration.commands); ++i) {
      if (std::ranges::none_of(configuration.files[i], is_changed)) continue;
      part.commands.push_back(configuration.commands[i]);
      positions.back().push_back(i);
    }
  }
  std::vector<PatchFault> faults =
      run_validator(readings.recipe, project.config().root, declare_patch(project.model(), project.sources(), changes),
                    touched, project.config().jobs);
  for (PatchFault &fault : faults)
    if (fault.configuration != own_configuration && fault.command != every_command)
      fault.command = positions.at(fault.configuration).at(fault.command);
  return faults;
}

/// What the user has unpinned need not suit the other configurations.
std::vector<PatchFault> faults_of(const Project &project, const Readings &readings, const Vector &vector) {
  Vector for_others = vector;
  for (const UnitId unit : project.model().units.ids())
    if (project.under_unpin()[unit]) for_others[unit] = project.model().units[unit].original;
  if (for_others == vector || readings.configurations.empty()) return validate(project, readings, vector);
  std::vector<PatchFault> faults = validate(project, {readings.recipe}, vector);
  if (!faults.empty()) return faults;
  faults = validate(project, readings, for_others);
  std::erase_if(faults, [](const PatchFault &fault) { return fault.configuration == own_configuration; });
  return faults;
}

/// Just what it takes to show the fault.
Readings readings_for(Readings all, const PatchFault &fault) {
  const bool is_own = fault.configuration == own_configuration;
  all.configurations = is_own ? std::vector<Configuration>() : std::vector{all.configurations.at(fault.configuration)};
  if (fault.command == every_command) return all;
  std::vector<CompileCommand> &commands = is_own ? all.recipe.commands : all.configurations.front().commands;
  commands = {commands.at(fault.command)};
  if (is_own) return all;
  all.configurations.front().files = {all.configurations.front().files.at(fault.command)};
  all.recipe.commands.clear();
  return all;
}

/// The vector's changes to what the fault's line names, which most often include its cause.
Vector changes_on_line(const Project &project, const Vector &vector, const PatchFault &fault) {
  const Model &model = project.model();
  Vector part = original_vector(model);
  const auto take = [&](UnitId unit) { part[leader(model, unit)] = vector[leader(model, unit)]; };
  const auto file = std::ranges::find(model.files, fault.path, &SourceFile::path);
  if (file == model.files.end()) return part;
  std::istringstream lines(project.sources()[file - model.files.begin()]);
  std::string line;
  for (int number = 0; number < fault.line; ++number) std::getline(lines, line);
  for (const Variable &variable : model.variables)
    if (find_word(line, variable.name) != npos) take(variable.unit);
  for (const Node &node : model.nodes)
    if (node.unit != none && node.place.file == FileId(file - model.files.begin()) && node.place.line == fault.line)
      take(node.unit);
  return part;
}

/// Bisects the vector's changes. Only this line counts, since a part of a vector can have faults that the whole lacks.
/// `fault` becomes what the unit itself causes there.
UnitId unit_behind(const Project &project, const Readings &all, const Vector &vector, PatchFault &fault) {
  const Readings readings = readings_for(all, fault);
  const auto is_same = [&](const PatchFault &other) { return other.path == fault.path && other.line == fault.line; };
  const auto has_fault = [&](const Vector &part) {
    const std::vector<PatchFault> faults = faults_of(project, readings, part);
    const auto same = std::ranges::find_if(faults, is_same);
    if (same != faults.end()) fault.effect = same->effect;
    return same != faults.end();
  };
  const Vector suspects = changes_on_line(project, vector, fault);
  const UnitId unit =
      first_unit_at_fault(project.model(), suspects != vector && has_fault(suspects) ? suspects : vector, has_fault);
  if (unit == none)
    throw Error(Status::usage, "a patch that changes no format would " + fault.effect, fault.path,
                "this is a fault in mixtune");
  return unit;
}

Pin pin_for(const Model &model, UnitId unit, const PatchFault &fault) {
  const auto file = std::ranges::find(model.files, fault.path, &SourceFile::path);
  Pin pin{.reason = "changing it would " + fault.effect,
          .place = file == model.files.end() ? place_of(model, unit)
                                             : Place{FileId(file - model.files.begin()), fault.line}};
  return fault.configuration == own_configuration
             ? pin
             : in_configuration(pin, model.configurations[fault.configuration].name);
}

} // namespace

std::map<UnitId, Pin> find_invalid_units(Project &project, Vector vector) {
  const Readings readings{project.builder().recipe(), project.model().configurations};
  std::vector<PatchFault> faults;
  try {
    faults = faults_of(project, readings, vector);
  } catch (const Error &error) {
    if (!project.has_saved_model()) throw;
    const std::string_view cause = error.what();
    fmt::print(stderr, "mixtune: warning: the patch is not validated: {}\n", cause.substr(0, cause.find(":\n")));
  }
  std::map<UnitId, Pin> pins;
  for (; !faults.empty(); faults = faults_of(project, readings, vector)) {
    if (pins.size() == most_blamed_units) {
      Pin pin = pin_for(project.model(), pins.begin()->first, faults.front());
      pin.reason = fmt::format("the rest of the patch would still {}, and mixtune looks for no more than {} causes",
                               faults.front().effect, most_blamed_units);
      for (const UnitId unit : project.model().units.ids())
        if (const Unit &each = project.model().units[unit]; is_tunable(each) && vector[unit] != each.original)
          pins.emplace(unit, pin);
      break;
    }
    const UnitId unit = unit_behind(project, readings, vector, faults.front());
    pins.emplace(unit, pin_for(project.model(), unit, faults.front()));
    vector[unit] = project.model().units[unit].original;
  }
  return pins;
}

} // namespace mixtune
