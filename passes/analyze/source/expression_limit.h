// Clang and the walk both recurse once for each operator of an expression, so the length of one is limited.
#pragma once

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Token.h>
#include <vector>

namespace mixtune::analyze {

constexpr int max_operators = 100'000;

/// The stack that such an expression needs, with room to spare. Only the part that is used takes memory.
constexpr unsigned analysis_stack_bytes = 512U << 20;

/// Counts the tokens as they are read, so that an expression is refused before it is parsed.
class ExpressionLimit {
public:
  explicit ExpressionLimit(const clang::SourceManager &sources) : sources_(sources) {}

  /// Throws Error (original_failed) at the operator that is one too many.
  void count(const clang::Token &token);

private:
  const clang::SourceManager &sources_;
  std::vector<int> before_brackets_; ///< The operators before each bracket that is open.
  int operators_ = 0;
};

} // namespace mixtune::analyze
