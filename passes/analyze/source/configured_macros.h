// Macros that a project's own precision switch defines, such as SQRT(x) as sqrt(x) or as sqrtf(x). An edit must go
// around or in place of their use, since their definition and their arguments serve the other configuration too.
#pragma once

#include "passes/analyze/source/text.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/MacroInfo.h>

namespace mixtune::analyze {

class ConfiguredMacros {
public:
  /// Takes in the definitions of a branch that the build skips. `branch` must outlive this.
  void add_skipped(llvm::StringRef branch);

  /// Tells `text` how the macro's use may be edited, so that it still suits those definitions.
  void note_use(SourceText &text, const clang::Token &name, const clang::MacroInfo &macro,
                const clang::MacroArgs &arguments, clang::SourceRange use) const;

private:
  llvm::StringMap<std::vector<llvm::StringRef>> bodies_; ///< As far as they are on the definition's first line.
};

} // namespace mixtune::analyze
