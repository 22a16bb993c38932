// What only the preprocessor sees: the branches that a compiler takes, type macros, and pasted arguments.
#pragma once

#include "passes/analyze/host_compiler.h"
#include "passes/analyze/source/text.h"

#include <clang/Lex/Preprocessor.h>

namespace mixtune::analyze {

/// One expansion of a macro that is defined as just `double` or `float`, or as a cast to a pointer to them.
struct TypeMacroUse {
  std::string name;
  Format format;
  clang::SourceLocation definition;
  clang::SourceLocation use;
  clang::SourceRange cast; ///< The macro's body, if it is a cast.
};

/// Makes the project's own files see `host`'s identity macros in place of Clang's, and fills `uses`.
void watch_preprocessor(clang::Preprocessor &preprocessor, const HostCompiler &host, Index &index, SourceText &text,
                        std::vector<TypeMacroUse> &uses);

} // namespace mixtune::analyze
