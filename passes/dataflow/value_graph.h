// The ways that values take through a program. A value passes from an operand to its parent, from a store to its
// storage, and from there to each load. Since a storage is a vertex, the graph has at most two edges for each
// operation.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

enum class Direction : std::uint8_t { forward, backward };

/// An operation or a storage. The other id is `none`.
template <class Storage> struct Vertex {
  Vertex(NodeId node) : node(node) {}
  Vertex(Storage storage) : storage(storage) {}

  [[nodiscard]] bool is_storage() const { return node == none; }

  NodeId node;
  Storage storage;
};

/// `Storage` is the id of what stores write: a model's unit, or the analyzer's class of slots.
template <class Storage> class ValueGraph {
public:
  struct Operation {
    Op op = Op::load;
    NodeId parent;
    Storage storage;
  };

  /// Operands come before their parent.
  ValueGraph(List<Operation, NodeId> operations, std::size_t storages)
      : operations_(std::move(operations)), roots_(operations_.size()), operands_(operations_.size()), loads_(storages),
        stores_(storages) {
    for (const NodeId n : operations_.reversed_ids()) roots_[n] = parent(n) == none ? n : roots_[parent(n)];
    for (const NodeId n : operations_.ids()) {
      if (parent(n) != none) operands_[parent(n)].push_back(n);
      if (operations_[n].op == Op::load) loads_[storage(n)].push_back(n);
      if (operations_[n].op == Op::store) stores_[storage(n)].push_back(n);
    }
  }

  [[nodiscard]] NodeId parent(NodeId n) const { return operations_[n].parent; }
  [[nodiscard]] NodeId root(NodeId n) const { return roots_[n]; }
  [[nodiscard]] Storage storage(NodeId n) const { return operations_[n].storage; }
  [[nodiscard]] const std::vector<NodeId> &operands(NodeId n) const { return operands_[n]; }
  [[nodiscard]] const std::vector<NodeId> &loads(Storage storage) const { return loads_[storage]; }
  [[nodiscard]] const std::vector<NodeId> &stores(Storage storage) const { return stores_[storage]; }

  /// The storage that the node's statement writes, or `none`.
  [[nodiscard]] Storage destination(NodeId n) const {
    return operations_[root(n)].op == Op::store ? storage(root(n)) : Storage();
  }

  [[nodiscard]] std::size_t size() const { return operations_.size() + loads_.size(); }

  /// A number below size(). That of an operation is its id.
  [[nodiscard]] int number(Vertex<Storage> vertex) const {
    return vertex.is_storage() ? static_cast<int>(operations_.size()) + vertex.storage : int{vertex.node};
  }

  template <class Visit> void for_each_next(Vertex<Storage> from, Direction direction, const Visit &visit) const {
    const bool forward = direction == Direction::forward;
    if (from.is_storage()) {
      for (const NodeId n : forward ? loads(from.storage) : stores(from.storage)) visit(n);
    } else if (operations_[from.node].op == (forward ? Op::store : Op::load)) {
      visit(storage(from.node));
    } else if (!forward) {
      for (const NodeId operand : operands(from.node)) visit(operand);
    } else if (parent(from.node) != none) {
      visit(parent(from.node));
    }
  }

private:
  List<Operation, NodeId> operations_;
  List<NodeId, NodeId> roots_;
  List<std::vector<NodeId>, NodeId> operands_;
  List<std::vector<NodeId>, Storage> loads_;
  List<std::vector<NodeId>, Storage> stores_;
};

ValueGraph<UnitId> value_graph(const Model &model);

using Edges = std::vector<std::pair<int, int>>;

/// The strongly connected component of each vertex, numbered so that no edge leads to a lower number.
std::vector<int> find_components(std::size_t vertices, const Edges &edges);

} // namespace mixtune
