// Overloads and overrides, which must resolve as they did before.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

std::vector<const FunctionDecl *> other_overloads(const FunctionDecl *decl);
/// Parameter types, with the names of formats left out.
std::string signature_of(const FunctionDecl *decl);
/// Pins overloads that differ only in formats, and ties an override to what it overrides.
void keep_overloads_apart(Scope &scope, const FunctionDecl *decl);
/// The other overloads that could win if an argument changed its format.
enum class Competition : std::uint8_t { nothing, integers, any };
Competition competition_for(const FunctionDecl *decl, unsigned parameter);

} // namespace mixtune::analyze
