// Where each value comes from and where it goes, among the operations that ran, with the sizes that were measured.
// Any store to a unit is taken to reach every load of it.
//
// A slice costs as much as it holds, and may hold the whole program. So a family decides with the queries that answer
// for all nodes at once, and takes slices only to make the parts of the hazards that it has found.
#pragma once

#include "passes/dataflow/hazards/hazard.h"
#include "passes/dataflow/solver.h"

#include <functional>

namespace mixtune {

/// The first whole number after which fp32 has gaps, and the reciprocal of its rounding error.
constexpr double fp32_resolution = 0x1p24;

/// The units and operations in the parts of all hazards together. These take about 1.5 GB.
constexpr std::size_t most_in_parts = 30'000'000;

class Dataflow {
public:
  using Nodes = std::vector<NodeId>;
  using Test = std::function<bool(NodeId)>;

  Dataflow(const Model &model, const Weights &weights, std::size_t room_in_parts = most_in_parts);

  const Model &model;
  const Weights &weights;

  /// The nodes that ran, operands first.
  [[nodiscard]] const Nodes &executed() const { return executed_; }

  /// The compiler works out the initialiser of a global, so no profile counts it.
  [[nodiscard]] bool ran(NodeId n) const { return count(n) != 0 || node(n).instance == none; }

  [[nodiscard]] const Node &node(NodeId n) const { return model.nodes[n]; }
  [[nodiscard]] double count(NodeId n) const { return weights.nodes[n].count; }
  [[nodiscard]] NodeId root(NodeId n) const { return graph_.root(n); }
  [[nodiscard]] const Nodes &operands(NodeId n) const { return graph_.operands(n); }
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

  /// The nodes and those that their values are made from, nearest first. The walk goes on only from those that
  /// `passes`.
  [[nodiscard]] Nodes upstream(const Nodes &starts, const Test &passes) const;

  /// upstream() as far as the first buffers.
  [[nodiscard]] Nodes upstream_scalars(const Nodes &starts) const;

  /// The nodes and those that their values go into, nearest first. The walk goes on only from the nodes themselves and
  /// from those that `passes`.
  [[nodiscard]] Nodes downstream(const Nodes &starts, const Test &passes) const;

  /// By node: the nearest in its upstream() that is `wanted`, or `none`.
  [[nodiscard]] Nodes nearest_upstream(const Test &wanted, const Test &passes) const;

  /// By node: the one in its upstream() with the largest `measure` above zero, or `none`.
  [[nodiscard]] Nodes largest_upstream(const std::function<double(NodeId)> &measure, const Test &passes) const;

  /// By node: whether any in its upstream(), or in its downstream(), is `wanted`.
  [[nodiscard]] std::vector<bool> any_upstream(const Test &wanted, const Test &passes) const;
  [[nodiscard]] std::vector<bool> any_downstream(const Test &wanted, const Test &passes) const;

  /// By node: a number that two nodes share if each is in the upstream() of the other.
  [[nodiscard]] std::vector<int> find_cycles(const Test &passes) const;

  /// By node: whether it is one of these.
  [[nodiscard]] std::vector<bool> as_marks(const Nodes &nodes) const;

  /// The test of upstream_scalars().
  [[nodiscard]] Test until_buffers() const {
    return [this](NodeId n) { return !reads_buffer(n); };
  }

  /// Follows up to 64 things at once, each as a bit. None enters a buffer, or a node that is not `within`.
  [[nodiscard]] Solver<std::uint64_t> trace_scalars(Direction direction, const std::vector<bool> &within) const;

  /// Spreads a mark to each node that `inherits` it from an operand, and to each load of a unit that it is stored to.
  [[nodiscard]] Solver<bool> marker(Test inherits) const;

  /// The same from the nodes that are marked already.
  void propagate(std::vector<bool> &marks, const Test &inherits) const;

  /// Spreads a mark to all that ran and that a marked value is made from.
  [[nodiscard]] Solver<bool> backward_marker() const;

  /// Throws Error once all parts together are too large to be held.
  [[nodiscard]] Part part_of(std::span<const NodeId> nodes) const;

  /// "'salt'", "the result of f()", or "a value" for what is no variable.
  [[nodiscard]] std::string name(NodeId n) const;

private:
  [[nodiscard]] bool is_upstream(Vertex<UnitId> from, Vertex<UnitId> to, const Test &passes) const;
  [[nodiscard]] Solver<NodeId> spread_sources(const Test &passes) const;
  [[nodiscard]] Nodes sources_in(const Solver<NodeId> &solver) const;
  void find_values();
  void find_input();

  ValueGraph<UnitId> graph_;
  mutable std::size_t room_in_parts_;
  Nodes executed_;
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

/// The stores of those sums of which a term is computed from the sum. As in a relaxation, such a term also corrects the
/// sum's errors.
std::set<NodeId> find_feedback(const Dataflow &flow, std::span<const Accumulation> sums);

/// Calls `visit` for 64 of the things at a time, which is as many as trace_scalars() can follow.
template <class Thing, class Visit> void for_each_batch(const std::vector<Thing> &things, const Visit &visit) {
  constexpr std::size_t bits = 64;
  for (std::size_t first = 0; first < things.size(); first += bits)
    visit(std::span(things).subspan(first, std::min(bits, things.size() - first)));
}

constexpr std::uint64_t bit(std::size_t position) { return std::uint64_t{1} << position; }

/// Two digits, without an exponent below a million: "1.9", "650", "1.2e+08".
std::string roughly(double number);

/// Whether the node is a library's random number.
bool is_random_draw(const Node &node);

} // namespace mixtune
