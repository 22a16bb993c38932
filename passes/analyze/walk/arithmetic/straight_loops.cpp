#include "passes/analyze/walk/arithmetic/straight_loops.h"

#include "passes/analyze/walk/arithmetic/sums.h"
#include "passes/analyze/walk/arithmetic/vector_math.h"
#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/memory/variable_uses.h"

#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Accessors call each other, but a compiler that must inline more than this will hardly vectorise the loop.
constexpr int deepest_inlined_call = 3;

bool runs_straight(Scope &scope, const Stmt *part, int depth);

bool call_runs_straight(Scope &scope, const FunctionDecl *callee, int depth) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (callee == nullptr || (method != nullptr && method->isVirtual())) return false;
  if (scope.unit.text.is_project(callee) && callee->getBuiltinID() == 0)
    return depth < deepest_inlined_call && callee->hasBody() && runs_straight(scope, callee->getBody(), depth + 1);
  if (method != nullptr)
    return top_namespace(method) == "std" &&
           llvm::is_contained({"vector", "array", "span", "valarray", "unique_ptr"}, plain_name(method->getParent())) &&
           (method->getOverloadedOperator() == OO_Subscript ||
            llvm::is_contained({"size", "data"}, plain_name(method)));
  const MathFunction *math = scope.unit.text.libraries().math(plain_name(callee));
  return math != nullptr && llvm::none_of(callee->parameters(), [](const ParmVarDecl *parameter) {
           return parameter->getType()->isPointerType();
         });
}

const Expr *changed_place(const Stmt *part) {
  const auto *binary = dyn_cast<BinaryOperator>(part);
  const auto *unary = dyn_cast<UnaryOperator>(part);
  if (binary != nullptr && binary->isAssignmentOp()) return binary->getLHS();
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

bool is_plain_local(const Decl *decl) {
  const auto *variable = dyn_cast_or_null<VarDecl>(decl);
  return variable != nullptr && variable->hasLocalStorage() && !variable->getType().isDestructedType();
}

bool runs_straight(Scope &scope, const Stmt *part, int depth) {
  if (const auto *expr = dyn_cast<Expr>(part)) {
    if (isa<LambdaExpr, CXXThrowExpr, CXXNewExpr, CXXDeleteExpr, AtomicExpr, StmtExpr, VAArgExpr, CXXDefaultArgExpr,
            CXXBindTemporaryExpr, CoroutineSuspendExpr>(expr) ||
        expr->getType().isVolatileQualified())
      return false;
  } else if (const auto *declarations = dyn_cast<DeclStmt>(part)) {
    if (!llvm::all_of(declarations->decls(), is_plain_local)) return false;
  } else if (!isa<CompoundStmt, IfStmt, NullStmt, ContinueStmt>(part) && (depth == 0 || !isa<ReturnStmt>(part))) {
    return false;
  }
  if (const Expr *place = changed_place(part);
      place != nullptr && !is_number(place->getType()) &&
      (!is_plain_local(named_variable(place)) || named_variable(place)->getType()->isReferenceType()))
    return false;
  if (const auto *made = dyn_cast<CXXConstructExpr>(part); made != nullptr && !made->getConstructor()->isTrivial())
    return false;
  if (const auto *call = dyn_cast<CallExpr>(part);
      call != nullptr && !call_runs_straight(scope, call->getDirectCallee(), depth))
    return false;
  return llvm::all_of(running_parts(part), [&](const Stmt *each) { return runs_straight(scope, each, depth); });
}

bool steps_by_one(Scope &scope, const Expr *step, const VarDecl *counter) {
  if (step == nullptr || named_variable(changed_place(step)) != counter) return false;
  if (const auto *unary = dyn_cast<UnaryOperator>(step)) return unary->isIncrementOp();
  const auto *binary = cast<BinaryOperator>(step);
  const std::optional<llvm::APSInt> amount = binary->getRHS()->getIntegerConstantExpr(scope.unit.ast);
  return binary->getOpcode() == BO_AddAssign && amount && *amount == 1;
}

/// The value that the loop's first clause gives the counter, if that is all it does.
const Expr *first_value(const Stmt *start, const VarDecl *counter) {
  if (const auto *declared = dyn_cast_or_null<DeclStmt>(start))
    return declared->isSingleDecl() && declared->getSingleDecl() == counter ? counter->getInit() : nullptr;
  const auto *assigned = dyn_cast_or_null<BinaryOperator>(start);
  return assigned != nullptr && assigned->getOpcode() == BO_Assign && named_variable(assigned->getLHS()) == counter
             ? assigned->getRHS()
             : nullptr;
}

std::optional<StraightLoop> as_straight_loop(Scope &scope, const ForStmt *loop) {
  const auto *test = dyn_cast_or_null<BinaryOperator>(loop->getCond());
  if (test == nullptr || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE)) return std::nullopt;
  const VarDecl *counter = named_variable(test->getLHS());
  if (!is_plain_local(counter) || !counter->getType()->isIntegerType() || !test->getRHS()->getType()->isIntegerType() ||
      !steps_by_one(scope, loop->getInc(), counter) || !runs_straight(scope, loop->getBody(), 0) ||
      !runs_straight(scope, test, 0))
    return std::nullopt;
  const VariableUses uses(loop->getBody());
  const auto varies = [&](const Stmt *part) {
    const VarDecl *variable = isa<DeclRefExpr>(part) ? named_variable(cast<Expr>(part)) : nullptr;
    return changed_place(part) != nullptr ||
           (variable != nullptr && (variable == counter || uses.assigned.contains(variable)));
  };
  const Expr *first = first_value(loop->getInit(), counter);
  if (first == nullptr || uses.assigned.contains(counter) || any_running_part(test->getRHS(), varies))
    return std::nullopt;
  return StraightLoop{loop, counter, first, test};
}

} // namespace

bool can_change_arithmetic(const Scope &scope) {
  const LangOptions &language = scope.unit.ast.getLangOpts();
  return scope.function != none && scope.pass == Pass::first && scope.owns_text() && can_call_helper(scope) &&
         !language.CUDA && (language.C99 || language.CPlusPlus) && !is_lambda(scope.current) &&
         !StringRef(scope.name).ends_with(lanes_scope_suffix);
}

SlotId add_gene(Scope &scope, Transform kind, const Expr *named, SourceLocation at) {
  const SlotId gene = scope.add_slot(SlotKind::compute, Format::follow, scope.function);
  scope.list(gene, {.name = hashed_name(to_string(kind), named), .scope = scope.name, .kind = VariableKind::compute},
             at);
  return gene;
}

void offer_loop_changes(Scope &scope, const ForStmt *loop, NodeId first_node) {
  if (!can_change_arithmetic(scope) || !scope.body().operations.has(first_node)) return;
  std::optional<StraightLoop> counted = as_straight_loop(scope, loop);
  if (!counted) return;
  counted->first_node = first_node;
  offer_vector_math(scope, *counted);
  offer_lanes(scope, *counted);
}

} // namespace mixtune::analyze
