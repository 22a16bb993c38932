// Memory whose rows lie a number of bytes apart. A pitch counts as a sizeof of its buffer.
#include "passes/analyze/walk/walk.h"

#include <fmt/core.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

void use_each_size(Scope &scope, SlotId buffer, std::initializer_list<const Expr *> sizes) {
  for (const Expr *size : sizes) use_size(scope, buffer, counts(scope, size), size->getExprLoc());
}

/// Rows of one width get one pitch, and programs rely on that to index a buffer with another's stride in elements.
void share_stride(Scope &scope, SlotId buffer, const Expr *address) {
  const QualType element = element_type(element_type(address->IgnoreParenCasts()->getType()));
  if (element->isIncompleteType()) return;
  const std::string key = fmt::format("pitched {}", scope.unit.ast.getTypeSize(element));
  const SlotId alike = scope.shared_slot(key, SlotKind::opaque, Format::follow);
  if (scope.shape(element).has_numbers())
    scope.tie(buffer, alike);
  else
    scope.pin(alike, "pitched memory of another type may share its stride", address->getExprLoc());
}

/// cudaMallocPitch(&buffer, &pitch, width, height)
std::optional<Result> allocate_rows(Scope &scope, llvm::ArrayRef<const Expr *> arguments) {
  const auto *address = dyn_cast<UnaryOperator>(arguments[1]->IgnoreParenImpCasts());
  if (address == nullptr || address->getOpcode() != UO_AddrOf) return std::nullopt;
  const SlotId buffer = raw_memory(scope, arguments[0]);
  if (buffer == none) return Result{};
  share_stride(scope, buffer, arguments[0]);
  const Counts pitch = counts(scope, address->getSubExpr());
  if (pitch.empty()) scope.pin(buffer, "its pitch is stored where mixtune does not follow it", address->getExprLoc());
  for (const SlotId count : pitch) flow(scope, {buffer}, count);
  use_each_size(scope, buffer, {arguments[2]});
  walk(scope, arguments[3]);
  return Result{};
}

/// The operand of a cast from numbers to bytes, or else null.
const Expr *numbers_under(Scope &scope, const Expr *bytes) {
  const Expr *pointer = without_byte_casts(bytes);
  return pointer->getType()->isPointerType() && scope.shape(pointer->getType()).has_numbers() ? pointer : nullptr;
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
    buffer = scope.tie(buffer, raw_memory(scope, arguments[2]));
    use_each_size(scope, buffer, {arguments[1], arguments[3], arguments[4]});
  } else {
    require_zero_fill(scope, buffer, arguments[2]);
    use_each_size(scope, buffer, {arguments[1], arguments[3]});
  }
  for (const Expr *argument : arguments.drop_front(copies ? 5 : 4)) walk(scope, argument);
  return Result{};
}

std::optional<SlotId> pitched_row(Scope &scope, const CastExpr *cast) {
  const Expr *bytes = unwrap(cast->getSubExpr());
  if (!scope.shape(cast->getType()).has_numbers() || !bytes->getType()->isPointerType() ||
      !element_type(bytes->getType())->isCharType())
    return std::nullopt;
  // Each step must be a product with a size of its own, or a plain number of bytes could hide in a sum.
  std::vector<const Expr *> steps;
  while (const auto *sum = dyn_cast<BinaryOperator>(bytes)) {
    const auto *step = dyn_cast<BinaryOperator>(sum->getRHS()->IgnoreParenImpCasts());
    if (!sum->isAdditiveOp() || step == nullptr || step->getOpcode() != BO_Mul) return std::nullopt;
    steps.push_back(step);
    bytes = unwrap(sum->getLHS());
  }
  const Expr *pointer = steps.empty() ? nullptr : numbers_under(scope, bytes);
  if (pointer == nullptr) return std::nullopt;
  const SlotId slot = storage(scope, pointer);
  for (const Expr *step : steps) use_each_size(scope, slot, {step});
  return slot;
}

} // namespace mixtune::analyze
