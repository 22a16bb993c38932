// Memory safety: sizes in bytes follow their buffers, and storage that is seen as two types keeps its layout.
#include "passes/analyze/link/program.h"

#include <map>
#include <set>

namespace mixtune::analyze {
namespace {

class Layouts {
public:
  Layouts(const Facts &facts, Program &program) : facts_(facts), program_(program) {}

  void tie_sizes() {
    const std::map<SlotId, std::vector<SlotId>> sources = size_sources();
    for (const SizeUse &use : program_.body.size_uses) {
      std::vector<SlotId> stack = use.counts;
      std::set<SlotId> seen;
      bool measured = false;
      while (!stack.empty()) {
        const SlotId slot = stack.back();
        stack.pop_back();
        if (kind(slot) != SlotKind::count) {
          measured = true;
          if (use.buffer == none)
            program_.body.pins.push_back({slot, use.pin});
          else
            program_.tie(slot, use.buffer);
        } else if (const auto from = sources.find(program_.find(slot));
                   from != sources.end() && seen.insert(from->first).second) {
          stack.insert(stack.end(), from->second.begin(), from->second.end());
        }
      }
      if (!measured && use.buffer != none) program_.body.pins.push_back({use.buffer, use.pin});
    }
  }

  /// A struct of nothing but numbers may be read as an array of them, if all share a format.
  void tie_views() {
    const std::set<SlotId> numeric = numeric_classes();
    std::vector<const View *> punned;
    std::map<SlotId, Pin> frozen;
    for (const SlotPin &pin : program_.body.pins) frozen.try_emplace(program_.find(pin.slot), pin.pin);
    for (const View &view : program_.body.views) {
      const SlotId storage = program_.find(view.slot);
      const bool as_numbers = numeric.contains(storage);
      if (as_numbers && view.record != none && facts_.records[view.record].homogeneous) {
        punned.push_back(&view);
      } else if (as_numbers || view.record == none) {
        frozen.try_emplace(storage, view.pin);
        program_.body.pins.push_back({view.slot, view.pin});
      }
    }
    for (const View &view : program_.body.views)
      if (const auto pin = frozen.find(program_.find(view.slot)); pin != frozen.end() && view.record != none)
        for (const SlotId field : facts_.records[view.record].fields)
          program_.body.pins.push_back({field, pin->second});
    for (const View *view : punned)
      for (const SlotId field : facts_.records[view->record].fields) program_.tie(field, view->slot);
  }

  /// A question about an alias keeps its text, unless a use of the alias is pinned: its bytes may hang on the answer.
  void free_size_questions() {
    std::set<SlotId> pinned;
    for (const SlotPin &pin : program_.body.pins) pinned.insert(program_.find(pin.slot));
    std::set<AliasId> held;
    for (const SiteFact &site : program_.body.sites)
      if (std::holds_alternative<SlotId>(site.subject) &&
          pinned.contains(program_.find(std::get<SlotId>(site.subject))))
        held.insert(site.alias);
    for (SiteFact &site : program_.body.sites)
      if (site.subject.index() == 0 && site.alias != none && !held.contains(site.alias) &&
          facts_.size_questions.contains(site.range))
        site.subject = site.alias;
  }

private:
  [[nodiscard]] SlotKind kind(SlotId slot) const { return facts_.slots[program_.base[slot]].kind; }

  [[nodiscard]] std::set<SlotId> numeric_classes() const {
    std::set<SlotId> classes;
    for (const SlotId slot : program_.base.ids())
      if (kind(slot) == SlotKind::number) classes.insert(program_.find(slot));
    return classes;
  }

  /// For each count that some sizeof reaches, the slots that bring one to it.
  [[nodiscard]] std::map<SlotId, std::vector<SlotId>> size_sources() const {
    std::multimap<SlotId, const CountFlow *> leaving;
    std::vector<const CountFlow *> stack;
    for (const CountFlow &flow : program_.body.count_flows)
      if (kind(flow.from) == SlotKind::count)
        leaving.emplace(program_.find(flow.from), &flow);
      else
        stack.push_back(&flow);
    std::map<SlotId, std::vector<SlotId>> sources;
    while (!stack.empty()) {
      const CountFlow flow = *stack.back();
      stack.pop_back();
      const auto [entry, is_new] = sources.try_emplace(program_.find(flow.to));
      entry->second.push_back(flow.from);
      if (is_new)
        for (auto [next, end] = leaving.equal_range(entry->first); next != end; ++next) stack.push_back(next->second);
    }
    return sources;
  }

  const Facts &facts_;
  Program &program_;
};

} // namespace

void tie_layouts(const Facts &facts, Program &program) {
  Layouts layouts(facts, program);
  layouts.tie_sizes();
  layouts.tie_views();
  layouts.free_size_questions();
}

} // namespace mixtune::analyze
