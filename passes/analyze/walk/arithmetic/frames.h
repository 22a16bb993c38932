// What the walk records so that numbers can be stored with a scale or an offset.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Sets Node::text and Node::updates in one statement.
void note_texts(Scope &scope, NodeId root);

void note_zeroed(const Scope &scope, SlotId slot);

/// Whether numbers that this declaration holds itself can be zero without a store, as those of a global or a vector
/// can.
bool may_start_at_zero(const clang::ValueDecl *decl, QualType type);

} // namespace mixtune::analyze
