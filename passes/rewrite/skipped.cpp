// Finds changed names in the text of other configurations that could not be parsed.
#include "passes/rewrite/plan/aliases.h"
#include "passes/rewrite/rewrite.h"
#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"

#include <algorithm>

namespace mixtune {
namespace {

/// Each changed name, with the functions in which it is visible; `none` stands for everywhere.
using Names = std::multimap<std::string, FunctionId, std::less<>>;

Names changed_names(const Model &model, std::span<const std::string> sources, const Formats &formats) {
  Names names;
  for (const Variable &variable : model.variables) {
    const bool named = variable.kind != VariableKind::cast && variable.kind != VariableKind::compute &&
                       variable.kind != VariableKind::result;
    if (named && formats.units[variable.unit] != model.units[variable.unit].original)
      names.emplace(variable.name, variable.function);
  }
  const AliasFormats aliases(model, formats, ConfiguredTypes(model, sources));
  for (const AliasId alias : model.aliases.ids())
    if (aliases.of(alias) != model.aliases[alias].original) names.emplace(model.aliases[alias].name, none);
  return names;
}

bool is_visible(const Model &model, FunctionId function, const Place &place) {
  if (function == none) return true;
  const Function &scope = model.functions[function];
  return scope.place.file == place.file && scope.place.line <= place.line && place.line <= scope.last_line;
}

} // namespace

std::vector<SkippedUse> skipped_uses(const Model &model, std::span<const std::string> sources, const Vector &vector) {
  Names names = changed_names(model, sources, resolve(model, vector));
  std::vector<SkippedUse> uses;
  for (const SourceFile &file : model.files) {
    for (const Range &range : file.editable ? file.unread : std::vector<Range>{}) {
      const std::string_view source = sources[range.file];
      Place place = place_of(sources, range);
      for (int at = range.begin; at < range.end;) {
        const int start = at;
        while (at < range.end && is_word_character(source[at])) ++at;
        if (at == start) {
          place.line += source[at++] == '\n' ? 1 : 0;
          continue;
        }
        const auto [first, last] = names.equal_range(source.substr(start, at - start));
        if (std::none_of(first, last, [&](const auto &name) { return is_visible(model, name.second, place); }))
          continue;
        uses.push_back({first->first, place});
        names.erase(first, last);
      }
    }
  }
  return uses;
}

} // namespace mixtune
