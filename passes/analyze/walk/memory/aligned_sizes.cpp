#include "passes/analyze/walk/memory/aligned_sizes.h"

#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/memory/variable_uses.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

class AlignedSize {
public:
  AlignedSize(const Scope &scope, const Expr *alignment) : scope_(scope), alignment_(alignment) {}

  [[nodiscard]] bool is_multiple(const Expr *size) const {
    size = size->IgnoreParenCasts();
    if (is_aligned(size, 0)) return true;
    if (const VarDecl *variable = named_variable(size))
      return variable->isLocalVarDecl() && variable->getInit() != nullptr && scope_.current != nullptr &&
             !VariableUses(scope_.current->getBody()).changes(variable) && !names(variable->getInit(), variable) &&
             is_multiple(variable->getInit());
    const auto *binary = dyn_cast<BinaryOperator>(size);
    if (binary == nullptr) return false;
    if (binary->getOpcode() == BO_Mul) return is_multiple(binary->getLHS()) || is_multiple(binary->getRHS());
    const auto *mask = dyn_cast<UnaryOperator>(binary->getRHS()->IgnoreParenCasts());
    if (binary->getOpcode() != BO_And || mask == nullptr || mask->getOpcode() != UO_Not) return false;
    const auto *less = dyn_cast<BinaryOperator>(mask->getSubExpr()->IgnoreParenCasts());
    return is_aligned(mask->getSubExpr(), 1) || (less != nullptr && less->getOpcode() == BO_Sub &&
                                                 constant(less->getRHS()) == 1 && is_aligned(less->getLHS(), 0));
  }

private:
  static bool names(const Expr *expr, const VarDecl *variable) {
    return any_running_part(expr, [&](const Stmt *part) {
      return isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part)->getDecl() == variable;
    });
  }

  /// Its value, if no format can change that.
  [[nodiscard]] std::optional<std::int64_t> constant(const Expr *expr) const {
    const auto may_measure = [&](const Stmt *part) {
      const VarDecl *variable = isa<DeclRefExpr>(part) ? named_variable(cast<Expr>(part)) : nullptr;
      return isa<UnaryExprOrTypeTraitExpr>(part) ||
             (variable != nullptr && (variable->getInit() == nullptr || !constant(variable->getInit())));
    };
    Expr::EvalResult known;
    if (expr->isValueDependent() || !expr->EvaluateAsInt(known, scope_.unit.ast) || any_running_part(expr, may_measure))
      return std::nullopt;
    return known.Val.getInt().getExtValue();
  }

  /// Whether `expr + added` is the alignment, or a constant multiple of it.
  [[nodiscard]] bool is_aligned(const Expr *expr, int added) const {
    const std::optional<std::int64_t> value = constant(expr);
    const std::optional<std::int64_t> alignment = constant(alignment_);
    if (value && alignment) return *alignment > 0 && (*value + added) % *alignment == 0;
    const VarDecl *variable = named_variable(expr->IgnoreParenCasts());
    return added == 0 && variable != nullptr && variable == named_variable(alignment_->IgnoreParenCasts());
  }

  const Scope &scope_;
  const Expr *alignment_;
};

const BinaryOperator *as_operation(const Expr *expr, BinaryOperatorKind kind) {
  const auto *binary = expr == nullptr ? nullptr : dyn_cast<BinaryOperator>(expr->IgnoreParenImpCasts());
  return binary != nullptr && binary->getOpcode() == kind ? binary : nullptr;
}

/// `x` in `x - 1`, or null.
const Expr *before_minus_one(const Expr *expr) {
  const BinaryOperator *less = as_operation(expr, BO_Sub);
  const auto *one = less == nullptr ? nullptr : dyn_cast<IntegerLiteral>(less->getRHS()->IgnoreParenImpCasts());
  return one != nullptr && one->getValue() == 1 ? less->getLHS() : nullptr;
}

} // namespace

const Expr *without_round_up(Scope &scope, const Expr *size) {
  const BinaryOperator *masked = as_operation(size, BO_And);
  const auto *mask = masked == nullptr ? nullptr : dyn_cast<UnaryOperator>(masked->getRHS()->IgnoreParenImpCasts());
  if (mask == nullptr || mask->getOpcode() != UO_Not) return size;
  const BinaryOperator *padded = as_operation(before_minus_one(masked->getLHS()), BO_Add);
  const Expr *alignment = before_minus_one(mask->getSubExpr());
  if (padded == nullptr || alignment == nullptr) return size;
  const auto form_of = [&](const Expr *expr) {
    llvm::FoldingSetNodeID form;
    expr->IgnoreParenImpCasts()->Profile(form, scope.unit.ast, true);
    return form;
  };
  if (form_of(padded->getRHS()) != form_of(alignment)) return size;
  walk(scope, padded->getRHS());
  walk(scope, alignment);
  return padded->getLHS();
}

std::optional<RoundUp> round_up_to(Scope &scope, const Expr *alignment, const Expr *size) {
  if (AlignedSize(scope, alignment).is_multiple(size)) return std::nullopt;
  const std::optional<Located> bytes = scope.unit.text.range(size->getSourceRange());
  const std::optional<Located> step = scope.unit.text.range(alignment->getSourceRange());
  if (!bytes || !step || !bytes->is_plain() || !step->is_plain() || alignment->HasSideEffects(scope.unit.ast))
    return RoundUp{};
  const auto *binary = dyn_cast<BinaryOperator>(size->IgnoreImpCasts());
  const bool is_loose = isa<AbstractConditionalOperator>(size->IgnoreImpCasts()) || size->getBeginLoc().isMacroID() ||
                        (binary != nullptr && !binary->isMultiplicativeOp() && !binary->isAdditiveOp());
  const bool is_term = isa<IntegerLiteral, DeclRefExpr, ParenExpr>(alignment->IgnoreImpCasts());
  return RoundUp{bytes->range, {is_term ? step->text : "(" + step->text + ")", is_loose}};
}

} // namespace mixtune::analyze
