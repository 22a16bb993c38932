#include "passes/dataflow/frames/scales.h"

#include "passes/dataflow/frames/dimensions.h"
#include "passes/dataflow/frames/frames.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace mixtune {
namespace {

/// fp32 reaches from 2^-126 to 2^128. This leaves room for other inputs.
constexpr double widest_exponent = 110;

/// Once some scale is needed, one is left out only if all values stay this far inside the range without it.
constexpr double easy_exponent = 80;

/// The work grows with the square of these.
constexpr std::size_t most_scaled_statements = 2000;
constexpr std::size_t most_free_scales = 64;

constexpr int fitting_sweeps = 200;

/// The binary logarithms of a node's values, and how its scale follows from the free ones.
struct Magnitude {
  double mean = 0;
  double largest = 0;
  Powers powers;
};

std::optional<Magnitude> magnitude_of(const ValueRange &values) {
  if (values.largest == 0 || !std::isfinite(values.largest)) return std::nullopt;
  return Magnitude{std::log2(values.mean > 0 ? values.mean : values.largest), std::log2(values.largest)};
}

bool fits_range(const Magnitude &magnitude, double exponent, double limit) {
  return magnitude.largest - exponent < limit && magnitude.mean - exponent > -limit;
}

class ScaleSolver {
public:
  ScaleSolver(const Statements &statements, const Weights &weights, double least_count)
      : statements_(statements), weights_(weights), least_count_(least_count) {}

  Shifts run() && {
    const std::set<NodeId> roots = find_bound_statements();
    if (roots.size() > most_scaled_statements) return {};
    for (const NodeId root : roots) add_statement(root);
    Powers free;
    for (Magnitude &magnitude : magnitudes_) {
      magnitude.powers = reduced(magnitude.powers);
      for (const auto &[unit, power] : magnitude.powers) free[unit] = 0;
    }
    // No scale can change the others.
    std::erase_if(magnitudes_, [](const Magnitude &each) { return each.powers.empty(); });
    if (free.size() > most_free_scales || all_fit(free, widest_exponent)) return {};
    Powers exponents = fitted(free);
    for (const auto &[unit, zero] : free) {
      Powers fewer = exponents;
      fewer.erase(unit);
      if (fewer = fitted(std::move(fewer)); all_fit(fewer, easy_exponent)) exponents = std::move(fewer);
    }
    return all_fit(exponents, widest_exponent) ? whole_shifts(exponents) : Shifts();
  }

private:
  [[nodiscard]] bool is_hot(NodeId root) const {
    return std::ranges::any_of(statements_.trees().at(root),
                               [&](NodeId n) { return weights_.nodes[n].count >= least_count_; });
  }

  /// The hot statements that leave the range, and all that must agree with them because they are hot or cannot convert.
  [[nodiscard]] std::set<NodeId> find_bound_statements() const {
    const auto leaves_range = [&](NodeId n) {
      const std::optional<Magnitude> magnitude = magnitude_of(weights_.nodes[n].values);
      return magnitude && !fits_range(*magnitude, 0, widest_exponent);
    };
    std::vector<NodeId> pending;
    for (const auto &[root, tree] : statements_.trees())
      if (is_hot(root) && std::ranges::any_of(tree, leaves_range)) pending.push_back(root);
    std::set<NodeId> roots(pending.begin(), pending.end());
    std::set<UnitId> seen;
    while (!pending.empty()) {
      const std::vector<NodeId> &tree = statements_.trees().at(pending.back());
      pending.pop_back();
      for (const NodeId n : tree)
        if (const UnitId unit = statements_.unit(n);
            unit != none && statements_.can_shift(unit) && seen.insert(unit).second)
          for (const NodeId root : statements_.naming(unit))
            if ((is_hot(root) || !can_convert(statements_, root, unit, {.exponent = 1})) && roots.insert(root).second)
              pending.push_back(root);
    }
    return roots;
  }

  /// In terms of the scales that are still free.
  [[nodiscard]] Powers reduced(const Powers &powers) const {
    Powers result;
    for (const auto &[unit, power] : powers)
      if (statements_.can_shift(unit))
        add_powers(result, power, solved_.contains(unit) ? solved_.at(unit) : Powers{{unit, 1}});
    return result;
  }

  void add_statement(NodeId root) {
    const Dimensions dimensions = find_dimensions(statements_, root);
    for (const Powers &each : dimensions.equations) solve(reduced(each));
    for (const auto &[n, powers] : dimensions.of_node) {
      if (statements_.unit(n) != none) units_.insert(statements_.unit(n));
      if (std::optional<Magnitude> magnitude = magnitude_of(weights_.nodes[n].values); magnitude && is_hot(root))
        magnitudes_.emplace_back(std::move(*magnitude)).powers = powers;
    }
  }

  /// Buffers stay free where they can, so that the scales of single numbers follow from theirs.
  void solve(Powers equation) {
    if (equation.empty()) return;
    const auto [unit, power] = *std::ranges::max_element(
        equation, {}, [&](const auto &each) { return std::pair(!statements_.is_buffer(each.first), each.first); });
    for (auto &[other, value] : solved_)
      if (value.contains(unit)) add_powers(value, -value.at(unit) / power, equation);
    equation.erase(unit);
    add_powers(solved_[unit], -1 / power, equation);
  }

  static double evaluate(const Powers &powers, const Powers &exponents) {
    double sum = 0;
    for (const auto &[unit, power] : powers) sum += exponents.contains(unit) ? power * exponents.at(unit) : 0;
    return sum;
  }

  [[nodiscard]] bool all_fit(const Powers &exponents, double limit) const {
    return std::ranges::all_of(
        magnitudes_, [&](const Magnitude &each) { return fits_range(each, evaluate(each.powers, exponents), limit); });
  }

  /// Brings the values near 1, by least squares.
  [[nodiscard]] Powers fitted(Powers exponents) const {
    std::map<UnitId, Powers> products;
    Powers targets;
    for (const Magnitude &each : magnitudes_)
      for (const auto &[unit, power] : each.powers) {
        add_powers(products[unit], power, each.powers);
        targets[unit] += power * each.mean;
      }
    for (int sweep = 0; sweep < fitting_sweeps; ++sweep)
      for (auto &[unit, exponent] : exponents)
        exponent += (targets[unit] - evaluate(products[unit], exponents)) / products[unit][unit];
    return exponents;
  }

  /// Square and cube roots must have whole exponents too.
  [[nodiscard]] Shifts whole_shifts(const Powers &exponents) const {
    for (const double step : {2, 4, 12}) {
      Powers rounded = exponents;
      for (auto &[unit, exponent] : rounded) exponent = step * std::round(exponent / step);
      const auto is_whole = [&](const Magnitude &each) {
        return std::abs(std::remainder(evaluate(each.powers, rounded), 1)) < 1e-6;
      };
      if (!std::ranges::all_of(magnitudes_, is_whole)) continue;
      Shifts shifts;
      for (const UnitId unit : units_)
        if (const long exponent = std::lround(evaluate(reduced({{unit, 1}}), rounded)); exponent != 0)
          shifts[unit].exponent = static_cast<int>(exponent);
      return shifts;
    }
    return {};
  }

  const Statements &statements_;
  const Weights &weights_;
  double least_count_;
  std::set<UnitId> units_;
  std::map<UnitId, Powers> solved_;
  std::vector<Magnitude> magnitudes_;
};

} // namespace

Shifts choose_scales(const Statements &statements, const Weights &weights) {
  // A statement that is only just hot, such as the set-up of a short run, may have to convert after all.
  for (const double factor : {1, 10}) {
    Shifts shifts = ScaleSolver(statements, weights, factor * least_hot_count(statements.model, weights)).run();
    if (!shifts.empty() && make_frames(statements, shifts).refused == none) return shifts;
  }
  return {};
}

} // namespace mixtune
