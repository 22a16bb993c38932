// What the models need to know of one vector after another. A step costs in proportion to the statements it changes.
#pragma once

#include "ga/predict/refit.h"
#include "passes/dataflow/sensitivity.h"

namespace mixtune {

/// Equal for vectors that give the same program.
std::size_t program_key(const Model &model, const Formats &formats);

class Scorer {
public:
  /// Starts at the original vector. The arguments must outlive the scorer.
  Scorer(const Model &model, const CostModel &cost, const std::vector<Source> &sources);

  void move_to(const Vector &vector);

  /// As program_key(), CostModel::savings() and active_sources() would give them.
  [[nodiscard]] std::size_t key() const;
  [[nodiscard]] const Savings &savings() const { return costs_.savings; }
  [[nodiscard]] std::vector<int> active() const;

  [[nodiscard]] const Formats &formats() const { return resolver_.formats(); }
  [[nodiscard]] Effects effects() const { return {costs_.savings, narrowed_, mixed_share() - mixed_at_first_}; }

private:
  [[nodiscard]] double mixed_share() const;

  const Model &model_;
  const CostModel &cost_;
  const std::vector<Source> &sources_;
  Resolver resolver_;
  std::vector<LoopChange> loop_changes_;
  std::size_t key_; ///< Of the formats alone.
  CostModel::Costs costs_;
  double narrowed_ = 0;
  double mixed_at_first_ = mixed_share();
  std::vector<char> is_active_;
  std::vector<std::vector<int>> sources_of_node_;
  std::vector<std::vector<int>> sources_of_unit_;
};

} // namespace mixtune
