#include "passes/analyze/link/specialise.h"

#include <algorithm>
#include <ranges>

namespace mixtune::analyze {
namespace {

template <class Fact> void erase_positions(std::vector<Fact> &facts, const std::set<std::size_t> &positions) {
  for (const std::size_t position : std::views::reverse(positions))
    facts.erase(facts.begin() + static_cast<std::ptrdiff_t>(position));
}

} // namespace

std::set<BodyId> find_specialised(const Facts &facts, const std::vector<BodyId> &callers_first) {
  std::set<BodyId> found;
  for (const BodyId f : std::views::reverse(callers_first)) {
    const Body &body = facts.functions[f].body;
    const auto reaches_one = [&](const CallFact &call) { return found.contains(call.callee); };
    const auto views_memory = [&](const TagBranch &branch) {
      return std::ranges::any_of(branch.ties, [&](std::size_t tie) {
        return std::ranges::count(body.memory.views, body.ties[tie].to, &View::memory) > 0;
      });
    };
    if (facts.functions[f].opaque && (!body.memory.files.empty() || std::ranges::any_of(body.calls, reaches_one) ||
                                      std::ranges::any_of(body.tag_branches, views_memory)))
      found.insert(f);
  }
  return found;
}

Tags common_tags(const Facts &facts, const FunctionFacts &function, const std::vector<Tags> &calls) {
  const auto holds_parameter = [&](const SlotPin &pin) {
    return facts.slots[pin.slot].kind == SlotKind::opaque && std::ranges::count(function.exposed, pin.slot) > 0;
  };
  if (calls.empty() || !function.opaque || !function.polymorphic || function.unprototyped ||
      std::ranges::any_of(function.body.pins, holds_parameter))
    return {};
  Tags common = calls.front();
  for (const Tags &call : calls)
    for (std::size_t i = 0; i < common.size(); ++i)
      if (i >= call.size() || call[i] != common[i]) common[i].reset();
  return common;
}

Body specialise(Body body, const Tags &own, const std::vector<Tags> &all) {
  std::set<std::size_t> ties;
  std::set<std::size_t> flows;
  for (const TagBranch &branch : body.tag_branches) {
    if (may_run(branch.tests, own)) continue;
    ties.insert(branch.ties.begin(), branch.ties.end());
    flows.insert(branch.flows.begin(), branch.flows.end());
    // Nothing would show that a change to it is wrong.
    if (std::ranges::none_of(all, [&](const Tags &tags) { return may_run(branch.tests, tags); }))
      for (std::size_t i = 0; i < branch.ties.size(); i += 2)
        body.pins.push_back(
            {body.ties[branch.ties[i]].to,
             {"it is in a branch for a type tag that no call passes", body.ties[branch.ties[i]].place}});
  }
  erase_positions(body.ties, ties);
  erase_positions(body.memory.flows, flows);
  return body;
}

} // namespace mixtune::analyze
