// Variables and fields: their slots, and the lists of declarators that may have to be split.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// The declarator before this one, in case they are in one list.
struct Declarator {
  const clang::DeclaratorDecl *decl = nullptr;
  SlotId slot;
  std::optional<Range> specifiers; ///< Set if the list can be split.
};

/// The name by which every translation unit knows a declaration.
std::string key_of(TranslationUnit &unit, const clang::NamedDecl *decl);
/// The slot of a variable, parameter or field; for a function, of its result. `none` if its type needs none.
SlotId slot_of(Scope &scope, const clang::ValueDecl *decl);
/// The same, for a use: one from outside the slot's function makes all of that function's instances agree on it.
SlotId use_slot(Scope &scope, const clang::ValueDecl *decl);
/// The qualified name of a function, class or namespace, without template arguments.
std::string scope_name(const clang::DeclContext *context);
void apply_marks(Scope &scope, const clang::Decl *decl, SlotId slot);
/// The slot of a field in an object, which is the object's own if the field's type is a template parameter.
SlotId field_slot(Scope &scope, const clang::FieldDecl *field, SlotId object);
SlotId base_slot(Scope &scope, const clang::CXXBaseSpecifier &base, SlotId object);
void declare(Scope &scope, const clang::DeclaratorDecl *decl, Declarator &previous, bool may_split);
void walk_outside(TranslationUnit &unit, const clang::DeclaratorDecl *decl, Declarator &previous);

} // namespace mixtune::analyze
