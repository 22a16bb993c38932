// Finds the functions that could work on narrow copies of their buffers. Linking decides whether they need to.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// Call it after walking the function's body. `text` is that of its definition.
void offer_working_copies(Scope &scope, const FunctionDecl *function, Declaration text);

/// Widening a copy that a merged patch makes turns it off, so that the function's own code runs. `check` then compares
/// the worker with that code, and sees an edit that was made to only one of them.
void note_merged_copy(Scope &scope, const CallSite &site, SlotId copy);

} // namespace mixtune::analyze
