#include "ga/polish/trim.h"

#include "passes/model/literals.h"
#include "passes/model/resolve.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>
#include <set>
#include <utility>

namespace mixtune {
namespace {

constexpr double share_per_line = 1e-4;
constexpr int most_lines_priced = 300;
constexpr int lines_for_a_result = 30;

/// Sizing a patch takes a whole rewrite, so a large program gets fewer tries.
std::size_t most_tries(const Model &model) {
  return std::clamp<std::size_t>(1'000'000 / (model.sites.size() + 1), 20, 200);
}

class Trimmer {
public:
  Trimmer(const Model &model, Evaluator &evaluator, Vector vector, const IsAffordable &is_affordable)
      : model_(model), evaluator_(evaluator), is_affordable_(is_affordable), vector_(std::move(vector)),
        size_(evaluator.patch_size(vector_)), aliases_(model.units.size()), makes_copies_(model.units.size()) {
    for (const Site &site : model.sites)
      if (const auto unit = id_in<UnitId>(site.subject); unit != none && shows_format(site.form))
        aliases_[leader(model, unit)].insert(site.alias());
    const std::vector<NodeId> roots = find_roots(model);
    for (const NodeId id : model.nodes.ids())
      if (const UnitId unit = model.nodes[id].unit, compute = model.nodes[roots[id]].compute;
          unit != none && compute != none && roots[id] != id && vector_[leader(model, compute)] == Format::fp64)
        widened_again_.insert(leader(model, unit));
    for (const Instance &instance : model.instances)
      if (!model.functions[instance.function].declarations.empty())
        for (const UnitId unit : instance.buffers) makes_copies_[unit] = true;
  }

  Vector run(const Groups &groups) && {
    for (const Group &group : groups.all)
      if (group.units.size() > 1 && makes_copies(group.units)) try_restoring(group.units);
    std::map<FunctionId, std::vector<UnitId>> numbers_by_function;
    std::vector<UnitId> singles;
    for (const UnitId unit : model_.units.ids()) {
      if (!is_narrowed(unit) || model_.units[unit].variables.empty()) continue;
      singles.push_back(unit);
      if (const Variable &first = variable_of(unit); !first.buffer) numbers_by_function[first.function].push_back(unit);
    }
    std::ranges::stable_partition(singles, [&](UnitId unit) { return makes_copies_[unit]; });
    for (const auto &[function, units] : numbers_by_function)
      if (units.size() > 1) try_restoring(units);
    // A variable can be worth narrowing only for the sake of one that comes after it.
    for (bool changed = true; std::exchange(changed, false);)
      for (const UnitId unit : singles) changed |= is_narrowed(unit) && try_restoring({unit});
    return std::move(vector_);
  }

private:
  [[nodiscard]] const Variable &variable_of(UnitId unit) const {
    return model_.variables[model_.units[unit].variables.front()];
  }

  [[nodiscard]] bool is_narrowed(UnitId unit) const {
    return can_narrow(model_.units[unit]) && vector_[unit] != model_.units[unit].original;
  }

  /// Its line may change anyway, but it is still one more thing to wonder about.
  [[nodiscard]] bool is_odd_cast(UnitId unit) const {
    return variable_of(unit).kind == VariableKind::cast &&
           (aliases_[unit].contains(none) || widened_again_.contains(unit));
  }

  /// Where the definition of its type has changed, a variable costs no line to narrow, and one to restore.
  [[nodiscard]] bool narrows_unseen(UnitId unit) const {
    return !aliases_[unit].empty() && std::ranges::includes(redefined_, aliases_[unit]) && !makes_copies_[unit] &&
           !is_odd_cast(unit);
  }

  [[nodiscard]] bool makes_copies(const std::vector<UnitId> &units) const {
    return std::ranges::any_of(units, [&](UnitId unit) { return makes_copies_[unit] && is_narrowed(unit); });
  }

  /// A function's result concerns all its callers, and one that is named for `double` misleads them if it is a float.
  [[nodiscard]] int lines_beyond_text(const std::vector<UnitId> &units) const {
    int lines = 0;
    for (const UnitId unit : units) {
      const Variable &variable = variable_of(unit);
      if (!is_narrowed(unit) || variable.kind != VariableKind::result) continue;
      const bool misleads = boost::algorithm::icontains(variable.scope, "double");
      lines = std::max(lines, misleads ? most_lines_priced : lines_for_a_result);
    }
    return lines;
  }

  bool try_restoring(const std::vector<UnitId> &units) {
    Vector next = vector_;
    for (const UnitId unit : units) next[unit] = model_.units[unit].original;
    const int beyond = makes_copies(units) ? 0 : lines_beyond_text(units);
    if (sized_ >= most_tries(model_) || std::ranges::all_of(units, [&](UnitId unit) { return narrows_unseen(unit); }) ||
        !is_affordable_(next, makes_copies(units) ? most_lines_priced : beyond + (4 * static_cast<int>(units.size())),
                        false))
      return false;
    ++sized_;
    const int saved = size_ - evaluator_.patch_size(next);
    const std::set<AliasId> &aliases = aliases_[units.front()];
    if (saved < 0 && aliases.size() == 1 && !aliases.contains(none) && !makes_copies(units))
      redefined_.insert(*aliases.begin());
    if (saved < (is_odd_cast(units.front()) ? 0 : 1) || !is_affordable_(next, saved + beyond, true)) return false;
    vector_ = std::move(next);
    size_ -= saved;
    return true;
  }

  const Model &model_;
  Evaluator &evaluator_;
  const IsAffordable &is_affordable_;
  Vector vector_;
  int size_;
  std::size_t sized_ = 0;
  std::vector<std::set<AliasId>> aliases_; ///< By unit: those that spell its type, with `none` for a keyword.
  std::vector<bool> makes_copies_;
  std::set<AliasId> redefined_;
  std::set<UnitId> widened_again_; ///< The units that a statement with the compute format fp64 reads.
};

/// Gives fp64 to each statement that runs once, has a literal that would change, and stays in fp64 without a cast.
void keep_cold_literals(const Model &model, const Weights &weights, Vector &vector) {
  const Formats formats = resolve(model, vector);
  const std::vector<NodeId> roots = find_roots(model);
  std::vector<bool> literal(model.nodes.size());
  for (const Site &site : model.sites)
    if (is_wide_literal(model, site)) literal[id_in<NodeId>(site.subject)] = true;

  // Where a typedef has changed, keeping `Real(0.5)` wide would take an edit.
  std::vector<bool> typed(model.nodes.size());
  for (const Site &site : model.sites)
    if (const auto node = id_in<NodeId>(site.subject); node != none && site.alias() != none) typed[node] = true;

  std::vector<bool> stays_wide(model.nodes.size());
  std::set<UnitId> edited;
  std::set<UnitId> unfit;
  for (const NodeId id : model.nodes.ids()) {
    const Node &node = model.nodes[id];
    const Node &root = model.nodes[roots[id]];
    if (root.compute == none) continue;
    const UnitId compute = leader(model, root.compute);
    const bool is_plain = node.op == Op::add || node.op == Op::multiply || node.op == Op::divide;
    if (weights.nodes[roots[id]].count != 1 || root.loop != none ||
        (is_arithmetic(node.op) && (!is_plain || !stays_wide[id] || node.original != Format::fp64)) ||
        (typed[id] && formats.nodes[id] != node.original))
      unfit.insert(compute);
    if (literal[id] && formats.nodes[id] != node.original) edited.insert(compute);
    if (node.parent != none && (literal[id] || is_plain || (node.op == Op::load && formats.nodes[id] == Format::fp64)))
      stays_wide[node.parent] = true;
  }
  for (const UnitId compute : edited)
    if (!unfit.contains(compute) && is_tunable(model.units[compute])) vector[compute] = Format::fp64;
}

} // namespace

double worth_of_lines(int lines) { return share_per_line * std::clamp(lines, 0, most_lines_priced); }

Vector trim_patch(const Model &model, const Weights &weights, const Groups &groups, Evaluator &evaluator, Vector vector,
                  const IsAffordable &is_affordable) {
  vector = Trimmer(model, evaluator, std::move(vector), is_affordable).run(groups);
  if (weights.profiled) keep_cold_literals(model, weights, vector);
  return vector;
}

} // namespace mixtune
