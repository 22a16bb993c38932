// A model's statements, as the analyses of scales and offsets read them.
#pragma once

#include "passes/model/weights.h"

#include <span>

namespace mixtune {

class Statements {
public:
  /// `model` must outlive this.
  explicit Statements(const Model &model);

  const Model &model;

  /// By root. Operands come before their parents.
  [[nodiscard]] const std::map<NodeId, std::vector<NodeId>> &trees() const { return trees_; }
  [[nodiscard]] std::span<const NodeId> operands(NodeId n) const { return operands_[n]; }

  /// The leader that a node loads, stores or works on, or `none`.
  [[nodiscard]] UnitId unit(NodeId n) const;

  /// The roots of the statements that name a leader.
  [[nodiscard]] std::span<const NodeId> naming(UnitId unit) const { return naming_[unit]; }

  /// Whether a frame may hold this leader.
  [[nodiscard]] bool can_shift(UnitId unit) const { return can_shift_[unit]; }
  [[nodiscard]] bool is_zeroed(UnitId unit) const { return zeroed_[unit]; }
  [[nodiscard]] bool is_buffer(UnitId unit) const;

  /// Whether it adds, compares or picks among its operands, which must therefore be of one kind.
  [[nodiscard]] bool matches_operands(NodeId n) const;

  /// Whether it is a constant that a patch can convert.
  [[nodiscard]] bool is_adaptable(NodeId n) const;

  /// Whether it is the old value in a compound assignment.
  [[nodiscard]] bool is_updated(NodeId n) const;

  /// Whether a patch can put an operator beside its text.
  [[nodiscard]] bool has_text(NodeId n) const;

  /// Whether a patch can make the statement compute in fp64, whatever the formats of its operands.
  [[nodiscard]] bool can_be_wide(NodeId root) const;

  /// Whether a library's work only moves the numbers of its unit.
  [[nodiscard]] bool only_moves(NodeId n) const;

private:
  std::map<NodeId, std::vector<NodeId>> trees_;
  std::vector<std::vector<NodeId>> operands_;
  std::vector<std::vector<NodeId>> naming_;
  std::vector<bool> can_shift_;
  std::vector<bool> zeroed_;
};

/// How often a statement must run for a conversion in it to matter.
double least_hot_count(const Model &model, const Weights &weights);

} // namespace mixtune
