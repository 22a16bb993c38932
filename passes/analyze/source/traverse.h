// Visits all of the project's declarations, statements and written types in one translation unit.
#pragma once

#include "passes/analyze/source/text.h"

#include <clang/AST/ASTConcept.h>
#include <clang/AST/TypeLoc.h>

namespace mixtune::analyze {

/// Each hook is called before the parts of its node. One that returns false skips those parts.
class Visitor {
public:
  virtual ~Visitor() = default;

  virtual bool enter(const clang::Decl * /*decl*/) { return true; }
  /// Follows the parts of each declaration that was entered.
  virtual void leave(const clang::Decl * /*decl*/) {}
  virtual bool visit(const clang::Stmt * /*statement*/) { return true; }
  virtual bool visit(clang::TypeLoc /*type*/) { return true; }
  virtual void visit(const clang::ConceptReference * /*constraint*/) {}
};

/// Covers both templates and their instantiations.
void traverse(clang::ASTContext &ast, SourceText &text, Visitor &visitor);

/// Covers one declaration, with all its parts.
void traverse(const clang::Decl *decl, SourceText &text, Visitor &visitor);

} // namespace mixtune::analyze
