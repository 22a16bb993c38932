#include "ga/contributions.h"

#include "ga/packing.h"
#include "ga/roles.h"

#include <algorithm>

namespace mixtune {
namespace {

constexpr std::size_t first_parts = 12;
constexpr std::size_t most_runs = 28;
constexpr std::size_t budget_parts = 8;

// The budget's last entry holds all cold parts. It is divided if it takes this much of a threshold.
constexpr double notable_error = 0.1;
constexpr int budget_rounds = 4;

/// What takes less of the time than this can stay wide, whichever of its units is at fault.
constexpr double worth_dividing = 0.02;

using Units = std::vector<int>;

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

  /// The hottest parts each by itself, and then all others.
  [[nodiscard]] std::vector<Bundle> first_bundles(std::size_t most) const {
    std::vector<Bundle> bundles;
    for (Units &part : parts()) {
      if (bundles.size() < most) bundles.emplace_back();
      bundles.back().push_back(std::move(part));
    }
    return bundles;
  }

  std::vector<std::optional<Contribution>> measure(std::span<const Bundle> bundles, Phase phase) {
    std::vector<Vector> vectors;
    for (const Bundle &bundle : bundles) {
      Vector &vector = vectors.emplace_back(original_vector(model_));
      for (std::size_t u = 0; u < vector.size(); ++u)
        if (is_compute(model_.units[u]) && target_[u] == Format::fp64) vector[u] = Format::fp64;
      for (const int unit : units_of(bundle)) vector[unit] = target_[unit];
    }
    const std::vector<std::optional<Trial>> trials = history_.emulate(std::move(vectors), phase);
    std::vector<std::optional<Contribution>> contributions(trials.size());
    for (std::size_t b = 0; b < trials.size(); ++b)
      if (trials[b]) contributions[b] = {units_of(bundles[b]), *trials[b]};
    return contributions;
  }

  /// Neighbours in a function's text tend to belong together, so one part is cut in the middle.
  [[nodiscard]] std::vector<Bundle> halves(const Bundle &bundle) const {
    if (share(units_of(bundle)) < worth_dividing) return {};
    if (bundle.size() > 1) return cut_in_two(bundle);
    if (bundle.front().size() < 2) return {};
    const std::vector<Units> halves = cut_in_two(bundle.front());
    return {{halves.front()}, {halves.back()}};
  }

  /// A compute format has all of its statement's time, which its operands have too.
  [[nodiscard]] double share(const Units &units) const {
    double storage = 0;
    double computing = 0;
    for (const int unit : units) (is_compute(model_.units[unit]) ? computing : storage) += cost_.unit_shares()[unit];
    return std::max(storage, computing);
  }

private:
  /// Hottest first.
  [[nodiscard]] std::vector<Units> parts() const {
    const std::vector<UnitRole> roles = find_roles(model_, problem_.weights);
    std::map<std::tuple<int, int, std::string>, Units> by_owner;
    for (int u = 0; u < std::ssize(target_); ++u) {
      if (!is_tunable(model_.units[u]) || target_[u] != Format::fp32 || model_.units[u].original == Format::fp32)
        continue;
      const Variable &variable = model_.variables[model_.units[u].variables.front()];
      const bool is_buffer = roles[u] == UnitRole::table || roles[u] == UnitRole::state;
      by_owner[{is_buffer ? u : int{none}, variable.place.file, variable.scope}].push_back(u);
    }
    std::vector<Units> parts;
    parts.reserve(by_owner.size());
    for (auto &[owner, units] : by_owner) {
      std::ranges::stable_sort(units, {},
                               [&](int unit) { return model_.variables[model_.units[unit].variables.front()].place; });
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
  std::vector<Bundle> bundles = attribution.first_bundles(first_parts);
  for (std::size_t runs = 0; !bundles.empty() && history.emulation_width() > 0;) {
    const std::vector<std::optional<Contribution>> measured = attribution.measure(bundles, Phase::search);
    runs += bundles.size();
    std::vector<Bundle> next;
    for (std::size_t b = 0; b < bundles.size(); ++b) {
      if (!measured[b]) continue;
      history.add_contribution(*measured[b]);
      if (measured[b]->trial.status != TrialStatus::passed && runs + next.size() < most_runs)
        std::ranges::move(attribution.halves(bundles[b]), std::back_inserter(next));
    }
    bundles = std::move(next);
  }
}

std::vector<Contribution> measure_error_budget(const Problem &problem, Evaluator &evaluator, const Vector &chosen) {
  if (packs(problem.model, chosen)) return {};
  const CostModel cost(problem);
  History history(problem, cost, evaluator, {}, {});
  Attribution attribution(problem, cost, history, chosen);
  std::vector<Contribution> budget;
  std::vector<Bundle> bundles = attribution.first_bundles(budget_parts);
  for (int round = 1; !bundles.empty(); ++round) {
    std::vector<std::optional<Contribution>> measured = attribution.measure(bundles, Phase::restore);
    std::vector<Bundle> next;
    for (std::size_t b = 0; b < bundles.size(); ++b) {
      if (!measured[b]) continue;
      const std::vector<double> &errors = measured[b]->trial.errors;
      const Bundle &bundle = bundles[b];
      if (round < budget_rounds && bundle.size() > 1 && (errors.empty() || std::ranges::max(errors) >= notable_error))
        std::ranges::move(cut_in_two(bundle), std::back_inserter(next));
      else
        budget.push_back(std::move(*measured[b]));
    }
    bundles = std::move(next);
  }
  return budget;
}

} // namespace mixtune
