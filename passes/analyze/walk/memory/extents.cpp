#include "passes/analyze/walk/memory/extents.h"

namespace mixtune::analyze {
namespace {

/// The lowest or the highest index of an access, in terms of the parameters.
struct Extreme {
  Polynomial index;
  bool reached;                    ///< The access happens there, given `entries`.
  std::vector<Polynomial> entries; ///< Each is at least zero if its loop runs.
};

/// Proves what holds when each size is at least `least`.
class ExtentProver {
public:
  explicit ExtentProver(std::int64_t least) : least_(least) {}

  /// Adds nothing unless it succeeds.
  void prove(unsigned parameter, const Accesses &accesses) {
    ExtentProver attempt = *this;
    ProvedExtent extent;
    std::vector<const Access *> own;
    for (const Access &access : accesses.all) {
      if (access.parameter != parameter) continue;
      own.push_back(&access);
      extent.written |= access.written;
      extent.repeated |= access.repeated;
    }
    const std::optional<Polynomial> first = attempt.outermost(own, -1);
    const std::optional<Polynomial> last = attempt.outermost(own, 1);
    if (!first || !last || !attempt.holds(*first)) return;
    extent.first = *first;
    extent.end = *last + 1;
    attempt.proved_.by_parameter[parameter] = extent;
    *this = std::move(attempt);
  }

  [[nodiscard]] ProvedExtents result() const {
    ProvedExtents all{.by_parameter = proved_.by_parameter};
    for (const Polynomial::Symbol size : sizes_) all.conditions.push_back(Polynomial::of(size) - least_);
    for (const Polynomial &entry : proved_.conditions)
      if (!std::ranges::includes(sizes_, entry.symbols()) || !entry.is_never_negative(least_))
        all.conditions.push_back(entry);
    return all;
  }

private:
  /// Whether it is at least zero, given that its symbols are sizes, which they are from now on.
  bool holds(const Polynomial &value) {
    if (!value.is_never_negative(least_)) return false;
    sizes_.merge(value.symbols());
    return true;
  }

  /// Gives each counter, innermost first, the value that moves the index furthest in this direction.
  std::optional<Extreme> extreme(const Access &access, int direction) {
    Extreme found{access.index, access.certain};
    for (const CountedLoop &loop : llvm::reverse(access.loops)) {
      const Polynomial slope =
          (found.index.with(loop.counter, Polynomial::of(loop.counter) + 1) - found.index) * direction;
      const auto is_counter = [&](const CountedLoop &each) { return slope.symbols().contains(each.counter); };
      const bool is_flat = !found.index.symbols().contains(loop.counter);
      if (llvm::any_of(access.loops, is_counter)) return std::nullopt;
      const bool at_high = is_flat ? !loop.ascends : holds(slope);
      if (!is_flat && !at_high && !holds(slope * -1)) return std::nullopt;
      found.reached &= at_high != loop.ascends || loop.reaches_end();
      const Polynomial &value = at_high ? loop.high : loop.low;
      found.index = found.index.with(loop.counter, value);
      for (Polynomial &entry : found.entries) entry = entry.with(loop.counter, value);
      found.entries.push_back(loop.high - loop.low);
    }
    const auto can_hold = [](const Polynomial &entry) {
      return entry.is_known() && (!entry.symbols().empty() || entry.is_never_negative(0));
    };
    found.reached &= llvm::all_of(found.entries, can_hold);
    return found.index.is_known() ? std::optional(found) : std::nullopt;
  }

  /// The index that some access certainly reaches, and none passes.
  std::optional<Polynomial> outermost(const std::vector<const Access *> &accesses, int direction) {
    std::vector<Extreme> extremes;
    for (const Access *access : accesses) {
      std::optional<Extreme> each = extreme(*access, direction);
      if (!each) return std::nullopt;
      extremes.push_back(std::move(*each));
    }
    std::ranges::stable_sort(extremes, {}, [](const Extreme &each) { return each.entries.size(); });
    for (const Extreme &witness : extremes) {
      const auto margin = [&](const Extreme &other) { return (witness.index - other.index) * direction; };
      if (!witness.reached ||
          !llvm::all_of(extremes, [&](const Extreme &other) { return margin(other).is_never_negative(least_); }))
        continue;
      for (const Extreme &other : extremes) holds(margin(other));
      sizes_.merge(witness.index.symbols());
      llvm::append_range(proved_.conditions, witness.entries);
      return witness.index;
    }
    return std::nullopt;
  }

  std::int64_t least_;
  std::set<Polynomial::Symbol> sizes_;
  ProvedExtents proved_;
};

} // namespace

ProvedExtents prove_extents(const Accesses &accesses) {
  std::set<unsigned> parameters;
  for (const Access &access : accesses.all)
    if (!accesses.unbounded.contains(access.parameter)) parameters.insert(access.parameter);
  ProvedExtents best;
  // A stencil's border lies inside its array only if the array has a few elements.
  for (const int least : {1, 2, 4, 8, 16}) {
    ExtentProver prover(least);
    for (const unsigned parameter : parameters) prover.prove(parameter, accesses);
    if (ProvedExtents found = prover.result(); found.by_parameter.size() > best.by_parameter.size())
      best = std::move(found);
    if (best.by_parameter.size() == parameters.size()) break;
  }
  return best;
}

} // namespace mixtune::analyze
