#include "passes/rewrite/plan/site_edits.h"

#include "passes/rewrite/plan/aliases.h"
#include "passes/rewrite/plan/operand_casts.h"
#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace mixtune {
namespace {

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

/// The use of a macro, such as `F77_NAME(dgemm)`, whose first argument is `name`.
std::optional<Range> decorating_macro(std::string_view source, const Range &name) {
  const std::size_t open = source.substr(0, name.begin).find_last_not_of(" \t");
  const std::size_t close = source.find_first_of("()", name.end);
  const std::size_t next = source.find_first_not_of(" \t", name.end);
  if (open == npos || source[open] != '(' || close == npos || source[close] != ')' ||
      (next != close && source[next] != ','))
    return std::nullopt;
  const std::size_t macro_end = source.substr(0, open).find_last_not_of(" \t") + 1;
  const std::string_view macro = word_before(source, macro_end);
  if (macro.empty() || macro == "return") return std::nullopt;
  return Range{name.file, static_cast<int>(macro_end - macro.size()), static_cast<int>(close + 1)};
}

/// One function for each form of site says what becomes of it.
class SitePlanner {
public:
  SitePlanner(const Model &model, std::span<const std::string> sources, const Formats &formats)
      : model_(model), sources_(sources), formats_(formats), configured_(model, sources),
        aliases_(model, formats, configured_), casts_(model, formats) {
    for (const Site &site : model.sites)
      if (site.is<site::Type>() && std::holds_alternative<UnitId>(site.subject))
        types_.emplace(std::pair(site.instance, site.range), &site);
  }

  EditsByInstance run() && {
    for (const Site &site : model_.sites) {
      if (aliases_.is_idle(site) || (is_lazy(site.form) && format(site) < site.original)) continue;
      if (Planned form = std::visit([&](const auto &each) { return plan(site, each); }, site.form))
        add(site.instance, {site.range, std::move(*form)});
    }
    for (const auto &[id, format] : twins_) {
      const Alias &alias = model_.aliases[id];
      add(none, {alias.end, edit::AliasTwin{id, {format, alias.original, std::string(configured_.name_of(id))}}});
    }
    return std::move(edits_);
  }

private:
  using Planned = std::optional<EditForm>;

  /// A macro's expansions, and the fields of a struct, may each ask for the same edit.
  void add(InstanceId instance, Edit edit) {
    std::vector<Edit> &edits = edits_[instance];
    std::vector<std::size_t> &here = by_range_[{instance, edit.range}];
    if (std::ranges::any_of(here, [&](std::size_t position) { return edits[position] == edit; })) return;
    here.push_back(edits.size());
    edits.push_back(std::move(edit));
  }

  [[nodiscard]] Format format(const Site &site) const { return aliases_.of(site.subject, site); }
  [[nodiscard]] Format other_format(const Site &site) const { return aliases_.of(site.other, site); }
  [[nodiscard]] ValueType plain_type(const Site &site) const { return {format(site), site.original}; }

  [[nodiscard]] ValueType unit_type(const Site &site) const {
    return {format(site), site.original, std::string(configured_.name_of(id_in<UnitId>(site.subject)))};
  }

  [[nodiscard]] Planned if_changed(const Site &site, EditForm form) const {
    return format(site) == site.original ? Planned() : std::move(form);
  }

  std::optional<edit::Retype> retype(const Site &site, const site::Type &type, Format format) {
    if (format == (type.alias == none ? site.original : aliases_.of(type.alias))) return std::nullopt;
    if (type.alias != none && model_.aliases[type.alias].end.file != none) {
      twins_.emplace(type.alias, format);
      return edit::Retype{type.text, format, type.text.in(format), true};
    }
    // The name of an alias that has changed would not give the original back.
    const bool spells_out = format == site.original || (type.alias != none && !configured_.contains(type.alias));
    return edit::Retype{type.text, format,
                        spells_out ? type.text.in(site.original) : std::string(text_of(sources_, site.range))};
  }

  /// Arithmetic on constants that fp32 holds exactly, as in `Real(1) / Real(12)`, need not be exact itself.
  [[nodiscard]] bool is_stored_as_it_is(NodeId constant) const {
    NodeId user = model_.nodes[constant].parent;
    while (model_.nodes[user].op == Op::cheap && model_.nodes[user].parent != none) user = model_.nodes[user].parent;
    return model_.nodes[user].op == Op::store;
  }

  /// `Real(0.5)` need not become `double(0.5)` where it is stored, or meets a double anyway.
  Planned plan(const Site &site, const site::Type &type) {
    if (const auto node = id_in<NodeId>(site.subject);
        type.exact && type.alias != none && format(site) == Format::fp64 && site.original == Format::fp64 &&
        model_.nodes[node].spelling == none &&
        ((type.lazy && is_stored_as_it_is(node)) || casts_.meets_wide_operand(node)))
      return std::nullopt;
    return retype(site, type, format(site));
  }

  Planned plan(const Site &site, const site::Name &name) {
    if (format(site) == site.original) return std::nullopt;
    const auto is_named = [&](const RoutineCall &call) {
      return model_.nodes[call.node].unit == id_in<UnitId>(site.subject) &&
             contains_ignoring_case(call.symbol.in(site.original), text_of(sources_, site.range));
    };
    const bool is_routine = std::ranges::any_of(model_.routine_calls, is_named);
    return edit::Twin{name.text.in(format(site)),
                      is_routine ? decorating_macro(sources_[site.range.file], site.range) : std::nullopt};
  }

  Planned plan(const Site &site, const site::Literal &literal) {
    return if_changed(site, edit::Literal{literal.digits, literal.integer, plain_type(site)});
  }

  Planned plan(const Site &site, const site::NamedConstant &constant) {
    return if_changed(site, edit::Cast{plain_type(site), constant.language});
  }

  Planned plan(const Site &site, const site::GenericConstant &constant) {
    return format(site) < site.original ? Planned(edit::GenericConstant{constant.parameter}) : std::nullopt;
  }

  Planned plan(const Site &site, const site::IntegerArgument &argument) {
    return if_changed(site, edit::Cast{.type = plain_type(site), .language = argument.language, .loose = true});
  }

  Planned plan(const Site &site, const site::ScanConversion &conversion) {
    return if_changed(site, edit::ScanConversion{conversion.letter, plain_type(site)});
  }

  Planned plan(const Site &site, const site::Deduced & /*form*/) {
    if (format(site) == other_format(site)) return std::nullopt;
    return edit::SpellOut{{format(site), site.original, std::string(configured_.name_of(id_in<NodeId>(site.other)))}};
  }

  Planned plan(const Site &site, const site::Operand &operand) {
    if (!casts_.take(site, operand.need, format(site), other_format(site))) return std::nullopt;
    const auto value = id_in<NodeId>(site.other);
    return edit::Cast{{format(site), unpacked(model_.nodes[value].original), std::string(configured_.name_of(value))},
                      operand.language,
                      operand.complex,
                      operand.loose};
  }

  Planned plan(const Site &site, const site::Comma &comma) {
    if (format(site) == other_format(site)) return std::nullopt;
    edit::Split split{.specifiers = comma.specifiers};
    for (auto at = types_.lower_bound({site.instance, comma.specifiers.at_begin()});
         at != types_.end() && at->first.first == site.instance && comma.specifiers.contains(at->first.second); ++at)
      if (auto type = retype(*at->second, *at->second->as<site::Type>(), format(site)))
        split.types.emplace_back(at->second->range, std::move(*type));
    return split;
  }

  static Planned plan(const Site & /*site*/, const site::Callee & /*form*/) { return std::nullopt; }

  Planned plan(const Site &site, const site::FileCall &call) {
    return if_changed(site,
                      edit::ConvertFile{call.helper, call.record, call.record == none ? unit_type(site) : ValueType(),
                                        call.member, call.arrow, call.definitions});
  }

  Planned plan(const Site &site, const site::ByteCopy &copy) {
    const auto type_of = [&](const Subject &end) {
      const auto unit = id_in<UnitId>(end);
      return ValueType{aliases_.of(end, site), unit == none ? site.original : model_.units[unit].original,
                       std::string(configured_.name_of(unit))};
    };
    const ValueType target = type_of(site.subject);
    const ValueType source = type_of(site.other);
    if (target.format == source.format || (target.format == target.original && source.format == source.original))
      return std::nullopt;
    return edit::ConvertCopy{target, source, copy.counts_source, copy.definitions};
  }

  Planned plan(const Site &site, const site::FixedSize &size) {
    return if_changed(site, edit::KeepSize{unit_type(site), size.of_array});
  }

  Planned plan(const Site &site, const site::FixedRecordSize &size) {
    return if_changed(site, edit::KeepRecordSize{size.record, size.definitions});
  }

  Planned plan(const Site &site, const site::AlignedSize &size) {
    return if_changed(site, edit::AlignSize{size.alignment, size.loose});
  }

  Planned plan(const Site &site, const site::WorkspaceSize &size) {
    return if_changed(site, edit::RoundUpSize{size.definitions});
  }

  Planned plan(const Site &site, const site::Prototype &prototype) {
    return if_changed(site, edit::DeclareTwin{prototype.declaration.in(unpacked(format(site)))});
  }

  /// The 16-bit format that the site's load or store has got, if any.
  [[nodiscard]] std::optional<Format> new_packing(const Site &site) const {
    const auto access = id_in<NodeId>(site.subject);
    const Format format = formats_.nodes[access];
    return is_packed(format) && format != model_.nodes[access].original ? std::optional(format) : std::nullopt;
  }

  /// A copy within one unit needs no conversion.
  [[nodiscard]] bool is_moved_as_it_is(const Subject &value) const {
    const Node &node = model_.nodes[id_in<NodeId>(value)];
    return node.op == Op::load && model_.nodes[node.parent].op == Op::store &&
           model_.nodes[node.parent].unit == node.unit;
  }

  Planned plan(const Site &site, const site::Load & /*form*/) {
    const std::optional<Format> format = new_packing(site);
    return format && !is_moved_as_it_is(site.subject) ? Planned(edit::Unpack{*format}) : std::nullopt;
  }

  Planned plan(const Site &site, const site::Store & /*form*/) {
    const std::optional<Format> format = new_packing(site);
    return format && !is_moved_as_it_is(site.other) ? Planned(edit::Pack{*format}) : std::nullopt;
  }

  Planned plan(const Site &site, const site::Update &update) {
    const std::optional<Format> format = new_packing(site);
    return format ? Planned(edit::Update{*format, update.arithmetic, update.symbol}) : std::nullopt;
  }

  Planned plan(const Site &site, const site::MergedConversion &conversion) {
    return if_changed(site, edit::Unconvert{conversion.unconverted});
  }

  Planned plan(const Site &site, const site::MergedCopy & /*form*/) {
    return format(site) == Format::fp64 ? Planned(edit::SkipCopy{}) : std::nullopt;
  }

  // Those of a loop change are planned together.
  static Planned plan(const Site & /*site*/, const site::LaneLoop & /*form*/) { return std::nullopt; }
  static Planned plan(const Site & /*site*/, const site::LaneSum & /*form*/) { return std::nullopt; }
  static Planned plan(const Site & /*site*/, const site::LaneCall & /*form*/) { return std::nullopt; }
  static Planned plan(const Site & /*site*/, const site::VectorCall & /*form*/) { return std::nullopt; }
  static Planned plan(const Site & /*site*/, const site::SolverCall & /*form*/) { return std::nullopt; }

  const Model &model_;
  std::span<const std::string> sources_;
  const Formats &formats_;
  ConfiguredTypes configured_;
  AliasFormats aliases_;
  OperandCasts casts_;
  std::map<std::pair<InstanceId, Range>, const Site *> types_;
  std::set<std::pair<AliasId, Format>> twins_;
  EditsByInstance edits_;
  std::map<std::pair<InstanceId, Range>, std::vector<std::size_t>> by_range_;
};

} // namespace

EditsByInstance site_edits(const Model &model, std::span<const std::string> sources, const Formats &formats) {
  return SitePlanner(model, sources, formats).run();
}

} // namespace mixtune
