#include "passes/rewrite/plan/configured_types.h"

#include "passes/rewrite/merged_switch.h"
#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// The word before the one at `at`, past blanks and parentheses.
std::string_view previous_word(std::string_view text, std::size_t at) {
  return word_before(text, text.substr(0, at).find_last_not_of(" \t(") + 1);
}

/// Whether the name at `at` is the one that a #define, a `using` or a `typedef` introduces.
bool is_defined_at(std::string_view text, std::size_t at, std::size_t size) {
  if (previous_word(text, at) == "define" || previous_word(text, at) == "using") return true;
  const std::size_t next = text.find_first_not_of(" \t", at + size);
  const std::string_view before = text.substr(0, at);
  return next != npos && std::string_view(";[,").find(text[next]) != npos &&
         find_word(before, "typedef", before.find_last_of(";{}(<") + 1) != npos;
}

bool is_defined_in_skipped_branch(const Model &model, std::span<const std::string> sources, std::string_view name) {
  for (const SourceFile &file : model.files)
    for (const Range &range : file.editable ? std::span(file.skipped) : std::span<const Range>()) {
      const std::string_view text = text_of(sources, range);
      for (std::size_t at = 0; (at = find_word(text, name, at)) != npos; ++at)
        if (is_defined_at(text, at, name.size())) return true;
    }
  return false;
}

/// As in `#ifndef REAL`, which lets the compiler's command line define it.
bool is_default(std::string_view before, std::string_view name) {
  for (std::size_t at = 0; (at = find_word(before, name, at)) != npos; ++at)
    if (previous_word(before, at) == "ifndef" || previous_word(before, at) == "defined") return true;
  return false;
}

/// The macro whose definition holds `offset`, or nothing.
std::string_view enclosing_macro(std::string_view source, std::size_t offset) {
  std::size_t start = source.substr(0, offset).rfind('\n') + 1;
  while (source.substr(0, start).ends_with("\\\n") || source.substr(0, start).ends_with("\\\r\n"))
    start = source.substr(0, start - 1).rfind('\n') + 1;
  std::string_view line = source.substr(start, offset - start);
  for (const std::string_view word : {"#", "define"}) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    if (!line.starts_with(word)) return {};
    line.remove_prefix(word.size());
  }
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  return {line.begin(), std::ranges::find_if_not(line, is_word_character)};
}

/// Whether the site brings in code or a size that has to name the type which its subjects have now.
bool names_original_type(const Site &site) {
  if (site.is<site::ByteCopy>()) return site.subject != site.other;
  return site.is<site::FileCall, site::FixedSize, site::MergedConversion>();
}

bool copies_layout(const Site &site) {
  return site.is<site::FixedRecordSize>() || (site.is<site::FileCall>() && site.as<site::FileCall>()->record != none);
}

} // namespace

ConfiguredTypes::ConfiguredTypes(const Model &model, std::span<const std::string> sources)
    : aliases_(model.aliases.size()), units_(model.units.size()), nodes_(model.nodes.size()) {
  find_aliases(model, sources);
  if (std::ranges::none_of(aliases_, &Type::configured)) return;
  for (const Site &site : model.sites)
    if (const auto unit = id_in<UnitId>(site.subject); unit != none && contains(site.alias()))
      units_[unit] = aliases_[site.alias()];
  // In `real a, b;` the type's name is the site of the first alone.
  for (const Site &site : model.sites)
    if (const auto unit = id_in<UnitId>(site.subject);
        site.is<site::Comma>() && unit != none && contains(id_in<UnitId>(site.other)))
      units_[unit] = units_[id_in<UnitId>(site.other)];
  find_nodes(model);
}

void ConfiguredTypes::find_aliases(const Model &model, std::span<const std::string> sources) {
  std::vector<const Site *> definitions(aliases_.size());
  for (const Site &site : model.sites)
    if (const auto alias = id_in<AliasId>(site.subject); alias != none) definitions[alias] = &site;

  // An alias is defined through earlier ones.
  for (const AliasId id : model.aliases.ids()) {
    const Alias &alias = model.aliases[id];
    Type &type = aliases_[id];
    type.configured = is_defined_in_skipped_branch(model, sources, alias.name);
    const Site *definition = definitions[id];
    if (definition == nullptr) continue;
    const std::string_view source = sources[definition->range.file];
    const std::string_view before = source.substr(0, definition->range.begin);
    const std::string_view written = text_of(sources, definition->range);
    const bool is_macro = !enclosing_macro(source, before.size()).empty();
    const bool is_number = definition->is<site::Type>() && definition->as<site::Type>()->text.fp32 == "float";
    const bool is_scalar = alias.end.file == none && is_number &&
                           source.substr(0, source.find_first_of(is_macro ? "\n" : ";", before.size()))
                                   .find_first_of("*>", before.size()) == npos;
    // The name in the definition comes from the compiler's command line, or from a library's configuration.
    const bool is_given = definition->alias() == none && is_number && written != "float" && written != "double" &&
                          !written.starts_with("mixtune_");
    const bool inherits = definition->alias() != id && contains(definition->alias());
    type.configured |= is_given || inherits || (is_macro && is_default(before, alias.name));
    if (!type.configured) continue;
    if (is_scalar && (is_macro || std::ranges::count(before, '{') == std::ranges::count(before, '}')))
      type.name = alias.name;
    else if (inherits)
      type.name = aliases_[definition->alias()].name;
  }
}

/// An expression has a configured type if all the variables in it do.
void ConfiguredTypes::find_nodes(const Model &model) {
  std::vector<bool> fixed(nodes_.size());
  for (const NodeId id : model.nodes.ids()) {
    const Node &node = model.nodes[id];
    if (node.unit != none) {
      nodes_[id] = units_[node.unit];
      fixed[id] = nodes_[id].name.empty();
    }
    fixed[id] = fixed[id] || node.op == Op::fixed;
    if (fixed[id]) nodes_[id] = {};
    if (node.parent == none) continue;
    fixed[node.parent] = fixed[node.parent] || fixed[id];
    if (nodes_[id].configured) nodes_[node.parent] = nodes_[id];
  }
}

void pin_for_other_configurations(Model &model, std::span<const std::string> sources) {
  const ConfiguredTypes types(model, sources);
  const auto pin = [&](UnitId unit, const Range &range, const std::string &reason) {
    if (unit == none) return;
    Unit &held = model.units[unit];
    if (held.pin && (held.pin->kind == PinKind::necessary || held.pin->kind == PinKind::interface)) return;
    if (!held.pin || held.pin->kind == PinKind::precaution) held.precaution = held.pin;
    held.pin = {.reason = reason, .place = place_of(sources, range), .kind = PinKind::interface};
  };
  const std::string converted = "a conversion would spell out a type that the project's own switch picks";
  for (const Site &site : model.sites) {
    const auto subject = id_in<UnitId>(site.subject);
    const auto other = id_in<UnitId>(site.other);
    const auto is_nameless = [&](UnitId unit) { return types.contains(unit) && types.name_of(unit).empty(); };
    if ((copies_layout(site) && types.contains(subject)) ||
        (names_original_type(site) && (is_nameless(subject) || is_nameless(other)))) {
      pin(subject, site.range, converted);
      pin(other, site.range, converted);
    }
    if (!types.contains(subject) || !site.is<site::ScanConversion>() ||
        is_switch_header(model.files[site.range.file].path))
      continue;
    const std::string_view macro = enclosing_macro(sources[site.range.file], site.range.begin);
    if (!macro.empty() && is_defined_in_skipped_branch(model, sources, macro))
      pin(subject, site.range, fmt::format("it is read with {}, which the project's own switch defines", macro));
  }
  for (const WorkingCopy &function : model.working_copies)
    for (const Extent &extent : function.extents)
      if (types.contains(extent.source)) pin(extent.copy, function.body, converted);
}

} // namespace mixtune
