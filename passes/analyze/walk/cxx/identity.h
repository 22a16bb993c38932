// Downcasts and typeid, which find an object by its exact type. `Field<float>` is no `Field<double>` to them.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// An object of this type is made, and may later be known only by a base.
void note_object(Scope &scope, SlotId slot, QualType type);
/// The program looks for objects of this type, so all of them must share a format.
void seek_object(Scope &scope, SlotId slot, QualType type);
/// `target` is the slot of the type that the cast names.
void follow_downcast(Scope &scope, const clang::CastExpr *downcast, SlotId target);
void follow_typeid(Scope &scope, const clang::CXXTypeidExpr *question);

} // namespace mixtune::analyze
