// The genetic operators of the default strategy. A genome is a precision vector, and the operators move whole groups.
#pragma once

#include "ga/loop_genes.h"
#include "passes/dataflow/sensitivity.h"

#include <cmath>

namespace mixtune {

/// Sets the units that can narrow, and skips the others. For fp32, it also skips those that are narrower still.
void set_format(const Model &model, Vector &vector, const std::vector<UnitId> &units, Format format);

/// All that can narrow does, except where the profile shows that fp32 cannot hold the values.
Vector boldest_vector(const Model &model, const std::vector<Source> &sources);

/// For a part that is about to be kept wide: the statements that read it and are narrow in `formats` stay so, by casts.
Vector with_casts_from(const Model &model, const Part &part, const Formats &formats, Vector vector);

/// Units that the operators change together: a group at any depth, a loop's units, one statement's compute
/// format, a change to a loop, or buffers that go to one 16-bit format.
struct Move {
  std::vector<UnitId> units;
  double time_share = 0;
  bool outermost = false;
  Format format = Format::fp32;
};

class Genome {
public:
  Genome(const SearchContext &context, const std::vector<Source> &sources);

  /// Hottest first.
  [[nodiscard]] const std::vector<Move> &moves() const { return moves_; }

  /// By source, as the error model gives them. Call it before mutate() and boldest().
  void set_burdens(std::vector<double> burdens);

  /// The boldest vector, without the units that have more than this burden and less than this share of the time.
  [[nodiscard]] Vector boldest(double burden, double share = HUGE_VAL) const;

  [[nodiscard]] Vector with_loop_changes(Vector vector) const;

  /// Narrows the move's units, or widens them if all are narrow. A compute format goes to its next value.
  void toggle(Vector &vector, const Move &move) const;

  /// Makes a move that is chosen for much time and little burden, or widens around a source with much burden.
  void mutate(Vector &vector, const std::vector<int> &active, Random &random);

  /// Takes each outermost group, with the statements that it feeds, from one parent.
  [[nodiscard]] Vector cross(const Vector &first, const Vector &second, Random &random) const;

private:
  void add_move(const std::vector<UnitId> &units, bool outermost);
  [[nodiscard]] bool is_narrow(const Vector &vector, const Move &move) const;
  void set(Vector &vector, const std::vector<UnitId> &units, Format format) const;
  void unpack(Vector &vector, UnitId unit) const;
  void widen_around(Vector &vector, const Source &source, Random &random) const;

  const Model &model_;
  const std::vector<Source> &sources_;
  const std::vector<double> &shares_;
  std::vector<LoopGene> loop_genes_;
  Vector boldest_;
  std::vector<Move> moves_;
  std::vector<std::vector<int>> moves_of_unit_;
  std::vector<std::vector<UnitId>> computes_of_unit_; ///< Of the statements that store to it.
  std::vector<double> burdens_;
  std::vector<int> linkage_; ///< By unit: crossover keeps the units with one number together.
  int linkage_count_;
  std::discrete_distribution<std::size_t> pick_move_;
};

} // namespace mixtune
