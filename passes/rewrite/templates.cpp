#include "passes/rewrite/templates.h"

#include "passes/rewrite/words.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fmt/format.h>
#include <set>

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

/// Whether `.name<` or `->name<` stands in the source. If the object's type depends on a template's parameter, that is
/// read as a comparison.
bool has_member_before_less(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('<', at)) != npos; ++at) {
    const std::size_t end = text.substr(0, at).find_last_not_of(" \t\r\n") + 1;
    const std::string_view name = word_before(text, end);
    const std::string_view rest = text.substr(0, text.substr(0, end - name.size()).find_last_not_of(" \t\r\n") + 1);
    if (is_identifier(name) && (rest.ends_with('.') || rest.ends_with("->"))) return true;
  }
  return false;
}

/// Whether the source could need `template` or `typename` once its numbers have a parameter's type, also in the macros
/// that it names. A type can only come to depend on that parameter through one of these words, or before `>::`.
bool may_have_dependent_name(std::span<const std::string> sources, std::string_view text,
                             std::set<std::string_view> &seen_macros) {
  constexpr std::array words{"decltype", "typeof", "__typeof", "__typeof__", "typedef", "using",
                             "struct",   "class",  "union",    "enum",       "operator"};
  if (has_member_before_less(text) || text.find(">::") != npos ||
      std::ranges::any_of(words, [&](const char *word) { return find_word(text, word) != npos; }))
    return true;
  for (const std::string_view source : sources)
    for (std::size_t at = 0; (at = find_word(source, "define", at)) != npos; ++at) {
      std::size_t end = source.find('\n', at);
      while (end != npos && source[source.find_last_not_of('\r', end - 1)] == '\\') end = source.find('\n', end + 1);
      std::string_view macro = source.substr(at, end - at).substr(std::string_view("define").size());
      macro.remove_prefix(std::min(macro.find_first_not_of(" \t"), macro.size()));
      const std::string_view name(macro.begin(), std::ranges::find_if_not(macro, is_word_character));
      if (!name.empty() && find_word(text, name) != npos && seen_macros.insert(macro).second &&
          may_have_dependent_name(sources, macro, seen_macros))
        return true;
    }
  return false;
}

bool can_be_template(const Model &model, std::span<const std::string> sources, const Function &function) {
  constexpr std::array endings{".cc", ".cpp", ".cxx"};
  const std::string_view source = sources[function.place.file];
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
  const auto has_other_types = [&](const Declaration &declaration) {
    const std::string_view text = text_of(sources, declaration.text);
    std::set<std::string_view> seen_macros;
    return text.find("omplex") != npos || find_word(text, "float") != npos ||
           may_have_dependent_name(sources, text, seen_macros);
  };
  return std::ranges::none_of(function.declarations, has_other_types) && std::ranges::count(endings, ending) > 0 &&
         is_identifier(function.name) && !function.device && !function.kernel &&
         function.last_line - function.place.line + 1 >= fewest_lines && source.find("extern \"C\"") == npos &&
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

/// The text of one narrow edit, such that it is the wide text for `double`.
std::optional<std::string> generalize(std::span<const std::string> sources, const Edit &edit,
                                      std::span<const Edit> wide, const std::string &parameter) {
  const std::string_view written = text_of(sources, edit.range);
  if (const auto twin = std::ranges::find(wide, edit.range, &Edit::range); twin != wide.end()) {
    // Only a callee's name may change in both: `mixtune check` could not widen a literal in a template again.
    if (!is_identifier(written) || !edit.text.starts_with(fmt::format("{}<", written))) return std::nullopt;
    if (twin->text == edit.text) return edit.text;
    if (edit.text.ends_with("<float>") && twin->text.ends_with("<double>"))
      return fmt::format("{}<{}>", written, parameter);
    return std::nullopt;
  }
  if (written == "double" && edit.text == "float" && !is_template_argument(sources[edit.range.file], edit.range))
    return parameter;
  // Only a double is cast to float, so the cast does nothing in the wide version.
  if (constexpr std::string_view cast = "static_cast<float>("; edit.text.starts_with(cast))
    return fmt::format("static_cast<{}>({}", parameter, edit.text.substr(cast.size()));
  if (written.empty() && edit.text == ")") return edit.text;
  // The text of a split repeats the declaration's specifiers.
  if (edit.text.starts_with(';') && edit.text.find_first_of("<_") == npos)
    return replace_words(edit.text, "float", parameter);
  if (written.find_first_of(".0123456789") == 0 && edit.text == fmt::format("{}f", written) &&
      word_before(sources[edit.range.file], edit.range.begin).empty())
    return fmt::format("{}({})", parameter, written);
  return std::nullopt;
}

} // namespace

std::optional<std::vector<Edit>> as_template(const Model &model, std::span<const std::string> sources,
                                             const Function &function, std::span<const Range> calls,
                                             std::span<const Edit> wide, std::span<const Edit> narrow) {
  const auto is_in_narrow = [&](const Edit &edit) { return std::ranges::count(narrow, edit.range, &Edit::range) > 0; };
  if (!can_be_template(model, sources, function) || !has_only_known_uses(model, sources, function, calls) ||
      !std::ranges::all_of(wide, is_in_narrow))
    return std::nullopt;
  const std::string_view source = sources[function.place.file];
  std::string parameter = "Real";
  while (has_word(sources, parameter)) parameter += 'T';

  std::vector<Edit> edits;
  for (const Edit &edit : narrow) {
    const std::optional<std::string> text = generalize(sources, edit, wide, parameter);
    if (!text) return std::nullopt;
    edits.push_back({edit.range, *text, edit.order});
  }
  for (const Declaration &declaration : function.declarations) {
    const auto [file, begin, end] = declaration.text;
    const std::string gap =
        source[end - 1] == ';' ? " " : fmt::format("{}{}", newline_of(source), indent_at(source, begin));
    edits.push_back({{file, begin, begin}, fmt::format("template <class {}>{}", parameter, gap)});
  }
  return edits;
}

} // namespace mixtune
