// Lists all that a function and its callees do with the memory behind its pointer parameters.
#pragma once

#include "passes/analyze/walk/memory/polynomial.h"

#include <clang/AST/Decl.h>

namespace mixtune::analyze {

class SourceText;

/// A parameter's symbol is its position. Those of counters follow.
struct CountedLoop {
  Polynomial::Symbol counter;
  Polynomial low;
  Polynomial high;
  bool ascends;
  std::int64_t stride = 1;
  bool can_leave = false; ///< Its body can end it.

  /// Whether it takes every value up to the far bound.
  [[nodiscard]] bool reaches_end() const { return stride == 1 && !can_leave; }
};

struct Access {
  unsigned parameter;
  Polynomial index;
  std::vector<CountedLoop> loops; ///< Outermost first. A memcpy counts as one.
  bool written;
  bool certain;  ///< It happens in each iteration that its loops make.
  bool repeated; ///< A loop around it goes over the same elements again.
};

struct Accesses {
  std::vector<Access> all;
  /// The parameters that are also used in a way whose extent is unknown, and whether they may be written through.
  std::map<unsigned, bool> unbounded;
  std::set<const clang::ValueDecl *> shared; ///< The globals and fields that are named.
  /// Tests of parameters at the start, under which the function returns. The rest holds when none of them does.
  std::vector<const clang::Expr *> early_exits;
};

/// Nothing if the function can do what is not seen here: call unknown code, wait for other threads, jump or throw.
std::optional<Accesses> find_accesses(const clang::FunctionDecl *function, SourceText &text);

/// Whether the parameter's elements are followed.
bool points_at_doubles(const clang::ParmVarDecl *parameter);

} // namespace mixtune::analyze
