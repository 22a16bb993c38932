// Walks a patched translation unit beside the original, and applies the rules to each use that both have.
#pragma once

#include "passes/validate/rules.h"

namespace mixtune::validate {

struct Difference {
  Position position; ///< In a file of the project.
  std::string effect;
};

std::vector<Difference> compare(const Versions &versions, const clang::ASTContext &original,
                                const clang::ASTContext &patched);

} // namespace mixtune::validate
