#include "passes/profile/emulation_plan.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

/// A row's number is passed in a byte.
constexpr int most_rows = 256;

std::optional<mixtune_slot_kind> slot_kind(Op op) {
  switch (op) {
  case Op::load: return mixtune_slot_load;
  case Op::store: return mixtune_slot_store;
  case Op::add: return mixtune_slot_add;
  case Op::multiply: return mixtune_slot_multiply;
  case Op::divide: return mixtune_slot_divide;
  case Op::compare: return mixtune_slot_compare;
  case Op::sqrt:
  case Op::math:
  case Op::cheap: return mixtune_slot_other;
  case Op::library: return mixtune_slot_library;
  default: return std::nullopt;
  }
}

/// For each node, the bits of its byte.
std::vector<char> rounding_bits(const Model &model, const Formats &formats) {
  const auto is_narrowed = [&](NodeId n) {
    return model.nodes[n].original == Format::fp64 && formats.nodes[n] != Format::fp64;
  };
  std::vector<char> bits(model.nodes.size());
  std::vector<bool> has_operand(bits.size());
  std::vector<bool> reads_narrowed(bits.size());
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    if (is_narrowed(n)) bits[n] |= mixtune_rounds_result | mixtune_rounds_first | mixtune_rounds_others;
    if (node.parent == none) continue;
    if (is_narrowed(node.parent)) bits[n] |= mixtune_rounds_result;
    if (is_narrowed(n)) bits[node.parent] |= has_operand[node.parent] ? mixtune_rounds_others : mixtune_rounds_first;
    if (is_narrowed(n) || reads_narrowed[n]) {
      bits[node.parent] |= has_operand[node.parent] ? mixtune_rounds_other_constants : mixtune_rounds_first_constant;
      reads_narrowed[node.parent] = true;
    }
    has_operand[node.parent] = true;
  }
  return bits;
}

} // namespace

std::vector<std::string> emulation_flags(const std::filesystem::path &plugin) {
  return {"-O2", "-gline-tables-only", "-gcolumn-info", "-ffp-contract=off", "-fpass-plugin=" + plugin.string()};
}

EmulationPlan::EmulationPlan(const Model &model) : model_(model) {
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
  const auto use = [&](InstanceId instance, const Key &key) {
    const int occurrence = key.second == mixtune_slot_library ? 0 : seen[{instance, key}]++;
    Slots &slots = places_[key];
    slots.count = std::max(slots.count, occurrence + 1);
    slots.has_copies |= has_copies(instance);
    return Use{instance == none ? 0 : rows_[instance], &slots, occurrence};
  };
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    Place place = node.place;
    if (node.op == Op::library) place.column = 0;
    if (const auto kind = slot_kind(node.op); kind && place.file != none)
      nodes_.emplace_back(n, use(node.instance, {place, *kind}));
  }
  for (const CallId c : model.calls.ids())
    if (const Call &call = model.calls[c]; has_copies(call.callee) && call.place.file != none)
      calls_.emplace_back(c, use(call.caller, {call.place, mixtune_slot_call}));
  for (auto &[key, slots] : places_) {
    slots.first = static_cast<int>(row_size_);
    row_size_ += slots.count;
  }
}

std::string EmulationPlan::text(const std::filesystem::path &root) const {
  std::string text = fmt::format("{} {}", row_size_, model_.files.size()) + '\0';
  for (const SourceFile &file : model_.files)
    text += std::filesystem::weakly_canonical(root / file.path).string() + '\0';
  for (const auto &[key, slots] : places_)
    text += fmt::format("{} {} {} {} {} {} {:d}", key.first.file, key.first.line, key.first.column,
                        static_cast<int>(key.second), slots.first, slots.count, slots.has_copies) +
            '\0';
  return text;
}

std::size_t EmulationPlan::position(const Use &use) const {
  return (use.row * row_size_) + use.slots->first + use.occurrence;
}

std::string EmulationPlan::table(const Formats &formats) const {
  const std::vector<char> bits = rounding_bits(model_, formats);
  std::string table(row_count_ * row_size_, '\0');
  for (const auto &[n, use] : nodes_) table[position(use)] |= bits[n];
  for (const auto &[call, use] : calls_) table[position(use)] = static_cast<char>(rows_[model_.calls[call].callee]);
  return table;
}

} // namespace mixtune
