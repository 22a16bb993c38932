#include "passes/validate/memory/demands.h"

#include "passes/validate/memory/solution.h"
#include "passes/validate/rules.h"

#include <fmt/format.h>

namespace mixtune::validate {
namespace {

using Views = llvm::SmallVector<const View *, 4>;

/// Whether each term of the size that changed goes with one of the views.
bool follows_memory(const Amount &size, const Views &views) {
  const auto is_fitted = [&](double scale) {
    return same_scale(scale, 1) || llvm::any_of(views, [&](const View *view) { return view->fits(scale); });
  };
  // One term is the size of a struct or of a table of pointers, and the others measure what lies behind it.
  const auto is_header = [&](const View *view) {
    return (view->is_record || view->before.scalars.front().kind == ScalarKind::pointer) &&
           llvm::any_of(size.scales, [&](double scale) { return same_scale(scale, view->scale()); });
  };
  return llvm::all_of(size.scales, is_fitted) || (size.scales.size() > 1 && llvm::any_of(views, is_header));
}

bool is_resized(const Views &views) {
  return llvm::any_of(views, [](const View *view) { return !same_scale(view->scale(), 1); });
}

bool has_new_layout(const Views &views) { return llvm::any_of(views, std::mem_fn(&View::is_changed)); }

bool has_scales_of(const Amount &one, const Amount &other) {
  return llvm::all_of(other.scales, [&](double scale) {
    return same_scale(scale, 1) || llvm::any_of(one.scales, [&](double own) { return same_scale(own, scale); });
  });
}

/// Judges one copy of a body.
class Judge {
public:
  Judge(const Flows &flows, const Solution &solution, const Solution::Copy &copy)
      : flows_(flows), solution_(solution), copy_(copy) {}

  [[nodiscard]] Effect of(const Demand &demand) const {
    const Amount &first = amount(demand.first);
    const Amount &second = amount(demand.second);
    switch (demand.kind) {
    case DemandKind::view: return of_view(*flows_.views[demand.number], demand.first);
    case DemandKind::count:
      if (first.is_declared || !first.is_changed()) break;
      return "change an integer that counts or selects, along with a size";
    case DemandKind::comparison:
      if (first.is_declared || second.is_declared || (has_scales_of(first, second) && has_scales_of(second, first)))
        break;
      return "change a size on only one side of a comparison";
    case DemandKind::bound:
    case DemandKind::step: return of_bytes(views(demand.first), second, demand.kind == DemandKind::step);
    case DemandKind::alignment:
      if (!first.is_moved) break;
      return "move an address whose alignment the code relies on";
    case DemandKind::reach:
      if (demand.number == 0 ? !first.is_torn : demand.number <= first.reach) break;
      return "part fields that are reached as one array";
    case DemandKind::variadic:
      if (second.is_declared || !has_new_layout(views(demand.first))) break;
      return "change memory that is passed without a type, and not the arguments that describe it";
    }
    return std::nullopt;
  }

  [[nodiscard]] Effect of(const Routine &routine) const {
    const auto is_declared = [&](Cell cell) { return amount(cell).is_declared; };
    Views all;
    for (const Cell buffer : routine.buffers) llvm::append_range(all, views(buffer));
    if (routine.transfers && (has_new_layout(all) || amount(routine.buffers.front()).is_changed()))
      return fmt::format("change the bytes that pass through {}()", routine.name);
    if (routine.ignores_sizes) return std::nullopt;
    int changed = 0;
    for (const Cell cell : routine.sizes) {
      if (!amount(cell).is_changed() || is_declared(cell)) continue;
      if (!is_size_of_buffers(amount(cell), routine, all) || (++changed > 1 && routine.allocates))
        return fmt::format("give {}() a size that has changed, and no memory that has changed with it", routine.name);
    }
    if (changed > 0 || !routine.needs_size || !is_resized(all) || llvm::any_of(routine.sizes, is_declared) ||
        llvm::any_of(routine.others, is_declared))
      return std::nullopt;
    return fmt::format("give {}() memory that has changed, and no size that has changed with it", routine.name);
  }

private:
  [[nodiscard]] const Amount &amount(Cell cell) const { return solution_.amount(copy_, cell); }

  [[nodiscard]] Views views(Cell memory) const {
    Views found;
    for (const int number : solution_.views(copy_, memory)) found.push_back(flows_.views[number]);
    return found;
  }

  [[nodiscard]] Effect of_view(const View &view, Cell memory) const {
    for (const View *other : views(memory))
      if (other != &view && (view.before != view.after || other->before != other->after) &&
          !can_share_memory(view, *other))
        return fmt::format("use the same memory as '{}' and as '{}'", std::min(view.name, other->name),
                           std::max(view.name, other->name));
    return std::nullopt;
  }

  static Effect of_bytes(const Views &views, const Amount &bytes, bool is_step) {
    if (bytes.is_declared || views.empty()) return std::nullopt;
    if (!follows_memory(bytes, views)) return "change a number of bytes, and not the memory that it measures";
    if (is_step && is_resized(views) && !bytes.scales.empty() && !bytes.is_changed())
      return "step through memory that has changed by a number of bytes that has not";
    return std::nullopt;
  }

  [[nodiscard]] bool is_size_of_buffers(const Amount &size, const Routine &routine, const Views &all) const {
    Amount typed;
    llvm::append_range(typed.scales, routine.typed_scales);
    if (has_scales_of(typed, size)) return true;
    // Memory that is never seen as anything can have any size.
    const auto is_measured = [&](const Views &views) { return views.empty() || follows_memory(size, views); };
    return !routine.buffers.empty() && is_measured(all) &&
           (!routine.sizes_every_buffer ||
            llvm::all_of(routine.buffers, [&](Cell buffer) { return is_measured(views(buffer)); }));
  }

  const Flows &flows_;
  const Solution &solution_;
  const Solution::Copy &copy_;
};

} // namespace

std::vector<Difference> broken_demands(const Flows &flows) {
  std::optional<Solution> solution(std::in_place, flows, std::set<const Body *>());
  if (std::set<const Body *> generic = solution->generic_bodies(); !generic.empty())
    solution.emplace(flows, std::move(generic));
  std::vector<Difference> found;
  for (const Solution::Copy &copy : solution->copies()) {
    const Judge judge(flows, *solution, copy);
    for (const Demand &demand : copy.demands())
      if (Effect effect = judge.of(demand)) found.push_back({demand.position, std::move(*effect)});
    if (const std::optional<Routine> &routine = copy.body->routine)
      if (Effect effect = judge.of(*routine)) found.push_back({copy.called_from, std::move(*effect)});
  }
  return found;
}

} // namespace mixtune::validate
