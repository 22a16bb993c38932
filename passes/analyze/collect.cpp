#include "passes/analyze/collect.h"

#include "passes/analyze/source/bare_complex.h"
#include "passes/analyze/source/questions.h"
#include "passes/analyze/source/traverse.h"
#include "passes/analyze/walk/configurations/names.h"
#include "passes/analyze/walk/core/unfollowed.h"
#include "passes/analyze/walk/declarations/aliases.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/memory/records.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

class Collector : public Visitor {
public:
  explicit Collector(TranslationUnit &unit) : unit_(unit) {}

  bool enter(const Decl *decl) override {
    // A declaration's own name is no use of a typedef that is spelled alike.
    if (isa<NamedDecl>(decl) && !isa<UsingDecl, UsingShadowDecl>(decl)) unit_.followed.insert(decl->getLocation());
    if (const auto *alias = dyn_cast<TypedefNameDecl>(decl); alias != nullptr && !decl->isTemplated())
      alias_leaf(unit_, alias, {});
    if (decl->isTemplated() || decl->isImplicit()) return true;
    if (const auto *type = dyn_cast<TypeDecl>(decl)) note_type_name(unit_, type);
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (isa<FieldDecl>(decl) || (variable != nullptr && variable->isFileVarDecl()))
      walk_outside(unit_, cast<DeclaratorDecl>(decl), previous_);
    if (const auto *function = dyn_cast<FunctionDecl>(decl)) walk_function(unit_, function, previous_);
    if (const auto *record = dyn_cast<RecordDecl>(decl);
        record != nullptr && record->isUnion() && record->isCompleteDefinition())
      walk_union(unit_, record);
    return true;
  }

  bool visit(TypeLoc type) override {
    if (const std::optional<TypeName> named = as_type_name(type)) {
      elaborated_ = named->name.getBeginLoc();
      note_alias_use(unit_, named->name, type.getSourceRange());
    } else if ((type.getAs<TypedefTypeLoc>() || type.getAs<UsingTypeLoc>()) && type.getBeginLoc() != elaborated_) {
      note_alias_use(unit_, type, type.getSourceRange());
    }
    return true;
  }

private:
  TranslationUnit &unit_;
  Declarator previous_;
  SourceLocation elaborated_;
};

} // namespace

void collect_facts(Index &index, ASTContext &ast, SourceText &text, const std::vector<TypeMacroUse> &macros) {
  TranslationUnit unit(index, ast, text);
  if (ast.getLangOpts().CPlusPlus) find_format_questions(ast, text, unit.shapes);
  if (!ast.getLangOpts().CPlusPlus) locate_bare_complex(ast, text);
  for (const TypeMacroUse &use : macros) note_macro_use(unit, use);
  Collector collector(unit);
  traverse(ast, text, collector);
  pin_unfollowed(unit);
  hold_unfollowed_aliases(unit);
}

} // namespace mixtune::analyze
