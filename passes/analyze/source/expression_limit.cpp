#include "passes/analyze/source/expression_limit.h"

#include "support/error.h"

#include <clang/Basic/OperatorPrecedence.h>
#include <fmt/format.h>

namespace mixtune::analyze {

// What stands in brackets is a branch of the expression, and makes the rest of it no deeper.
void ExpressionLimit::count(const clang::Token &token) {
  using namespace clang::tok;
  const int outer = before_brackets_.empty() ? 0 : before_brackets_.back();
  if (token.isOneOf(l_paren, l_square, l_brace)) {
    before_brackets_.push_back(operators_);
  } else if (token.isOneOf(r_paren, r_square, r_brace) && !before_brackets_.empty()) {
    operators_ = token.is(r_brace) ? 0 : outer;
    before_brackets_.pop_back();
  } else if (token.isOneOf(semi, comma)) {
    operators_ = outer;
  } else if (clang::getBinOpPrecedence(token.getKind(), true, true) != clang::prec::Unknown &&
             ++operators_ > max_operators) {
    const clang::PresumedLoc at = sources_.getPresumedLoc(token.getLocation());
    throw Error(Status::original_failed,
                fmt::format("an expression has more operators in a row than the limit of {}", max_operators),
                fmt::format("{}:{}", at.getFilename(), at.getLine()),
                "split it into several statements, or put its parts in parentheses");
  }
}

} // namespace mixtune::analyze
