#include "passes/rewrite/render/switched_wording.h"

#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fmt/format.h>

namespace mixtune {
namespace {

bool is_keyword(std::string_view word) { return word == "float" || word == "double"; }

bool can_be_macro_body(std::string_view text) {
  return std::ranges::any_of(text, is_word_character) && text.find_first_of("\r\n#/") == std::string_view::npos &&
         std::ranges::count(text, '(') == std::ranges::count(text, ')');
}

bool is_only_cplusplus(const std::string &path) {
  constexpr std::array endings{".cc", ".cpp", ".cxx", ".C", ".cu", ".hh", ".hpp", ".hxx", ".cuh"};
  return std::ranges::count(endings, std::filesystem::path(path).extension().string()) > 0;
}

/// A decimal number that is rounded to double and then to float can end a step away from its nearest float.
bool rounds_alike_twice(std::string digits) {
  std::erase(digits, '\'');
  return static_cast<float>(std::strtod(digits.c_str(), nullptr)) == std::strtof(digits.c_str(), nullptr);
}

bool is_in_raw_string(std::string_view source, std::size_t offset) {
  for (std::size_t at = 0; (at = source.find("R\"", at)) < offset; ++at) {
    const std::size_t open = source.find('(', at);
    if (open > offset || word_before(source, at + 1) != "R") continue;
    const std::size_t close = source.find(fmt::format("){}\"", source.substr(at + 2, open - at - 2)), open);
    if (close != npos && close > offset) return true;
  }
  return false;
}

} // namespace

void SwitchedWording::refuse(const Range &range, const std::string &what) const {
  throw Error(Status::usage, what + " cannot follow a switch", describe(model_, place_of(sources_, range)),
              "list the variables of that line under 'keep', or leave out --switch");
}

std::string SwitchedWording::name(const Range &range, std::string_view stem, const SwitchNames::Meaning &meaning) {
  files_.insert(range.file);
  return names_.name(stem, meaning);
}

std::string SwitchedWording::either(const Range &range, const std::string &tuned, std::string_view original) {
  if (tuned == original) return tuned;
  const auto named = [&](std::string_view now, std::string_view before) {
    // A type of the project's own keeps its name in sight.
    return name(range, is_keyword(now) && !is_keyword(before) ? before : now, {std::string(now), std::string(before)});
  };
  const std::vector<std::string_view> now = split_runs(tuned);
  const std::vector<std::string_view> before = split_runs(original);
  if (!std::ranges::equal(now, before, [](std::string_view one, std::string_view other) {
        return one == other || (is_identifier(one) && is_identifier(other));
      })) {
    if (!can_be_macro_body(tuned) || !can_be_macro_body(original))
      refuse(range, fmt::format("the change of '{}' to '{}'", original, tuned));
    return named(tuned, original);
  }
  std::string text;
  for (std::size_t i = 0; i < now.size(); ++i)
    text += now[i] == before[i] ? std::string(now[i]) : named(now[i], before[i]);
  return text;
}

std::string SwitchedWording::function(const Range &range, const std::string &name, const Otherwise &otherwise) {
  return this->name(range, name, {name, otherwise.body, otherwise.parameters});
}

TextEdit SwitchedWording::literal(const Range &range, const edit::Literal &literal) {
  const std::string space = word_before(sources_[range.file], range.begin).empty() ? "" : " ";
  if (!rounds_alike_twice(literal.digits)) {
    const std::string tuned = Wording::literal(range, literal).text;
    return {range, space + name(range, tuned, {tuned, std::string(text_of(sources_, range))})};
  }
  const std::string keyword = type(range, keywords(), literal.type.format, traits(literal.type.original).type);
  return {range, is_only_cplusplus(model_.files[range.file].path)
                     ? fmt::format("{}{}({})", space, keyword, literal.digits)
                     : fmt::format("({}){}", keyword, literal.digits)};
}

/// The string is closed around a name for the conversion, as for those of <inttypes.h>.
TextEdit SwitchedWording::scan_conversion(const Range &range, const edit::ScanConversion &conversion) {
  const std::string_view source = sources_[range.file];
  if (is_in_raw_string(source, range.begin)) refuse(range, "a conversion in a raw string");
  const auto quoted = [&](Format format) { return fmt::format("\"{}\"", conversion_letters(conversion, format)); };
  const std::string macro = name(range, "SCN" + conversion_letters(conversion, conversion.type.format),
                                 {quoted(conversion.type.format), quoted(conversion.type.original)});
  if (source[range.end] == '"') return {{range.file, range.begin, range.end + 1}, "\" " + macro};
  return {range, "\" " + macro + " \""};
}

TextEdit SwitchedWording::twin(const Range &range, const edit::Twin &twin, std::string_view written) {
  if (!twin.decorated) return Wording::twin(range, twin, written);
  const std::string whole(text_of(sources_, *twin.decorated));
  if (whole.find('\n') != npos) refuse(*twin.decorated, "a routine's name that spans lines");
  return {*twin.decorated,
          name(range, twin.name, {apply_edits(sources_[range.file], *twin.decorated, {{range, twin.name}}), whole})};
}

std::optional<std::pair<std::string, std::string>> SwitchedWording::guard(FileId file) {
  files_.insert(file);
  return std::pair(names_.test_for_tuned(), "#endif");
}

} // namespace mixtune
