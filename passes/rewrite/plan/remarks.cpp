#include "passes/rewrite/plan/remarks.h"

#include "passes/rewrite/plan/aliases.h"
#include "passes/rewrite/plan/plan.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <set>

namespace mixtune {
namespace {

constexpr int neighbouring_lines = 2;

/// A parameter is wide because what it is given is, and that has the comment.
bool is_stored(const Variable &variable) {
  return variable.kind == VariableKind::local || variable.kind == VariableKind::global ||
         variable.kind == VariableKind::field;
}

bool is_wide(const Formats &formats, const Model &model, UnitId unit) {
  return formats.units[unit] == Format::fp64 && model.units[unit].original == Format::fp64;
}

/// The offset of the variable's name, unless a macro writes it.
std::optional<std::size_t> find_name(std::string_view source, const Variable &variable) {
  std::size_t at = 0;
  for (int line = 1; line < variable.place.line; ++line) at = source.find('\n', at) + 1;
  at += variable.place.column - 1;
  return at < source.size() && find_word(source, variable.name, at) == at ? std::optional(at) : std::nullopt;
}

} // namespace

Remarks choose_remarks(const Model &model, std::span<const std::string> sources, const Formats &formats,
                       std::span<const std::string> reasons) {
  if (reasons.empty()) return {};
  const AliasFormats aliases(model, formats, ConfiguredTypes(model, sources));
  std::set<UnitId> respelled;
  for (const Site &site : model.sites)
    if (site.alias() != none && aliases.of(site.alias()) != site.original)
      respelled.insert(id_in<UnitId>(site.subject));
  std::set<std::tuple<FileId, std::string_view, int>> narrowed;
  for (const Variable &variable : model.variables)
    if (is_stored(variable) && formats.units[variable.unit] < model.units[variable.unit].original)
      narrowed.emplace(variable.place.file, variable.scope, variable.place.line);

  Remarks remarks;
  for (const Variable &variable : model.variables) {
    if (!is_stored(variable) || !is_wide(formats, model, variable.unit) || reasons[variable.unit].empty()) continue;
    const auto near = [&](int lines) {
      return narrowed.lower_bound({variable.place.file, variable.scope, variable.place.line + lines});
    };
    if (respelled.contains(variable.unit) || near(-neighbouring_lines) != near(neighbouring_lines + 1))
      remarks.emplace(variable.id, reasons[variable.unit]);
  }
  return remarks;
}

void plan_remarks(const Model &model, std::span<const std::string> sources, const Formats &formats,
                  const Remarks &remarks, Plan &plan) {
  if (remarks.empty()) return;
  // The copies of a function share a place, and may differ.
  std::set<Place> changed;
  std::map<std::pair<FileId, int>, std::set<int>> columns;
  for (const Variable &variable : model.variables) {
    if (!is_stored(variable)) continue;
    columns[{variable.place.file, variable.place.line}].insert(variable.place.column);
    if (!is_wide(formats, model, variable.unit)) changed.insert(variable.place);
  }

  for (const Variable &variable : model.variables) {
    const auto remark = remarks.find(variable.id);
    if (remark == remarks.end() || !is_stored(variable) || !changed.insert(variable.place).second) continue;
    const FileId file = variable.place.file;
    if (const std::optional<std::size_t> name = find_name(sources[file], variable))
      plan.emplace_back(Comment{{file, static_cast<int>(*name), static_cast<int>(*name + variable.name.size())},
                                remark->second,
                                columns[{file, variable.place.line}].size() > 1});
  }
}

} // namespace mixtune
