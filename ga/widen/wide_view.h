// Widening as narrowing: a narrow program's model, seen from the wide program that it must agree with.
//
// The view has the model's ids, and a vector means the same formats in both. So the models of time and of error, the
// hazards and the strategies work on it as on any program.
#pragma once

#include "ga/predict/problem.h"

namespace mixtune {

struct WideView {
  Model model;
  Weights weights;
  Origin origin;
};

/// Every variable in fp64 that is not pinned. With `statements`, the arithmetic on pinned ones is too.
Vector widest_vector(const Model &narrow, bool statements);

/// `reference` has each unit's format in the wide program. `weights` are the narrow program's.
WideView make_wide_view(const Model &narrow, Weights weights, const Vector &reference, Vector widest);

/// Takes out of a vector of the view what no widening patch can do.
void fit_to_origin(const Origin &origin, Vector &vector);

/// Whether the part has a unit that cannot be wide.
bool is_stuck(const Problem &problem, const Part &part);

} // namespace mixtune
