#include "passes/rewrite/site_text.h"

#include "passes/rewrite/helpers.h"
#include "passes/rewrite/words.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// `text` in the format that it has now, with the project's own name for that format if there is one.
std::string as_configured(const Spelling &text, Format original, std::string_view name) {
  const std::string plain = text.in(original);
  return name.empty() || plain.find("_Complex") != npos ? plain : replace_words(plain, traits(original).type, name);
}

/// The call of a file's helper, or a size that keeps its value, for numbers whose original type has this name.
std::string with_own_type(const Site &site, std::string_view name) {
  const std::string &text = site.text.fp32;
  if (!text.starts_with("mixtune_")) return as_configured(site.text, site.original, name);
  const std::size_t end = std::min(text.find('('), text.size());
  return with_file_type(text.substr(0, end), name) + text.substr(end);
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

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

} // namespace

void SiteText::refuse(const Range &range, const std::string &what) const {
  throw Error(Status::usage, what + " cannot follow a switch", describe(model_, place_of(sources_, range)),
              "list the variables of that line under 'keep', or leave out --switch");
}

std::string SiteText::follow(const Range &range, std::string_view tuned, std::string_view original) {
  std::optional<std::string> text = switch_.follow(tuned, original);
  if (!text) refuse(range, fmt::format("the change of '{}' to '{}'", original, tuned));
  return std::move(*text);
}

Edit SiteText::renamed(const Range &range, const std::string &tuned) {
  return {range, follow(range, tuned, text_of(sources_, range))};
}

Edit SiteText::spelled(const Site &site, Format format) {
  const bool is_fixed = site.kind == SiteKind::spelling && site.text.fp32 == site.text.fp64;
  const std::string tuned =
      is_fixed ? with_own_type(site, types_.name_of(id_in<UnitId>(site.subject))) : site.text.in(format);
  if (!switch_.is_used() || format == site.original) return {site.range, tuned};
  // An insertion that calls no helper, such as one that rounds a size up, is right in both states.
  if (site.kind == SiteKind::replacement && site.range.begin == site.range.end && site.definitions.empty())
    return {site.range, tuned};
  if (site.kind == SiteKind::replacement || is_fixed) return inserted_or_kept(site, tuned);
  if (is_scan_conversion(site)) return scan_conversion(site, format);
  const std::string_view written = text_of(sources_, site.range);
  // An integer that becomes an argument of a math function gets a cast, which is opened and closed by a site each.
  if (written.empty()) return {site.range, follow(site.range, tuned, replace_words(tuned, "float", "double"))};
  if (site.text.fp64.find_first_of(".0123456789") == 0) return literal(site, format);
  if (std::optional<Edit> whole = decorated_routine(site, tuned)) return *whole;
  const std::string original = site.text.in(site.original);
  const bool casts_constant = std::holds_alternative<NodeId>(site.subject) && find_word(original, written) != npos;
  const bool is_plain_alias = site.alias != none && !types_.contains(site.alias);
  return {site.range, follow(site.range, tuned, casts_constant || is_plain_alias ? original : written)};
}

/// For text that is the same in each format: a helper's call, a prototype, or a size that keeps its value.
Edit SiteText::inserted_or_kept(const Site &site, const std::string &text) {
  const std::string_view written = text_of(sources_, site.range);
  if (written.empty() && text.starts_with("mixtune_")) {
    const std::string helper = text.substr(0, text.find('('));
    // Any helper but a stream's only encloses a value.
    if (!text.starts_with("mixtune_read") && !text.starts_with("mixtune_write"))
      return {site.range, switch_.name(helper, helper, "") + "("};
    const std::string call =
        fmt::format("(stream).{}(__VA_ARGS__)", text.starts_with("mixtune_read") ? "read" : "write");
    return {site.range, switch_.name(helper, helper, call, "(stream, ...)") + text.substr(helper.size())};
  }
  if (text == ", " || text == ")" || text.starts_with('\n') || text.starts_with("sizeof(")) return {site.range, text};
  if (!text.starts_with(fmt::format("({} / sizeof(", written))) return renamed(site.range, text);
  const std::string_view divisor = traits(site.original == Format::fp64 ? Format::fp32 : Format::fp64).type;
  const std::string_view own = types_.name_of(id_in<UnitId>(site.subject));
  const std::size_t size = written.size() + 1;
  const std::string before = replace_words(text.substr(size), divisor, own.empty() ? traits(site.original).type : own);
  return {site.range, follow(site.range, text, text.substr(0, size) + before)};
}

Edit SiteText::literal(const Site &site, Format format) {
  const std::string &digits = site.text.fp64;
  const bool follows_word = !word_before(sources_[site.range.file], site.range.begin).empty();
  const std::string space = follows_word ? " " : "";
  if (!rounds_alike_twice(digits)) {
    const std::string tuned = format == Format::fp64 ? digits : digits + "f";
    return {site.range, space + switch_.name(tuned, tuned, text_of(sources_, site.range))};
  }
  const std::string type = follow(site.range, traits(format).type, traits(site.original).type);
  return {site.range, is_only_cplusplus(model_.files[site.range.file].path)
                          ? fmt::format("{}{}({})", space, type, digits)
                          : fmt::format("({}){}", type, digits)};
}

/// The string is closed around a name for the conversion, as for those of <inttypes.h>.
Edit SiteText::scan_conversion(const Site &site, Format format) {
  const std::string_view source = sources_[site.range.file];
  if (is_in_raw_string(source, site.range.begin)) refuse(site.range, "a conversion in a raw string");
  const auto quoted = [&](Format each) { return fmt::format("\"{}\"", site.text.in(each)); };
  const std::string name = switch_.name("SCN" + site.text.in(format), quoted(format), quoted(site.original));
  if (source[site.range.end] == '"') return {{site.range.file, site.range.begin, site.range.end + 1}, "\" " + name};
  return {site.range, "\" " + name + " \""};
}

/// A macro such as `F77_NAME(dgemm)` pastes its argument, so the switch must pick the whole of it.
std::optional<Edit> SiteText::decorated_routine(const Site &site, const std::string &tuned) {
  const std::string_view source = sources_[site.range.file];
  const std::size_t open = source.substr(0, site.range.begin).find_last_not_of(" \t");
  const std::size_t close = source.find_first_of("()", site.range.end);
  const std::size_t next = source.find_first_not_of(" \t", site.range.end);
  const auto is_named = [&](const RoutineCall &call) {
    return model_.nodes[call.node].unit == id_in<UnitId>(site.subject) &&
           contains_ignoring_case(call.symbol.in(site.original), text_of(sources_, site.range));
  };
  if (open == npos || source[open] != '(' || close == npos || source[close] != ')' ||
      (next != close && source[next] != ',') || site.text.is_type() ||
      std::ranges::none_of(model_.routine_calls, is_named))
    return std::nullopt;
  const std::size_t name_end = source.substr(0, open).find_last_not_of(" \t") + 1;
  const std::string_view macro = word_before(source, name_end);
  if (macro.empty() || macro == "return") return std::nullopt;
  const Range whole{site.range.file, static_cast<int>(name_end - macro.size()), static_cast<int>(close + 1)};
  if (text_of(sources_, whole).find('\n') != npos) refuse(whole, "a routine's name that spans lines");
  return Edit{whole, switch_.name(tuned, apply_edits(source, whole, {{site.range, tuned}}), text_of(sources_, whole))};
}

std::string SiteText::type_of_value(const Site &site, Format format) {
  const auto value = id_in<NodeId>(site.other);
  const Format original = site.kind == SiteKind::deduced ? site.original : model_.nodes[value].original;
  const std::string before = as_configured(site.text, original, types_.name_of(value));
  return format == original ? before : follow(site.range, site.text.in(format), before);
}

std::string SiteText::twin(AliasId id, Format format) {
  const Alias &alias = model_.aliases[id];
  const auto name_in = [&](Format each) { return fmt::format("{}_{}", alias.name, to_string(each)); };
  const std::string before = replace_words(as_configured(alias.twin, alias.original, types_.name_of(id)),
                                           name_in(alias.original), name_in(format));
  return follow(alias.end, alias.twin.in(format), before);
}

std::string SiteText::conversion(std::string_view verb, Format format) {
  constexpr std::array<std::string_view, 4> updates{"add", "subtract", "multiply", "divide"};
  const std::string function = fmt::format("mixtune_{}_{}", verb, to_string(format));
  const std::size_t update = std::ranges::find(updates, verb) - updates.begin();
  if (update == updates.size()) return switch_.name(function, function, "");
  return switch_.name(function, function, fmt::format("(*(stored) {}= (__VA_ARGS__))", "+-*/"[update]),
                      "(stored, ...)");
}

} // namespace mixtune
