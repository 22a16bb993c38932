#include "passes/validate/rules.h"

#include <fmt/format.h>

namespace mixtune::validate {
namespace {

using namespace clang;

/// The number at the start of an object, or behind the pointers there. Null for raw bytes, and where it is not known.
const BuiltinType *first_number(QualType type) {
  const Type *inner = type.getCanonicalType().getTypePtr();
  for (bool in_record = false;;) {
    QualType next;
    if (inner->isPointerType() && !in_record) next = inner->getPointeeType();
    if (const auto *array = dyn_cast<ArrayType>(inner)) next = array->getElementType();
    if (const auto *complex = dyn_cast<ComplexType>(inner)) next = complex->getElementType();
    if (const auto *vector = dyn_cast<VectorType>(inner)) next = vector->getElementType();
    if (const RecordDecl *record = inner->getAsRecordDecl();
        record != nullptr && record->isCompleteDefinition() && !record->isUnion() && !record->field_empty()) {
      const auto *with_bases = dyn_cast<CXXRecordDecl>(record);
      if (with_bases != nullptr && (with_bases->getNumBases() > 0 || with_bases->isPolymorphic())) return nullptr;
      next = record->field_begin()->getType();
      in_record = true;
    }
    if (next.isNull()) break;
    inner = next.getCanonicalType().getTypePtr();
  }
  return inner->isArithmeticType() && !inner->isCharType() ? dyn_cast<BuiltinType>(inner) : nullptr;
}

struct View {
  BuiltinType::Kind stored;
  BuiltinType::Kind seen;
};

std::optional<View> view_of(const CastExpr *cast) {
  const BuiltinType *stored = first_number(cast->getSubExpr()->getType());
  const BuiltinType *seen = first_number(cast->getType());
  if (stored == nullptr || seen == nullptr) return std::nullopt;
  return View{stored->getKind(), seen->getKind()};
}

bool is_real(BuiltinType::Kind kind) { return kind == BuiltinType::Float || kind == BuiltinType::Double; }

} // namespace

Effect mismatched_pointer(const CastExpr *before, const CastExpr *after) {
  const std::optional<View> now = view_of(after);
  if (!now || now->stored == now->seen) return std::nullopt;
  if (before == nullptr) {
    // C converts between unlike pointers with no more than a warning.
    if (!isa<ImplicitCastExpr>(after) || !(is_real(now->stored) || is_real(now->seen))) return std::nullopt;
  } else {
    // Numbers that follow a header of another type are free to change. Those whose bits are read are not.
    const std::optional<View> then = view_of(before);
    if (!then || (then->stored != then->seen && then->stored == now->stored)) return std::nullopt;
  }
  return fmt::format("use a '{}' as a '{}'", after->getSubExpr()->getType().getCanonicalType().getAsString(),
                     after->getType().getCanonicalType().getAsString());
}

} // namespace mixtune::validate
