#include "passes/analyze/link/value_flows.h"

#include <llvm/ADT/STLExtras.h>

namespace mixtune::analyze {

ValueFlows::ValueFlows(const Facts &facts, const Program &program, std::initializer_list<TieReason> ignored)
    : facts_(facts), program_(program),
      classes_(std::empty(ignored) ? program.classes : llvm::IntEqClasses(program.base.size())),
      roots_(program.body.operations.size()), operands_(roots_.size()), loads_(program.base.size()),
      stores_(program.base.size()) {
  for (const SlotTie &tie : program.body.ties)
    if (!std::empty(ignored) && !llvm::is_contained(ignored, tie.reason)) classes_.join(tie.to, tie.from);
  const std::vector<NodeId> nodes = program.body.operations.ids();
  for (const NodeId n : llvm::reverse(nodes)) roots_[n] = node(n).parent == none ? n : roots_[node(n).parent];
  for (const NodeId n : nodes) {
    storage_.add(operation(n).slot == none ? none : class_of(operation(n).slot));
    if (node(n).parent != none) operands_[node(n).parent].push_back(n);
    if (node(n).op == Op::load) loads_[storage(n)].push_back(n);
    if (node(n).op == Op::store) stores_[storage(n)].push_back(n);
  }
}

NodeId ValueFlows::past_copies(NodeId n) const {
  if (node(n).parent != none) n = node(n).parent;
  while (node(n).op == Op::cheap && node(n).parent != none) n = node(n).parent;
  return n;
}

NodeId ValueFlows::past_factors(NodeId n) const {
  if (node(n).parent != none) n = node(n).parent;
  while (node(n).op != Op::add && node(n).parent != none) n = node(n).parent;
  return n;
}

std::vector<NodeId> ValueFlows::copied_by(NodeId n) const {
  std::vector<NodeId> found;
  for (std::vector<NodeId> stack{n}; !stack.empty();) {
    const NodeId part = stack.back();
    stack.pop_back();
    if (node(part).op == Op::cheap || node(part).op == Op::store)
      llvm::append_range(stack, operands_[part]);
    else
      found.push_back(part);
  }
  return found;
}

std::vector<ValueFlows::Arrival> ValueFlows::multiples_of(const std::vector<NodeId> &sources,
                                                          const std::set<SlotId> &barriers) const {
  return spread(sources, &ValueFlows::past_factors, barriers);
}

std::vector<ValueFlows::Arrival> ValueFlows::copies_of(const std::vector<NodeId> &sources) const {
  return spread(sources, &ValueFlows::past_copies);
}

std::vector<ValueFlows::Arrival> ValueFlows::dependents_of(const std::vector<NodeId> &sources) const {
  return spread(sources, &ValueFlows::root);
}

std::vector<ValueFlows::Arrival> ValueFlows::spread(const std::vector<NodeId> &sources,
                                                    NodeId (ValueFlows::*climb)(NodeId) const,
                                                    const std::set<SlotId> &barriers) const {
  std::vector<Arrival> arrivals;
  Visited visited;
  for (const NodeId source : sources) {
    for (std::vector<Trail> stack{{source}}; !stack.empty();) {
      Trail trail = std::move(stack.back());
      stack.pop_back();
      arrivals.push_back({trail.node, source});
      trail.node = (this->*climb)(trail.node);
      if (node(trail.node).op == Op::store && !barriers.contains(storage(trail.node)))
        add_readers(std::move(trail), visited, stack);
    }
  }
  return arrivals;
}

void ValueFlows::add_readers(Trail store, Visited &visited, std::vector<Trail> &loads) const {
  constexpr std::size_t deepest = 3;
  std::vector<CallId> &calls = store.calls;
  const VariableKind kind = target(store.node);
  CallId caller;
  if (kind == VariableKind::parameter && call_of(store.node) != none) {
    calls.push_back(call_of(store.node));
    if (calls.size() > deepest) calls.erase(calls.begin());
  } else if (kind == VariableKind::result && !calls.empty()) {
    if (program_.calls[calls.back()].callee == node(store.node).instance) caller = calls.back();
    calls.pop_back();
  } else if (kind == VariableKind::global || kind == VariableKind::field || node(store.node).memory) {
    calls.clear();
  }
  std::vector<CallId> context = calls;
  context.push_back(caller);
  if (!visited.emplace(storage(store.node), std::move(context)).second) return;
  for (const NodeId load : loads_[storage(store.node)])
    if (caller == none || call_of(load) == caller) loads.push_back({load, calls});
}

CallId ValueFlows::call_of(NodeId n) const {
  const auto found = program_.call_of.find(operation(n).slot);
  return found == program_.call_of.end() ? none : found->second;
}

VariableKind ValueFlows::target(NodeId store) const {
  const SlotId named = operation(store).named;
  const VariableId variable = named == none ? none : facts_.slots[named].variable;
  return variable == none ? VariableKind::local : facts_.variables[variable].variable.kind;
}

} // namespace mixtune::analyze
