// Hands each of the project's declarations in one translation unit to the walk.
#pragma once

#include "passes/analyze/source/preprocessor.h"

namespace mixtune::analyze {

void collect_facts(Index &index, clang::ASTContext &ast, SourceText &text, const std::vector<TypeMacroUse> &macros);

} // namespace mixtune::analyze
