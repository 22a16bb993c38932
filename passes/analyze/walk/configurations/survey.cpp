#include "passes/analyze/walk/configurations/survey.h"

#include "passes/analyze/source/traverse.h"
#include "passes/analyze/walk/declarations/declarations.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

class Surveyor : public Visitor {
public:
  explicit Surveyor(TranslationUnit &unit) : unit_(unit) {}

  Survey result;

  bool enter(const Decl *decl) override {
    const auto *function = dyn_cast<FunctionDecl>(decl);
    // A template may have other instances here.
    if (decl->isTemplated() || isa<ClassTemplateSpecializationDecl>(decl) ||
        (function != nullptr && function->isTemplateInstantiation()))
      return false;
    if (isa<VarDecl, FieldDecl>(decl) && !decl->isImplicit()) compare(cast<ValueDecl>(decl));
    return true;
  }

  bool visit(const Stmt *statement) override {
    const auto *call = dyn_cast<CallExpr>(statement);
    const FunctionDecl *callee = call == nullptr ? nullptr : call->getDirectCallee();
    if (callee != nullptr && callee->isImplicit() && !unit_.ast.getLangOpts().CPlusPlus && !callee->isDefined() &&
        callee->getBuiltinID() == 0 && !unit_.index.functions.contains(key_of(unit_, callee)))
      result.undeclared = callee->getNameAsString();
    return true;
  }

private:
  void compare(const ValueDecl *decl) {
    const Place place = unit_.text.place(decl->getLocation());
    const auto *variable = dyn_cast<VarDecl>(decl);
    const bool is_local = variable != nullptr && variable->isLocalVarDeclOrParm();
    const auto found = unit_.index.names.find({plain_name(decl).str(), is_local ? place.file : FileId()});
    if (found == unit_.index.names.end()) return;
    const std::string scope = is_local ? "" : scope_name(decl->getDeclContext());
    std::set<Format> built;
    // What only another configuration declares elsewhere says nothing of the type that this text has in the build.
    for (const Named &named : found->second)
      if (named.slot != none && named.place.file == place.file &&
          (is_local || !named.built ? named.place == place : named.scope == scope))
        built.insert(unit_.index.facts.slots[named.slot].format);
    const Format format = unit_.shapes.of(decl->getType()).format;
    if (built.empty() || built.contains(format)) return;
    // One macro may declare several variables of one name.
    if (is_local && decl->getLocation().isMacroID()) return;
    ++(format == Format::fp32 ? result.narrowed : result.retyped);
  }

  TranslationUnit &unit_;
};

} // namespace

Survey survey(Index &index, ASTContext &ast, SourceText &text) {
  TranslationUnit unit(index, ast, text);
  Surveyor surveyor(unit);
  traverse(ast, text, surveyor);
  return surveyor.result;
}

} // namespace mixtune::analyze
