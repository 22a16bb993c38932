// Questions about the text of a function: which variables it changes, and where it can jump.
#pragma once

#include <clang/AST/Expr.h>
#include <set>

namespace mixtune::analyze {

/// The parts of a statement that run, with an OpenMP directive standing for its block.
std::vector<const clang::Stmt *> running_parts(const clang::Stmt *statement);

/// Whether `test` holds for the statement or any of those parts, at any depth.
bool any_running_part(const clang::Stmt *statement, llvm::function_ref<bool(const clang::Stmt *)> test);

/// The variable that an expression names, looking through parentheses and implicit casts.
const clang::VarDecl *named_variable(const clang::Expr *expr);

struct VariableUses {
  std::set<const clang::VarDecl *> assigned;
  std::set<const clang::VarDecl *> aliased; ///< A pointer or reference to them is made.

  explicit VariableUses(const clang::Stmt *statement) { add(statement); }
  [[nodiscard]] bool changes(const clang::VarDecl *variable) const {
    return assigned.contains(variable) || aliased.contains(variable);
  }

private:
  void add(const clang::Stmt *statement);
};

/// Whether a `break` or `return` in the body of a loop can end that loop.
bool can_leave_loop(const clang::Stmt *body);

} // namespace mixtune::analyze
