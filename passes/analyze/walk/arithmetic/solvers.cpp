#include "passes/analyze/walk/arithmetic/solvers.h"

#include "passes/analyze/walk/arithmetic/straight_loops.h"
#include "passes/analyze/walk/declarations/definitions.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

constexpr unsigned solver_arguments = 8;
constexpr unsigned refining_arguments = 13;

} // namespace

void offer_refinement(Scope &scope, const CallSite &site, NodeId work) {
  const StringRef symbol = site.function_name();
  const bool is_lapacke = symbol.starts_with("LAPACKE_");
  if (!llvm::is_contained({"dgesv", "dgesv_", "dposv", "dposv_", "LAPACKE_dgesv", "LAPACKE_dposv"}, symbol) ||
      site.callee->getNumParams() != solver_arguments || site.callee->isLocalExternDecl() ||
      !site.callee->getDeclContext()->getRedeclContext()->isTranslationUnit() || !can_change_arithmetic(scope) ||
      plain_name(scope.current).starts_with(refined_prefix))
    return;
  const std::optional<Located> name = scope.unit.text.range(site.name->getSourceRange());
  const std::optional<Range> place = definition_place(scope);
  // The last parameter is a size, or points to the status.
  QualType integer = site.callee->parameters().back()->getType();
  if (!is_lapacke) integer = integer->getPointeeType();
  if (!name || !name->is_plain() || name->text != symbol || !place || place->file != name->range.file ||
      integer.isNull() || !integer->isIntegerType() ||
      (!is_lapacke && !llvm::all_of(site.callee->parameters(),
                                    [](const ParmVarDecl *each) { return each->getType()->isPointerType(); })))
    return;
  const std::string refining =
      is_lapacke ? ("LAPACKE_ds" + symbol.take_back(4) + "_work").str() : ("ds" + symbol.drop_front()).str();
  const auto *declared =
      scope.unit.ast.getTranslationUnitDecl()->lookup(&scope.unit.ast.Idents.get(refining)).find_first<FunctionDecl>();
  if (declared == nullptr ? is_lapacke
                          : scope.unit.text.is_project(declared) || declared->getNumParams() != refining_arguments)
    return;
  scope.add_site({.range = name->range,
                  .subject = add_gene(scope, Transform::refine, site.expr, site.expr->getBeginLoc()),
                  .other = work,
                  .original = Format::follow,
                  .form = site::SolverCall{symbol.str(), integer.getAsString(scope.unit.ast.getPrintingPolicy()),
                                           site.callee->getReturnType().getAsString(scope.unit.ast.getPrintingPolicy()),
                                           declared == nullptr, *place}});
}

} // namespace mixtune::analyze
