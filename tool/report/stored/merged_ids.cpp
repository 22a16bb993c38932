#include "tool/report/stored/merged_ids.h"

#include <algorithm>
#include <re2/re2.h>

namespace mixtune {

std::vector<std::string> ids_before_copying(const Model &model) {
  static const RE2 copy_suffix(R"((?:_(?:fp64|fp32|fp16|bf16)(?:_\d+)?)+(::|[(<]))");
  static const RE2 signature(R"(#\(.*\))");
  // A copy has no overloads, so its ids lack the signature. It stands right after the function that it copies.
  std::map<std::string, std::string> latest;
  std::vector<std::string> ids;
  for (const Variable &variable : model.variables) {
    std::string plain = variable.id;
    RE2::Replace(&plain, signature, "");
    if (!RE2::Replace(&plain, copy_suffix, R"(\1)")) latest[plain] = variable.id;
    ids.push_back(latest.contains(plain) ? latest[plain] : plain);
  }
  return ids;
}

Model without_liftable_pins(const Model &model) {
  Model unpinned{.variables = model.variables, .units = model.units, .functions = model.functions};
  for (Unit &unit : unpinned.units)
    if (unit.pin && unit.pin->is_liftable()) unit.pin.reset();
  return unpinned;
}

MergedIds::MergedIds(const Model &model, std::span<const ChosenFormat> choices)
    : model_(model), ids_(ids_before_copying(model)) {
  static const RE2 working_copy("_copy_*$");
  for (const VariableId v : model.variables.ids()) {
    const Variable &variable = model.variables[v];
    by_id_[ids_[v]].push_back(v);
    if (is_copy(v)) by_id_[variable.id].push_back(v);
    if (std::string buffer = variable.id; RE2::Replace(&buffer, working_copy, "#copy") && variable.buffer)
      working_copies_.emplace(buffer, v);
    if (variable.buffer && (variable.kind == VariableKind::parameter || variable.kind == VariableKind::result))
      passed_.emplace(variable.function, variable.unit);
  }
  std::set<std::pair<Place, std::string_view>> functions;
  for (const Function &function : model.functions)
    if (!functions.emplace(function.place, function.name).second) templates_.insert("::" + function.name + "::");
  std::set<UnitId> changed;
  for (const ChosenFormat &choice : choices)
    for (const VariableId v : by_id_[choice.id])
      if (const UnitId unit = model.variables[v].unit; model.units[unit].original != choice.original)
        changed.insert(unit);
  for (const Variable &variable : model.variables)
    if (variable.kind != VariableKind::cast && changed.contains(variable.unit)) patched_.insert(variable.function);
}

/// Casts of the same names are told apart by their order, so one that the patch added may have taken the id.
VariableId MergedIds::past_added_casts(VariableId variable, const ChosenFormat &choice) const {
  const Variable &first = model_.variables[variable];
  if (first.kind != VariableKind::cast) return variable;
  for (VariableId v = variable; model_.variables.has(v) && model_.variables[v].place.file == first.place.file;
       v = VariableId(v + 1))
    if (const Variable &cast = model_.variables[v]; cast.function == first.function && cast.name == first.name &&
                                                    model_.units[cast.unit].original != choice.original)
      return v;
  return variable;
}

std::optional<std::vector<VariableId>> MergedIds::find(const ChosenFormat &choice) const {
  if (const auto copy = working_copies_.find(choice.id);
      copy != working_copies_.end() && model_.units[model_.variables[copy->second].unit].original != choice.original)
    return std::vector{copy->second};
  const auto entry = by_id_.find(choice.id);
  if (entry == by_id_.end() || entry->second.empty()) {
    // A loop is not offered the change that a merged patch has made to it.
    if (gene_kind(choice.id.substr(choice.id.rfind("::") + 2))) return std::vector<VariableId>();
    // What has become a template's parameter follows the buffers of its callers, which have their own lines.
    const auto is_scope = [&](const std::string &scope) { return choice.id.find(scope) != std::string::npos; };
    return std::ranges::any_of(templates_, is_scope) ? std::optional(std::vector<VariableId>()) : std::nullopt;
  }
  const auto is_named = [&](VariableId v) { return model_.variables[v].id == choice.id; };
  const auto named = std::ranges::find_if(entry->second, is_named);
  if (choice.itself && named != entry->second.end()) return std::vector{*named};
  if (std::ranges::all_of(entry->second, is_named)) return std::vector{past_added_casts(*named, choice)};

  // As in the patch, the line holds wherever the function serves a changed buffer. That buffer has its caller's line.
  std::vector<VariableId> variables;
  for (const VariableId v : entry->second) {
    const Variable &variable = model_.variables[v];
    if ((is_copy(v) || patched_.contains(variable.function)) && !passed_.contains({variable.function, variable.unit}) &&
        !model_.units[variable.unit].pin)
      variables.push_back(past_added_casts(v, choice));
  }
  return variables;
}

} // namespace mixtune
