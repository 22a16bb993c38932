// Looks a source of another configuration over, before it is walked.
#pragma once

#include "passes/analyze/source/text.h"

#include <clang/AST/ASTContext.h>

namespace mixtune::analyze {

/// One text cannot be rewritten from two types, so a source in which the build's declarations have other formats is not
/// walked. Nor is one that calls functions whose header this machine lacks.
struct Survey {
  int narrowed = 0;       ///< The declarations that have `float` where the build has `double`.
  int retyped = 0;        ///< Those that differ in any other way.
  std::string undeclared; ///< A function that it calls without a declaration, and that the build does not have.
};

Survey survey(Index &index, clang::ASTContext &ast, SourceText &text);

} // namespace mixtune::analyze
