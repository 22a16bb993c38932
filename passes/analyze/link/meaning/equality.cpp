// Two values that are equal in the original must be equal in the patched program, so they must round alike: both sides
// of the test, and every variable through which a copy of one value reaches them.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace mixtune::analyze {
namespace {

/// Where the value of one side may have been copied from.
struct Origins {
  std::vector<NodeId> own;              ///< The loads and fixed values in the side's own text.
  std::multimap<SlotId, SlotId> copies; ///< From a class to those that are given copies of it.
  std::set<SlotId> classes;
  std::multimap<double, SlotId> constants; ///< Those that fp32 rounds, with the class that stores each, if one does.
};

class Equalities {
public:
  Equalities(const Facts &facts, Program &program) : facts_(facts), program_(program), flows_(facts, program) {}

  void run() && {
    // Most tests are against 0 or 1, and the origins of their other side may be the whole program.
    const auto is_exact = [&](NodeId side) { return own_nodes(side).empty() && origins(side).constants.empty(); };
    for (const NodeId n : program_.body.operations.ids()) {
      const Node &node = flows_.node(n);
      if (node.op == Op::compare && node.role == Role::equality && std::ranges::none_of(flows_.operands(n), is_exact))
        match(n, origins(flows_.operands(n).front()), origins(flows_.operands(n).back()));
      else if (node.op == Op::store && node.role == Role::equality)
        match(n, origins(flows_.operands(n).front()), origins_of_storage(n));
    }
    match_sentinels();
    match_epsilons();
  }

private:
  /// Adds what the value of `n` is a copy of. `holder` is the class that stores it.
  void trace(NodeId n, SlotId holder, Origins &found, std::vector<SlotId> &unvisited) const {
    const Node &node = flows_.node(n);
    if (is_rounded(node)) found.constants.emplace(std::abs(*node.value), holder);
    if (node.op == Op::cheap)
      for (const NodeId operand : flows_.operands(n)) trace(operand, holder, found, unvisited);
    if (node.op != Op::load) return;
    if (holder != none) found.copies.emplace(flows_.storage(n), holder);
    if (found.classes.insert(flows_.storage(n)).second) unvisited.push_back(flows_.storage(n));
  }

  void trace_stores(Origins &found, std::vector<SlotId> unvisited) const {
    while (!unvisited.empty()) {
      const SlotId storage = unvisited.back();
      unvisited.pop_back();
      for (const NodeId store : flows_.stores_of(storage))
        for (const NodeId operand : flows_.operands(store)) trace(operand, storage, found, unvisited);
    }
  }

  [[nodiscard]] std::vector<NodeId> own_nodes(NodeId side) const {
    std::vector<NodeId> own;
    for (std::vector<NodeId> stack{side}; !stack.empty();) {
      const NodeId n = stack.back();
      stack.pop_back();
      if (flows_.node(n).op == Op::load || flows_.node(n).op == Op::fixed) own.push_back(n);
      stack.insert(stack.end(), flows_.operands(n).begin(), flows_.operands(n).end());
    }
    return own;
  }

  [[nodiscard]] Origins origins(NodeId side) const {
    Origins found{.own = own_nodes(side)};
    std::vector<SlotId> unvisited;
    trace(side, none, found, unvisited);
    trace_stores(found, std::move(unvisited));
    return found;
  }

  [[nodiscard]] Origins origins_of_storage(NodeId store) const {
    Origins found{.own = {store}, .classes = {flows_.storage(store)}};
    trace_stores(found, {flows_.storage(store)});
    return found;
  }

  /// A value that has only one way to go rounds alike for both sides. These are the classes where its ways part.
  static std::set<SlotId> past_first_fork(SlotId holder, const Origins &side, const Origins &other) {
    for (std::set<SlotId> passed{holder};;) {
      std::set<SlotId> next;
      for (const Origins *each : {&side, &other})
        for (auto [copy, end] = each->copies.equal_range(holder); copy != end; ++copy)
          if (copy->second != holder) next.insert(copy->second);
      if (next.size() != 1 || !passed.insert(*next.begin()).second) return next;
      holder = *next.begin();
    }
  }

  /// The classes that stand between the sources which both sides share and this side.
  static std::set<SlotId> on_the_way(const Origins &side, const Origins &other) {
    std::vector<SlotId> stack;
    for (const auto &[value, holder] : side.constants) {
      const auto [first, end] = other.constants.equal_range(value);
      if (holder == none || first == end) continue;
      if (std::any_of(first, end, [&](const auto &each) { return each.second != holder; }))
        stack.push_back(holder);
      else
        llvm::append_range(stack, past_first_fork(holder, side, other));
    }
    for (const auto &[source, holder] : side.copies)
      if (other.classes.contains(source) && !other.classes.contains(holder)) stack.push_back(holder);
    std::set<SlotId> found;
    while (!stack.empty()) {
      const SlotId storage = stack.back();
      stack.pop_back();
      if (!found.insert(storage).second) continue;
      for (auto [copy, end] = side.copies.equal_range(storage); copy != end; ++copy) stack.push_back(copy->second);
    }
    return found;
  }

  void match(NodeId test, const Origins &left, const Origins &right) {
    const Place &place = flows_.node(test).place;
    // An expression that is tested against 0 or 1 has nothing to round alike with.
    const bool one_sided = left.own.empty() || right.own.empty();
    if (one_sided && (left.own.empty() ? left : right).constants.empty()) return;
    std::vector<SlotId> alike;
    bool fixed = false;
    for (const Origins *side : {&left, &right}) {
      for (const NodeId n : side->own) {
        if (flows_.node(n).op == Op::fixed)
          fixed = true;
        else
          alike.push_back(flows_.operation(n).slot);
      }
      const std::set<SlotId> between = on_the_way(*side, side == &left ? right : left);
      alike.insert(alike.end(), between.begin(), between.end());
    }
    // A literal whose text cannot be edited stays wide, and so must what it is compared with.
    for (const NodeId operand : flows_.operands(test))
      fixed |= flows_.node(operand).rigid && is_rounded(flows_.node(operand));
    tie_all(alike, place);
    if (fixed && !alike.empty())
      program_.pin(alike.front(),
                   {"it must match a value whose format cannot change, in a comparison", place, PinKind::precaution});
  }

  /// What has different formats already was never expected to round alike.
  void tie_all(const std::vector<SlotId> &slots, const Place &place) {
    std::map<Format, SlotId> first;
    for (const SlotId slot : slots)
      if (const Format format = format_of(slot); format != Format::follow)
        program_.tie(slot, first.try_emplace(format, slot).first->second, TieReason::equality, place);
  }

  /// A class may be represented by a slot without a format, but each of its accesses has one.
  [[nodiscard]] Format format_of(SlotId slot) const {
    if (const Format own = facts_.slots[program_.base[slot]].format; own != Format::follow) return own;
    return flows_.stores_of(slot).empty() ? Format::follow : flows_.node(flows_.stores_of(slot).front()).original;
  }

  /// DBL_MAX marks an empty cell, and `<` then tests for that mark. It becomes FLT_MAX, so the other side must follow.
  void match_sentinels() {
    std::vector<NodeId> marks = program_.body.operations.ids();
    std::erase_if(marks, [&](NodeId n) {
      const std::optional<double> &value = flows_.node(n).value;
      return !value || std::abs(*value) < FLT_MAX;
    });
    std::map<NodeId, std::set<NodeId>> marked_sides;
    for (const auto &[holder, source] : flows_.copies_of(marks)) {
      NodeId side = holder;
      const NodeId test = flows_.root(holder);
      while (side != test && flows_.node(side).parent != test) side = flows_.node(side).parent;
      if (flows_.node(test).op == Op::compare) marked_sides[test].insert(side);
    }
    for (const auto &[test, sides] : marked_sides)
      if (sides.size() == 2) match(test, origins(*sides.begin()), origins(*sides.rbegin()));
  }

  /// A variable that stores DBL_EPSILON gets FLT_EPSILON when it narrows, which suits only numbers that narrow too.
  void match_epsilons() {
    std::vector<NodeId> stored;
    for (const NodeId n : program_.body.operations.ids()) {
      const NodeId root = flows_.root(n);
      if (flows_.operation(n).hazard == Hazard::limit && flows_.node(n).value.value_or(1) < 1 &&
          flows_.node(n).value > 0 && flows_.node(root).op == Op::store && own_nodes(root).empty())
        stored.push_back(flows_.operands(root).front());
    }
    // Two of them may reach one helper, and each must follow it.
    for (const NodeId epsilon : stored) match_epsilon(epsilon);
  }

  void match_epsilon(NodeId epsilon) {
    for (const auto &[holder, source] : flows_.copies_of({epsilon})) {
      if (holder == source) continue;
      const NodeId root = flows_.root(holder);
      std::vector<SlotId> alike{flows_.operation(flows_.root(source)).slot};
      for (const NodeId n : own_nodes(root))
        if (flows_.node(n).op == Op::load) alike.push_back(flows_.operation(n).slot);
      tie_all(alike, flows_.node(root).place);
    }
  }

  const Facts &facts_;
  Program &program_;
  ValueFlows flows_;
};

} // namespace

void tie_equalities(const Facts &facts, Program &program) { Equalities(facts, program).run(); }

} // namespace mixtune::analyze
