#include "passes/analyze/link/value_flows.h"

#include "passes/dataflow/solver.h"

#include <llvm/ADT/STLExtras.h>

namespace mixtune::analyze {
namespace {

llvm::IntEqClasses classes_without(const Program &program, std::initializer_list<TieReason> ignored) {
  if (std::empty(ignored)) return program.classes;
  llvm::IntEqClasses classes(program.base.size());
  for (const SlotTie &tie : program.body.ties)
    if (!llvm::is_contained(ignored, tie.reason)) classes.join(tie.to, tie.from);
  return classes;
}

ValueGraph<SlotId> graph_of_classes(const Program &program, const llvm::IntEqClasses &classes) {
  List<ValueGraph<SlotId>::Operation, NodeId> operations;
  operations.reserve(program.body.operations.size());
  for (const Operation &each : program.body.operations)
    operations.add({each.node.op, each.node.parent, each.slot == none ? none : SlotId(classes.findLeader(each.slot))});
  return {std::move(operations), program.base.size()};
}

} // namespace

ValueFlows::ValueFlows(const Facts &facts, const Program &program, std::initializer_list<TieReason> ignored)
    : facts_(facts), program_(program), classes_(classes_without(program, ignored)),
      graph_(graph_of_classes(program, classes_)) {
  for (const NodeId n : program.body.operations.ids())
    if (node(n).op == Op::load && call_of(n) != none) results_.emplace(call_of(n), n);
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
      llvm::append_range(stack, operands(part));
    else
      found.push_back(part);
  }
  return found;
}

std::vector<ValueFlows::Arrival> ValueFlows::multiples_of(const std::vector<NodeId> &sources,
                                                          const std::set<SlotId> &barriers) const {
  return spread(sources, [](Op op) { return op != Op::add; }, barriers);
}

std::vector<ValueFlows::Arrival> ValueFlows::copies_of(const std::vector<NodeId> &sources) const {
  return spread(sources, [](Op op) { return op == Op::cheap || op == Op::store; });
}

std::vector<ValueFlows::Arrival> ValueFlows::dependents_of(const std::vector<NodeId> &sources) const {
  return spread(sources, [](Op /*any*/) { return true; });
}

std::vector<ValueFlows::Arrival> ValueFlows::spread(const std::vector<NodeId> &sources, bool (*passes)(Op),
                                                    const std::set<SlotId> &barriers) const {
  using Trails = std::map<Calls, std::size_t>; // Each with the first of the sources that came this way.
  Solver<Trails, SlotId> solver(graph_, {Direction::forward},
                                [&](Vertex<SlotId> from, Vertex<SlotId> to, const Trails &trails) {
                                  if (!to.is_storage())
                                    return from.is_storage() || passes(node(to.node).op) ? trails : Trails();
                                  Trails stored;
                                  if (barriers.contains(to.storage)) return stored;
                                  for (const auto &[before, source] : trails) {
                                    Calls calls = before;
                                    const CallId caller = pass_store(from.node, calls);
                                    for (auto [result, end] = results_.equal_range(caller); result != end; ++result)
                                      if (storage(result->second) == to.storage)
                                        solver.add(result->second, {{calls, source}});
                                    if (caller == none) stored.emplace(std::move(calls), source);
                                  }
                                  return stored;
                                });
  std::vector<std::vector<NodeId>> loads(sources.size());
  for (std::size_t s = 0; s < sources.size(); ++s) {
    solver.add(sources[s], {{Calls(), s}});
    solver.run();
  }
  for (const NodeId n : solver.reached())
    for (const auto &[calls, s] : node(n).op == Op::load ? solver.at(n) : Trails())
      if (n != sources[s] || !calls.empty()) loads[s].push_back(n);
  std::vector<Arrival> arrivals;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    arrivals.push_back({sources[s], sources[s]});
    for (const NodeId load : loads[s]) arrivals.push_back({load, sources[s]});
  }
  return arrivals;
}

CallId ValueFlows::pass_store(NodeId store, Calls &calls) const {
  // A value that has forgotten a call returns to every caller, so this loses precision and nothing else.
  constexpr std::size_t deepest = 3;
  const VariableKind kind = target(store);
  CallId caller;
  if (kind == VariableKind::parameter && call_of(store) != none) {
    calls.push_back(call_of(store));
    if (calls.size() > deepest) calls.erase(calls.begin());
  } else if (kind == VariableKind::result && !calls.empty()) {
    if (program_.calls[calls.back()].callee == node(store).instance) caller = calls.back();
    calls.pop_back();
  } else if (kind == VariableKind::global || kind == VariableKind::field || node(store).memory) {
    calls.clear();
  }
  return caller;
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
