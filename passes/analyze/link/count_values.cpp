#include "passes/analyze/link/count_values.h"

#include <algorithm>

namespace mixtune::analyze {

CountValues::CountValues(const Program &program, bool headers) {
  for (const SlotId slot : program.base.ids()) class_of_.add(program.find(slot));
  const MemoryFacts &memory = program.body.memory;
  std::multimap<SlotId, const CountFlow *> leaving;
  for (const CountFlow &flow : memory.flows)
    for (const SlotId factor : flow.from) leaving.emplace(class_of_[factor], &flow);
  for (const Measure &measure : memory.measures) measures_[class_of_[measure.count]] = &measure;
  for (const Measure &measure : memory.header_sizes)
    if (headers) measures_[class_of_[measure.count]] = &measure;
  find_sources(leaving);
  find_exact(memory, leaving);
}

void CountValues::find_sources(const std::multimap<SlotId, const CountFlow *> &leaving) {
  std::vector<SlotId> stack;
  for (const auto &[count, measure] : measures_) sources_[stack.emplace_back(count)];
  while (!stack.empty()) {
    const SlotId from = stack.back();
    stack.pop_back();
    for (auto [flow, end] = leaving.equal_range(from); flow != end; ++flow) {
      const auto [entry, is_new] = sources_.try_emplace(class_of_[flow->second->to]);
      entry->second.push_back(from);
      if (is_new) stack.push_back(entry->first);
    }
  }
}

/// Starts from every count that a measure reaches, and takes out each that a plain term flows to.
void CountValues::find_exact(const MemoryFacts &memory, const std::multimap<SlotId, const CountFlow *> &leaving) {
  for (const auto &[count, from] : sources_) exact_.insert(count);
  std::vector<const CountFlow *> stack;
  for (const CountFlow &flow : memory.flows)
    if (has_measure(flow.to)) stack.push_back(&flow);
  while (!stack.empty()) {
    const CountFlow &flow = *stack.back();
    stack.pop_back();
    if (!is_plain(flow.from) || exact_.erase(class_of_[flow.to]) == 0) continue;
    for (auto [next, end] = leaving.equal_range(class_of_[flow.to]); next != end; ++next) stack.push_back(next->second);
  }
}

bool CountValues::is_plain(const Product &term) const {
  return std::ranges::none_of(term, [&](SlotId factor) { return exact_.contains(class_of_[factor]); });
}

CountValue CountValues::of(const Counts &counts) const {
  std::set<SlotId> seen;
  return of(counts, seen);
}

CountValue CountValues::of(const Counts &counts, std::set<SlotId> &seen) const {
  CountValue value;
  std::vector<SlotId> stack;
  for (const Product &term : counts) {
    value.plain |= is_plain(term);
    for (const SlotId factor : term)
      if (has_measure(factor)) stack.push_back(class_of_[factor]);
  }
  while (!stack.empty()) {
    const SlotId count = stack.back();
    stack.pop_back();
    if (!seen.insert(count).second) continue;
    if (const auto measure = measures_.find(count); measure != measures_.end())
      value.measures.push_back(measure->second);
    stack.insert(stack.end(), sources_.at(count).begin(), sources_.at(count).end());
  }
  return value;
}

} // namespace mixtune::analyze
