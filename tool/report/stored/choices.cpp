// Finds the ids of a precision file in today's model.
#include "support/error.h"
#include "support/words.h"
#include "tool/report/stored/merged_ids.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace mixtune {

namespace {

std::string_view scope_of(std::string_view id) { return id.substr(0, id.rfind("::")); }
std::string_view name_of(std::string_view id) { return id.substr(scope_of(id).size()); }

/// A renamed variable keeps its scope and its ties, and a moved one its name. Neither is listed under its new id.
std::string suggest(const Model &model, std::span<const ChosenFormat> choices, const ChosenFormat &unknown) {
  std::set<std::string_view> listed;
  for (const ChosenFormat &choice : choices) listed.insert(choice.id);
  std::set<UnitId> listed_units;
  for (const Variable &variable : model.variables)
    if (listed.contains(variable.id)) listed_units.insert(variable.unit);

  std::map<int, std::vector<std::string>, std::greater<>> by_likeness;
  for (const Variable &variable : model.variables) {
    const Unit &unit = model.units[variable.unit];
    const bool same_kind = is_compute(unit) == (unknown.original == Format::follow);
    const bool near = scope_of(variable.id) == scope_of(unknown.id) || name_of(variable.id) == name_of(unknown.id);
    const bool tied = listed_units.contains(variable.unit);
    const bool narrowed = unit.original == unknown.format;
    const int likeness =
        !same_kind || listed.contains(variable.id) ? 0 : 1 + (near ? 4 : 0) + (tied ? 2 : 0) + (narrowed ? 1 : 0);
    by_likeness[likeness].push_back(variable.id);
  }
  return by_likeness.empty()
             ? ""
             : fmt::format("; did you mean '{}'?", nearest_name(unknown.id, by_likeness.begin()->second));
}

std::string describe_pin(const Model &model, const ChosenFormat &choice, const Unit &unit) {
  const std::string where = describe(model, unit.pin->place);
  return fmt::format("'{}' is pinned to {}: {}{}", choice.id, to_string(unit.original), unit.pin->reason,
                     where.empty() ? "" : " (" + where + ")");
}

void refuse_misfit(const Model &model, const ChosenFormat &choice, const Unit &unit) {
  if (!is_compute(unit) && (choice.format == Format::follow || choice.original == Format::follow))
    throw Error(Status::usage, fmt::format(R"('{}' is a variable, and only a statement can "follow")", choice.id),
                choice.place);
  if (!unit.pin && allowed_format(unit, choice.format) != choice.format)
    throw Error(
        Status::usage, fmt::format("'{}' cannot be stored as {}", choice.id, to_string(choice.format)), choice.place,
        R"(some use of it cannot take a conversion, such as one in a macro, a template or a library; give it "fp32")");
  if (!unit.pin || choice.format == unit.original) return;
  throw Error(Status::usage, describe_pin(model, choice, unit), choice.place,
              "delete this line and those of the variables that are tied to it");
}

} // namespace

Error unknown_id(const Model &model, std::span<const ChosenFormat> choices, const ChosenFormat &unknown) {
  return {
      Status::usage, fmt::format("unknown id '{}'{}", unknown.id, suggest(model, choices, unknown)), unknown.place,
      "correct the id if the variable was renamed, or delete the line if it is gone; 'mixtune analyze' lists the ids"};
}

std::vector<std::vector<VariableId>> find_variables(const Model &model, std::span<const ChosenFormat> choices) {
  const MergedIds ids(model, choices);
  std::vector<std::vector<VariableId>> variables;
  for (const ChosenFormat &choice : choices) {
    std::optional<std::vector<VariableId>> found = ids.find(choice);
    if (!found) throw unknown_id(model, choices, choice);
    variables.push_back(std::move(*found));
  }
  return variables;
}

std::vector<OverriddenPin> overridden_pins(const Model &model, std::span<const ChosenFormat> choices, bool both_ways) {
  const auto variables = find_variables(without_liftable_pins(model), choices);

  std::vector<OverriddenPin> overridden;
  std::set<UnitId> seen;
  for (std::size_t i = 0; i < choices.size(); ++i)
    for (const auto variable : variables[i]) {
      const UnitId id = model.variables[variable].unit;
      const Unit &unit = model.units[id];
      const bool changes = choices[i].format != unit.original || (both_ways && choices[i].original != unit.original);
      if (changes && unit.pin && unit.pin->is_liftable() && seen.insert(id).second)
        overridden.push_back({id, fmt::format("{}: warning: {}; the vector overrides that\n", choices[i].place,
                                              describe_pin(model, choices[i], unit))});
    }
  return overridden;
}

Vector to_vector(const Model &model, std::span<const ChosenFormat> choices) {
  const std::vector<std::vector<VariableId>> variables = find_variables(model, choices);
  Vector vector = original_vector(model);
  std::map<UnitId, const ChosenFormat *> set_by;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const ChosenFormat &choice = choices[i];
    for (const VariableId variable : variables[i]) {
      const UnitId unit = model.variables[variable].unit;
      refuse_misfit(model, choice, model.units[unit]);
      const ChosenFormat &first = *set_by.emplace(unit, &choice).first->second;
      if (first.format != choice.format)
        throw Error(Status::usage,
                    fmt::format("'{}' is to be {}, but it is tied to '{}', which is to be {} ({})", choice.id,
                                to_string(choice.format), first.id, to_string(first.format), first.place),
                    choice.place, "tied variables share their storage or their text, so give them one format");
      vector[unit] = choice.format;
    }
  }
  return vector;
}

} // namespace mixtune
