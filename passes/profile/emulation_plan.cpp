#include "passes/profile/emulation_plan.h"

#include <cmath>
#include <fmt/format.h>
#include <set>

namespace mixtune {
namespace {

/// A row's number is passed in a byte.
constexpr int most_rows = 256;

std::optional<mixtune_entry_kind> entry_kind(Op op) {
  switch (op) {
  case Op::load: return mixtune_entry_load;
  case Op::store: return mixtune_entry_store;
  case Op::add: return mixtune_entry_add;
  case Op::multiply: return mixtune_entry_multiply;
  case Op::divide: return mixtune_entry_divide;
  case Op::compare: return mixtune_entry_compare;
  case Op::sqrt:
  case Op::math:
  case Op::cheap: return mixtune_entry_other;
  case Op::library: return mixtune_entry_library;
  default: return std::nullopt;
  }
}

/// A format's number is its row in the table of formats.
std::string packings() {
  static_assert(format_table.size() <= mixtune_packings);
  std::array<mixtune_packing, mixtune_packings> all{};
  for (const FormatTraits &each : format_table)
    if (is_packed(each.format))
      all.at(static_cast<std::size_t>(each.format)) = {each.largest, each.digits, 1 - std::ilogb(each.largest)};
  return {reinterpret_cast<const char *>(all.data()), sizeof all};
}

} // namespace

std::vector<std::string> emulation_flags(const std::filesystem::path &plugin) {
  return {"-O2",
          "-gline-tables-only",
          "-gcolumn-info",
          "-fno-unsafe-math-optimizations",
          "-fno-finite-math-only",
          "-ffp-contract=off",
          "-fpass-plugin=" + plugin.string()};
}

EmulationPlan::EmulationPlan(const Model &model, EmulatedVersion version)
    : model_(model), version_(std::move(version)),
      built_(resolve(model, version_.vector.empty() ? original_vector(model) : version_.vector)) {
  // The instantiations of a template share their places too, so they count as copies.
  std::map<Place, int> copies;
  for (const Instance &instance : model.instances) {
    const int row = copies[model.functions[instance.function].place]++;
    rows_.push_back(row < most_rows ? row : 0);
    row_count_ = std::max<std::size_t>(row_count_, rows_.back() + 1);
  }
  const auto has_copies = [&](InstanceId instance) {
    return instance != none && copies[model.functions[model.instances[instance].function].place] > 1;
  };
  std::map<std::pair<InstanceId, Key>, int> seen;
  const auto use = [&]<class Index>(Index index, InstanceId instance, const Key &key) {
    const int occurrence = key.second == mixtune_entry_library ? 0 : seen[{instance, key}]++;
    Entries &entries = places_[key];
    entries.count = std::max(entries.count, occurrence + 1);
    entries.has_copies |= has_copies(instance);
    return Use<Index>{index, instance == none ? 0 : rows_[instance], &entries, occurrence};
  };
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    const std::optional<mixtune_entry_kind> kind = entry_kind(node.op);
    if (!kind || node.unbuilt || node.place.file == none) continue;
    Key key{node.place, *kind};
    if (node.op == Op::library) key.first.column = 0;
    nodes_.push_back(use(n, node.instance, key));
    places_[key].packs |=
        version_.packs && node.op != Op::library && node.unit != none && model.units[node.unit].packable;
  }
  for (const CallId c : model.calls.ids())
    if (const Call &call = model.calls[c]; has_copies(call.callee) && call.place.file != none)
      calls_.push_back(use(c, call.caller, {call.place, mixtune_entry_call}));
  for (auto &[key, entries] : places_) {
    entries.first = static_cast<int>(row_size_);
    row_size_ += entries.count;
  }
}

std::string EmulationPlan::text(const std::filesystem::path &root) const {
  std::set<std::string> functions;
  for (const Node &node : model_.nodes)
    if ((node.op == Op::math || node.op == Op::multiply) && !node.name.empty()) functions.insert(node.name);
  std::string text = fmt::format("{} {} {}", row_size_, model_.files.size(), functions.size()) + '\0';
  for (const SourceFile &file : model_.files)
    text += std::filesystem::weakly_canonical(root / file.path).string() + '\0';
  for (const std::string &name : functions) text += name + '\0';
  for (const auto &[key, entries] : places_)
    for (const Place &place : version_.moved_to ? version_.moved_to(key.first) : std::vector{key.first})
      text +=
          fmt::format("{} {} {} {} {} {} {:d} {:d}", place.file, place.line, key.first.column == 0 ? 0 : place.column,
                      static_cast<int>(key.second), entries.first, entries.count, entries.has_copies, entries.packs) +
          '\0';
  return text;
}

template <class Index> std::size_t EmulationPlan::position(const Use<Index> &use) const {
  return (use.row * row_size_) + use.entries->first + use.occurrence;
}

std::vector<unsigned char> EmulationPlan::roundings(const Formats &formats) const {
  const auto loses_fp64 = [&](NodeId n) { return built_.nodes[n] == Format::fp64 && is_narrowed(n, formats); };
  std::vector<unsigned char> bits(model_.nodes.size());
  std::vector<bool> has_operand(bits.size());
  std::vector<bool> reads_narrowed(bits.size());
  for (const NodeId n : model_.nodes.ids()) {
    const NodeId parent = model_.nodes[n].parent;
    if (loses_fp64(n)) bits[n] |= mixtune_rounds_result;
    // The operands of a load are the arguments of a call, which have their own formats.
    if (loses_fp64(n) && model_.nodes[n].op != Op::load) bits[n] |= mixtune_rounds_first | mixtune_rounds_others;
    if (is_packed(formats.nodes[n]) && is_narrowed(n, formats))
      bits[n] |= static_cast<unsigned>(formats.nodes[n]) << mixtune_packing_shift;
    if (parent == none) continue;
    // A conversion from or to a frame stands between the two, so neither can round for the other.
    const Node &above = model_.nodes[parent];
    if (loses_fp64(parent) && (above.framing != Framing::wide_statement || above.updates))
      bits[n] |= mixtune_rounds_result;
    const bool reaches_parent = loses_fp64(n) && model_.nodes[n].framing != Framing::converted;
    if (reaches_parent) bits[parent] |= has_operand[parent] ? mixtune_rounds_others : mixtune_rounds_first;
    if (reaches_parent || reads_narrowed[n]) {
      bits[parent] |= has_operand[parent] ? mixtune_rounds_other_constants : mixtune_rounds_first_constant;
      reads_narrowed[parent] = true;
    }
    has_operand[parent] = true;
  }
  return bits;
}

std::string EmulationPlan::table(const Formats &formats) const {
  const std::vector<unsigned char> bits = roundings(formats);
  std::vector<unsigned char> table(row_count_ * row_size_);
  for (const Use<NodeId> &use : nodes_) table[position(use)] |= bits[use.index];
  for (const Use<CallId> &use : calls_) table[position(use)] = rows_[model_.calls[use.index].callee];
  return packings().append(table.begin(), table.end());
}

} // namespace mixtune
