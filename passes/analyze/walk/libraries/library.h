// Calls into libraries that mixtune has no rule for. They keep the format of the storage that they are given.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

Result library_call(Scope &scope, const CallSite &site);
/// Walks an argument whose type the library fixes. Gives the slot of the storage that it has pinned, if any.
SlotId pass_fixed(Scope &scope, const CallSite &site, unsigned position);
/// A result whose type it fixes.
Result fixed_result(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
