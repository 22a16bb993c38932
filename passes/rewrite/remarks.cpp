#include "passes/rewrite/remarks.h"

#include "passes/rewrite/sites.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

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

/// Text that cannot end a comment or continue its line.
std::string as_comment(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '*' || c == '\\' || c == '?'; }, ' ');
  return text;
}

/// Where the comment on the name at `name` goes: after the `;` of the next split that breaks the line, or else at the
/// line's end. Empty if that is inside a comment, a string, a macro or another edit.
std::optional<int> find_place(std::string_view source, FileId file, int name, const std::vector<Edit> &edits) {
  const auto line_end = static_cast<int>(std::min(source.find('\n', name), source.size()));
  auto place = static_cast<int>(source.substr(0, line_end).find_last_not_of(" \t\r") + 1);
  const std::string_view rest = source.substr(name, place - name);
  const std::size_t open = rest.rfind("/*");
  if (rest.ends_with('\\') || rest.find("R\"") != npos || (open != npos && rest.find("*/", open + 2) == npos) ||
      rest.find("stays double") != npos || rest.find("stay double") != npos)
    return std::nullopt;
  for (const Edit &edit : edits) {
    if (edit.range.file != file || edit.range.end <= name || edit.range.begin >= place) continue;
    if (edit.text.starts_with(";\n") || edit.text.starts_with(";\r\n"))
      place = edit.range.begin;
    else if (edit.range.end > place)
      return std::nullopt;
  }
  return place;
}

} // namespace

Remarks choose_remarks(const Model &model, std::span<const std::string> sources, const Formats &formats,
                       std::span<const std::string> reasons) {
  if (reasons.empty()) return {};
  const std::vector<Format> aliases = alias_formats(model, sources, formats);
  std::set<UnitId> respelled;
  for (const Site &site : model.sites)
    if (site.alias != none && aliases[site.alias] != site.original) respelled.insert(id_in<UnitId>(site.subject));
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

void add_remarks(const Model &model, std::span<const std::string> sources, const Formats &formats,
                 const Remarks &remarks, std::vector<Edit> &edits) {
  if (remarks.empty()) return;
  // The copies of a function share a place, and may differ.
  std::set<Place> changed;
  std::map<std::pair<FileId, int>, std::set<int>> columns;
  for (const Variable &variable : model.variables) {
    if (!is_stored(variable)) continue;
    columns[{variable.place.file, variable.place.line}].insert(variable.place.column);
    if (!is_wide(formats, model, variable.unit)) changed.insert(variable.place);
  }

  // By place and reason: the names, or none if the line declares no other number.
  std::map<Range, std::map<std::string, std::vector<std::string>>> comments;
  for (const Variable &variable : model.variables) {
    const auto remark = remarks.find(variable.id);
    if (remark == remarks.end() || !is_stored(variable) || !changed.insert(variable.place).second) continue;
    const FileId file = variable.place.file;
    const std::optional<std::size_t> name = find_name(sources[file], variable);
    const std::optional<int> place =
        name ? find_place(sources[file], file, static_cast<int>(*name), edits) : std::nullopt;
    if (!place) continue;
    std::vector<std::string> &names = comments[{file, *place, *place}][as_comment(remark->second)];
    if (columns[{file, variable.place.line}].size() > 1) names.push_back(variable.name);
  }

  for (const auto &[place, reasons] : comments) {
    std::vector<std::string> parts;
    for (const auto &[reason, names] : reasons)
      parts.push_back(fmt::format("{}{}{} double: {}", fmt::join(names, ", "), names.empty() ? "" : " ",
                                  names.size() > 1 ? "stay" : "stays", reason));
    const std::string comment = fmt::format(" /* {} */", fmt::join(parts, "; "));
    const auto is_split_here = [&](const Edit &edit) {
      return edit.range.file == place.file && edit.range.begin == place.begin && edit.text.starts_with(';');
    };
    if (std::ranges::none_of(edits, is_split_here)) edits.push_back({place, comment, -1});
    for (Edit &edit : edits)
      if (is_split_here(edit)) edit.text.insert(1, comment);
  }
}

} // namespace mixtune
