#include "passes/analyze/link/value_flows.h"

#include "passes/dataflow/solver.h"

#include <algorithm>
#include <functional>
#include <llvm/ADT/STLExtras.h>
#include <utility>

namespace mixtune::analyze {
namespace {

bool is_copy(const Node &node) { return node.op == Op::cheap || node.op == Op::store; }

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

/// A value that has entered a function as an argument leaves only with the result of that call, or one shared max()
/// would reach every caller. So it carries the parameter through which it came, and not the call. Each function is then
/// solved once for each of its parameters, however often and however deep it is called.
class ValueFlows::Spread {
public:
  /// A value goes up through the operations that `passes`.
  Spread(const ValueFlows &flows, const std::vector<NodeId> &sources, const std::function<bool(NodeId)> &passes,
         const std::set<SlotId> &barriers = {})
      : flows_(flows), sources_(sources),
        solver_(flows.graph_, {Direction::forward},
                [this, passes, barriers](Vertex<SlotId> from, Vertex<SlotId> to, const Entries &entries) {
                  if (to.is_storage() ? barriers.contains(to.storage) : !from.is_storage() && !passes(to.node))
                    return Entries();
                  for (const auto &[entry, source] : entries) {
                    if (to.is_storage())
                      store({from.node, entry, source});
                    else
                      step({from, entry, source}, to, entry);
                  }
                  return Entries();
                }) {
    for (const NodeId source : sources) {
      solver_.add(source, {{SlotId(), source}});
      solver_.run();
    }
  }

  [[nodiscard]] std::vector<Arrival> arrivals() const {
    std::map<NodeId, std::vector<NodeId>> loads;
    for (const NodeId source : sources_) loads[source] = {source};
    for (const NodeId n : solver_.reached())
      if (flows_.node(n).op == Op::load && !loads.contains(n)) loads[solver_.at(n).begin()->second].push_back(n);
    std::vector<Arrival> found;
    for (const NodeId source : sources_)
      for (const NodeId load : std::exchange(loads[source], {})) found.push_back({load, source});
    return found;
  }

  /// Goes back over the steps that were taken.
  [[nodiscard]] std::vector<Arrival> roots(llvm::function_ref<bool(const Node &)> wanted) && {
    std::ranges::sort(steps_);
    std::map<Point, NodeId> root_of;
    std::vector<std::pair<Point, NodeId>> stack;
    for (const NodeId n : solver_.reached())
      if (flows_.root(n) == n && wanted(flows_.node(n)))
        for (const auto &[entry, source] : solver_.at(n)) stack.emplace_back(point(n, entry), n);
    while (!stack.empty()) {
      const auto [at, root] = stack.back();
      stack.pop_back();
      if (!root_of.emplace(at, root).second) continue;
      for (const Step &step : std::ranges::equal_range(steps_, at, {}, &Step::first))
        stack.emplace_back(step.second, root);
    }
    std::vector<Arrival> found;
    for (const NodeId source : sources_)
      if (const auto root = root_of.find(point(source, none)); root != root_of.end())
        found.push_back({root->second, source});
    return found;
  }

private:
  /// The parameters through which a value has entered the function that it is in, each with the first
  /// source that came that way. A value with the entry `none` returns to every caller.
  using Entries = std::map<SlotId, NodeId>;
  using Point = std::pair<int, SlotId>; ///< The number of a vertex, and an entry.
  using Step = std::pair<Point, Point>; ///< To the first from the second.
  struct Value {
    Vertex<SlotId> at;
    SlotId entry;
    NodeId source;
  };

  [[nodiscard]] Point point(Vertex<SlotId> vertex, SlotId entry) const { return {flows_.graph_.number(vertex), entry}; }

  void step(const Value &value, Vertex<SlotId> to, SlotId entry) {
    steps_.emplace_back(point(to, entry), point(value.at, value.entry));
    solver_.add(to, {{entry, value.source}});
  }

  void store(const Value &value) {
    const Node &node = flows_.node(value.at.node);
    const SlotId storage = flows_.storage(value.at.node);
    const VariableKind kind = flows_.target(value.at.node);
    const SlotId named = flows_.operation(value.at.node).named;
    if (kind == VariableKind::parameter && flows_.call_of(value.at.node) != none) {
      arguments_[named].push_back(value);
      for (const SlotId result : returned_[named]) give_back(value, result);
      step(value, storage, admit(storage, named));
    } else if (kind == VariableKind::result && value.entry != none && flows_.is_in_owner(value.at.node, value.entry)) {
      if (returned_[value.entry].insert(storage).second)
        for (const Value &argument : arguments_[value.entry]) give_back(argument, storage);
    } else {
      const bool local =
          (kind == VariableKind::local || kind == VariableKind::parameter || kind == VariableKind::cast) &&
          !node.memory;
      step(value, storage, local ? admit(storage, value.entry) : none);
    }
  }

  /// Ties can make one class of the locals of many functions. A value that forgets its entry there returns to every
  /// caller, so this loses precision and nothing else.
  SlotId admit(SlotId storage, SlotId entry) {
    constexpr std::size_t most_entries = 8;
    std::set<SlotId> &admitted = admitted_[storage];
    if (admitted.size() < most_entries) admitted.insert(entry);
    return admitted.contains(entry) ? entry : none;
  }

  void give_back(const Value &argument, SlotId result) {
    for (auto [load, end] = flows_.results_.equal_range(flows_.call_of(argument.at.node)); load != end; ++load)
      if (flows_.storage(load->second) == result) step(argument, load->second, argument.entry);
  }

  const ValueFlows &flows_;
  const std::vector<NodeId> &sources_;
  std::map<SlotId, std::vector<Value>> arguments_; ///< By entry: the stores that pass a value in.
  std::map<SlotId, std::set<SlotId>> returned_;    ///< By entry: the classes of the results that it reaches.
  std::map<SlotId, std::set<SlotId>> admitted_;    ///< By class.
  std::vector<Step> steps_;
  Solver<Entries, SlotId> solver_;
};

std::vector<ValueFlows::Arrival> ValueFlows::multiples_of(const std::vector<NodeId> &sources,
                                                          const std::set<SlotId> &barriers) const {
  return Spread(*this, sources, [&](NodeId n) { return node(n).op != Op::add; }, barriers).arrivals();
}

std::vector<ValueFlows::Arrival> ValueFlows::copies_of(const std::vector<NodeId> &sources) const {
  return Spread(*this, sources, [&](NodeId n) { return is_copy(node(n)); }).arrivals();
}

std::vector<ValueFlows::Arrival> ValueFlows::unchosen_copies_of(const std::vector<NodeId> &sources,
                                                                const std::set<SlotId> &barriers) const {
  return Spread(*this, sources, [&](NodeId n) { return is_copy(node(n)) && !chooses(n); }, barriers).arrivals();
}

bool ValueFlows::chooses(NodeId n) const {
  return operation(n).extreme && std::ranges::count_if(operands(n), [&](NodeId operand) {
                                   return !node(operand).value || operation(operand).hazard == Hazard::out_of_range;
                                 }) > 1;
}

std::vector<ValueFlows::Arrival> ValueFlows::dependents_of(const std::vector<NodeId> &sources) const {
  return Spread(*this, sources, [](NodeId /*any*/) { return true; }).arrivals();
}

std::vector<ValueFlows::Arrival> ValueFlows::roots_depending_on(const std::vector<NodeId> &sources,
                                                                llvm::function_ref<bool(const Node &)> wanted) const {
  return Spread(*this, sources, [](NodeId /*any*/) { return true; }).roots(wanted);
}

bool ValueFlows::is_in_owner(NodeId n, SlotId slot) const {
  const BodyId owner = facts_.slots[slot].owner;
  return owner != none && node(n).instance != none &&
         program_.instances[node(n).instance].function == program_.function_of[owner];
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
