#include "passes/analyze/walk/core/marks.h"

namespace mixtune::analyze {

std::optional<Range> markable_range(Scope &scope, const Expr *integer) {
  // One branch may be a size and the other a result.
  if (isa<clang::AbstractConditionalOperator>(integer->IgnoreParenCasts())) return std::nullopt;
  const std::optional<Located> text = scope.unit.text.range(integer->getSourceRange());
  return text && !text->shared ? std::optional(text->range) : std::nullopt;
}

void mark_timer(Scope &scope, const CallSite &site) {
  const StringRef name = site.function_name();
  const bool through_pointer = name == "cudaEventElapsedTime" && scope.unit.ast.getLangOpts().CPlusPlus;
  if (!through_pointer &&
      !llvm::is_contained({"__rdtsc", "__rdtscp", "__builtin_ia32_rdtsc", "__builtin_readcyclecounter"}, name))
    return;
  const std::optional<Located> call = scope.unit.text.range(site.expr->getSourceRange());
  const std::optional<Located> target =
      through_pointer ? scope.unit.text.range(site.arguments.front()->getSourceRange()) : Located();
  if (call && target && !(through_pointer && site.arguments.front()->HasSideEffects(scope.unit.ast)))
    scope.facts().timer_marks.push_back({MarkKind::timer, call->range, target->text});
}

} // namespace mixtune::analyze
