// Pins that follow values rather than types. Without them a candidate still builds, so users may lift them.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

class Precautions {
public:
  Precautions(const Facts &facts, Program &program)
      : facts_(facts), program_(program), operations_(program.body.operations), flows_(facts, program) {
    for (const Call &call : program.calls) calls_[call.caller].push_back(&call);
  }

  /// The search must not touch its own instruments.
  void pin_clocks() {
    const std::set<SlotId> counts = clock_counts();
    std::vector<NodeId> readings = operations_.ids();
    std::erase_if(readings, [&](NodeId n) {
      return std::ranges::none_of(operations_[n].counts,
                                  [&](SlotId count) { return counts.contains(program_.find(count)); });
    });
    // A program that sums its timers over the ranks also sums its energy, and no time gets into that.
    const ValueFlows flows(facts_, program_, {TieReason::message});
    for (const auto &[reached, source] : flows.dependents_of(readings)) {
      const Operation &root = operations_[flows_.root(reached)];
      if (root.compute != none) pin(root.compute, "it computes with a clock's value", source);
      if (root.node.op == Op::store) pin(root.slot, "a clock's value reaches it", source);
    }
  }

  /// Pins every variable that is given a copy of a seed or a modulus, or a remainder of one.
  void pin_constants() {
    for (const auto &[holder, source] : holders(Hazard::exact)) {
      const std::string reason =
          fmt::format("it depends on {}, which fp32 cannot hold exactly", operations_[source].constant);
      NodeId n = flows_.past_copies(holder);
      if (node(n).name == "fmod") n = flows_.past_copies(n);
      if (node(n).op == Op::store) pin(operations_[n].slot, reason, source);
      if (const SlotId compute = operations_[flows_.root(n)].compute; compute != none) pin(compute, reason, source);
    }
  }

  /// `(x + 0x1.8p52) - 0x1.8p52` rounds x only if the sum is a double.
  void pin_shifters() {
    for (const auto &[holder, source] : holders(Hazard::shifter)) {
      const Operation &root = operations_[flows_.root(holder)];
      if (node(flows_.past_copies(holder)).op != Op::add && &operations_[flows_.past_copies(holder)] != &root) continue;
      for (const SlotId slot : {root.slot, root.compute})
        if (slot != none) pin(slot, "it is rounded by adding a number that is chosen for fp64", source);
    }
  }

  /// A difference of floats never falls below a tolerance under their round-off, so the loop would not converge.
  void pin_tolerances() {
    std::set<NodeId> done;
    for (const auto &[holder, source] : holders(Hazard::tiny)) {
      NodeId test = holder;
      while (node(test).parent != none && node(test).op != Op::add) test = node(test).parent;
      if (node(test).exit == LoopExit::stays || !done.insert(test).second) continue;
      const Slice slice = slice_in_loop(test);
      if (!slice.subtracts) continue;
      const std::string reason =
          fmt::format("its loop runs to a tolerance of {}, which fp32 cannot reach", operations_[source].constant);
      for (const SlotId slot : slice.slots) pin(slot, reason, test);
    }
  }

private:
  struct Slice {
    std::set<SlotId> slots;
    bool subtracts = false;
  };

  [[nodiscard]] const Node &node(NodeId n) const { return operations_[n].node; }

  void pin(SlotId slot, const std::string &reason, NodeId at) {
    program_.body.pins.push_back({slot, {reason, node(at).place, PinKind::precaution}});
  }

  /// Each node whose value may be a constant with this hazard.
  [[nodiscard]] std::vector<ValueFlows::Arrival> holders(Hazard hazard) const {
    std::vector<NodeId> constants = operations_.ids();
    std::erase_if(constants, [&](NodeId n) { return operations_[n].hazard != hazard; });
    return flows_.copies_of(constants);
  }

  [[nodiscard]] std::set<SlotId> clock_counts() const {
    std::multimap<SlotId, SlotId> flows;
    for (const CountFlow &flow : program_.body.memory.flows)
      for (const SlotId factor : flow.from) flows.emplace(program_.find(factor), program_.find(flow.to));
    std::set<SlotId> reached;
    for (std::vector<SlotId> stack{program_.find(facts_.clock)}; !stack.empty();) {
      const SlotId count = stack.back();
      stack.pop_back();
      if (reached.insert(count).second)
        for (auto [flow, end] = flows.equal_range(count); flow != end; ++flow) stack.push_back(flow->second);
    }
    return reached;
  }

  [[nodiscard]] bool is_within(LoopId loop, LoopId outer) const {
    while (loop != none && loop != outer) loop = program_.body.loops[loop].parent;
    return loop == outer;
  }

  std::set<InstanceId> instances_called_in(LoopId loop) {
    std::set<InstanceId> called;
    std::vector<const Call *> stack;
    std::ranges::copy_if(calls_[program_.body.loops[loop].instance], std::back_inserter(stack),
                         [&](const Call *call) { return is_within(call->loop, loop); });
    while (!stack.empty()) {
      const InstanceId callee = stack.back()->callee;
      stack.pop_back();
      if (called.insert(callee).second) stack.insert(stack.end(), calls_[callee].begin(), calls_[callee].end());
    }
    return called;
  }

  /// What the test reads, and what the loop computes that from. Where a counter ends the loop anyway, it stops at
  /// buffers: real runs can judge those.
  Slice slice_in_loop(NodeId test) {
    const LoopId loop = node(test).loop;
    const std::set<InstanceId> called = instances_called_in(loop);
    Slice slice;
    std::set<SlotId> seen;
    for (std::vector<NodeId> stack{test}; !stack.empty();) {
      const NodeId n = stack.back();
      stack.pop_back();
      slice.subtracts |= node(n).role == Role::subtraction;
      if (operations_[n].compute != none) slice.slots.insert(operations_[n].compute);
      stack.insert(stack.end(), flows_.operands(n).begin(), flows_.operands(n).end());
      const bool stops = node(n).memory && node(test).exit == LoopExit::bounded;
      if (node(n).op != Op::load || stops || !seen.insert(flows_.storage(n)).second) continue;
      for (const NodeId store : flows_.stores_of(flows_.storage(n))) {
        if (!is_within(node(store).loop, loop) && !called.contains(node(store).instance)) continue;
        slice.slots.insert(operations_[n].slot);
        stack.push_back(store);
      }
    }
    return slice;
  }

  const Facts &facts_;
  Program &program_;
  const List<Operation, NodeId> &operations_;
  ValueFlows flows_;
  std::map<InstanceId, std::vector<const Call *>> calls_;
};

} // namespace

void pin_precautions(const Facts &facts, Program &program) {
  Precautions precautions(facts, program);
  precautions.pin_clocks();
  precautions.pin_constants();
  precautions.pin_shifters();
  precautions.pin_tolerances();
}

} // namespace mixtune::analyze
