#include "passes/analyze/walk/cuda/pitched.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/memory/allocation.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

void use_each_size(Scope &scope, SlotId buffer, std::initializer_list<const Expr *> sizes) {
  for (const Expr *size : sizes) use_size(scope, buffer, counts(scope, size), Purpose::access, size->getExprLoc());
}

/// Rows of one width get one pitch, and programs rely on that to index a buffer with another's stride in elements.
void share_stride(Scope &scope, SlotId buffer, const Expr *address) {
  const QualType element = element_type(element_type(address->IgnoreParenCasts()->getType()));
  if (element->isIncompleteType()) return;
  const SlotId alike =
      scope.shared_slot(shared::PitchedRows{scope.unit.ast.getTypeSize(element)}, SlotKind::opaque, Format::follow);
  if (scope.shape(element).has_numbers())
    scope.tie(buffer, alike, TieReason::size);
  else
    scope.pin(alike, "pitched memory of another type may share its stride", address->getExprLoc());
}

/// cudaMallocPitch(&buffer, &pitch, width, height)
std::optional<Result> allocate_rows(Scope &scope, llvm::ArrayRef<const Expr *> arguments) {
  const auto *address = dyn_cast<UnaryOperator>(arguments[1]->IgnoreParenImpCasts());
  if (address == nullptr || address->getOpcode() != UO_AddrOf) return std::nullopt;
  const SlotId buffer = pointed_memory(scope, arguments[0]);
  if (buffer == none) return Result{};
  share_stride(scope, buffer, arguments[0]);
  const std::vector<SlotId> pitch = factors(counts(scope, address->getSubExpr()));
  if (pitch.empty()) scope.pin(buffer, "its pitch is stored where mixtune does not follow it", address->getExprLoc());
  const Element element = element_of(scope, element_type(element_type(arguments[0]->IgnoreParenCasts()->getType())));
  for (const SlotId count : pitch) flow(scope, add_measure(scope, element, buffer), count);
  use_each_size(scope, buffer, {arguments[2]});
  walk(scope, arguments[3]);
  return Result{};
}

} // namespace

std::optional<Result> pitched_call(Scope &scope, const CallSite &site) {
  StringRef name = site.function_name();
  name.consume_back("Async");
  const llvm::ArrayRef<const Expr *> arguments = site.arguments;
  if (site.object != nullptr || arguments.size() < 4) return std::nullopt;
  if (name == "cudaMallocPitch") return allocate_rows(scope, arguments);
  const bool copies = name == "cudaMemcpy2D";
  if (!copies && name != "cudaMemset2D") return std::nullopt;
  SlotId buffer = raw_memory(scope, arguments[0]);
  if (copies) {
    buffer = scope.tie(buffer, raw_memory(scope, arguments[2]), TieReason::copied_bytes);
    use_each_size(scope, buffer, {arguments[1], arguments[3], arguments[4]});
  } else {
    require_zero_fill(scope, buffer, arguments[2]);
    use_each_size(scope, buffer, {arguments[1], arguments[3]});
  }
  for (const Expr *argument : arguments.drop_front(copies ? 5 : 4)) walk(scope, argument);
  return Result{};
}

} // namespace mixtune::analyze
