// A double whose bytes are also used as another type may hold no number, but a swapped value or an id. One rounding
// destroys that, so what copies it on its way from one such use to the next stays wide.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"
#include "passes/analyze/link/views.h"

namespace mixtune::analyze {
namespace {

/// Classes of slots, each with the place of the use of bits that it is connected to.
using Carriers = std::map<SlotId, Place>;

/// The library's functions that give a double with the bits of integers.
bool is_made_from_bits(const Node &node) {
  return node.op == Op::fixed &&
         llvm::is_contained({"bit_cast", "__longlong_as_double", "__hiloint2double"}, node.name);
}

class BitCarriers {
public:
  BitCarriers(const Facts &facts, Program &program) : facts_(facts), program_(program), flows_(facts, program) {}

  void run() && {
    find_ends();
    if (reinterpreted_.empty() && made_.empty()) return;
    find_copies();
    Carriers sources = reinterpreted_;
    sources.insert(made_.begin(), made_.end());
    const Carriers after_bits = spread(sources, copied_to_);
    const Carriers after_outside = spread(outside_, copied_to_);
    const Carriers before_bits = spread(reinterpreted_, copied_from_);
    const Carriers before_exact_use = spread(exact_uses_, copied_from_);
    const Carriers before_arithmetic = spread(computed_with_, copied_from_);
    // What is only ever computed with is a number, however it was made.
    for (const auto &[storage, place] : after_bits)
      if (before_bits.contains(storage) || before_exact_use.contains(storage) || !before_arithmetic.contains(storage))
        pin(storage, place);
    for (const auto &[storage, place] : before_bits)
      if (after_outside.contains(storage) && !after_bits.contains(storage)) pin(storage, place);
  }

private:
  using Edges = std::multimap<SlotId, SlotId>;

  /// Where bits can enter or leave the program's numbers.
  void find_ends() {
    for (const auto &[storage, uses] : find_uses(facts_, program_)) {
      if (uses.foreign == nullptr) continue;
      if (uses.is_numeric()) reinterpreted_.emplace(storage, uses.foreign->pin.place);
      for (const auto &[record, view] : uses.records)
        for (const SlotId field : facts_.records[record].fields)
          reinterpreted_.emplace(program_.find(field), uses.foreign->pin.place);
    }
    for (const NodeId n : program_.body.operations.ids())
      if (is_made_from_bits(flows_.node(n)) && flows_.node(flows_.past_copies(n)).op == Op::store)
        made_.emplace(flows_.storage(flows_.past_copies(n)), flows_.node(n).place);
    const auto add_outside = [&](SlotId slot) {
      if (slot != none) outside_.emplace(program_.find(slot), Place());
    };
    for (const SlotPin &pin : program_.body.pins)
      if (pin.pin.kind != PinKind::precaution && !reinterpreted_.contains(program_.find(pin.slot)))
        add_outside(pin.slot);
    for (const RoleFact &fact : program_.body.roles)
      if (fact.role == NumberRole::read || fact.role == NumberRole::written) add_outside(fact.slot);
    // These convert numbers or structs for a file.
    for (const SiteFact &site : program_.body.sites)
      if (site.is<site::FileCall, site::FixedRecordSize>()) add_outside(id_in<SlotId>(site.subject));
    exact_uses_ = outside_;
  }

  void find_copies() {
    for (const NodeId n : program_.body.operations.ids()) {
      if (flows_.node(n).op != Op::load || flows_.node(n).original != Format::fp64) continue;
      const NodeId use = flows_.past_copies(n);
      const Node &node = flows_.node(use);
      if (node.role == Role::equality) exact_uses_.emplace(flows_.storage(n), node.place);
      if (node.op == Op::store && node.original == Format::fp64) {
        copied_to_.emplace(flows_.storage(n), flows_.storage(use));
        copied_from_.emplace(flows_.storage(use), flows_.storage(n));
      } else if (node.op != Op::sink && node.op != Op::compare && use != n) {
        computed_with_.emplace(flows_.storage(n), node.place);
      }
    }
  }

  /// The classes, and all that the edges lead to from them.
  static Carriers spread(Carriers found, const Edges &edges) {
    for (std::vector<std::pair<SlotId, Place>> stack(found.begin(), found.end()); !stack.empty();) {
      const auto [storage, place] = stack.back();
      stack.pop_back();
      for (auto [edge, end] = edges.equal_range(storage); edge != end; ++edge)
        if (found.emplace(edge->second, place).second) stack.emplace_back(edge->second, place);
    }
    return found;
  }

  void pin(SlotId storage, const Place &place) {
    if (!reinterpreted_.contains(storage))
      program_.pin(storage, {"it may carry bits that are used as another type, which rounding would destroy", place,
                             PinKind::precaution, "keep those bits in an integer"});
  }

  const Facts &facts_;
  Program &program_;
  ValueFlows flows_;
  Carriers reinterpreted_; ///< Their bytes are also used as another type.
  Carriers made_;          ///< They are given a value that a library makes from bits.
  Carriers outside_;       ///< Files, or code that is not followed, may fill or read them.
  Carriers exact_uses_;    ///< Those, and what is tested for equality.
  Carriers computed_with_;
  Edges copied_to_;
  Edges copied_from_;
};

} // namespace

void keep_bits(const Facts &facts, Program &program) { BitCarriers(facts, program).run(); }

} // namespace mixtune::analyze
