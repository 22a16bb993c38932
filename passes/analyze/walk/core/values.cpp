#include "passes/analyze/walk/core/values.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/constants.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/marks.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/cuda/probes.h"
#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include <array>

namespace mixtune::analyze {
namespace {

using namespace clang;

bool is_in_memory(const Expr *lvalue) {
  const auto *name = dyn_cast<DeclRefExpr>(unwrap(lvalue));
  return name == nullptr ? lvalue->isGLValue() : name->getDecl()->getType()->isReferenceType();
}

NodeId fixed_value(Scope &scope, const Expr *expr) {
  return scope.add_node(Op::fixed, scalar_format(expr->getType()), expr);
}

NodeId load(Scope &scope, SlotId slot, const Expr *expr) {
  if (slot == none || scope.kind(slot) != SlotKind::number) return fixed_value(scope, expr);
  const NodeId node = scope.add_access(Op::load, slot, expr);
  scope.node(node).original = scalar_format(expr->getType());
  scope.node(node).memory = is_in_memory(expr);
  scope.origins[node].access = expr;
  return node;
}

NodeId arithmetic(Scope &scope, const BinaryOperator *expr, QualType type, NodeId left, NodeId right) {
  const BinaryOperatorKind kind = expr->isCompoundAssignmentOp()
                                      ? BinaryOperator::getOpForCompoundAssignment(expr->getOpcode())
                                      : expr->getOpcode();
  const Op op = kind == BO_Mul ? Op::multiply : kind == BO_Div ? Op::divide : Op::add;
  const NodeId node = scope.add_node(op, scalar_format(type), expr, {left, right});
  if (kind == BO_Sub) scope.node(node).role = Role::subtraction;
  return node;
}

NodeId binary_value(Scope &scope, const BinaryOperator *expr) {
  if (expr->isAssignmentOp()) return load(scope, assign_number(scope, expr), expr);
  if (expr->isPtrMemOp()) return load(scope, storage(scope, expr), expr);
  if (expr->isCommaOp()) {
    discard(scope, expr->getLHS());
    return value(scope, expr->getRHS());
  }
  const NodeId left = value(scope, expr->getLHS());
  const NodeId right = value(scope, expr->getRHS());
  return arithmetic(scope, expr, expr->getType(), left, right);
}

NodeId conversion(Scope &scope, const CastExpr *expr) {
  const Expr *operand = expr->getSubExpr();
  if (is_number(operand->getType())) return value(scope, operand);
  if (!operand->getType()->isIntegralOrEnumerationType()) {
    walk(scope, operand);
    return fixed_value(scope, expr);
  }
  std::vector<SlotId> sources = factors(counts(scope, operand));
  const NodeId node = scope.add_node(Op::integer, scalar_format(expr->getType()), expr);
  if (!sources.empty()) scope.operation(node).converted = markable_range(scope, operand);
  scope.operation(node).counts = std::move(sources);
  return node;
}

/// A written cast is a variable of its own.
NodeId cast_value(Scope &scope, const ExplicitCastExpr *expr) {
  if (expr->isGLValue()) return load(scope, storage(scope, expr), expr);
  const Spelled spelled = spell(scope, expr->getTypeInfoAsWritten());
  const SlotId slot = scope.fresh(expr);
  bind(scope, spelled, slot, expr->getExprLoc());
  keep_unpacked(scope, slot);
  if (isa<BuiltinBitCastExpr>(expr)) {
    note_bits(scope, slot, "it is made from bits", expr->getExprLoc());
    note_bits(scope, none, expr->getSubExpr()->getType(), "its bits are read as another type", expr->getExprLoc());
  }
  if (isa_and_nonnull<CXXConversionDecl>(expr->getConversionFunction()))
    scope.pin(slot, "it picks a conversion operator", expr->getExprLoc());
  if (!spelled.self)
    scope.list(slot, {.name = hashed_name("cast", expr), .scope = scope.name, .kind = VariableKind::cast},
               expr->getBeginLoc());
  if (is_number(expr->getSubExpr()->getType()))
    initialize(scope, expr->getType(), slot, expr->getSubExpr(), Fit::converts);
  else
    finish(scope, scope.add_access(Op::store, slot, expr, {conversion(scope, expr)}), expr);
  return load(scope, slot, expr);
}

/// As `a < b ? a : b` does.
bool picks_extreme(Scope &scope, const ConditionalOperator *choice) {
  const auto *test = dyn_cast<BinaryOperator>(choice->getCond()->IgnoreParenImpCasts());
  if (test == nullptr || !test->isRelationalOp()) return false;
  const auto same = [&](const Expr *one, const Expr *other) {
    std::array<llvm::FoldingSetNodeID, 2> shapes;
    one->IgnoreParenImpCasts()->Profile(shapes[0], scope.unit.ast, true);
    other->IgnoreParenImpCasts()->Profile(shapes[1], scope.unit.ast, true);
    return shapes[0] == shapes[1];
  };
  return (same(test->getLHS(), choice->getTrueExpr()) && same(test->getRHS(), choice->getFalseExpr())) ||
         (same(test->getLHS(), choice->getFalseExpr()) && same(test->getRHS(), choice->getTrueExpr()));
}

NodeId unwrapped_value(Scope &scope, const Expr *expr) {
  const Format format = scalar_format(expr->getType());
  if (const auto *written = dyn_cast<ExplicitCastExpr>(expr)) return cast_value(scope, written);
  if (const auto *implied = dyn_cast<CastExpr>(expr)) return conversion(scope, implied);
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) return binary_value(scope, binary);
  if (const auto *unary = dyn_cast<UnaryOperator>(expr); unary != nullptr && !names_storage(unary)) {
    const NodeId node = scope.add_node(Op::cheap, format, expr, {value(scope, unary->getSubExpr())});
    if (unary->getOpcode() == UO_Minus) scope.node(node).role = Role::negation;
    return node;
  }
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr)) {
    walk_condition(scope, choice->getCond());
    const NodeId node = scope.add_node(Op::cheap, format, expr,
                                       {value(scope, choice->getTrueExpr()), value(scope, choice->getFalseExpr())});
    scope.operation(node).extreme = picks_extreme(scope, choice);
    scope.node(node).role = Role::selection;
    return node;
  }
  if (const auto *called = dyn_cast<CallExpr>(expr)) {
    if (const NodeId node = packed_value(scope, called); node != none) return node;
    const Result result = call(scope, called);
    return result.node != none ? result.node : load(scope, result.slot, expr);
  }
  if (const auto *block = dyn_cast<StmtExpr>(expr)) {
    const Stmt *last = result_of(block->getSubStmt());
    for (const Stmt *part : block->getSubStmt()->body())
      if (part != last) discard(scope, part);
    return value(scope, cast<ValueStmt>(last)->getExprStmt());
  }
  if (names_storage(expr)) {
    const Setting<const Expr *> reading(scope.reading, expr);
    return load(scope, storage(scope, expr), expr);
  }
  if (isa<VAArgExpr>(expr))
    walk_children(scope, expr);
  else
    escape_operands(scope, expr);
  return fixed_value(scope, expr);
}

/// Whether an object converts itself to a number, and could do so in another way for another type.
bool picks_conversion(const Expr *expr) {
  const auto *called = dyn_cast<CXXMemberCallExpr>(unwrap(expr)->IgnoreImplicit());
  const auto *conversion = called == nullptr ? nullptr : dyn_cast_or_null<CXXConversionDecl>(called->getMethodDecl());
  if (conversion == nullptr) return false;
  // For a double, `operator float` still beats any conversion to an integer, since float to double is a promotion.
  const bool gives_float = conversion->getConversionType()->isSpecificBuiltinType(BuiltinType::Float);
  const auto competes = [&](const NamedDecl *other) {
    const auto *plain = dyn_cast<CXXConversionDecl>(other);
    return other->getDeclName() != conversion->getDeclName() &&
           !(gives_float && plain != nullptr && !is_number(plain->getConversionType()));
  };
  return conversion->getPrimaryTemplate() != nullptr ||
         llvm::any_of(called->getRecordDecl()->getVisibleConversionFunctions(), competes);
}

/// A stored constant converts at compile time, so its text need not change with the variable's.
void relax_constant(Scope &scope, NodeId node, std::size_t first_site) {
  const bool plain = llvm::all_of(scope.tree(node), [&](NodeId part) {
    const Op op = scope.node(part).op;
    return op != Op::load && op != Op::fixed && op != Op::integer && !scope.origins[part].limit &&
           !isa<CallExpr>(scope.origins[part].expr->IgnoreParenImpCasts());
  });
  if (!plain) return;
  for (SiteFact &site : llvm::drop_begin(scope.body().sites, first_site))
    if (std::holds_alternative<NodeId>(site.subject) && scope.node(std::get<NodeId>(site.subject)).op == Op::constant)
      make_lazy(site.form);
}

} // namespace

const Expr *unwrap(const Expr *expr) {
  for (const Expr *before = nullptr; expr != before;) {
    before = expr;
    expr = expr->IgnoreParens();
    if (const auto *full = dyn_cast<FullExpr>(expr)) expr = full->getSubExpr();
    if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr)) expr = temporary->getSubExpr();
    if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(expr)) expr = bound->getSubExpr();
    if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr)) expr = rewritten->getSemanticForm();
    if (const auto *same = dyn_cast<ImplicitCastExpr>(expr); same != nullptr && same->getCastKind() == CK_NoOp)
      expr = same->getSubExpr();
    // What Clang leaves of an initialiser that only g++ takes.
    if (const auto *failed = dyn_cast<RecoveryExpr>(expr); failed != nullptr && failed->subExpressions().size() == 1)
      expr = failed->subExpressions().front();
  }
  return expr;
}

bool names_storage(const Expr *expr) {
  const auto *unary = dyn_cast<UnaryOperator>(expr);
  if (unary != nullptr && (unary->getOpcode() == UO_Real || unary->getOpcode() == UO_Imag)) return expr->isGLValue();
  return isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CompoundLiteralExpr>(expr) ||
         (unary != nullptr && !unary->isArithmeticOp());
}

NodeId value(Scope &scope, const Expr *expr) {
  NodeId node = constant(scope, expr);
  if (node == none) node = unwrapped_value(scope, unwrap(expr));
  scope.origins[node].expr = expr;
  return node;
}

NodeId store(Scope &scope, const Expr *expr, SlotId slot, Fit fit, Role role) {
  // Unlike a float, a complex one is not widened when it is a variadic argument.
  if (scope.type_from == TypeFrom::arguments || (role == Role::printed && expr->getType()->isAnyComplexType()))
    fit = Fit::exact;
  expr = without_packing(scope, expr, slot);
  const std::size_t first_site = scope.body().sites.size();
  const NodeId operand = value(scope, expr);
  if (fit == Fit::converts || fit == Fit::braces) relax_constant(scope, operand, first_site);
  const bool typed = slot != none && scope.kind(slot) == SlotKind::number;
  const NodeId root = typed ? scope.add_access(Op::store, slot, expr, {operand})
                            : scope.add_node(Op::sink, scope.node(operand).original, expr, {operand});
  scope.node(root).role = role;
  if (picks_conversion(expr)) scope.pin(slot, "its type picks a conversion operator", expr->getExprLoc());
  if (typed) add_store_site(scope, root, expr);
  if (typed && fit == Fit::converts) add_store_probe(scope, root);
  match_operands(scope, root, fit);
  finish(scope, root, expr);
  return root;
}

void sink(Scope &scope, const Expr *expr, Fit fit) { store(scope, expr, none, fit); }

void convert_to_integer(Scope &scope, const Expr *expr, Fit fit) {
  const NodeId root = store(scope, expr, none, fit, Role::to_integer);
  const std::optional<Located> text = scope.unit.text.range(expr->getSourceRange());
  const std::optional<Range> place = can_call_helper(scope) ? definition_place(scope) : std::nullopt;
  if (text && !text->shared && place && place->file == text->range.file)
    scope.operation(root).operand = {text->range, *place};
}

SlotId assign_number(Scope &scope, const BinaryOperator *assignment) {
  const Expr *target = assignment->getLHS();
  const SlotId slot = storage(scope, target);
  note_place(scope, unwrap(target), slot);
  const auto *compound = dyn_cast<CompoundAssignOperator>(assignment);
  if (slot == none || (compound != nullptr && !is_number(compound->getComputationResultType()))) {
    walk(scope, assignment->getRHS());
    keep_unpacked(scope, slot);
    return slot;
  }
  NodeId root;
  if (const auto *list = dyn_cast<InitListExpr>(unwrap(assignment->getRHS()))) {
    initialize(scope, target->getType(), slot, list, Fit::braces);
    return slot;
  }
  if (compound == nullptr) {
    root = store(scope, assignment->getRHS(), slot, Fit::converts);
  } else {
    const NodeId old = load(scope, slot, target);
    scope.node(old).rigid = true;
    scope.origins[old].access = nullptr;
    const NodeId operand = value(scope, assignment->getRHS());
    root = scope.add_access(Op::store, slot, assignment,
                            {arithmetic(scope, compound, compound->getComputationResultType(), old, operand)});
    add_update_site(scope, root, old, compound);
    finish(scope, root, assignment);
  }
  scope.node(root).original = scalar_format(target->getType());
  scope.node(root).place = scope.place(assignment->getOperatorLoc());
  scope.node(root).memory = is_in_memory(target);
  return slot;
}

void compare_numbers(Scope &scope, const BinaryOperator *comparison) {
  const NodeId left = value(scope, comparison->getLHS());
  const NodeId right = value(scope, comparison->getRHS());
  const NodeId root =
      scope.add_node(Op::compare, scalar_format(comparison->getLHS()->getType()), comparison, {left, right});
  scope.node(root).exit = scope.exit;
  if (comparison->isEqualityOp()) scope.node(root).role = Role::equality;
  finish(scope, root, comparison);
}

} // namespace mixtune::analyze
