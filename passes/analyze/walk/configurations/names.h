// Lists what each name stands for. Text that cannot be parsed here is judged by the names in it.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

void note_variable_name(Scope &scope, const clang::ValueDecl *decl);
void note_function_name(Scope &scope, const FunctionDecl *decl);
void note_type_name(TranslationUnit &unit, const clang::TypeDecl *decl);

} // namespace mixtune::analyze
