// Input and output. Files keep their format while the memory behind them changes its own.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

std::optional<Result> io_call(Scope &scope, const CallSite &site);

/// Whether a merged patch has added this function in place of fread or fwrite.
bool is_file_helper(const clang::FunctionDecl *decl);

} // namespace mixtune::analyze
