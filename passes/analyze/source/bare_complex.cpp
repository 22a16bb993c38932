#include "passes/analyze/source/bare_complex.h"

#include "passes/analyze/source/traverse.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeLoc.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

class BareComplex : public Visitor {
public:
  BareComplex(const SourceManager &sources, SourceText &text) : sources_(sources), text_(text) {}

  bool enter(const Decl *decl) override {
    if (isa<DeclaratorDecl, TypedefNameDecl>(decl)) owner_ = decl->getBeginLoc();
    return true;
  }

  bool visit(const Stmt *statement) override {
    if (isa<ExplicitCastExpr, UnaryExprOrTypeTraitExpr, CompoundLiteralExpr, VAArgExpr>(statement))
      owner_ = statement->getBeginLoc();
    return true;
  }

  /// Only qualifiers and the like can stand between the start of the type's owner and the word.
  bool visit(TypeLoc type) override {
    auto complex = type.getAs<ComplexTypeLoc>();
    if (!complex || complex.getNameLoc().isValid() || owner_.isInvalid()) return true;
    std::optional<Located> word = text_.token(sources_.getExpansionLoc(owner_));
    while (word &&
           llvm::is_contained({"(", "sizeof", "const", "volatile", "static", "extern", "inline", "register", "typedef"},
                              StringRef(word->text)))
      word = text_.next_token(word->start);
    if (word && is_complex_word(word->text)) complex.setNameLoc(word->start);
    return true;
  }

private:
  const SourceManager &sources_;
  SourceText &text_;
  SourceLocation owner_;
};

} // namespace

bool is_complex_word(StringRef word) { return word == "complex" || word == "_Complex" || word == "__complex__"; }

void locate_bare_complex(ASTContext &ast, SourceText &text) {
  BareComplex visitor(ast.getSourceManager(), text);
  traverse(ast, text, visitor);
}

} // namespace mixtune::analyze
