// Flows between units, and the nested groups that hot flows make.
#pragma once

#include "passes/model/weights.h"

namespace mixtune {

/// Values pass from one unit to another, `count` times in all.
struct Flow {
  UnitId from;
  UnitId to;
  double count = 0;
};

/// One for each pair of distinct units, sorted by `from` and then `to`. Units that follow another count as it.
std::vector<Flow> find_flows(const Model &model, const Weights &weights);

/// For each unit, its strongly connected component, numbered so that flows never lead to a lower number.
std::vector<int> condense(const Model &model, const std::vector<Flow> &flows);

struct Group {
  std::vector<UnitId> units;
  std::vector<int> children; ///< The groups that it splits into; none for a single unit.
  double heat = 0;           ///< Its units' loads and stores.
};

struct Groups {
  std::vector<Group> all; ///< The outermost come first, hottest first.
  int outermost = 0;      ///< How many those are.
  /// Each unit's outermost group. `none` for pinned units and compute formats; a follower has that of its leader.
  std::vector<int> of_unit;
};

Groups find_groups(const Model &model, const Weights &weights);

} // namespace mixtune
