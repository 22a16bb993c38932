// Typedefs and type macros. Each use is a site of its own, so that one `Real` can become two formats.
#pragma once

#include "passes/analyze/source/preprocessor.h"
#include "passes/analyze/walk/core/scope.h"

#include <clang/AST/TypeLoc.h>

namespace mixtune::analyze {

/// The use of a typedef as a leaf, unless its uses can only change with its definition.
std::optional<Leaf> alias_leaf(TranslationUnit &unit, const clang::TypedefNameDecl *decl, const Range &use);
void note_alias_use(TranslationUnit &unit, clang::TypeLoc name, clang::SourceRange written);
/// Keeps the definition of each typedef whose name stands where no use was noted, as under `vector_size`.
void hold_unfollowed_aliases(TranslationUnit &unit);
void note_macro_use(TranslationUnit &unit, const TypeMacroUse &use);

} // namespace mixtune::analyze
