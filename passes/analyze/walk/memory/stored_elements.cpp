#include "passes/analyze/walk/memory/stored_elements.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

/// The loops around one store, without their work.
class StoreNest {
public:
  StoreNest(const Access &store, const WorkingCopy &function)
      : store_(store), function_(function), used_(store.index.symbols()) {
    for (const CountedLoop &loop : llvm::reverse(store.loops)) {
      used_.merge(loop.low.symbols());
      used_.merge(loop.high.symbols());
    }
    for (const std::string &parameter : function.parameters) names_.push_back("(long long)" + parameter);
    for (const CountedLoop &loop : store.loops) add(loop);
    elements_.index = store.index.as_text(names_);
  }

  [[nodiscard]] const StoredElements &elements() const { return elements_; }

  /// Whether the store reaches every one of those elements.
  [[nodiscard]] bool is_exact() const {
    return store_.certain && llvm::all_of(store_.loops, [&](const CountedLoop &loop) {
             return loop.low.is_known() && loop.high.is_known() && !(loop.can_leave && used_.contains(loop.counter));
           });
  }

  /// Whether those are all the elements of the extent, on every call.
  [[nodiscard]] bool fills(const ProvedExtent &extent) const {
    if (counters_ != 1 || has_test_) return false;
    const CountedLoop &loop =
        *llvm::find_if(store_.loops, [&](const CountedLoop &each) { return used_.contains(each.counter); });
    const Polynomial offset = store_.index - Polynomial::of(loop.counter);
    return loop.stride == 1 && (loop.low + offset).equals(extent.first) && (loop.high + offset + 1).equals(extent.end);
  }

private:
  void add(const CountedLoop &loop) {
    if (!used_.contains(loop.counter)) return add_entry_test(loop.high - loop.low);
    std::string counter = fmt::format("at{}", counters_++);
    while (llvm::is_contained(function_.parameters, counter)) counter += '_';
    elements_.levels.push_back({.counter = counter,
                                .first = (loop.ascends ? loop.low : loop.high).as_text(names_),
                                .bound = (loop.ascends ? loop.high + 1 : loop.low).as_text(names_),
                                .step = loop.ascends ? loop.stride : -loop.stride});
    names_.resize(loop.counter + 1);
    names_.back() = counter;
  }

  /// A loop that only repeats the stores must run at least once, which it does if `room` is at least zero.
  void add_entry_test(const Polynomial &room) {
    const auto is_parameter = [&](Polynomial::Symbol symbol) { return symbol < std::ssize(function_.parameters); };
    if ((room.symbols().empty() && room.is_never_negative(0)) ||
        (llvm::all_of(room.symbols(), is_parameter) &&
         llvm::is_contained(function_.conditions, room.as_condition(function_.parameters))))
      return;
    elements_.levels.push_back({.bound = (room + 1).as_text(names_)});
    has_test_ = true;
  }

  const Access &store_;
  const WorkingCopy &function_;
  std::set<Polynomial::Symbol> used_; ///< The symbols that decide which elements are stored.
  std::vector<std::string> names_;    ///< By symbol.
  StoredElements elements_;
  int counters_ = 0;
  bool has_test_ = false;
};

} // namespace

std::optional<std::vector<StoredElements>> find_stored_elements(const Accesses &accesses, unsigned parameter,
                                                                const ProvedExtent &extent,
                                                                const WorkingCopy &function) {
  std::vector<StoredElements> exact;
  std::vector<StoredElements> possible;
  for (const Access &access : accesses.all) {
    if (access.parameter != parameter || !access.written) continue;
    const StoreNest nest(access, function);
    if (nest.is_exact() && nest.fills(extent)) return std::vector{nest.elements()};
    std::vector<StoredElements> &list = nest.is_exact() ? exact : possible;
    if (!llvm::is_contained(list, nest.elements())) list.push_back(nest.elements());
  }
  // A store that may not happen changes nothing where another one certainly does.
  if (!llvm::all_of(possible, [&](const StoredElements &each) { return llvm::is_contained(exact, each); }))
    return std::nullopt;
  return exact;
}

} // namespace mixtune::analyze
