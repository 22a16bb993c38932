// Walks a patched translation unit beside the original, and applies the rules to each use that both have.
#pragma once

#include "passes/validate/whole_program.h"

namespace mixtune::validate {

/// A source that the patch leaves alone is given as both versions. It has no differences, but adds to `whole`.
std::vector<Difference> compare(const Versions &versions, const clang::ASTContext &original,
                                const clang::ASTContext &patched, WholeProgram &whole);

} // namespace mixtune::validate
