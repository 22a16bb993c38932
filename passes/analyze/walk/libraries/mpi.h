// MPI. A datatype follows its buffer as a sizeof does. Which send meets which receive is known only at run time, so all
// the buffers that could meet share a format.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

std::optional<Result> mpi_call(Scope &scope, const CallSite &site);
/// Nothing unless the expression is one of MPI's own datatypes.
std::optional<Counts> mpi_datatype(Scope &scope, const Expr *expr);
/// `sizeof(Real) == 4 ? MPI_FLOAT : MPI_DOUBLE` follows its sizeof. Nothing for any other choice.
std::optional<Counts> chosen_mpi_datatype(Scope &scope, const clang::ConditionalOperator *choice);

/// Whether the translation unit knows of MPI at all.
bool declares_messages(Scope &scope);
/// Whether mpi_call() follows the arguments of this function.
bool is_exchange(Scope &scope, llvm::StringRef function);

} // namespace mixtune::analyze
