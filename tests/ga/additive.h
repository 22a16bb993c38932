// A random program whose truth the search's models do not share. Its errors add up, each check has its own, the
// profile says nothing of them, and each loop gains more or less than the cost model predicts.
#pragma once

#include "tests/ga/synthetic.h"

#include <cmath>
#include <numeric>

namespace mixtune {

class AdditiveProgram : public Evaluator {
public:
  static constexpr std::size_t checks = 2;

  /// About one kernel in six fails by itself, and the others together are about twice over the threshold.
  AdditiveProgram(int kernels, unsigned seed) : random_(seed) {
    std::normal_distribution<double> normal;
    for (int k = 0; k < kernels; ++k) kernels_.push_back(sketch.kernel(1e8 * std::exp(normal(random_))));
    errors.resize(sketch.model.units.size());
    for (const std::vector<UnitId> &units : kernels_) {
      for (const UnitId unit : units)
        for (double &error : errors[unit]) error = 0.4 * std::exp(normal(random_)) / std::sqrt(kernels);
      if (random_() % 6 == 0)
        errors[units[random_() % 2]].at(random_() % checks) = 5 * std::exp(2 * std::abs(normal(random_)));
    }
    cost_.emplace(sketch.problem());
    for (std::size_t r = 0; r < cost_->regions().size(); ++r)
      gains_.push_back(std::uniform_real_distribution<double>(0.2, 1.5)(random_));
  }

  Sketch sketch;
  std::vector<std::array<double, checks>> errors; ///< By unit, as ratios to the thresholds.
  bool gives_sizes = true;                        ///< If not, a check only passes or fails.
  int most_emulated = 80;
  int runs = 0;
  int emulated = 0;

  [[nodiscard]] double true_time(const Vector &vector) const {
    const Savings savings = cost_->savings(resolve(sketch.model, vector));
    return 1 - std::inner_product(gains_.begin(), gains_.end(), savings.by_region.begin(), 0.0);
  }

  /// Knowing the truth, it narrows whole kernels, those that save most for their error first.
  [[nodiscard]] double informed_time() const {
    std::multimap<double, const std::vector<UnitId> *> by_price;
    const Vector original = original_vector(sketch.model);
    for (const std::vector<UnitId> &units : kernels_) {
      const Vector alone = with(original, units);
      by_price.emplace(std::pow(std::ranges::max(true_errors(alone)), 2) / (1 - true_time(alone)), &units);
    }
    Vector vector = original;
    for (const auto &[price, units] : by_price)
      if (std::ranges::max(true_errors(with(vector, *units))) <= 1) vector = with(vector, *units);
    return true_time(vector);
  }

  /// The share of the informed gain that the search's winner has.
  [[nodiscard]] double share_of_gain(const SearchResult &result) const {
    if (result.finalists.empty()) return 0;
    return (1 - true_time(result.trials[result.finalists.front()].vector)) / (1 - informed_time());
  }

  std::vector<Trial> evaluate(const Batch &batch) override {
    constexpr double noise = 0.02;
    std::vector<Trial> trials;
    for (const Vector &vector : batch.candidates) {
      ++runs;
      Trial &trial = trials.emplace_back(judge(vector, 1));
      trial.cost = true_time(vector) * (1 + (noise * std::normal_distribution<double>()(random_)));
      trial.cost_noise = noise;
    }
    return trials;
  }

  [[nodiscard]] int emulation_width() const override { return most_emulated > 0 ? 2 : 0; }

  /// An emulated error is off by a quarter, typically.
  std::vector<Trial> emulate(std::span<const Vector> candidates, Phase phase) override {
    std::vector<Trial> trials;
    for (const Vector &vector : candidates) {
      if (emulated >= most_emulated && phase != Phase::restore) break;
      ++emulated;
      trials.push_back(judge(vector, std::exp(0.25 * std::normal_distribution<double>()(random_))));
    }
    return trials;
  }

  int patch_size(const Vector &vector) override { return static_cast<int>(std::ranges::count(vector, Format::fp32)); }

private:
  static Vector with(Vector vector, const std::vector<UnitId> &units) {
    for (const UnitId unit : units) vector[unit] = Format::fp32;
    return vector;
  }

  /// A cast rounds a value as narrow storage would.
  [[nodiscard]] std::vector<double> true_errors(const Vector &vector) const {
    const Formats formats = resolve(sketch.model, vector);
    std::vector<bool> rounded(vector.size());
    for (const NodeId n : sketch.model.nodes.ids())
      if (const Node &node = sketch.model.nodes[n]; node.unit != none)
        rounded[node.unit] = rounded[node.unit] || formats.nodes[n] != Format::fp64 ||
                             (node.parent != none && formats.nodes[node.parent] != Format::fp64);
    std::vector<double> totals(checks);
    for (std::size_t u = 0; u < rounded.size(); ++u)
      for (std::size_t c = 0; c < checks && rounded[u]; ++c) totals[c] = std::hypot(totals[c], errors[u].at(c));
    return totals;
  }

  [[nodiscard]] Trial judge(const Vector &vector, double distortion) const {
    Trial trial{.errors = true_errors(vector)};
    for (double &error : trial.errors) {
      error *= distortion;
      if (!gives_sizes) error = error <= 1 ? 0 : INFINITY;
    }
    trial.error = std::ranges::max(trial.errors);
    trial.status = trial.error <= 1 ? TrialStatus::passed : TrialStatus::inaccurate;
    return trial;
  }

  std::mt19937 random_;
  std::vector<std::vector<UnitId>> kernels_;
  std::optional<CostModel> cost_;
  std::vector<double> gains_; ///< By region: the true saving over the predicted one.
};

} // namespace mixtune
