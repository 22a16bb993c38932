// The only instantiation of RecursiveASTVisitor, which is slow to compile.
#include "passes/analyze/source/traverse.h"

#include <clang/AST/RecursiveASTVisitor.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

// NOLINTBEGIN(readability-identifier-naming): the visitor's own names
class Traversal : public RecursiveASTVisitor<Traversal> {
public:
  Traversal(SourceText &text, Visitor &visitor) : text_(text), visitor_(visitor) {}

  static bool shouldVisitTemplateInstantiations() { return true; }

  bool TraverseDecl(Decl *decl) {
    if (decl == nullptr) return true;
    if (isa<TranslationUnitDecl, LinkageSpecDecl>(decl)) return RecursiveASTVisitor::TraverseDecl(decl);
    if (!text_.is_project(decl) || !visitor_.enter(decl)) return true;
    RecursiveASTVisitor::TraverseDecl(decl);
    visitor_.leave(decl);
    return true;
  }

  bool dataTraverseStmtPre(Stmt *statement) { return visitor_.visit(statement); }

  bool TraverseTypeLoc(TypeLoc type, auto... options) {
    return type.isNull() || !visitor_.visit(type) || RecursiveASTVisitor::TraverseTypeLoc(type, options...);
  }

  /// The base class passes over TraverseTypeLoc here.
  bool TraverseQualifiedTypeLoc(QualifiedTypeLoc type, auto... options) {
    return TraverseTypeLoc(type.getUnqualifiedLoc(), options...);
  }

  /// The walk reads `declare simd` itself.
  bool TraverseAttr(Attr *attribute) {
    return isa<OMPDeclareSimdDeclAttr>(attribute) || RecursiveASTVisitor::TraverseAttr(attribute);
  }

  /// The base class visits neither the operator of a generic lambda nor its instantiations as declarations.
  bool TraverseLambdaExpr(LambdaExpr *lambda) {
    if (!lambda->isGenericLambda()) return RecursiveASTVisitor::TraverseLambdaExpr(lambda);
    return TraverseDecl(lambda->getDependentCallOperator());
  }

  bool VisitConceptReference(ConceptReference *constraint) {
    visitor_.visit(constraint);
    return true;
  }

private:
  SourceText &text_;
  Visitor &visitor_;
};
// NOLINTEND(readability-identifier-naming)

} // namespace

void traverse(ASTContext &ast, SourceText &text, Visitor &visitor) { Traversal(text, visitor).TraverseAST(ast); }

void traverse(const Decl *decl, SourceText &text, Visitor &visitor) {
  Traversal(text, visitor).TraverseDecl(const_cast<Decl *>(decl));
}

} // namespace mixtune::analyze
