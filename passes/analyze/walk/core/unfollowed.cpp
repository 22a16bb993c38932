#include "passes/analyze/walk/core/unfollowed.h"

#include "passes/analyze/source/questions.h"
#include "passes/analyze/source/traverse.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/roles.h"
#include "passes/analyze/walk/memory/casts.h"

#include <clang/AST/DeclOpenMP.h>
#include <deque>

namespace mixtune::analyze {
namespace {

using namespace clang;

constexpr const char *unfollowed_use = "it is named where its type may decide something, as in _Generic or a trait";

class Sweep : public Visitor {
public:
  explicit Sweep(TranslationUnit &unit) : unit_(unit) { scopes_.emplace_back(unit, none); }

  bool enter(const Decl *decl) override {
    // A template's own declaration leads to its instantiations.
    if ((decl->isTemplated() && !isa<TemplateDecl>(decl)) || isa<ConceptDecl, OMPThreadPrivateDecl>(decl) ||
        unit_.passed_over.contains(decl))
      return false;
    if (opens_scope(decl)) {
      const auto *function = cast<FunctionDecl>(decl);
      Scope &inner = scopes_.emplace_back(unit_, function_id(unit_, function));
      inner.current = function;
      inner.self = self_slot(inner, function);
      if (function->isTemplateInstantiation()) inner.text_use = TextUse::formats;
    }
    scope().here = decl->getLocation();
    if (const auto *variable = dyn_cast<VarDecl>(decl)) check_declared(variable);
    return true;
  }

  void leave(const Decl *decl) override {
    if (opens_scope(decl)) scopes_.pop_back();
  }

  bool visit(const Stmt *statement) override {
    const auto *expr = dyn_cast<Expr>(statement);
    if (expr == nullptr) return true;
    if (expr->isInstantiationDependent()) return false;
    if (const auto *string = dyn_cast<StringLiteral>(expr)) note_string(unit_, string);
    scope().here = expr->getExprLoc();
    if (const auto *name = dyn_cast<DeclRefExpr>(expr)) check_trait(name);
    if (const auto *trait = dyn_cast<TypeTraitExpr>(expr))
      for (const TypeSourceInfo *argument : trait->getArgs()) pin_asked_type(argument);
    // `sizeof a / sizeof *a` is walked whole, since its parts agree.
    const auto *quotient = dyn_cast<BinaryOperator>(expr);
    const Expr *size =
        quotient != nullptr && quotient->getOpcode() == BO_Div ? quotient->getRHS()->IgnoreParenImpCasts() : expr;
    if (unit_.followed.contains(size->getExprLoc())) return true;
    if (isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr>(size)) {
      walk(scope(), expr);
    } else if (const auto *name = dyn_cast<DeclRefExpr>(expr)) {
      pin_named(name->getDecl(), expr);
    } else if (const auto *member = dyn_cast<MemberExpr>(expr)) {
      pin_named(member->getMemberDecl(), expr);
    }
    return true;
  }

  bool visit(TypeLoc type) override {
    if (type.getType()->isInstantiationDependentType()) return true;
    if (const auto trait = type.getAs<TemplateSpecializationTypeLoc>()) {
      const TemplateDecl *named = trait.getTypePtr()->getTemplateName().getAsTemplateDecl();
      for (unsigned i = 0; named != nullptr && compares_types(named) && i < trait.getNumArgs(); ++i)
        pin_asked_type(trait.getArgLoc(i));
    }
    // No format changes `decltype(v.size())`.
    return !(type.getAs<DecltypeTypeLoc>() || type.getAs<TypeOfExprTypeLoc>()) ||
           scope().shape(type.getType()).has_numbers();
  }

  void visit(const ConceptReference *constraint) override {
    if (compares_types(constraint->getNamedConcept()) && constraint->getTemplateArgsAsWritten() != nullptr)
      for (const TemplateArgumentLoc &argument : constraint->getTemplateArgsAsWritten()->arguments())
        pin_asked_type(argument);
  }

private:
  Scope &scope() { return scopes_.back(); }

  static bool opens_scope(const Decl *decl) { return isa<FunctionDecl>(decl) && !is_lambda(cast<FunctionDecl>(decl)); }

  /// Such as the variable of a `catch`, whose text cannot follow it.
  void check_declared(const VarDecl *variable) {
    if (!variable->isImplicit() && !isa<ParmVarDecl>(variable) && !unit_.declared.contains(variable) &&
        scope().shape(variable->getType()).has_numbers())
      scope().pin(use_slot(scope(), variable), "it is declared where mixtune does not rewrite",
                  variable->getLocation());
  }

  void pin_named(const ValueDecl *decl, const Expr *name) {
    if (!unit_.text.is_project(decl) || decl->isImplicit() || !isa<VarDecl, FieldDecl, FunctionDecl, BindingDecl>(decl))
      return;
    if (isa<VarDecl, BindingDecl>(decl)) {
      if (is_count(decl->getType()))
        walk(scope(), name);
      else if (scope().shape(decl->getType()).has_slot() || is_byte_cursor(decl))
        scope().pin(storage(scope(), name), unfollowed_use, name->getExprLoc());
    } else {
      scope().pin(use_slot(scope(), decl), unfollowed_use, name->getExprLoc());
    }
  }

  void check_trait(const DeclRefExpr *name) {
    const ValueDecl *decl = name->getDecl();
    if (compares_types(decl))
      for (const TemplateArgumentLoc &argument : name->template_arguments()) pin_asked_type(argument);
    // Traits that are written out for both formats may hold other values for each, such as a tolerance.
    const auto *function = dyn_cast<FunctionDecl>(decl);
    const QualType type = function != nullptr ? function->getReturnType() : decl->getType();
    if (unit_.shapes.has_twin(decl->getDeclContext()) && (function == nullptr || function->getNumParams() == 0) &&
        type->isArithmeticType() && !is_named(type, "MPI_Datatype") && spell_name(scope(), name).self)
      scope().pin(scope().self, "its template reads a trait that has a value of its own for each format",
                  name->getExprLoc(), PinKind::precaution);
  }

  void pin_asked_type(const TemplateArgumentLoc &argument) {
    if (argument.getArgument().getKind() == TemplateArgument::Type) pin_asked_type(argument.getTypeSourceInfo());
  }

  /// A plain `double` stays as it is written. A type that comes from a variable must be held.
  void pin_asked_type(const TypeSourceInfo *type) {
    if (type == nullptr || type->getType()->isDependentType()) return;
    for (const SlotId slot : spell(scope(), type).ties) scope().pin(slot, unfollowed_use, scope().here);
  }

  TranslationUnit &unit_;
  std::deque<Scope> scopes_;
};

} // namespace

void pin_unfollowed(TranslationUnit &unit) {
  Sweep sweep(unit);
  traverse(unit.ast, unit.text, sweep);
}

} // namespace mixtune::analyze
