// Text that stands for a type or a declaration, and is the same in each source and wherever a patch moves its lines.
#pragma once

#include "passes/validate/version.h"

namespace mixtune::validate {

/// Without typedefs, qualifiers and the bounds of arrays, in which two declarations of one thing may differ.
std::string type_text(clang::QualType type);

/// Tells each function, variable and enumerator of a program from the others, much as its name to the linker does.
std::string symbol_of(Version &version, const clang::ValueDecl *decl);

/// Whether a function was made from a template.
bool is_instance(const clang::ValueDecl *decl);

} // namespace mixtune::validate
