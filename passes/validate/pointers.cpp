#include "passes/validate/memory/layouts.h"
#include "passes/validate/names.h"
#include "passes/validate/rules.h"

#include <fmt/format.h>

namespace mixtune::validate {

Effect new_conversion(const clang::CastExpr *after) {
  // C converts between unlike pointers with no more than a warning.
  if (!isa<clang::ImplicitCastExpr>(after) || after->getCastKind() != clang::CK_BitCast) return std::nullopt;
  const clang::QualType from = after->getSubExpr()->getType();
  const clang::QualType to = after->getType();
  if (!from->isPointerType() || !to->isPointerType() || is_raw_pointer(from) || is_raw_pointer(to)) return std::nullopt;
  // Pointers to arrays may differ in their bounds, and those to integers in their signs.
  const auto element = [](clang::QualType pointer) { return pointer->getPointeeType()->getBaseElementTypeUnsafe(); };
  if (type_text({element(from), 0}) == type_text({element(to), 0}) ||
      (element(from)->isIntegerType() && element(to)->isIntegerType()))
    return std::nullopt;
  return fmt::format("use a '{}' as a '{}'", from.getCanonicalType().getAsString(),
                     to.getCanonicalType().getAsString());
}

} // namespace mixtune::validate
