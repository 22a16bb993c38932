// The part of the dependency graph that a page has room for: the hottest groups, and the hottest units of each.
#pragma once

#include "tool/report/rows.h"

namespace mixtune {

struct GroupGraph {
  std::vector<std::vector<UnitId>> boxes; ///< The units of each node: one, or all the cooler ones of a group.
  std::size_t groups = 0;                 ///< How many there are, drawn or not.
  std::string dot; ///< For Graphviz to lay out. Nodes are named by index, and hold no user's text.
};

GroupGraph group_graph(std::span<const VariableRow> rows, std::span<const UnitFlow> flows);

} // namespace mixtune
