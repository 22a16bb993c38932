// The arguments of libraries' routines that are tolerances, sizes or markers. Linking decides what follows from them.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// `passed` has the slot of each argument, which has been walked. `call` is the slot of a routine that has a twin.
void note_roles(Scope &scope, const CallSite &site, llvm::ArrayRef<SlotId> passed, SlotId call);

/// Whether the routine reaches only one real number through this argument.
bool is_scalar_argument(Scope &scope, const CallSite &site, unsigned index);

/// Walks the call of a routine that has roles, and keeps its format.
Result call_with_roles(Scope &scope, const CallSite &site);

/// Called for each string of the program after the walk, since the name of a marker may reach its call in any way.
void note_string(TranslationUnit &unit, const clang::StringLiteral *string);

} // namespace mixtune::analyze
