#include "ga/contributions.h"

#include "ga/packing.h"
#include "ga/predict/parameters.h"
#include "passes/dataflow/groups.h"
#include "passes/dataflow/roles.h"

#include <algorithm>

namespace mixtune {
namespace {

using Units = std::vector<UnitId>;

/// Parts that are narrowed together.
using Bundle = std::vector<Units>;

Units units_of(const Bundle &bundle) {
  Units units;
  for (const Units &part : bundle) units.insert(units.end(), part.begin(), part.end());
  std::ranges::sort(units);
  return units;
}

template <class List> std::vector<List> cut_in_two(const List &list) {
  const auto middle = list.begin() + (std::ssize(list) / 2);
  return {List(list.begin(), middle), List(middle, list.end())};
}

class Attribution {
public:
  Attribution(const Problem &problem, const CostModel &cost, History &history, const Vector &target)
      : problem_(problem), model_(problem.model), cost_(cost), history_(history), target_(target) {}

  /// The hottest parts each by itself. The others share the remaining bundles, about equally by time, and with those
  /// of one group together.
  [[nodiscard]] std::vector<Bundle> first_bundles(std::size_t most) const {
    Bundle rest = parts();
    double left = 0;
    for (const Units &part : rest) left += weight(part);
    std::vector<Bundle> bundles;
    const auto fair_share = [&] { return left / static_cast<double>(most - bundles.size()); };
    while (!rest.empty() && bundles.size() + 1 < most && weight(rest.front()) >= fair_share() / 2) {
      left -= weight(rest.front());
      bundles.push_back({std::move(rest.front())});
      rest.erase(rest.begin());
    }
    const Groups groups = find_groups(model_, problem_.weights);
    std::ranges::stable_sort(rest, {}, [&](const Units &part) { return groups.of_unit[part.front()]; });
    double room = 0;
    for (Units &part : rest) {
      if (room <= 0 && bundles.size() < most) {
        room = fair_share();
        bundles.emplace_back();
      }
      room -= weight(part);
      left -= weight(part);
      bundles.back().push_back(std::move(part));
    }
    return bundles;
  }

  std::vector<std::optional<Contribution>> measure(std::span<const Bundle> bundles, Phase phase) {
    std::vector<Vector> vectors;
    for (const Bundle &bundle : bundles) {
      Vector &vector = vectors.emplace_back(original_vector(model_));
      for (const UnitId u : model_.units.ids())
        if (is_compute(model_.units[u]) && target_[u] == Format::fp64) vector[u] = Format::fp64;
      for (const UnitId unit : units_of(bundle)) vector[unit] = target_[unit];
    }
    const std::vector<std::optional<Trial>> trials = history_.emulate(std::move(vectors), phase);
    std::vector<std::optional<Contribution>> contributions(trials.size());
    for (std::size_t b = 0; b < trials.size(); ++b)
      if (trials[b]) contributions[b] = {units_of(bundles[b]), *trials[b]};
    return contributions;
  }

  void add_to_budget(const Bundle &bundle, const Contribution &whole, int divisions,
                     std::vector<Contribution> &budget) {
    const std::vector<double> &errors = whole.trial.errors;
    if (divisions == 0 || bundle.size() == 1 ||
        (!errors.empty() && std::ranges::max(errors) < parameters::notable_error))
      return budget.push_back(whole);
    const std::vector<Bundle> two = cut_in_two(bundle);
    const std::vector<std::optional<Contribution>> measured = measure(two, Phase::restore);
    if (!measured.front() || !measured.back()) return budget.push_back(whole);
    for (std::size_t b = 0; b < two.size(); ++b) add_to_budget(two[b], *measured[b], divisions - 1, budget);
  }

  /// Neighbours in a function's text tend to belong together, so one part is cut in the middle.
  [[nodiscard]] std::vector<Bundle> halves(const Bundle &bundle) const {
    if (share(units_of(bundle)) < parameters::worth_dividing) return {};
    if (bundle.size() > 1) return cut_in_two(bundle);
    if (bundle.front().size() < 2) return {};
    const std::vector<Units> halves = cut_in_two(bundle.front());
    return {{halves.front()}, {halves.back()}};
  }

  /// A compute format has all of its statement's time, which its operands have too.
  [[nodiscard]] double share(const Units &units) const {
    double storage = 0;
    double computing = 0;
    for (const UnitId unit : units) (is_compute(model_.units[unit]) ? computing : storage) += cost_.unit_shares()[unit];
    return std::max(storage, computing);
  }

private:
  /// Never zero, so that cold parts are shared out too.
  [[nodiscard]] double weight(const Units &part) const { return share(part) + 1e-9; }

  /// Hottest first.
  [[nodiscard]] std::vector<Units> parts() const {
    const std::vector<UnitRole> roles = find_roles(model_, problem_.weights);
    std::map<std::tuple<UnitId, FileId, std::string>, Units> by_owner;
    for (const UnitId u : model_.units.ids()) {
      if (const Format original = model_.units[u].original;
          !is_tunable(model_.units[u]) || target_[u] == original || target_[u] == Format::fp64)
        continue;
      const Variable &variable = model_.variables[model_.units[u].variables.front()];
      const bool is_buffer = roles[u] == UnitRole::table || roles[u] == UnitRole::state;
      by_owner[{is_buffer ? u : none, variable.place.file, variable.scope}].push_back(u);
    }
    std::vector<Units> parts;
    parts.reserve(by_owner.size());
    for (auto &[owner, units] : by_owner) {
      std::ranges::stable_sort(
          units, {}, [&](UnitId unit) { return model_.variables[model_.units[unit].variables.front()].place; });
      parts.push_back(std::move(units));
    }
    std::ranges::stable_sort(parts, std::greater{}, [&](const Units &part) { return share(part); });
    return parts;
  }

  const Problem &problem_;
  const Model &model_;
  const CostModel &cost_;
  History &history_;
  const Vector &target_;
};

} // namespace

void measure_contributions(const Problem &problem, const CostModel &cost, History &history, const Vector &bold) {
  Attribution attribution(problem, cost, history, bold);
  std::vector<Bundle> bundles = attribution.first_bundles(parameters::first_parts);
  for (std::size_t runs = 0; !bundles.empty() && history.emulation_width() > 0;) {
    const std::vector<std::optional<Contribution>> measured = attribution.measure(bundles, Phase::search);
    runs += bundles.size();
    std::vector<Bundle> next;
    for (std::size_t b = 0; b < bundles.size(); ++b) {
      if (!measured[b]) continue;
      history.add_contribution(*measured[b]);
      if (measured[b]->trial.error > (bundles[b].size() > 1 ? parameters::gross_error : 1) &&
          runs + next.size() < parameters::most_part_runs)
        std::ranges::move(attribution.halves(bundles[b]), std::back_inserter(next));
    }
    bundles = std::move(next);
  }
}

std::vector<Contribution> measure_error_budget(const Problem &problem, Evaluator &evaluator, const Vector &chosen) {
  if (!evaluator.emulates_packing() && packs(problem.model, chosen)) return {};
  const CostModel cost(problem);
  History history(problem, cost, evaluator, {}, {});
  Attribution attribution(problem, cost, history, chosen);
  const std::vector<Bundle> bundles = attribution.first_bundles(parameters::budget_parts);
  const std::vector<std::optional<Contribution>> measured = attribution.measure(bundles, Phase::restore);
  std::vector<Contribution> budget;
  for (std::size_t b = 0; b < bundles.size(); ++b)
    if (measured[b]) attribution.add_to_budget(bundles[b], *measured[b], parameters::budget_divisions, budget);
  return budget;
}

} // namespace mixtune
