// Finds the statements of a function that run only for some values of a type tag.
#pragma once

#include "passes/analyze/tags.h"

#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <map>

namespace mixtune::analyze {

class TagBranches {
public:
  TagBranches() = default;
  /// It finds nothing in a function that takes no `void *`, or that has a label.
  explicit TagBranches(const clang::FunctionDecl *function);

  /// Those that hold for the statement, beside those of the statements around it.
  [[nodiscard]] std::span<const TagTest> tests_of(const clang::Stmt *statement) const;

  /// For a call in the function. Empty unless the callee takes a `void *`.
  [[nodiscard]] std::vector<TagArgument> arguments_of(const clang::FunctionDecl *callee,
                                                      llvm::ArrayRef<const clang::Expr *> arguments) const;

private:
  void drop_changed(const clang::Stmt *statement);
  void add(const clang::Stmt *statement);
  void add_switch(const clang::SwitchStmt *choice);
  [[nodiscard]] std::optional<std::size_t> tag_in(const clang::Expr *value) const;
  [[nodiscard]] std::optional<TagTest> test_in(const clang::Expr *condition) const;

  const clang::ASTContext *ast_ = nullptr;
  std::map<const clang::Decl *, std::size_t> tags_; ///< The integer parameters that are only read.
  std::map<const clang::Stmt *, std::vector<TagTest>> tests_;
};

} // namespace mixtune::analyze
