// Follows the offsets of a statement's operands through its arithmetic, to see whether they cancel.
#pragma once

#include "passes/dataflow/frames/statements.h"

namespace mixtune {

struct References {
  /// The nodes whose values lack an offset. That is infinite if it depends on variables.
  std::map<NodeId, double> of_node;
  bool is_linear = true; ///< No operation but the store meets an offset that it does not carry or cancel.
  double stored = 0;     ///< The offset of the value that a store gets.
  bool cancel = true;    ///< The statement needs no conversion but of constants.
};

References find_references(const Statements &statements, NodeId root, const Shifts &shifts);

/// Whether a value is so near a reference that float gains five bits or more from storing their difference.
bool is_near_reference(double value, double reference);

} // namespace mixtune
