#include "passes/analyze/link/views.h"

#include "passes/analyze/link/link.h"

#include <algorithm>
#include <set>

namespace mixtune::analyze {
namespace {

/// Calls `visit` for the parts that overlap while the two structs begin alike. True if one of them ends there.
bool common_prefix(const Record &first, const Record &second, llvm::function_ref<void(SlotId, SlotId)> visit) {
  auto a = first.parts.begin();
  auto b = second.parts.begin();
  std::int64_t ahead = 0; // the elements of `a` that `b` has passed, or if negative, the reverse
  while (a != first.parts.end() && b != second.parts.end()) {
    if (a->type != b->type) return false;
    if (a->slot != none && b->slot != none) visit(a->slot, b->slot);
    const std::int64_t left_of_a = a->count - std::max<std::int64_t>(ahead, 0);
    const std::int64_t left_of_b = b->count + std::min<std::int64_t>(ahead, 0);
    ahead = left_of_a > left_of_b   ? a->count - left_of_a + left_of_b
            : left_of_a < left_of_b ? -(b->count - left_of_b + left_of_a)
                                    : 0;
    if (left_of_a <= left_of_b) ++a;
    if (left_of_b <= left_of_a) ++b;
  }
  return true;
}

/// The view that makes the memory's layout fixed, if one does.
const View *fixing_view(const Facts &facts, const Uses &uses) {
  if (uses.foreign != nullptr) return uses.foreign;
  for (const auto &[record, view] : uses.records)
    if (uses.is_numeric() && !facts.records[record].homogeneous) return view;
  const View *plain = nullptr;
  for (const View *view : uses.objects) {
    if (!std::get<element::Object>(view->element).plain_data) continue;
    if (uses.numbers != nullptr || !uses.records.empty() || (plain != nullptr && plain->element != view->element))
      return view;
    plain = view;
  }
  return nullptr;
}

void tie_records(const Facts &facts, const Uses &uses, Program &program) {
  for (std::size_t i = 0; i < uses.records.size(); ++i) {
    const auto &[id, view] = uses.records[i];
    const Record &record = facts.records[id];
    if (uses.is_numeric() && record.homogeneous)
      for (const SlotId field : record.fields) program.tie(field, view->memory, TieReason::layout, view->pin.place);
    for (std::size_t j = 0; j < i; ++j) {
      const Record &other = facts.records[uses.records[j].first];
      const auto tie = [&, place = view->pin.place](SlotId a, SlotId b) {
        program.tie(a, b, TieReason::layout, place);
      };
      common_prefix(record, other, tie);
    }
  }
}

} // namespace

bool is_prefix(const Record &first, const Record &second) {
  return common_prefix(first, second, [](SlotId, SlotId) {});
}

std::map<SlotId, Uses> find_uses(const Facts &facts, const Program &program) {
  std::multimap<std::string_view, RecordId> definitions;
  for (const RecordId id : facts.records.ids())
    if (facts.records[id].defined) definitions.emplace(facts.records[id].name, id);
  std::map<SlotId, Uses> all;
  for (const SlotId slot : program.base.ids())
    if (const Slot &declared = facts.slots[program.base[slot]]; declared.kind == SlotKind::number)
      all[program.find(slot)].format = declared.format;
  for (const View &view : program.body.memory.views) {
    Uses &uses = all[program.find(view.memory)];
    const auto add_record = [&](RecordId id) {
      if (std::ranges::none_of(uses.records, [&](const auto &known) { return known.first == id; }))
        uses.records.emplace_back(id, &view);
    };
    if (const auto *record = std::get_if<RecordId>(&view.element)) {
      add_record(*record);
      // Where a struct is only declared, it may be any struct of that name.
      for (auto [each, end] = definitions.equal_range(facts.records[*record].name);
           !facts.records[*record].defined && each != end; ++each)
        add_record(each->second);
    } else if (std::holds_alternative<element::Object>(view.element)) {
      uses.objects.push_back(&view);
    } else {
      const View *&first = std::holds_alternative<element::Foreign>(view.element)   ? uses.foreign
                           : std::holds_alternative<element::Numbers>(view.element) ? uses.numbers
                                                                                    : uses.table;
      if (first == nullptr) first = &view;
    }
  }
  return all;
}

void tie_tables(Program &program) {
  for (bool changed = true; changed;) {
    changed = false;
    std::map<SlotId, SlotId> targets;
    for (const View &view : program.body.memory.views) {
      if (view.target == none) continue;
      const SlotId first = targets.try_emplace(program.find(view.memory), view.target).first->second;
      if (program.find(first) == program.find(view.target)) continue;
      program.tie(view.target, first, TieReason::same_storage, view.pin.place);
      changed = true;
    }
  }
}

void tie_views(const Facts &facts, Program &program) {
  const std::map<SlotId, Uses> all = find_uses(facts, program);
  for (const auto &[storage, uses] : all)
    if (const View *view = fixing_view(facts, uses)) program.pin(view->memory, view->pin);

  // Memory that is pinned keeps the layout of each struct that it is seen as, and what its pointers lead to.
  std::set<std::pair<SlotId, PinKind>> done;
  for (std::size_t next = 0; next < program.body.pins.size(); ++next) {
    const SlotPin pinned = program.body.pins[next];
    const auto uses = all.find(program.find(pinned.slot));
    if (uses == all.end() || !done.emplace(uses->first, pinned.pin.kind).second) continue;
    if (uses->second.table != nullptr) program.pin(uses->second.table->target, pinned.pin);
    for (const auto &[record, view] : uses->second.records) {
      for (const SlotId field : facts.records[record].fields) program.pin(field, pinned.pin);
      if (program.tails.contains(record)) program.pin(program.tails.at(record), pinned.pin);
    }
  }
  for (const auto &[storage, uses] : all) tie_records(facts, uses, program);
}

} // namespace mixtune::analyze
