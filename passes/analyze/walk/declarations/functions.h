// Functions and lambdas: their signatures, their bodies, and whether they can be cloned.
#pragma once

#include "passes/analyze/walk/declarations/declarations.h"

namespace mixtune::analyze {

BodyId function_id(TranslationUnit &unit, const FunctionDecl *decl);
/// The slots of a function's parameters and result.
std::vector<SlotId> signature_slots(Scope &scope, const FunctionDecl *decl);
bool is_lambda(const FunctionDecl *decl);
/// Each `operator()` of a lambda or functor that the program uses.
std::vector<const FunctionDecl *> call_operators(const clang::CXXRecordDecl *type);
void walk_function(TranslationUnit &unit, const FunctionDecl *decl, Declarator &previous);
void walk_lambda(Scope &scope, const clang::LambdaExpr *lambda);

/// Whether it makes a number from numbers, so that no buffer tells its calls apart.
bool takes_only_numbers(const FunctionDecl *function);

} // namespace mixtune::analyze
