// Finds the templates that ask which format they were given, as `if constexpr (std::is_same_v<T, double>)` does.
#pragma once

#include "passes/analyze/source/types.h"

namespace mixtune::analyze {

/// Tells `shapes` of each such template, before any shape is computed.
void find_format_questions(clang::ASTContext &ast, SourceText &text, Shapes &shapes);

/// Whether it is std::is_same or one of its other spellings.
bool compares_types(const clang::NamedDecl *trait);

} // namespace mixtune::analyze
