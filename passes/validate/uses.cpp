#include "passes/validate/uses.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

namespace mixtune::validate {
namespace {

using namespace clang;

/// A token of the expression that a patch keeps, even if it renames a callee or edits a type.
SourceLocation anchor_of(const Expr *value) {
  value = value->IgnoreParenImpCasts();
  if (const auto *call = dyn_cast<CallExpr>(value)) return call->getRParenLoc();
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(value)) return element->getRBracketLoc();
  if (const auto *construction = dyn_cast<CXXConstructExpr>(value);
      construction != nullptr && construction->getParenOrBraceRange().isValid())
    return construction->getParenOrBraceRange().getEnd();
  if (const auto *list = dyn_cast<InitListExpr>(value)) return list->getRBraceLoc();
  return value->getExprLoc();
}

bool reinterprets(const CastExpr *cast) {
  const CastKind kind = cast->getCastKind();
  return kind == CK_BitCast || kind == CK_LValueBitCast || kind == CK_ReinterpretMemberPointer ||
         kind == CK_PointerToIntegral || kind == CK_IntegralToPointer ||
         (isa<ExplicitCastExpr>(cast) && kind == CK_NoOp && (cast->isGLValue() || cast->getType()->isPointerType()));
}

bool needs_twin(const Expr *value) {
  if (isa<BinaryOperator, UnaryOperator>(value)) return value->getType()->isPointerType();
  if (isa<DeclRefExpr>(value)) return value->getType()->isFunctionType();
  if (isa<InitListExpr>(value)) return value->getType()->isRecordType();
  return isa<UnaryExprOrTypeTraitExpr, ArraySubscriptExpr, MemberExpr, CallExpr, CXXConstructExpr, CXXNewExpr>(value);
}

class UseFinder {
public:
  UseFinder(const ASTContext &ast, bool is_own) : ast_(ast), is_own_(is_own) {}

  std::vector<Use> run(const ValueDecl *decl) && {
    if (const auto *function = dyn_cast<FunctionDecl>(decl))
      visit_function(function);
    else if (const auto *variable = dyn_cast<DeclaratorDecl>(decl))
      visit_variable(variable);
    else if (const auto *enumerator = dyn_cast<EnumConstantDecl>(decl); enumerator != nullptr && is_own_)
      visit(enumerator->getInitExpr());
    return std::move(uses_);
  }

private:
  void visit_function(const FunctionDecl *function) {
    const FunctionDecl *definition = nullptr;
    const Stmt *body = function->getBody(definition);
    if (body == nullptr) return;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition)) {
      for (const CXXCtorInitializer *initializer : constructor->inits()) {
        if (initializer->isWritten()) bind(initializer->getSourceLocation(), initializer->getInit());
        visit(initializer->getInit());
      }
      // No call names the overriders that an object brings along.
      for (const CXXMethodDecl *method : constructor->getParent()->methods())
        if (method->isVirtual()) name(method->getLocation(), method);
    }
    visit(body);
  }

  void visit_variable(const DeclaratorDecl *decl) {
    if (const TypeSourceInfo *written = decl->getTypeSourceInfo(); written != nullptr && is_own_)
      for (TypeLoc type = written->getTypeLoc(); type; type = type.getNextTypeLoc())
        if (const auto array = type.getAs<ArrayTypeLoc>()) visit(array.getSizeExpr());
    const Expr *value = nullptr;
    if (const auto *variable = dyn_cast<VarDecl>(decl)) value = variable->getAnyInitializer();
    if (const auto *field = dyn_cast<FieldDecl>(decl)) value = field->getInClassInitializer();
    if (is_own_) {
      bind(decl->getLocation(), value);
      uses_.push_back({.kind = UseKind::typed, .location = decl->getLocation(), .type = decl->getType()});
    }
    visit(value);
  }

  void name(SourceLocation location, const ValueDecl *decl) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    const bool is_static = variable != nullptr && variable->hasGlobalStorage();
    // In a library, only a template's variable matters, since it may hold functions.
    if (isa<FunctionDecl>(decl) || (is_own_ && (is_static || isa<EnumConstantDecl>(decl))) ||
        (is_static && !variable->getType()->isArithmeticType() &&
         isTemplateInstantiation(variable->getTemplateSpecializationKind())))
      uses_.push_back({.kind = UseKind::name, .location = location, .named = decl});
  }

  void bind(SourceLocation location, const Expr *value) {
    if (value != nullptr && !value->isInstantiationDependent() && !value->getType().isNull() &&
        (value->isGLValue() || value->getType()->isRecordType()))
      uses_.push_back({.kind = UseKind::binding, .location = location, .expression = value});
  }

  /// Returns whether the statement is an integer constant.
  bool visit(const Stmt *statement) {
    if (statement == nullptr) return false;
    const std::size_t first = uses_.size();
    note(statement);
    note_identity(statement);
    if (is_own_) note_types(statement);
    const bool has_constant_parts = visit_parts(statement);
    // Trying each operator of a long sum would take quadratic time.
    if (!is_own_ || (isa<BinaryOperator>(statement) && !has_constant_parts)) return false;
    const auto *expression = dyn_cast<Expr>(statement);
    if (expression == nullptr || expression->isInstantiationDependent() || expression->getType().isNull()) return false;
    if (!expression->getType()->isIntegralOrEnumerationType()) return expression->getType()->isRealFloatingType();
    Expr::EvalResult result;
    if (!expression->isPRValue() || !expression->EvaluateAsInt(result, ast_)) return false;
    const auto is_part = [](const Use &use) { return use.kind == UseKind::constant; };
    uses_.erase(std::remove_if(uses_.begin() + static_cast<std::ptrdiff_t>(first), uses_.end(), is_part), uses_.end());
    uses_.push_back({.kind = UseKind::constant,
                     .location = expression->IgnoreImplicit()->getExprLoc(),
                     .expression = expression,
                     .value = result.Val.getInt()});
    return true;
  }

  void note(const Stmt *statement) {
    if (const auto *reference = dyn_cast<DeclRefExpr>(statement)) {
      name(reference->getLocation(), reference->getDecl());
    } else if (const auto *member = dyn_cast<MemberExpr>(statement)) {
      name(member->getMemberLoc(), member->getMemberDecl());
    } else if (const auto *construction = dyn_cast<CXXConstructExpr>(statement)) {
      name(construction->getLocation(), construction->getConstructor());
    } else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(statement)) {
      name(inherited->getLocation(), inherited->getConstructor());
    } else if (const auto *exit = dyn_cast<ReturnStmt>(statement)) {
      bind(exit->getReturnLoc(), exit->getRetValue());
    }
  }

  void add(UseKind kind, SourceLocation location, const Expr *value, QualType type) {
    if (!type.isNull() && !type->isDependentType())
      uses_.push_back({.kind = kind, .location = location, .expression = value, .type = type});
  }

  void note_identity(const Stmt *statement) {
    if (const auto *query = dyn_cast<CXXTypeidExpr>(statement)) {
      add(UseKind::identity, query->getBeginLoc(), query,
          query->isTypeOperand() ? query->getTypeOperandSourceInfo()->getType().getNonReferenceType()
                                 : query->getExprOperand()->getType());
    } else if (const auto *thrown = dyn_cast<CXXThrowExpr>(statement)) {
      if (is_own_ && thrown->getSubExpr() != nullptr)
        add(UseKind::identity, thrown->getThrowLoc(), thrown, thrown->getSubExpr()->getType());
    } else if (const auto *handler = dyn_cast<CXXCatchStmt>(statement)) {
      if (is_own_ && handler->getExceptionDecl() != nullptr)
        add(UseKind::identity, handler->getCatchLoc(), nullptr, handler->getCaughtType().getNonReferenceType());
    } else if (const auto *cast = dyn_cast<ExplicitCastExpr>(statement)) {
      if (cast->getCastKind() == CK_Dynamic || cast->getCastKind() == CK_BaseToDerived)
        add(UseKind::identity, cast->getBeginLoc(), cast, cast->getType());
    }
  }

  void note_types(const Stmt *statement) {
    if (const auto *assembly = dyn_cast<AsmStmt>(statement))
      for (const Stmt *child : assembly->children())
        add(UseKind::operand, assembly->getAsmLoc(), nullptr, cast<Expr>(child)->IgnoreImpCasts()->getType());
    const auto *value = dyn_cast<Expr>(statement);
    if (value == nullptr || value->getType().isNull() || value->isInstantiationDependent()) return;
    if (const auto *cast = dyn_cast<CastExpr>(value)) {
      if (reinterprets(cast)) add(UseKind::cast, anchor_of(cast), cast, cast->getType());
    } else if (const auto *selection = dyn_cast<GenericSelectionExpr>(value)) {
      add(UseKind::typed, selection->getGenericLoc(), value, value->getType());
    } else if (isa<VAArgExpr>(value)) {
      add(UseKind::operand, value->getExprLoc(), value, value->getType());
    } else if (needs_twin(value)) {
      add(UseKind::typed, anchor_of(value), value, value->getType());
    }
  }

  /// Returns whether all parts may be constant.
  bool visit_parts(const Stmt *statement) {
    if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl)) visit_variable(variable);
      return false;
    }
    if (const auto *lambda = dyn_cast<LambdaExpr>(statement)) {
      for (const Expr *capture : lambda->capture_inits()) visit(capture);
      if (!lambda->isGenericLambda()) name(lambda->getBeginLoc(), lambda->getCallOperator());
      return false;
    }
    if (const auto *selection = dyn_cast<GenericSelectionExpr>(statement);
        selection != nullptr && !selection->isResultDependent()) {
      visit(selection->getResultExpr());
      return false;
    }
    if (const auto *region = dyn_cast<CapturedStmt>(statement)) return visit(region->getCapturedStmt());
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement)) return visit(argument->getExpr());
    if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(statement)) return visit(initializer->getExpr());
    bool constant = true;
    for (const Stmt *child : statement->children()) constant = visit(child) && constant;
    return constant;
  }

  const ASTContext &ast_;
  bool is_own_;
  std::vector<Use> uses_;
};

} // namespace

std::vector<Use> uses_in(const ValueDecl *decl, bool is_own) {
  return UseFinder(decl->getASTContext(), is_own).run(decl);
}

} // namespace mixtune::validate
