// A bare `complex` means `double complex`. Clang keeps no place for that type, since it has no `double`.
#pragma once

#include "passes/analyze/source/text.h"

namespace mixtune::analyze {

bool is_complex_word(llvm::StringRef word);

/// Gives each such type in the project's code the place of its one word.
void locate_bare_complex(clang::ASTContext &ast, SourceText &text);

} // namespace mixtune::analyze
