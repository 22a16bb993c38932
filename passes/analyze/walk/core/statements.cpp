#include "passes/analyze/walk/core/statements.h"

#include "passes/analyze/walk/arithmetic/sums.h"
#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cuda/cuda.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/libraries/messages.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/reuse.h"

#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

bool is_loop(const Stmt *statement) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement); }

/// Whether `test` holds for the statement or a part of it, leaving out inner loops.
bool any_part(const Stmt *statement, llvm::function_ref<bool(const Stmt *)> test) {
  return statement != nullptr && !is_loop(statement) &&
         (test(statement) ||
          llvm::any_of(statement->children(), [&](const Stmt *part) { return any_part(part, test); }));
}

bool leaves_loop(const IfStmt *branch) {
  const auto jumps = [](const Stmt *part) { return isa<BreakStmt, ReturnStmt, GotoStmt>(part); };
  return any_part(branch->getThen(), jumps) || any_part(branch->getElse(), jumps);
}

bool tests_counter(const Stmt *condition) {
  return any_part(condition, [](const Stmt *part) {
    const auto *test = dyn_cast<BinaryOperator>(part);
    const auto *step = dyn_cast<UnaryOperator>(part);
    return (test != nullptr && test->isComparisonOp() && test->getLHS()->getType()->isIntegerType()) ||
           (step != nullptr && step->isIncrementDecrementOp());
  });
}

void walk_exit(Scope &scope, const Expr *condition) {
  const Setting<LoopExit> exit(scope.exit, scope.loop.exits);
  walk_condition(scope, condition);
}

void walk_loop(Scope &scope, const Stmt *loop, const Expr *condition, const Stmt *body,
               std::initializer_list<const Stmt *> others) {
  const bool counted = isa<CXXForRangeStmt>(loop) || tests_counter(condition) || any_part(body, [](const Stmt *part) {
                         const auto *branch = dyn_cast<IfStmt>(part);
                         return branch != nullptr && leaves_loop(branch) && tests_counter(branch->getCond());
                       });
  const LoopId id =
      scope.body().loops.add({scope.place(loop->getBeginLoc()), scope.place(loop->getEndLoc()).line, scope.loop.id});
  const Setting<EnclosingLoop> inner(scope.loop, {id, counted ? LoopExit::bounded : LoopExit::unbounded});
  {
    const Setting<Statement> statement(scope.statement,
                                       isa<CXXForRangeStmt>(loop) ? Statement::implied : scope.statement);
    for (const Stmt *other : others) discard(scope, other);
  }
  walk_exit(scope, condition);
  discard(scope, body);
}

void walk_declarations(Scope &scope, const DeclStmt *statement, bool may_split) {
  Declarator previous;
  // A function in the list, as in `double x, f(double);`, shares the text of its result's type.
  may_split &= llvm::all_of(statement->decls(), llvm::IsaPred<VarDecl>);
  for (const Decl *decl : statement->decls()) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (variable == nullptr) continue;
    declare(scope, variable, previous, may_split);
    if (variable->hasExternalStorage())
      note_symbol(scope, variable, declare_shared_memory(scope, variable, slot_of(scope, variable)));
    if (variable->isStaticLocal() && !variable->getType().isConstQualified() && scope.function != none)
      keep_one_copy(scope);
  }
  for (const Decl *decl : statement->decls())
    if (const auto *variable = dyn_cast<VarDecl>(decl)) initialize_variable(scope, variable, statement->isSingleDecl());
}

void walk_block(Scope &scope, const CompoundStmt *block) {
  Setting<Scope::Assigned> outside(scope.assigned);
  std::optional<Setting<std::string>> name;
  if (is_merged_lanes(block)) name.emplace(scope.name, scope.name + std::string(lanes_scope_suffix));
  const Failure own = failure_of(scope, block);
  const Setting<Failure> failure(scope.failure, own.certain || own.callee != none ? own : scope.failure);
  for (const Stmt *part : block->body()) {
    note_new_sizes(scope, block, part, outside.get());
    if (const auto *declarations = dyn_cast<DeclStmt>(part))
      walk_declarations(scope, declarations, true);
    else
      discard(scope, part);
  }
}

void walk_return(Scope &scope, const ReturnStmt *statement) {
  if (statement->getRetValue() == nullptr) return;
  const bool deduced = scope.current->getDeclaredReturnType()->getContainedAutoType() != nullptr;
  initialize(scope, scope.current->getReturnType(), slot_of(scope, scope.current), statement->getRetValue(),
             deduced ? Fit::exact : Fit::converts);
}

/// A clause names variables, and works alike for every format.
void accept_clause(Scope &scope, const Stmt *part) {
  if (part == nullptr) return;
  if (isa<DeclRefExpr, MemberExpr>(part)) scope.followed(cast<Expr>(part));
  for (const Stmt *child : part->children()) accept_clause(scope, child);
}

void walk_directive(Scope &scope, const OMPExecutableDirective *directive) {
  for (const auto *clause : directive->getClausesOfKind<OMPReductionClause>()) {
    const DeclarationName name = clause->getNameInfo().getName();
    const bool built_in =
        !name.isIdentifier() || llvm::is_contained({"min", "max"}, name.getAsIdentifierInfo()->getName());
    for (const Expr *item : items_of(clause)) {
      const SlotId slot = storage(scope, item);
      keep_unpacked(scope, slot);
      if (!built_in || item->getType()->isRecordType())
        scope.pin(slot, "a user-defined OpenMP reduction names its type", item->getExprLoc());
    }
  }
  for (const auto *clause : directive->getClausesOfKind<OMPAlignedClause>())
    for (const Expr *item : items_of(clause)) scope.note_address(storage(scope, item), AddressUse::promised);
  for (const OMPClause *clause : directive->clauses())
    for (const Stmt *part : clause->children()) accept_clause(scope, part);
  const Setting<Statement> statement(scope.statement,
                                     isa<OMPAtomicDirective>(directive) ? Statement::atomic : scope.statement);
  if (directive->hasAssociatedStmt()) discard(scope, directive->getRawStmt());
}

void walk_expression(Scope &scope, const Expr *expr) {
  const Expr *inner = unwrap(expr);
  if (is_number(inner->getType()) && inner->isPRValue())
    sink(scope, expr);
  else if (is_count(inner->getType()))
    observe(scope, counts(scope, expr), inner->getExprLoc());
  else
    storage(scope, expr);
}

void discard_unguarded(Scope &scope, const Stmt *statement) {
  const auto *expr = dyn_cast_or_null<Expr>(statement);
  const Expr *inner = expr == nullptr ? nullptr : unwrap(expr);
  const auto *binary = dyn_cast_or_null<BinaryOperator>(inner);
  const Setting<SourceLocation> here(scope.here, inner != nullptr ? inner->getExprLoc() : scope.here);
  if (binary != nullptr && binary->isCommaOp()) {
    discard(scope, binary->getLHS());
    discard(scope, binary->getRHS());
  } else if (binary != nullptr && binary->isAssignmentOp() && is_number(binary->getType())) {
    assign_number(scope, binary);
  } else if (binary != nullptr && move_byte_cursor(scope, binary)) {
    return;
  } else if (const auto *called = dyn_cast_or_null<CallExpr>(inner)) {
    NodeId node = packed_value(scope, called);
    if (node == none) node = call(scope, called).node;
    if (node != none) finish(scope, scope.add_node(Op::sink, scope.node(node).original, inner, {node}), inner);
  } else if (inner != nullptr && is_count(inner->getType())) {
    counts(scope, inner);
  } else {
    walk(scope, statement);
  }
}

/// In a branch on a type tag, each `void *` parameter has a slot that linking can part from the parameter's own.
void discard_tagged(Scope &scope, const Stmt *statement, std::span<const TagTest> tests) {
  const Setting<Scope::Assigned> outside(scope.assigned);
  const Setting<SourceLocation> here(scope.here, statement->getBeginLoc());
  const SlotId first_own(scope.facts().slots.size());
  const std::size_t first_flow = scope.memory().flows.size();
  TagBranch branch{{tests.begin(), tests.end()}};
  for (const ParmVarDecl *parameter : scope.current->parameters()) {
    if (!parameter->getType()->isVoidPointerType()) continue;
    const SlotId whole = slot_of(scope, parameter);
    const SlotId own = scope.assigned[parameter] = scope.fresh(Shape{.opaque = true}, scope.here);
    // The branch may also give the parameter another address.
    for (const auto &[to, from] : {std::pair(own, whole), std::pair(whole, own)}) {
      branch.ties.push_back(scope.body().ties.size());
      scope.body().ties.push_back({to, from, TieReason::same_storage, scope.place(scope.here)});
    }
  }
  discard_unguarded(scope, statement);
  for (std::size_t i = first_flow; i < scope.memory().flows.size(); ++i)
    if (scope.memory().flows[i].to < first_own) branch.flows.push_back(i);
  scope.body().tag_branches.push_back(std::move(branch));
}

} // namespace

void discard(Scope &scope, const Stmt *statement) {
  if (const std::span<const TagTest> tests = scope.tags.tests_of(statement); !tests.empty())
    discard_tagged(scope, statement, tests);
  else
    discard_unguarded(scope, statement);
}

void walk_children(Scope &scope, const Stmt *statement) {
  const auto *branch = dyn_cast<IfStmt>(statement);
  const auto *choice = dyn_cast<SwitchStmt>(statement);
  const auto *label = dyn_cast<CaseStmt>(statement);
  for (const Stmt *child : statement->children()) {
    if (branch != nullptr && child == branch->getCond())
      walk_condition(scope, branch->getCond());
    else if (isa<Expr>(statement) || (choice != nullptr && child == choice->getCond()) ||
             (label != nullptr && child != label->getSubStmt()))
      walk(scope, child);
    else
      discard(scope, child);
  }
}

void walk(Scope &scope, const Stmt *statement) {
  if (statement == nullptr) return;
  const Setting<SourceLocation> here(scope.here, statement->getBeginLoc());
  if (const auto *expr = dyn_cast<Expr>(statement)) return walk_expression(scope, expr);
  if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    walk_block(scope, block);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    walk_declarations(scope, declarations, false);
  } else if (const auto *counted = dyn_cast<ForStmt>(statement)) {
    discard(scope, counted->getInit());
    const NodeId first_node(scope.body().operations.size());
    walk_loop(scope, counted, counted->getCond(), counted->getBody(),
              {counted->getConditionVariableDeclStmt(), counted->getInc()});
    offer_loop_changes(scope, counted, first_node);
  } else if (const auto *loop = dyn_cast<WhileStmt>(statement)) {
    walk_loop(scope, loop, loop->getCond(), loop->getBody(), {loop->getConditionVariableDeclStmt()});
  } else if (const auto *repeated = dyn_cast<DoStmt>(statement)) {
    walk_loop(scope, repeated, repeated->getCond(), repeated->getBody(), {});
  } else if (const auto *ranged = dyn_cast<CXXForRangeStmt>(statement)) {
    for (const Stmt *part : std::array<const Stmt *, 4>{ranged->getInit(), ranged->getRangeStmt(),
                                                        ranged->getBeginStmt(), ranged->getEndStmt()})
      discard(scope, part);
    walk_loop(scope, ranged, nullptr, ranged->getBody(), {ranged->getLoopVarStmt()});
  } else if (const auto *branch = dyn_cast<IfStmt>(statement);
             branch != nullptr && scope.loop.id != none && leaves_loop(branch)) {
    for (const Stmt *part : branch->children())
      if (part == branch->getCond())
        walk_exit(scope, branch->getCond());
      else
        discard(scope, part);
  } else if (const auto *returned = dyn_cast<ReturnStmt>(statement)) {
    walk_return(scope, returned);
  } else if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
    walk_directive(scope, directive);
  } else if (isa<IfStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt, CXXTryStmt, CXXCatchStmt>(statement)) {
    walk_children(scope, statement);
  } else if (const auto *captured = dyn_cast<CapturedStmt>(statement)) {
    discard(scope, captured->getCapturedStmt());
  } else {
    escape_operands(scope, statement, isa<AsmStmt>(statement) ? "inline assembly uses it" : "");
  }
}

} // namespace mixtune::analyze
