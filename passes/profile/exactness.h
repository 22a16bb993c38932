// Where the emulator gives the very bits of a patch. That is found from what its pass met in the compiler's code: an
// operation that the compiler has folded away, or spread over several instructions, is not rounded as a patch's is.
#pragma once

#include "passes/dataflow/hazards/hazard.h"
#include "passes/profile/emulation_plan.h"

namespace mixtune {

class Exactness {
public:
  /// `matches` is the answer of the pass, which was given `plan`. That must outlive this. Code that did not run by
  /// `weights` does not matter.
  Exactness(const EmulationPlan &plan, const std::string &matches, const Weights &weights);

  /// The nodes whose emulation in these formats is not exact.
  [[nodiscard]] std::vector<NodeId> inexact_nodes(const Formats &formats) const;

  /// The vector without those changes. Nothing if they cannot be taken out.
  [[nodiscard]] std::optional<Vector> exact_share(Vector vector) const;

private:
  using Entries = EmulationPlan::Entries;

  /// The operation that gets the node's value as it is, past choices and changes of sign. `none` for a root.
  [[nodiscard]] NodeId consumer(NodeId node) const;
  [[nodiscard]] bool is_exact(NodeId node, const Formats &formats) const;
  void add_ambiguous_entries(const Formats &formats, std::vector<NodeId> &inexact) const;
  void add(NodeId node, Part &part) const;

  const EmulationPlan &plan_;
  const Model &model_;
  std::vector<bool> ran_;             ///< By node.
  std::vector<bool> seen_;            ///< By node: its place has as many instructions as nodes.
  std::vector<bool> spread_;          ///< By node: it has more, as a complex number does.
  std::vector<bool> lazy_;            ///< By node: a constant whose text stays when it narrows.
  std::set<const Entries *> rowless_; ///< Those whose function may not be told which of its copies it is.
};

} // namespace mixtune
