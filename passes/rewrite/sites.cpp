#include "passes/rewrite/sites.h"

#include "passes/model/literals.h"
#include "passes/rewrite/helpers.h"
#include "passes/rewrite/site_text.h"
#include "passes/rewrite/working_copies.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <set>

namespace mixtune {
namespace {

Format format_of(const Subject &subject, const Site &site, const Formats &formats, const std::vector<Format> &aliases) {
  if (const auto *unit = std::get_if<UnitId>(&subject)) return formats.units[*unit];
  if (const auto *node = std::get_if<NodeId>(&subject)) return unpacked(formats.nodes[*node]);
  if (const auto *alias = std::get_if<AliasId>(&subject)) return aliases[*alias];
  return site.original;
}

/// By alias: whether some use of it needs a format. If none does, its definition follows the aliases that it names.
std::vector<bool> needed_aliases(const Model &model) {
  std::vector<bool> needed(model.aliases.size());
  for (const Site &site : model.sites)
    if (site.alias != none && id_in<AliasId>(site.subject) != site.alias) needed[site.alias] = true;
  return needed;
}

bool is_idle(const Site &site, const std::vector<bool> &needed) {
  const auto alias = id_in<AliasId>(site.subject);
  return alias != none && (alias == site.alias || !needed[alias]);
}

std::vector<Format> choose_aliases(const Model &model, const Formats &formats, const ConfiguredTypes &configured,
                                   const std::vector<bool> &needed) {
  std::vector<Format> aliases;
  aliases.reserve(model.aliases.size());
  for (const Alias &alias : model.aliases) aliases.push_back(alias.original);
  std::vector<std::vector<const Site *>> uses(aliases.size());
  for (const Site &site : model.sites)
    if (site.alias != none && !is_idle(site, needed)) uses[site.alias].push_back(&site);

  // An alias is defined through earlier ones, so the last is decided first.
  for (std::size_t a = aliases.size(); a-- > 0;) {
    if (!model.aliases[a].changeable || configured.contains(AliasId(a))) continue;
    std::set<Range> changed;
    std::set<Range> kept;
    Format target = aliases[a];
    for (const Site *use : uses[a]) {
      const Format format = format_of(use->subject, *use, formats, aliases);
      if (is_packed(format)) continue; // Always spelled out, since the alias also makes constants and casts.
      if (format == aliases[a]) {
        kept.insert(use->range);
      } else if (use->kind != SiteKind::lazy_spelling) {
        changed.insert(use->range);
        target = format;
      }
    }
    if (kept.empty() || changed.size() > kept.size() + 1) aliases[a] = target;
  }
  return aliases;
}

class SiteEditor {
public:
  SiteEditor(const Model &model, std::span<const std::string> sources, const Formats &formats, Switch &names)
      : model_(model), sources_(sources), formats_(formats), configured_(model, sources),
        text_(model, sources, configured_, names), needed_(needed_aliases(model)),
        aliases_(choose_aliases(model, formats, configured_, needed_)), widened_(model.nodes.size()),
        computes_(model.nodes.size()) {
    for (std::size_t n = model.nodes.size(); n-- > 0;)
      computes_[n] = model.nodes[n].parent == none ? model.nodes[n].compute : computes_[model.nodes[n].parent];
    for (std::size_t n = 0; n < model.nodes.size(); ++n) {
      const Node &node = model.nodes[n];
      // An integer takes the format of the other operand, so it cannot widen an operation. A constant may be one too.
      if (node.parent != none && node.op != Op::integer && node.op != Op::constant &&
          formats.nodes[n] == formats.nodes[node.parent])
        widened_[node.parent] = true;
    }
    for (const Site &site : model.sites)
      if (const auto node = id_in<NodeId>(site.subject); is_wide_literal(model, site) &&
                                                         formats.nodes[node] == Format::fp64 &&
                                                         formats.nodes[model.nodes[node].parent] == Format::fp64)
        widened_[model.nodes[node].parent] = true;
    for (const Site &site : model.sites)
      if (site.kind == SiteKind::spelling && std::holds_alternative<UnitId>(site.subject))
        types_.emplace(std::pair(site.instance, site.range), &site);
  }

  SiteEdits run() && {
    for (const Site &site : model_.sites)
      if (!is_idle(site, needed_)) edit(site);
    for (const auto &[alias, format] : twins_) add_twin(alias, format);
    for (const auto &[helper, place] : file_helpers_) definitions_.add(place, std::apply(helper_text, helper));
    return {std::move(edits_), std::move(definitions_), std::move(packed_files_)};
  }

private:
  void edit(const Site &site) {
    const Format format = format_of(site.subject, site, formats_, aliases_);
    const Format other = format_of(site.other, site, formats_, aliases_);
    switch (site.kind) {
    case SiteKind::lazy_spelling:
      if (format < site.original) break;
      [[fallthrough]];
    case SiteKind::spelling:
      if (!may_narrow_unseen(site, format)) spell(site, format, edits_[site.instance]);
      break;
    case SiteKind::deduced:
      if (format != other)
        edits_[site.instance].push_back(with_type({site.range, text_.type_of_value(site, format)}, format));
      break;
    case SiteKind::exact_cast:
      if (format != other && changed(site)) cast(site, format);
      break;
    case SiteKind::narrowing_cast:
      if (format < other && changed(site)) cast(site, format);
      break;
    case SiteKind::operand_cast: cast_operand(site, format, other); break;
    case SiteKind::split:
      if (format != other) split(site, format);
      break;
    case SiteKind::helper:
      if (format != site.original)
        file_helpers_.emplace(std::tuple(*site.helper, format, configured_.name_of(id_in<UnitId>(site.subject))),
                              site.range);
      break;
    case SiteKind::replacement:
      if (format != site.original && !is_copy_back(model_, site)) replace(site, format);
      break;
    case SiteKind::converted_copy: convert_copy(site, format, other); break;
    case SiteKind::unpack:
    case SiteKind::pack:
    case SiteKind::update: convert(site); break;
    case SiteKind::callee: break;
    }
  }

  void replace(const Site &site, Format format) {
    Edit edit = text_.spelled(site, unpacked(format));
    edit.text = with_newlines_of(sources_[site.range.file], edit.text);
    if (replaced_.emplace(site.instance, site.range, edit.text).second) edits_[site.instance].push_back(edit);
    for (const std::string &definition : site.definitions) definitions_.add(site.specifiers, definition);
  }

  void convert_copy(const Site &site, Format target, Format source) {
    const auto has_changed = [&](UnitId unit) {
      return unit != none && formats_.units[unit] != model_.units[unit].original;
    };
    if (target == source || (!has_changed(id_in<UnitId>(site.subject)) && !has_changed(id_in<UnitId>(site.other))))
      return;
    const auto own_type = [&](const Subject &end) {
      return has_changed(id_in<UnitId>(end)) ? "" : configured_.name_of(id_in<UnitId>(end));
    };
    const ConvertedCopy copy{target, source, site.text.fp32 == counts_source, own_type(site.subject),
                             own_type(site.other)};
    edits_[site.instance].push_back(text_.renamed(site.range, copy.name()));
    definitions_.add(site.specifiers, copy.definition());
    if (is_packed(target) || is_packed(source)) packed_files_.insert(site.range.file);
  }

  /// `Real(0.5)` need not become `double(0.5)` where it is stored, or meets a double anyway.
  [[nodiscard]] bool may_narrow_unseen(const Site &site, Format format) const {
    if (!site.exact || site.alias == none || format != Format::fp64 || site.original != format) return false;
    const Node &node = model_.nodes[id_in<NodeId>(site.subject)];
    const Op op = model_.nodes[node.parent].op;
    const bool binary = op == Op::add || op == Op::multiply || op == Op::divide || op == Op::compare;
    return node.spelling == none && (site.kind == SiteKind::lazy_spelling ||
                                     (binary && formats_.nodes[node.parent] == format && widened_[node.parent]));
  }

  /// Whether either end of a cast site has left its original format.
  [[nodiscard]] bool changed(const Site &site) const {
    return std::ranges::any_of(std::array{id_in<NodeId>(site.subject), id_in<NodeId>(site.other)}, [&](NodeId node) {
      return node != none && formats_.nodes[node] != model_.nodes[node].original;
    });
  }

  void spell(const Site &site, Format format, std::vector<Edit> &edits) {
    if (format == (site.alias == none ? site.original : aliases_[site.alias])) return;
    if (site.alias != none && model_.aliases[site.alias].end.file != none) {
      edits.push_back({site.range, site.text.in(format)});
      twins_.emplace(site.alias, format);
    } else {
      edits.push_back(with_type(text_.spelled(site, format), format));
    }
  }

  Edit with_type(Edit edit, Format format) {
    if (is_packed(format)) packed_files_.insert(edit.range.file);
    return edit;
  }

  void cast(const Site &site, Format format) {
    wrap(site, Layer::cast, text_.type_of_value(site, format) + (site.parentheses ? "(" : ""), site.parentheses);
  }

  /// What may go around one expression, from the inside out.
  enum class Layer : std::uint8_t { update, unpack, cast, pack, count };

  void wrap(const Site &site, Layer layer, const std::string &opening, bool closes = true) {
    const auto [file, begin, end] = site.range;
    const int depth = ((end - begin) * static_cast<int>(Layer::count)) + static_cast<int>(layer) + 1;
    edits_[site.instance].push_back({{file, begin, begin}, opening, -depth});
    if (closes) edits_[site.instance].push_back({{file, end, end}, ")", Edit::closing + depth});
  }

  /// A copy within one unit needs no conversion.
  [[nodiscard]] bool is_copied(NodeId load) const {
    const Node &node = model_.nodes[load];
    return node.op == Op::load && model_.nodes[node.parent].op == Op::store &&
           model_.nodes[node.parent].unit == node.unit;
  }

  void convert(const Site &site) {
    const Format format = formats_.nodes[id_in<NodeId>(site.subject)];
    if (!is_packed(format) || format == model_.nodes[id_in<NodeId>(site.subject)].original) return;
    const auto call = [&](Layer layer, std::string_view verb, std::string_view prefix) {
      wrap(site, layer, fmt::format("{}({}", text_.conversion(verb, format), prefix));
      packed_files_.insert(site.range.file);
    };
    if (site.kind == SiteKind::update) {
      call(Layer::update, site.text.fp32, "&");
      edits_[site.instance].push_back({site.specifiers, ","});
    } else if (site.kind == SiteKind::pack && !is_copied(id_in<NodeId>(site.other))) {
      call(Layer::pack, "to", "");
    } else if (site.kind == SiteKind::unpack && !is_copied(id_in<NodeId>(site.subject))) {
      call(Layer::unpack, "from", "");
    }
  }

  /// Under a compute format, every wider operand is cast down, and one narrower operand up if none is wide enough.
  void cast_operand(const Site &site, Format format, Format operand) {
    const UnitId compute = computes_[id_in<NodeId>(site.subject)];
    if (operand == format || compute == none || formats_.units[compute] == Format::follow) return;
    if (operand < format && widened_[id_in<NodeId>(site.subject)]) return;
    widened_[id_in<NodeId>(site.subject)] = true;
    cast(site, format);
  }

  void split(const Site &site, Format format) {
    const std::string_view source = sources_[site.range.file];
    std::vector<Edit> types;
    const Range start{site.specifiers.file, site.specifiers.begin, 0};
    for (auto type = types_.lower_bound({site.instance, start});
         type != types_.end() && type->first.first == site.instance && site.specifiers.contains(type->first.second);
         ++type)
      spell(*type->second, format, types);
    const std::string specifiers = apply_edits(source, site.specifiers, types) + " ";

    // The range runs from the comma to the next declarator, and may hold a line break or a comment.
    const std::string_view gap = source.substr(site.range.begin + 1, site.range.end - site.range.begin - 1);
    const std::string indent(indent_at(source, site.specifiers.begin));
    std::string between = " ";
    if (const std::size_t last_break = gap.rfind('\n');
        last_break != std::string_view::npos && starts_line(source, site.range.end))
      between = std::string(gap.substr(0, last_break + 1)) + indent;
    else if (gap.find_first_not_of(" \t") != std::string_view::npos)
      between = gap;
    else if (starts_line(source, site.specifiers.begin))
      between = std::string(newline_of(source)) + indent;
    edits_[site.instance].push_back({site.range, ";" + between + specifiers});
  }

  void add_twin(AliasId id, Format format) {
    const Alias &alias = model_.aliases[id];
    const std::string_view source = sources_[alias.end.file];
    const int at = past_line_comment(source, alias.end.end);
    Edit twin = with_type({{alias.end.file, at, at}, text_.twin(id, format)}, format);
    twin.text.insert(0, std::string(newline_of(source)) + std::string(indent_at(source, alias.end.begin)));
    edits_[none].push_back(std::move(twin));
  }

  const Model &model_;
  std::span<const std::string> sources_;
  const Formats &formats_;
  ConfiguredTypes configured_;
  SiteText text_;
  std::vector<bool> needed_;
  std::vector<Format> aliases_;
  std::vector<bool> widened_;    ///< By node: some operand already has the operation's format.
  std::vector<UnitId> computes_; ///< By node: the compute format of its statement.
  std::map<std::pair<InstanceId, Range>, const Site *> types_;
  std::set<std::pair<AliasId, Format>> twins_;
  std::set<std::tuple<InstanceId, Range, std::string>> replaced_;
  Definitions definitions_;
  std::multimap<std::tuple<Helper, Format, std::string_view>, Range>
      file_helpers_; ///< Sorted, as stored patches have them.
  EditsByInstance edits_;
  std::set<FileId> packed_files_;
};

} // namespace

std::vector<Format> alias_formats(const Model &model, std::span<const std::string> sources, const Formats &formats) {
  return choose_aliases(model, formats, ConfiguredTypes(model, sources), needed_aliases(model));
}

SiteEdits site_edits(const Model &model, std::span<const std::string> sources, const Formats &formats, Switch &names) {
  return SiteEditor(model, sources, formats, names).run();
}

} // namespace mixtune
