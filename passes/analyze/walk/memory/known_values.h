// The integers and pointers of one function whose values are polynomials in the parameters of the outermost function
// and in the counters of loops.
#pragma once

#include "passes/analyze/walk/memory/accesses.h"
#include "passes/analyze/walk/memory/variable_uses.h"

namespace mixtune::analyze {

/// An address in the memory behind a parameter.
struct Pointer {
  unsigned parameter;
  std::optional<Polynomial> offset;
};

class KnownValues {
public:
  explicit KnownValues(const clang::FunctionDecl *function)
      : ast_(&function->getASTContext()), uses_(function->getBody()) {}

  [[nodiscard]] std::optional<Polynomial> integer(const clang::Expr *expr) const;
  [[nodiscard]] std::optional<Pointer> pointer(const clang::Expr *expr) const;

  /// The address of `p[i]` or `*p`.
  [[nodiscard]] std::optional<Pointer> element(const clang::Expr *lvalue) const;

  /// Nothing unless it is `for (i = a; i < b; i++)` or the like, and its body leaves `i` alone.
  [[nodiscard]] std::optional<std::pair<const clang::VarDecl *, CountedLoop>> counted(const clang::ForStmt *loop) const;

  /// Whether only assignments in the function's own text can change the variable.
  [[nodiscard]] bool is_private(const clang::VarDecl *variable) const;
  [[nodiscard]] bool never_changes(const clang::VarDecl *variable) const {
    return is_private(variable) && !uses_.changes(variable);
  }

  std::map<const clang::VarDecl *, Polynomial> integers;
  std::map<const clang::VarDecl *, Pointer> pointers;

private:
  [[nodiscard]] std::optional<Pointer> moved(const clang::Expr *base, const clang::Expr *step, int sign) const;

  const clang::ASTContext *ast_;
  VariableUses uses_;
};

/// An integer type that is too wide to wrap around in an index.
bool is_index_type(clang::QualType type, const clang::ASTContext &ast);

} // namespace mixtune::analyze
