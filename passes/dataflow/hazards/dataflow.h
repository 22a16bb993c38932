// Where each value comes from and where it goes, among the operations that ran, with the sizes that were measured.
// Any store to a unit is taken to reach every load of it.
#pragma once

#include "passes/dataflow/hazards/hazard.h"

#include <functional>

namespace mixtune {

/// The first whole number after which fp32 has gaps, and the reciprocal of its rounding error.
constexpr double fp32_resolution = 0x1p24;

class Dataflow {
public:
  using Nodes = std::vector<NodeId>;
  using Test = std::function<bool(NodeId)>;

  Dataflow(const Model &model, const Weights &weights);

  const Model &model;
  const Weights &weights;

  /// The nodes that ran, operands first.
  [[nodiscard]] const Nodes &executed() const { return executed_; }

  [[nodiscard]] const Node &node(NodeId n) const { return model.nodes[n]; }
  [[nodiscard]] double count(NodeId n) const { return weights.nodes[n].count; }
  [[nodiscard]] NodeId root(NodeId n) const { return roots_[n]; }
  [[nodiscard]] const Nodes &operands(NodeId n) const { return operands_[n]; }
  [[nodiscard]] const Nodes &loads(UnitId unit) const { return loads_[unit]; }
  [[nodiscard]] const Nodes &stores(UnitId unit) const { return stores_[unit]; }

  [[nodiscard]] const ValueRange &values(NodeId n) const { return values_[n]; }
  [[nodiscard]] double size(NodeId n) const { return values_[n].mean; }

  /// It had one magnitude throughout the run.
  [[nodiscard]] bool is_steady(NodeId n) const;
  [[nodiscard]] bool is_whole(NodeId n) const;

  /// A floating-point number that the program reads has a part in it.
  [[nodiscard]] bool depends_on_input(NodeId n) const { return from_input_[n]; }

  /// A parameter of the run, such as a step, an origin or a tolerance: steady, and made from the input.
  [[nodiscard]] bool is_setting(NodeId n) const { return from_input_[n] && is_steady(n) && !reads_buffer(n); }

  /// Something other than the program's own statements fills it: scanf or fread, say.
  [[nodiscard]] bool is_read_in(UnitId unit) const { return read_in_[unit]; }

  [[nodiscard]] bool reads_buffer(NodeId n) const { return node(n).op == Op::load && is_buffer(node(n).unit); }
  [[nodiscard]] bool is_buffer(UnitId unit) const { return buffers_[unit]; }

  /// It passes a value on with all its digits: a load, a store, a change of sign or a choice.
  [[nodiscard]] bool is_copy(NodeId n) const;
  [[nodiscard]] bool is_call(NodeId n, std::initializer_list<std::string_view> names) const;
  [[nodiscard]] bool is_subtraction(NodeId n) const { return node(n).role == Role::subtraction; }
  [[nodiscard]] bool is_divisor(NodeId n) const;

  /// The other operand of the node's parent, or the node itself if there is none.
  [[nodiscard]] NodeId sibling(NodeId n) const;

  /// The node and all below it in its statement.
  [[nodiscard]] Nodes tree(NodeId n) const;

  /// The node and those that its value is made from, nearest first. The walk goes on only from those that `passes`.
  [[nodiscard]] Nodes upstream(NodeId n, const Test &passes) const;

  /// upstream() as far as the first buffers.
  [[nodiscard]] Nodes upstream_scalars(NodeId n) const;

  /// The node and those that its value goes into, nearest first. The walk goes on only from the node itself and from
  /// those that `passes`.
  [[nodiscard]] Nodes downstream(NodeId n, const Test &passes) const;

  /// Marks each node that `inherits` from a marked operand, and each load of a unit to which a marked node is stored.
  void propagate(std::vector<bool> &marks, const std::function<bool(NodeId operand)> &inherits) const;

  [[nodiscard]] Part part_of(std::span<const NodeId> nodes) const;

  /// "'salt'", "the result of f()", or "a value" for what is no variable.
  [[nodiscard]] std::string name(NodeId n) const;

private:
  void find_values();
  void find_input();

  Nodes executed_;
  Nodes roots_;
  std::vector<Nodes> operands_;
  std::vector<Nodes> loads_;
  std::vector<Nodes> stores_;
  std::vector<ValueRange> values_;
  std::vector<bool> buffers_;
  std::vector<bool> read_in_;
  std::vector<bool> from_input_;
};

/// A statement such as `sum += term`, or `next[i] = now[i] + term` where the two arrays are tied.
struct Accumulation {
  NodeId store;
  NodeId old_value;          ///< The load of the sum.
  Dataflow::Nodes additions; ///< From that load up to the store.
  Dataflow::Nodes terms;
  bool in_place = true;
};

std::vector<Accumulation> list_accumulations(const Dataflow &flow);

/// Whether a term is computed from the sum. As in a relaxation, it then also corrects the sum's errors.
bool has_feedback(const Dataflow &flow, const Accumulation &sum);

/// Two digits, without an exponent below a million: "1.9", "650", "1.2e+08".
std::string roughly(double number);

/// Whether the node is a library's random number.
bool is_random_draw(const Node &node);

} // namespace mixtune
