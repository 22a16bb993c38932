// The one solver over the value graph. An analysis is a type of state and a transfer function.
//
// `State{}` says that nothing has arrived. `join(state, arriving)` adds to a state, and returns the part that was new.
// Only that part is passed on, so a vertex is visited at most once for each time that its state grows.
#pragma once

#include "passes/dataflow/value_graph.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <queue>
#include <unordered_map>
#include <utility>

namespace mixtune {

/// Whether anything arrives.
inline bool join(bool &state, bool arriving) { return arriving && !std::exchange(state, true); }

/// The largest number that arrives.
inline double join(double &state, double arriving) { return arriving > state ? state = arriving : 0; }

/// Which of 64 things arrive.
inline std::uint64_t join(std::uint64_t &state, std::uint64_t arriving) {
  return arriving & ~std::exchange(state, state | arriving);
}

/// The first id that arrives.
template <class Tag> Id<Tag> join(Id<Tag> &state, Id<Tag> arriving) {
  return state == none ? state = arriving : Id<Tag>();
}

/// Each key that arrives, with its first value.
template <class Key, class Value>
std::map<Key, Value> join(std::map<Key, Value> &state, std::map<Key, Value> arriving) {
  std::erase_if(arriving, [&](const auto &entry) { return !state.insert(entry).second; });
  return arriving;
}

/// The solver sweeps over the vertices whose states have grown, in one of these orders.
enum class Order : std::uint8_t {
  nearest_first, ///< As operations were first reached. A storage is no step of its own.
  program,       ///< As operations stand in the program, which lets states merge before they go on.
  by_storage,    ///< As storages were first reached. A whole statement is one step.
};

struct Schedule {
  Direction direction = Direction::forward;
  Order order = Order::nearest_first;
  /// For a state that would grow forever around a cycle. A single sweep in either order of first reach still comes to
  /// every vertex that can be reached.
  int sweeps = std::numeric_limits<int>::max();
};

/// Time and memory are in proportion to what is reached, so a small slice of a large program is cheap.
template <class State, class Storage = UnitId> class Solver {
public:
  /// What arrives at `to` if `state` has arrived at its neighbour `from`. It may call add() to reach any other vertex.
  using Transfer = std::function<State(Vertex<Storage> from, Vertex<Storage> to, const State &state)>;

  /// `graph` must outlive the solver.
  Solver(const ValueGraph<Storage> &graph, Schedule schedule, Transfer transfer)
      : graph_(graph), schedule_(schedule), transfer_(std::move(transfer)) {}

  void add(Vertex<Storage> vertex, State arriving) {
    if (arriving == State{}) return;
    const auto [known, is_new] = positions_.try_emplace(graph_.number(vertex), static_cast<int>(entries_.size()));
    if (is_new) entries_.push_back({vertex});
    Entry &entry = entries_[known->second];
    State fresh = join(entry.state, std::move(arriving));
    if (fresh == State{}) return;
    const bool is_waiting = entry.unsent != State{};
    join(entry.unsent, std::move(fresh));
    if (!is_waiting) enqueue(known->second);
  }

  /// Passes on what was added until no state grows. More may be added afterwards.
  void run() {
    while (!at_once_.empty() || !queue_.empty()) {
      int position = none;
      if (at_once_.empty()) {
        std::tie(sweep_, rank_, position) = queue_.top();
        queue_.pop();
      } else {
        position = at_once_.back();
        at_once_.pop_back();
      }
      visit(position);
    }
    sweep_ = 0;
    rank_ = before_all;
  }

  [[nodiscard]] State at(Vertex<Storage> vertex) const {
    const auto known = positions_.find(graph_.number(vertex));
    return known == positions_.end() ? State{} : entries_[known->second].state;
  }

  /// The operations at which anything has arrived, in the order in which it first did.
  [[nodiscard]] std::vector<NodeId> reached() const {
    std::vector<NodeId> nodes;
    for (const Entry &entry : entries_)
      if (!entry.vertex.is_storage()) nodes.push_back(entry.vertex.node);
    return nodes;
  }

private:
  struct Entry {
    Vertex<Storage> vertex;
    State state{};
    State unsent{}; ///< What the neighbours have not seen yet.
  };
  using Turn = std::tuple<int, int, int>; ///< A sweep, a rank in it, and a position in `entries_`.

  static constexpr int before_all = std::numeric_limits<int>::min();

  void enqueue(int position) {
    const Vertex<Storage> vertex = entries_[position].vertex;
    if (vertex.is_storage() != (schedule_.order == Order::by_storage)) return at_once_.push_back(position);
    int rank = position;
    if (schedule_.order == Order::program)
      rank = schedule_.direction == Direction::forward ? int{vertex.node} : -vertex.node;
    const int sweep = rank > rank_ ? sweep_ : sweep_ + 1;
    if (sweep < schedule_.sweeps) queue_.emplace(sweep, rank, position);
  }

  void visit(int position) {
    const Vertex<Storage> from = entries_[position].vertex;
    const State unsent = std::exchange(entries_[position].unsent, State{});
    const auto earlier = std::ssize(at_once_);
    graph_.for_each_next(from, schedule_.direction, [&](Vertex<Storage> to) { add(to, transfer_(from, to, unsent)); });
    // The first neighbour goes first.
    std::reverse(at_once_.begin() + earlier, at_once_.end());
  }

  const ValueGraph<Storage> &graph_;
  Schedule schedule_;
  Transfer transfer_;
  std::vector<Entry> entries_;
  std::unordered_map<int, int> positions_; ///< By the graph's numbers.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> queue_;
  std::vector<int> at_once_; ///< The vertices that are no steps of their own.
  int sweep_ = 0;
  int rank_ = before_all;
};

} // namespace mixtune
