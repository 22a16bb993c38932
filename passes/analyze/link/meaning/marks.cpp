// Finds the expressions through which a size in bytes, or a timer that no library provides, can reach the output.
#include "passes/analyze/link/count_values.h"
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"

#include <algorithm>

namespace mixtune::analyze {
namespace {

class ShownSizes {
public:
  ShownSizes(const Facts &facts, const Program &program) : facts_(facts), program_(program) {
    const CountValues values(program);
    std::map<SlotId, int> calls;
    for (const SlotId slot : program.base.ids())
      if (facts.slots[program.base[slot]].proxied != none && values.has_measure(slot)) ++calls[program.find(slot)];
    std::multimap<SlotId, SlotId> leaving;
    for (const CountFlow &flow : program.body.memory.flows)
      for (const SlotId factor : flow.from)
        if (values.has_measure(factor)) leaving.emplace(program.find(factor), program.find(flow.to));

    std::vector<SlotId> stack;
    for (const Measure &measure : program.body.memory.measures)
      if (!std::holds_alternative<element::Pointers>(measure.element)) stack.push_back(program.find(measure.count));
    while (!stack.empty()) {
      const SlotId count = stack.back();
      stack.pop_back();
      // A function that several calls share may be given a size by one and a result by another.
      if ((calls[count] > 1 && values.is_plain({count})) || !sizes_.insert(count).second) continue;
      for (auto [flow, end] = leaving.equal_range(count); flow != end; ++flow) stack.push_back(flow->second);
    }
  }

  [[nodiscard]] bool is_size(const std::vector<SlotId> &factors) const {
    return std::ranges::any_of(factors, [&](SlotId factor) { return sizes_.contains(program_.find(factor)); });
  }

  /// The conversions of sizes that do not reach an array of numbers, where they may be part of the computation.
  [[nodiscard]] std::set<NodeId> conversions() const {
    std::vector<NodeId> sizes = program_.body.operations.ids();
    std::erase_if(sizes, [&](NodeId n) { return !is_size(program_.body.operations[n].counts); });
    if (sizes.empty()) return {};
    std::set<NodeId> shown(sizes.begin(), sizes.end());
    const auto is_data = [](const Node &root) { return root.op == Op::store && root.memory && root.loop != none; };
    for (const auto &[root, size] : ValueFlows(facts_, program_).roots_depending_on(sizes, is_data)) shown.erase(size);
    return shown;
  }

private:
  const Facts &facts_;
  const Program &program_;
  std::set<SlotId> sizes_; ///< By class.
};

} // namespace

std::vector<Mark> find_marks(const Facts &facts, const Program &program) {
  const ShownSizes sizes(facts, program);
  const std::set<NodeId> conversions = sizes.conversions();
  // Instances share their text, so all must agree.
  std::map<Range, bool> shown;
  const auto add = [&](const Range &range, bool is_size) { shown.try_emplace(range, true).first->second &= is_size; };
  for (const PrintedCount &printed : program.body.memory.printed) add(printed.range, sizes.is_size(printed.factors));
  for (const NodeId n : program.body.operations.ids())
    if (const Operation &operation = program.body.operations[n]; operation.converted)
      add(*operation.converted, conversions.contains(n));

  std::vector<Mark> marks = facts.timer_marks;
  for (const auto &[range, is_size] : shown)
    if (is_size) marks.push_back({MarkKind::size, range});
  std::erase_if(marks, [&](const Mark &mark) { return !facts.files[mark.range.file].editable; });
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  return marks;
}

} // namespace mixtune::analyze
