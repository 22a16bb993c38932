#include "passes/rewrite/plan/templates.h"

#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"
#include "support/overloaded.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace mixtune {
namespace {

constexpr int fewest_lines = 5;

bool is_in_comment(std::string_view source, std::size_t offset) {
  const std::string_view before = source.substr(0, offset);
  const std::size_t open = before.rfind("/*");
  return before.find("//", before.rfind('\n') + 1) != npos || (open != npos && before.find("*/", open) == npos);
}

/// A template has no symbol that another file could call, and a use that does not name its argument may not build.
bool has_only_known_uses(const Model &model, std::span<const std::string> sources, const Function &function,
                         std::span<const Range> calls) {
  const FileId file = function.place.file;
  std::vector<Range> known(calls.begin(), calls.end());
  for (const Declaration &each : function.declarations) known.push_back({each.text.file, each.name_end, each.name_end});
  if (std::ranges::count(known, file, &Range::file) != std::ssize(known)) return false;
  const std::string_view source = sources[file];
  for (std::size_t at = 0; (at = find_word(source, function.name, at)) != npos; ++at) {
    const auto end = static_cast<int>(at + function.name.size());
    const std::size_t next = source.find_first_not_of(" \t", end);
    if (next != npos && source[next] == '(' && std::ranges::count(known, end, &Range::end) == 0 &&
        !is_in_comment(source, at))
      return false;
  }
  return model.commands.size() == 1 ||
         find_word(text_of(sources, {file, function.declarations[0].text.begin, function.declarations[0].name_end}),
                   "static") != npos;
}

bool can_be_template(const Model &model, std::span<const std::string> sources, const Function &function) {
  constexpr std::array endings{".cc", ".cpp", ".cxx"};
  const std::string ending = std::filesystem::path(model.files[function.place.file].path).extension();
  // `template` must come before an attribute or a macro that stands in front.
  const auto stands_alone = [&](const Declaration &declaration) {
    const std::string_view before = std::string_view(sources[declaration.text.file]).substr(0, declaration.text.begin);
    const std::size_t last = before.find_last_not_of(" \t\r\n");
    const std::string_view line = before.substr(before.rfind('\n', last) + 1);
    return starts_line(sources[declaration.text.file], declaration.text.begin) &&
           (last == npos || std::string_view(";{}/").find(before[last]) != npos || is_in_comment(before, last) ||
            (line.starts_with('#') && find_word(line, "pragma") == npos));
  };
  // Nobody knows what a skipped branch would make of the parameter.
  const auto is_known = [&](const Declaration &declaration) {
    return declaration.suits_template &&
           std::ranges::none_of(model.files[declaration.text.file].skipped,
                                [&](const Range &skipped) { return declaration.text.contains(skipped); });
  };
  return std::ranges::all_of(function.declarations, is_known) && std::ranges::count(endings, ending) > 0 &&
         function.last_line - function.place.line + 1 >= fewest_lines &&
         std::ranges::all_of(function.declarations, stands_alone) &&
         std::ranges::count(model.functions, function.name, &Function::name) == 1;
}

/// A member of `vector<Real>` may need `typename` or `template`.
bool is_template_argument(std::string_view source, const Range &type) {
  const std::size_t previous = source.substr(0, type.begin).find_last_not_of(" \t\r\n");
  const std::size_t next = source.find_first_not_of(" \t\r\n*&", type.end);
  const std::string_view start = source.substr(0, previous + 1);
  if (start.ends_with("_cast<")) return false;
  return start.ends_with('<') || start.ends_with("<const") || source[next] == '>';
}

/// Whether the edit of the narrow version changes nothing once `double` stands for its `float`.
bool is_generic(std::span<const std::string> sources, const Edit &edit) {
  const std::string_view source = sources[edit.range.file];
  const auto narrows = [](const ValueType &type) {
    return type.format == Format::fp32 && type.original == Format::fp64;
  };
  const auto narrows_keyword = [&](const Range &range, const edit::Retype &type) {
    return type.format == Format::fp32 && type.type == keywords() && text_of(sources, range) == keywords().fp64 &&
           !is_template_argument(source, range);
  };
  return std::visit(Overloaded{[&](const edit::Retype &type) { return narrows_keyword(edit.range, type); },
                               [&](const edit::Split &split) {
                                 return std::ranges::all_of(split.types, [&](const auto &each) {
                                   return narrows_keyword(each.first, each.second);
                                 });
                               },
                               [&](const edit::Cast &cast) { return narrows(cast.type); },
                               [&](const edit::Literal &literal) {
                                 return narrows(literal.type) && !literal.integer &&
                                        word_before(source, edit.range.begin).empty();
                               },
                               [](const auto & /*other*/) { return false; }},
                    edit.form);
}

/// Only a call of another template may change in both: `mixtune check` could not widen a literal in a template again.
std::optional<Edit> generic_call(const Edit &wide, const Edit &narrow) {
  const auto *first = std::get_if<edit::CallTemplate>(&wide.form);
  const auto *second = std::get_if<edit::CallTemplate>(&narrow.form);
  if (first == nullptr || second == nullptr) return std::nullopt;
  if (*first == *second) return narrow;
  return second->argument == Format::fp32 ? std::optional(Edit{narrow.range, edit::CallTemplate{}}) : std::nullopt;
}

} // namespace

std::optional<Template> as_template(const Model &model, std::span<const std::string> sources, const Function &function,
                                    std::span<const Range> calls, std::span<const Edit> wide,
                                    std::span<const Edit> narrow) {
  const auto is_in_narrow = [&](const Edit &edit) { return std::ranges::count(narrow, edit.range, &Edit::range) > 0; };
  if (!can_be_template(model, sources, function) || !has_only_known_uses(model, sources, function, calls) ||
      !std::ranges::all_of(wide, is_in_narrow))
    return std::nullopt;
  Template made{.function = &function, .parameter = "Real"};
  while (has_word(sources, made.parameter)) made.parameter += 'T';
  for (const Edit &edit : narrow) {
    std::optional<Edit> generic;
    if (const auto twin = std::ranges::find(wide, edit.range, &Edit::range); twin != wide.end())
      generic = generic_call(*twin, edit);
    else if (is_generic(sources, edit))
      generic = edit;
    if (!generic) return std::nullopt;
    made.edits.push_back(std::move(*generic));
  }
  return made;
}

} // namespace mixtune
