// The project's function templates: their patterns, their arguments, and what is specialised by hand.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// The slot of a template's floating-point arguments.
SlotId self_slot(Scope &scope, const FunctionDecl *decl);
/// The template that a function is instantiated from, if any.
const FunctionDecl *pattern_of(const FunctionDecl *decl);
/// A parameter's type in that template, or a null type.
QualType pattern_type(const FunctionDecl *decl, unsigned parameter);
/// Makes an explicit specialisation change with all its callers.
void tie_specialization(Scope &scope, const FunctionDecl *decl);
/// Whether another format would pick another specialisation, or miss an explicit instantiation.
bool is_fixed_by_hand(Scope &scope, const FunctionDecl *decl);
/// The name of a template parameter that is float or double in this instantiation.
std::string number_parameter(const FunctionDecl *decl);
/// For a function with static variables, which a clone or another instantiation would have a second set of.
void keep_one_copy(Scope &scope);

} // namespace mixtune::analyze
