// Follows floating-point values through stores and loads, across the whole program.
#pragma once

#include "passes/analyze/link/program.h"
#include "passes/dataflow/value_graph.h"

#include <cfloat>
#include <cmath>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace mixtune::analyze {

/// Whether it is a constant that fp32 cannot hold exactly.
inline bool is_rounded(const Node &node) {
  return node.value && (std::abs(*node.value) > FLT_MAX || static_cast<float>(*node.value) != *node.value);
}

/// Built from the ties that exist when it is made.
class ValueFlows {
public:
  /// A node that a value reaches, and the node that the value started from.
  struct Arrival {
    NodeId node;
    NodeId source;
  };

  /// No value passes along the ties that have a reason in `ignored`. All MPI messages of one kind are tied, for
  /// instance, since any two might meet, and so are all the arguments of a library's routine.
  ValueFlows(const Facts &facts, const Program &program, std::initializer_list<TieReason> ignored = {});

  [[nodiscard]] const Operation &operation(NodeId n) const { return program_.body.operations[n]; }
  [[nodiscard]] const Node &node(NodeId n) const { return operation(n).node; }
  [[nodiscard]] const std::vector<NodeId> &operands(NodeId n) const { return graph_.operands(n); }

  [[nodiscard]] SlotId class_of(SlotId slot) const { return SlotId(classes_.findLeader(slot)); }
  /// The class of slots that a load or store accesses.
  [[nodiscard]] SlotId storage(NodeId n) const { return graph_.storage(n); }
  [[nodiscard]] const std::vector<NodeId> &loads_of(SlotId storage) const { return graph_.loads(storage); }
  [[nodiscard]] const std::vector<NodeId> &stores_of(SlotId storage) const { return graph_.stores(storage); }

  [[nodiscard]] NodeId root(NodeId n) const { return graph_.root(n); }
  /// The first operation above `n` that does more than choose or negate its value.
  [[nodiscard]] NodeId past_copies(NodeId n) const;
  /// The first that does more than that or than scale it: a sum, a comparison or a root.
  [[nodiscard]] NodeId past_factors(NodeId n) const;
  /// The operands below `n`, or `n` itself, of which its value is a copy.
  [[nodiscard]] std::vector<NodeId> copied_by(NodeId n) const;

  /// The sources, and each load that may read a copy of one.
  [[nodiscard]] std::vector<Arrival> copies_of(const std::vector<NodeId> &sources) const;
  /// The same, for copies that no minimum or maximum with a variable has chosen, and that were not stored in
  /// `barriers`.
  [[nodiscard]] std::vector<Arrival> unchosen_copies_of(const std::vector<NodeId> &sources,
                                                        const std::set<SlotId> &barriers) const;
  /// Whether it is such a minimum or maximum.
  [[nodiscard]] bool chooses(NodeId n) const;
  /// The sources, and each load that may read a multiple, a power or another function of one. What is stored in
  /// the classes of `barriers` is not followed.
  [[nodiscard]] std::vector<Arrival> multiples_of(const std::vector<NodeId> &sources,
                                                  const std::set<SlotId> &barriers = {}) const;
  /// The sources, and each load that may read a value that is computed from one.
  [[nodiscard]] std::vector<Arrival> dependents_of(const std::vector<NodeId> &sources) const;
  /// The sources on which a statement depends whose root is `wanted`, each with such a root as its `node`. One solve
  /// answers for all of them.
  [[nodiscard]] std::vector<Arrival> roots_depending_on(const std::vector<NodeId> &sources,
                                                        llvm::function_ref<bool(const Node &)> wanted) const;

private:
  class Spread;

  /// Whether the node lies in the function that has this slot of the facts.
  [[nodiscard]] bool is_in_owner(NodeId n, SlotId slot) const;
  [[nodiscard]] CallId call_of(NodeId n) const;
  [[nodiscard]] VariableKind target(NodeId store) const;

  const Facts &facts_;
  const Program &program_;
  llvm::IntEqClasses classes_;
  ValueGraph<SlotId> graph_;
  std::multimap<CallId, NodeId> results_; ///< The loads of what each call gives back.
};

} // namespace mixtune::analyze
