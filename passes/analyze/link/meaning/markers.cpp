// Those who read a file test its values for equality with a marker, such as netCDF's _FillValue. A marker that has been
// through a float is another number, so whatever carries one into a file of doubles stays wide.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

/// Where the value of one marker comes from.
struct MarkerOrigin {
  std::set<SlotId> holders;   ///< The classes that it passes through on its way to the library.
  std::set<double> constants; ///< Those that fp32 rounds, without their signs.
  bool unknown = false;       ///< It may be read or computed.
  bool of_data = false;       ///< It may be one of the data, as their maximum is.

  [[nodiscard]] bool can_move() const { return unknown || !constants.empty(); }
};

class Markers {
public:
  Markers(const Facts &facts, Program &program) : facts_(facts), program_(program), flows_(facts, program) {
    std::vector<SlotId> written;
    for (const RoleFact &fact : program.body.roles) {
      if (fact.role == NumberRole::written) written.push_back(flows_.class_of(fact.slot));
      if (fact.role == NumberRole::read) read_.insert(flows_.class_of(fact.slot));
    }
    written_ = copied_into(std::move(written));
  }

  void run() && {
    std::set<SlotId> done;
    for (const RoleFact &fact : program_.body.roles) {
      if (fact.role != NumberRole::marker && (fact.role != NumberRole::attribute || !facts_.names_marker)) continue;
      const SlotId storage = fact.slot == none ? none : flows_.class_of(fact.slot);
      if (!done.insert(storage).second) continue;
      const MarkerOrigin origin = storage == none ? MarkerOrigin{.unknown = true} : origin_of(storage);
      const bool certain = fact.role == NumberRole::marker && !origin.constants.empty() && !origin.of_data;
      const Pin pin{fmt::format("it carries a marker of {}() into a file, and fp32 {} hold that exactly", fact.routine,
                                certain ? "cannot" : "may not"),
                    fact.place, certain ? PinKind::necessary : PinKind::precaution,
                    "use a constant marker that fp32 holds, such as -9999, or put it only into a copy for the file"};
      if ((origin.can_move() || origin.of_data) && !read_.contains(storage))
        for (const SlotId holder : origin.holders) program_.pin(holder, pin);
      if (origin.can_move()) follow(fact, origin, pin);
    }
  }

private:
  /// The classes, and all whose values may be copied into them.
  [[nodiscard]] std::set<SlotId> copied_into(std::vector<SlotId> stack) const {
    std::set<SlotId> found;
    while (!stack.empty()) {
      const SlotId storage = stack.back();
      stack.pop_back();
      if (!found.insert(storage).second) continue;
      for (const NodeId store : flows_.stores_of(storage))
        for (const NodeId n : flows_.copied_by(store))
          if (is_wide_load(n)) stack.push_back(flows_.storage(n));
    }
    return found;
  }

  [[nodiscard]] bool is_wide_load(NodeId n) const {
    return flows_.node(n).op == Op::load && flows_.node(n).original == Format::fp64;
  }

  /// Whether a loop computes what it holds.
  [[nodiscard]] bool holds_data(SlotId storage) const {
    return std::ranges::any_of(flows_.stores_of(storage), [&](NodeId store) {
      return flows_.node(store).loop != none &&
             std::ranges::any_of(flows_.copied_by(store), [&](NodeId n) { return flows_.node(n).op >= Op::add; });
    });
  }

  [[nodiscard]] MarkerOrigin origin_of(SlotId marker) const {
    MarkerOrigin origin;
    for (std::vector<SlotId> stack{marker}; !stack.empty();) {
      const SlotId storage = stack.back();
      stack.pop_back();
      if (!origin.holders.insert(storage).second) continue;
      origin.unknown |= flows_.stores_of(storage).empty() || read_.contains(storage);
      for (const NodeId store : flows_.stores_of(storage))
        for (const NodeId n : flows_.copied_by(store)) {
          const Node &node = flows_.node(n);
          if (node.original != Format::fp64) continue;
          if (is_rounded(node))
            origin.constants.insert(std::abs(*node.value));
          else if (node.op != Op::load)
            origin.unknown |= node.op != Op::constant;
          else if (holds_data(flows_.storage(n)))
            origin.of_data = true;
          else
            stack.push_back(flows_.storage(n));
        }
    }
    return origin;
  }

  /// The marker's own constants and variables, wherever they are read.
  [[nodiscard]] std::vector<NodeId> mentions_of(const MarkerOrigin &origin) const {
    std::vector<NodeId> found = program_.body.operations.ids();
    std::erase_if(found, [&](NodeId n) {
      const std::optional<double> &value = flows_.node(n).value;
      return value ? !origin.constants.contains(std::abs(*value))
                   : !is_wide_load(n) || !origin.holders.contains(flows_.storage(n));
    });
    return found;
  }

  /// The stores that may write the marker. What is read from a file may have it in it already. With `masks`, so may the
  /// result of arithmetic on the marker itself, as in `land * 1e20 + sea * u`.
  [[nodiscard]] std::set<NodeId> stores_of_marker(const std::vector<NodeId> &mentions, bool masks) const {
    std::vector<NodeId> sources = mentions;
    for (const NodeId n : mentions)
      if (masks && flows_.root(n) != n) sources.push_back(flows_.operands(flows_.root(n)).front());
    for (const SlotId storage : read_) llvm::append_range(sources, flows_.loads_of(storage));
    std::set<NodeId> stores;
    for (const auto &[copy, source] : flows_.copies_of(sources))
      if (const NodeId root = flows_.past_copies(copy); flows_.node(root).op == Op::store) stores.insert(root);
    return stores;
  }

  void follow(const RoleFact &fact, const MarkerOrigin &origin, const Pin &pin) {
    const std::vector<NodeId> mentions = mentions_of(origin);
    const std::set<NodeId> stores = stores_of_marker(mentions, fact.role == NumberRole::marker && !origin.of_data);
    std::set<SlotId> carriers = read_;
    carriers.insert(origin.holders.begin(), origin.holders.end());
    const auto matters = [&](NodeId store) {
      return written_.contains(flows_.storage(store)) || origin.holders.contains(flows_.storage(store));
    };
    for (const NodeId store : stores) {
      carriers.insert(flows_.storage(store));
      if (matters(store)) program_.pin(flows_.operation(store).compute, pin);
    }
    for (const SlotId carrier : carriers)
      if (written_.contains(carrier)) program_.pin(carrier, pin);
    // In `out[i] = land ? 1e20 : u[i]`, the literal would follow `u` unless it were held.
    for (const NodeId n : mentions) {
      if (!flows_.node(n).value || !stores.contains(flows_.root(n)) || !matters(flows_.root(n))) continue;
      program_.body.operations[n].node.rigid = true;
      program_.pin(flows_.operation(n).matched, pin);
    }
    tie_tests(origin, carriers, fact.place);
  }

  /// The program's own test, such as `a[i] < fill`, holds as long as the marker is rounded alike on both sides.
  void tie_tests(const MarkerOrigin &origin, const std::set<SlotId> &carriers, const Place &place) {
    for (const SlotId holder : origin.holders)
      for (const NodeId load : flows_.loads_of(holder)) {
        const NodeId test = flows_.past_copies(load);
        if (flows_.node(test).op != Op::compare || !is_wide_load(load)) continue;
        std::vector<SlotId> tested;
        for (const NodeId side : flows_.operands(test))
          for (const NodeId n : flows_.copied_by(side))
            if (is_wide_load(n)) tested.push_back(flows_.storage(n));
        for (const SlotId storage : copied_into(std::move(tested)))
          if (carriers.contains(storage)) program_.tie(storage, holder, TieReason::equality, place);
      }
  }

  const Facts &facts_;
  Program &program_;
  ValueFlows flows_;
  std::set<SlotId> read_;    ///< The classes that a library fills from a file.
  std::set<SlotId> written_; ///< Those whose values may be copied into one.
};

} // namespace

void keep_markers(const Facts &facts, Program &program) {
  if (program.has_role(NumberRole::marker) || (facts.names_marker && program.has_role(NumberRole::attribute)))
    Markers(facts, program).run();
}

} // namespace mixtune::analyze
