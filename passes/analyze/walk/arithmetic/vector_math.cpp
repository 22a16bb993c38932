#include "passes/analyze/walk/arithmetic/vector_math.h"

#include "passes/analyze/walk/declarations/definitions.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The minor version of glibc from which libmvec has the function on x86-64, or else 0.
int first_glibc_with(StringRef name) {
  if (llvm::is_contained({"sin", "cos", "exp", "log", "pow"}, name)) return 22;
  return llvm::is_contained({"acos", "acosh", "asin",  "asinh", "atan",  "atan2", "atanh", "cbrt", "cosh", "erf",
                             "erfc", "exp2",  "expm1", "hypot", "log10", "log1p", "log2",  "sinh", "tan",  "tanh"},
                            name)
             ? 35
             : 0;
}

/// The compiler makes a product or a quotient of such a power.
bool is_folded_power(Scope &scope, const CallExpr *call) {
  Expr::EvalResult exponent;
  if (!call->getArg(1)->EvaluateAsRValue(exponent, scope.unit.ast)) return false;
  const double value =
      exponent.Val.isInt() ? exponent.Val.getInt().signedRoundToDouble() : exponent.Val.getFloat().convertToDouble();
  return llvm::is_contained({-1.0, 0.0, 1.0, 2.0}, value);
}

} // namespace

void offer_vector_math(Scope &scope, const StraightLoop &loop) {
  std::vector<SiteFact> sites;
  const Expr *first_call = nullptr;
  for (NodeId n = loop.first_node; scope.body().operations.has(n); n = NodeId(n + 1)) {
    const Node &node = scope.node(n);
    if (node.op != Op::math || node.loop == scope.loop.id) continue;
    const auto *call = dyn_cast<CallExpr>(scope.origins[n].expr->IgnoreParenImpCasts());
    const int minor = first_glibc_with(node.name);
    const auto is_real = [](const Expr *argument) {
      return argument->getType()->isIntegerType() ||
             (is_number(argument->getType()) && !argument->getType()->isAnyComplexType());
    };
    const unsigned arguments = llvm::is_contained({"pow", "atan2", "hypot"}, StringRef(node.name)) ? 2 : 1;
    if (call == nullptr || minor == 0 || call->getNumArgs() != arguments || !llvm::all_of(call->arguments(), is_real))
      return;
    if (node.name == "pow" && is_folded_power(scope, call)) continue;
    const std::optional<Located> name = scope.unit.text.range(call->getCallee()->getSourceRange());
    const std::optional<Range> place = definition_place(scope);
    if (!name || !name->is_plain() || !place || place->file != name->range.file ||
        StringRef(name->text).contains(vector_math_prefix))
      return;
    if (first_call == nullptr) first_call = call;
    sites.push_back({.range = name->range,
                     .other = n,
                     .original = Format::follow,
                     .form = site::VectorCall{static_cast<int>(arguments), minor, *place}});
  }
  if (sites.empty()) return;
  const SlotId gene = add_gene(scope, Transform::math, first_call, loop.statement->getBeginLoc());
  for (SiteFact &site : sites) {
    site.subject = gene;
    scope.add_site(std::move(site));
  }
}

} // namespace mixtune::analyze
