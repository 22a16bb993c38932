#include "passes/analyze/walk/memory/stored_elements.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

/// The loops around one store, written out again without their work.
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
    text_ += fmt::format("{0}[{1}] = {{0}}[{1}];", function.parameters[store.parameter], store.index.as_text(names_));
  }

  [[nodiscard]] const std::string &text() const { return text_; }

  /// Whether the store reaches every element that the text names.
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
    const std::string step =
        loop.stride == 1 ? (loop.ascends ? "++" : "--") : fmt::format(" {}= {}", loop.ascends ? '+' : '-', loop.stride);
    text_ += fmt::format("for (long long {0} = {1}; {0} {2} {3}; {0}{4})\n", counter,
                         (loop.ascends ? loop.low : loop.high).as_text(names_),
                         loop.ascends ? "<" : ">=", (loop.ascends ? loop.high + 1 : loop.low).as_text(names_), step);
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
    text_ += fmt::format("if ({} > 0)\n", (room + 1).as_text(names_));
    has_test_ = true;
  }

  const Access &store_;
  const WorkingCopy &function_;
  std::set<Polynomial::Symbol> used_; ///< The symbols that decide which elements are stored.
  std::vector<std::string> names_;    ///< By symbol.
  std::string text_;
  int counters_ = 0;
  bool has_test_ = false;
};

} // namespace

std::optional<std::vector<std::string>> copy_back_statements(const Accesses &accesses, unsigned parameter,
                                                             const ProvedExtent &extent, const WorkingCopy &function) {
  std::vector<std::string> exact;
  std::vector<std::string> possible;
  for (const Access &access : accesses.all) {
    if (access.parameter != parameter || !access.written) continue;
    const StoreNest nest(access, function);
    if (nest.is_exact() && nest.fills(extent)) return std::vector{nest.text()};
    std::vector<std::string> &list = nest.is_exact() ? exact : possible;
    if (!llvm::is_contained(list, nest.text())) list.push_back(nest.text());
  }
  // A store that may not happen changes nothing where another one certainly does.
  if (!llvm::all_of(possible, [&](const std::string &each) { return llvm::is_contained(exact, each); }))
    return std::nullopt;
  return exact;
}

} // namespace mixtune::analyze
