// Macros that a project's own precision switch defines, such as SQRT(x) as sqrt(x) or as sqrtf(x). An edit must go
// around or in place of their use, since their definition and their arguments serve the other configuration too.
#pragma once

#include "passes/analyze/source/text.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/MacroInfo.h>

namespace mixtune::analyze {

/// Tells `text` what it must know of one use of a function-like macro of the project.
void note_configured_macro(SourceText &text, const clang::SourceManager &sources, const clang::Token &name,
                           const clang::MacroInfo &macro, const clang::MacroArgs &arguments, clang::SourceRange use);

} // namespace mixtune::analyze
