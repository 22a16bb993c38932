// Calls. Those to the project's own functions go through proxies, so that each can be given an instance of its callee.
#pragma once

#include "passes/analyze/walk/core/values.h"

namespace mixtune::analyze {

struct CallSite {
  const Expr *expr = nullptr;
  const FunctionDecl *callee = nullptr;
  const Expr *name = nullptr; ///< The expression that names the callee.
  llvm::ArrayRef<const Expr *> arguments;
  const Expr *object = nullptr;
  SlotId constructed; ///< For a constructor: the object's slot.
  Fit fit = Fit::converts;

  [[nodiscard]] llvm::StringRef function_name() const { return plain_name(callee); }
  [[nodiscard]] SourceLocation location() const { return expr->getExprLoc(); }
};

/// What a call gives: the node of its value, or the slot of its storage or count.
struct Result {
  NodeId node;
  SlotId slot;
};

Result call(Scope &scope, const clang::CallExpr *expr);
SlotId construct(Scope &scope, const clang::CXXConstructExpr *expr);

} // namespace mixtune::analyze
