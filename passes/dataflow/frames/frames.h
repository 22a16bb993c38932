// Makes frames of shifts. Whatever the shifts, the program means the same in exact arithmetic: a statement in which
// they do not cancel converts each number that it loads or stores.
#pragma once

#include "passes/dataflow/frames/statements.h"

namespace mixtune {

struct FramedProgram {
  std::vector<Frame> frames;
  std::vector<NodeId> wide_statements;
  UnitId refused; ///< Set if the rest is void, because this unit cannot have its shift.
  Place place;    ///< Where that shows.
};

FramedProgram make_frames(const Statements &statements, const Shifts &shifts);

/// Whether the statement could convert a number of this leader with such a shift.
bool can_convert(const Statements &statements, NodeId root, UnitId unit, const Shift &shift);

void install_frames(Model &model, FramedProgram framed);

/// Has the weights describe the numbers as the model's frames store them.
void shift_weights(const Model &model, Weights &weights);

} // namespace mixtune
