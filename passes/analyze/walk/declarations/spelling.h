// Finds the names of formats in the text of a type, and makes them follow a slot.
#pragma once

#include "passes/analyze/walk/core/scope.h"

#include <clang/AST/TypeLoc.h>

namespace mixtune::analyze {

struct Spelled {
  std::vector<Leaf> leaves;
  std::vector<SlotId> ties;      ///< Slots named by decltype or typeof.
  bool self = false;             ///< It names a template parameter.
  bool deduced = false;          ///< Its format is its initialiser's.
  const char *problem = nullptr; ///< Why the text cannot be changed.

  /// Whether editing its leaves is all that it takes to change its format.
  [[nodiscard]] bool is_simple() const {
    return !leaves.empty() && ties.empty() && !self && !deduced && problem == nullptr;
  }
};

Spelled spell(Scope &scope, clang::TypeLoc type);
Spelled spell(Scope &scope, const clang::TypeSourceInfo *type);
/// The types written in a name such as `Grid<double>::make<double>`.
Spelled spell_name(Scope &scope, const Expr *name);
/// The text with each of its leaves in one format.
std::string respell(const Located &whole, std::vector<Leaf> leaves, Format format);

void add_sites(Scope &scope, const Spelled &spelled, SubjectFact subject);
/// Makes the text follow the slot.
void bind(Scope &scope, const Spelled &spelled, SlotId slot, SourceLocation at);
/// Makes the name of a called function follow the subject. False if its text does not allow that.
bool respell_name(Scope &scope, const Expr *name, SubjectFact subject, Format original, Spelling text);
/// A new slot for a type that an expression names.
SlotId written_slot(Scope &scope, const clang::TypeSourceInfo *type);

} // namespace mixtune::analyze
