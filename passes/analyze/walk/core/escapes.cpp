#include "passes/analyze/walk/core/escapes.h"

#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// What a declaration itself says about uses that the analysis cannot see.
std::optional<Pin> outside_use(Scope &scope, const DeclaratorDecl *decl) {
  const Place place = scope.place(decl->getLocation());
  const auto *visibility = decl->getAttr<VisibilityAttr>();
  if (decl->hasAttr<AliasAttr>() || decl->hasAttr<IFuncAttr>() || decl->hasAttr<WeakRefAttr>() ||
      decl->hasAttr<AsmLabelAttr>())
    return Pin{"it is declared as another name for a symbol", place};
  if (llvm::any_of(decl->redecls(),
                   [&](const Decl *other) { return !other->isImplicit() && !scope.unit.text.is_project(other); }))
    return Pin{"a library's header declares it too", place};
  if ((visibility != nullptr && visibility->getVisibility() == VisibilityAttr::Default && !visibility->isImplicit()) ||
      decl->hasAttr<UsedAttr>() || decl->hasAttr<WeakAttr>() || decl->hasAttr<SectionAttr>())
    return Pin{"its attributes offer it to code outside the analysed sources", place, PinKind::interface};
  return std::nullopt;
}

void add_part(Scope &scope, const ValueDecl *part, QualType type, Symbol &symbol) {
  QualType target = type;
  while (!target->getPointeeType().isNull() || target->isArrayType()) target = element_type(target);
  const SlotId slot = slot_of(scope, part);
  symbol.parts.push_back(
      {slot, scope.unit.ast.getLangOpts().CPlusPlus && slot != none ? none : record_id(scope, target)});
  llvm::append_range(symbol.reachable, reachable_fields(scope, type));
}

} // namespace

SlotId escape(Scope &scope, const Expr *expr, const std::string &reason, const std::string &remedy) {
  const SourceLocation at = expr->getExprLoc();
  SlotId slot;
  if (is_count(expr->getType()) && expr->isGLValue()) {
    expose_count(scope, expr);
  } else if (is_count(expr->getType())) {
    observe(scope, counts(scope, expr), at, reason);
  } else if (is_number(expr->getType()) && expr->isPRValue()) {
    sink(scope, expr, Fit::exact);
  } else {
    expr = without_byte_casts(expr);
    slot = storage(scope, expr);
    scope.pin(slot, reason, at, remedy);
    for (const SlotId field : reachable_fields(scope, expr->getType())) scope.pin(field, reason, at, remedy);
  }
  return slot;
}

void escape_bits(Scope &scope, const Expr *expr, const std::string &reason) {
  note_bits(scope, escape(scope, expr, reason), expr->getType(), reason, expr->getExprLoc());
}

void escape_operands(Scope &scope, const Stmt *unknown, const std::string &reason) {
  for (const Stmt *part : unknown->children()) {
    if (const auto *operand = dyn_cast_or_null<Expr>(part))
      escape(scope, operand, reason.empty() ? "it is used in an expression that mixtune does not rewrite" : reason);
    else
      walk(scope, part);
  }
}

void note_named_symbol(Scope &scope, StringRef name, const std::string &reason) {
  scope.facts().outside_symbols.push_back({name.str(), reason, PinKind::necessary});
}

void note_symbol(Scope &scope, const DeclaratorDecl *decl, bool defined) {
  if (scope.is_template() || decl->isImplicit()) return;
  if (const auto *alias = decl->getAttr<AliasAttr>())
    note_named_symbol(scope, alias->getAliasee(), "an alias gives it another name");
  if (const auto *alias = decl->getAttr<WeakRefAttr>())
    note_named_symbol(scope, alias->getAliasee(), "an alias gives it another name");
  Symbol symbol{.place = scope.place(decl->getLocation()), .defined = defined, .pin = outside_use(scope, decl)};
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
    add_part(scope, function, function->getReturnType(), symbol);
    for (const ParmVarDecl *parameter : function->parameters())
      add_part(scope, parameter, parameter->getType(), symbol);
    if (const auto *method = dyn_cast<CXXMethodDecl>(decl);
        method != nullptr && method->isImplicitObjectMemberFunction())
      llvm::append_range(symbol.reachable, reachable_fields(scope, method->getThisType()));
  } else {
    symbol.global = true;
    add_part(scope, decl, decl->getType(), symbol);
  }
  if (symbol.reachable.empty() &&
      llvm::all_of(symbol.parts, [](const Symbol::Part &part) { return part.slot == none; }))
    return;
  ASTNameGenerator mangler(scope.unit.ast);
  symbol.names = isa<CXXConstructorDecl, CXXDestructorDecl>(decl) ? mangler.getAllManglings(decl)
                                                                  : std::vector{mangler.getName(decl)};
  symbol.configuration = scope.unit.index.configuration;
  symbol.external = decl->isExternallyVisible();
  scope.facts().symbols.push_back(std::move(symbol));
}

} // namespace mixtune::analyze
