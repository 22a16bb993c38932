// Local arrays of integers that hold the counts and displacements of MPI's calls. All elements of one share a count.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// Fills Scope::count_tables for the function. An array is left out unless every use of its name is understood.
void find_count_tables(Scope &scope);

/// The count of the table that an lvalue is an element of, with the index walked. Otherwise `none`.
SlotId table_element(Scope &scope, const Expr *lvalue);

/// The same for a pointer or an iterator that leads into a table.
SlotId table_behind(Scope &scope, const Expr *pointer);

/// Follows a scan of the standard library, such as std::partial_sum, from one table to another.
std::optional<Result> table_call(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
