// A rank is the number of values that lie above a tolerance. One that is meant for fp64 lies below the round-off of
// fp32, which then counts as signal. A larger tolerance would drop values that the original keeps, so no tolerance
// gives the original's rank on every input, and the numbers stay wide.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

/// A hundred times fp32's epsilon, which leaves room for the error of a factorisation.
constexpr double least_resolved = 1e-5;
/// What lies below the round-off of fp64 too is a guard against underflow, and no tolerance.
constexpr double least_tolerance = 1e-17;

class Tolerances {
public:
  Tolerances(const Facts &facts, Program &program)
      : program_(program), flows_(facts, program),
        arguments_(facts, program, {TieReason::library_call, TieReason::library_state}) {
    for (const RoleFact &fact : program.body.roles)
      if (fact.role == NumberRole::factor) factors_.emplace(arguments_.class_of(fact.slot));
  }

  void keep_arguments() {
    for (const RoleFact &fact : program_.body.roles) {
      if (fact.role == NumberRole::threshold && !is_resolved(fact))
        pin_sources(
            {}, fact.call,
            {fmt::format("{}() decides a rank by a tolerance that may lie below the round-off of fp32", fact.routine),
             fact.place, PinKind::precaution,
             fact.slot == none ? "" : fmt::format("pass a constant tolerance of at least {}", least_resolved)});
      if (fact.role != NumberRole::accuracy || is_resolved(fact)) continue;
      const Pin pin{fmt::format("{}() asks for an accuracy that fp32 may not reach", fact.routine), fact.place,
                    PinKind::precaution, "pass a tolerance of 0, which follows the format"};
      program_.pin(fact.call, pin);
      // A routine that has no twin sets the tolerance for later calls.
      for (const RoutineFact &routine : program_.body.routines)
        if (fact.call == none && routine.call.library == fact.library) program_.pin(routine.slot, pin);
    }
  }

  /// An epsilon that a library gives cannot follow a variable as DBL_EPSILON does.
  void keep_round_offs() {
    const auto is_round_off = [](const Operation &operation) { return operation.hazard == Hazard::round_off; };
    for (const auto &[use, source] : uses_of(operations_where(is_round_off)))
      if (flows_.node(use).op == Op::add || flows_.node(use).op == Op::compare)
        pin_sources(flows_.root(use), none,
                    {fmt::format("it is measured against {}, which is the round-off of fp64",
                                 flows_.operation(source).constant),
                     flows_.node(use).place, PinKind::precaution});
  }

  void keep_tested_factors() {
    const std::map<NodeId, NodeId> tiny = uses_of(operations_where([](const Operation &operation) {
      const double size = std::abs(operation.node.value.value_or(0));
      return size >= least_tolerance && size < least_resolved;
    }));
    const std::map<NodeId, NodeId> moderate = uses_of(moderate_factors());
    for (const RoleFact &fact : program_.body.roles) {
      if (fact.role != NumberRole::factor) continue;
      const std::vector<NodeId> &loads = arguments_.loads_of(arguments_.class_of(fact.slot));
      const std::set<NodeId> ratios = tests_of_ratios(loads);
      for (const auto &[use, load] : uses_of(loads)) {
        if (flows_.node(use).op != Op::compare ||
            (!tiny.contains(use) && (!ratios.contains(use) || moderate.contains(use))))
          continue;
        const std::string tolerance =
            tiny.contains(use) ? fmt::to_string(*flows_.node(tiny.at(use)).value) : "a tolerance";
        pin_sources(use, none,
                    {fmt::format("a result of {}() is tested against {}, which the round-off of fp32 may exceed",
                                 fact.routine, tolerance),
                     flows_.node(use).place, PinKind::precaution});
      }
    }
  }

private:
  [[nodiscard]] std::vector<NodeId> operations_where(llvm::function_ref<bool(const Operation &)> test) const {
    std::vector<NodeId> found = program_.body.operations.ids();
    std::erase_if(found, [&](NodeId n) { return !test(flows_.operation(n)); });
    return found;
  }

  /// The operations at which multiples of the sources arrive, each with one such source.
  [[nodiscard]] std::map<NodeId, NodeId> uses_of(const std::vector<NodeId> &sources) const {
    std::map<NodeId, NodeId> uses;
    for (const auto &[holder, source] : arguments_.multiples_of(sources, factors_))
      uses.emplace(arguments_.past_factors(holder), source);
    return uses;
  }

  /// The constants that make a test of a ratio one that fp32 can decide. An exponent is no such factor.
  [[nodiscard]] std::vector<NodeId> moderate_factors() const {
    std::vector<NodeId> found = program_.body.operations.ids();
    std::erase_if(found, [&](NodeId n) {
      const double size = std::abs(flows_.node(n).value.value_or(0));
      return size < least_resolved || size > 1 / least_resolved || flows_.node(flows_.past_copies(n)).op == Op::math;
    });
    return found;
  }

  /// Where one of these values is held against a multiple of another, as in `s[i] > x * s[0]` or `s[0] / s[i] < x`.
  [[nodiscard]] std::set<NodeId> tests_of_ratios(const std::vector<NodeId> &loads) const {
    std::map<NodeId, int> arrivals;
    for (const auto &[holder, source] : arguments_.multiples_of(loads, factors_))
      ++arrivals[flows_.past_factors(holder)];
    std::vector<NodeId> scaled;
    std::vector<NodeId> quotients;
    for (const NodeId load : loads) {
      const Op op = flows_.node(flows_.past_copies(load)).op;
      if (op == Op::multiply || op == Op::divide) scaled.push_back(load);
      if (op == Op::divide && arrivals[flows_.past_factors(load)] > 1) quotients.push_back(load);
    }
    std::set<NodeId> tests;
    for (const auto &[use, source] : uses_of(scaled))
      if (arrivals[use] > 1) tests.insert(use);
    for (const auto &[use, source] : uses_of(quotients)) tests.insert(use);
    return tests;
  }

  /// Whether the argument only ever has constant values that mean the same in fp32.
  [[nodiscard]] bool is_resolved(const RoleFact &fact) const {
    if (fact.slot == none) return false;
    std::set<SlotId> seen;
    for (std::vector<SlotId> stack{arguments_.class_of(fact.slot)}; !stack.empty();) {
      const std::vector<NodeId> &stores = arguments_.stores_of(stack.back());
      stack.pop_back();
      if (stores.empty()) return false;
      for (const NodeId store : stores)
        for (const NodeId n : arguments_.copied_by(store)) {
          if (flows_.node(n).op != Op::load && !is_resolved(fact.role, n)) return false;
          if (flows_.node(n).op == Op::load && seen.insert(arguments_.storage(n)).second)
            stack.push_back(arguments_.storage(n));
        }
    }
    return true;
  }

  /// Zero or less stands for the format's own epsilon. That is accurate enough, but gives another rank.
  [[nodiscard]] bool is_resolved(NumberRole role, NodeId constant) const {
    const Node &node = flows_.node(constant);
    if (!node.value) return false;
    const bool negated = flows_.node(node.parent).op == Op::cheap && flows_.operands(node.parent).size() == 1;
    return negated || *node.value <= 0 ? role == NumberRole::accuracy : *node.value >= least_resolved;
  }

  /// Pins the statement or the storage, and all that it is computed from: a matrix that was rounded on its way has
  /// lost its exact dependences, in whatever format it is factorised.
  void pin_sources(NodeId statement, SlotId storage, const Pin &pin) {
    std::vector<NodeId> stack;
    const auto add_storage = [&](SlotId slot) {
      if (slot == none || !pinned_.insert(flows_.class_of(slot)).second) return;
      program_.pin(slot, pin);
      llvm::append_range(stack, flows_.stores_of(flows_.class_of(slot)));
    };
    add_storage(storage);
    if (statement != none && statements_.insert(statement).second) stack.push_back(statement);
    while (!stack.empty()) {
      const NodeId n = stack.back();
      stack.pop_back();
      program_.pin(flows_.operation(n).compute, pin);
      add_storage(flows_.operation(n).slot);
      llvm::append_range(stack, flows_.operands(n));
    }
  }

  Program &program_;
  ValueFlows flows_;
  ValueFlows arguments_;     ///< Keeps the arguments of one call apart.
  std::set<SlotId> factors_; ///< A constant that goes into a matrix does not come out of its factors.
  std::set<SlotId> pinned_;
  std::set<NodeId> statements_;
};

} // namespace

void keep_tolerances(const Facts &facts, Program &program) {
  if (program.body.roles.empty()) return;
  Tolerances tolerances(facts, program);
  tolerances.keep_arguments();
  tolerances.keep_round_offs();
  tolerances.keep_tested_factors();
}

} // namespace mixtune::analyze
