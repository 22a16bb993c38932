#include "passes/analyze/walk/libraries/messages.h"

#include "passes/analyze/walk/core/marks.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/variable_uses.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// A status that is not known counts as a failure only in a function that words a message.
bool reports_failure(Scope &scope, const CallExpr *called) {
  const StringRef name = plain_name(called->getDirectCallee());
  if (name == "abort" || name == "MPI_Abort") return true;
  if (!llvm::is_contained({"exit", "_exit", "_Exit", "quick_exit"}, name) || called->getNumArgs() != 1) return false;
  Expr::EvalResult status;
  return !called->getArg(0)->isValueDependent() && called->getArg(0)->EvaluateAsInt(status, scope.unit.ast)
             ? status.Val.getInt() != 0
             : scope.current->isVariadic();
}

Failure failure_in(Scope &scope, const Stmt *last) {
  // Macros wrap their statements in `do { ... } while (0)`.
  if (const auto *once = dyn_cast<DoStmt>(last)) last = once->getBody();
  if (const auto *block = dyn_cast<CompoundStmt>(last)) return failure_of(scope, block);
  const auto *expr = dyn_cast<Expr>(last);
  if (expr != nullptr && isa<CXXThrowExpr>(unwrap(expr))) return {.certain = true};
  const auto *called = expr == nullptr ? nullptr : dyn_cast<CallExpr>(unwrap(expr));
  const FunctionDecl *callee = called == nullptr ? nullptr : called->getDirectCallee();
  if (callee == nullptr) return {};
  if (!scope.unit.text.is_project(callee) || callee->getBuiltinID() != 0)
    return {.certain = reports_failure(scope, called)};
  const auto known = scope.unit.functions.find(callee);
  return known == scope.unit.functions.end() || isa<CXXMethodDecl>(callee) ? Failure()
                                                                           : Failure{.callee = known->second};
}

/// Whether the construct reads a list of variadic arguments for anything but the terminal.
bool reads_arguments(Scope &scope, const Stmt *part) {
  const auto *called = dyn_cast<CallExpr>(part);
  if (called == nullptr) return isa<VAArgExpr>(part);
  const auto is_list = [&](const Expr *argument) {
    return any_running_part(argument, [&](const Stmt *name) {
      return isa<DeclRefExpr>(name) &&
             scope.unit.ast.hasSameType(cast<Expr>(name)->getType(), scope.unit.ast.getBuiltinVaListType());
    });
  };
  const StringRef name = called->getDirectCallee() == nullptr ? "" : plain_name(called->getDirectCallee());
  return llvm::any_of(called->arguments(), is_list) && !name.ends_with("va_start") && !name.ends_with("va_end") &&
         name != "vprintf" && (name != "vfprintf" || !is_terminal(called->getArg(0)));
}

} // namespace

bool is_terminal(const Expr *file) {
  const auto *name = dyn_cast<DeclRefExpr>(file->IgnoreParenImpCasts());
  return name != nullptr && llvm::is_contained({"stdout", "stderr"}, plain_name(name->getDecl()));
}

void word_count(Scope &scope, const Expr *argument, BodyId callee) {
  std::vector<SlotId> sources = factors(counts(scope, argument));
  if (sources.empty()) return;
  scope.body().worded.push_back(
      {std::move(sources),
       markable_range(scope, argument),
       callee,
       scope.failure,
       {"its size in bytes is also used as a plain number", scope.place(argument->getExprLoc()), PinKind::necessary,
        "write that size once for each use"}});
}

Failure failure_of(Scope &scope, const CompoundStmt *block) {
  llvm::ArrayRef<Stmt *> parts(block->body_begin(), block->body_end());
  while (!parts.empty() && isa<ReturnStmt, BreakStmt, NullStmt>(parts.back())) parts = parts.drop_back();
  if (parts.empty() || scope.current == nullptr || (scope.current->isMain() && block == scope.current->getBody()))
    return {};
  const Failure failure = failure_in(scope, parts.back());
  const auto leaves = [](const Stmt *part) {
    return any_running_part(part,
                            [](const Stmt *each) { return isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt>(each); });
  };
  return (failure.certain || failure.callee != none) && llvm::none_of(parts, leaves) ? failure : Failure();
}

void note_messenger(Scope &scope) {
  const auto *body = dyn_cast<CompoundStmt>(scope.current->getBody());
  if (body == nullptr) return;
  const Failure failure = failure_of(scope, body);
  FunctionFacts &facts = scope.facts().functions[scope.function];
  facts.failure = failure;
  facts.only_shows = scope.current->isVariadic() &&
                     !any_running_part(body, [&](const Stmt *part) { return reads_arguments(scope, part); });
}

} // namespace mixtune::analyze
