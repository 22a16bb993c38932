#include "passes/validate/memory/layouts.h"

#include "passes/validate/names.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <cmath>

namespace mixtune::validate {
namespace {

using namespace clang;

/// The rest of an array repeats these, and the place of what follows it shows its length.
constexpr std::int64_t listed_elements = 4;

std::int64_t size_of(const ASTContext &ast, QualType type) {
  if (type->isIncompleteType() || type->isFunctionType() || type->isDependentType() || type->isPlaceholderType() ||
      !type->isConstantSizeType())
    return 0;
  return ast.getTypeSizeInChars(type).getQuantity();
}

void add_scalars(const ASTContext &ast, QualType type, std::int64_t offset, std::vector<Scalar> &scalars);

void add_members(const ASTContext &ast, const RecordDecl *record, std::int64_t offset, std::vector<Scalar> &scalars) {
  if (record == nullptr || record->isInvalidDecl()) return;
  const ASTRecordLayout &layout = ast.getASTRecordLayout(record);
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      if (!base.isVirtual())
        add_scalars(ast, base.getType(),
                    offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(), scalars);
  for (const FieldDecl *field : record->fields())
    add_scalars(ast, field->getType(),
                offset + static_cast<std::int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8), scalars);
}

void add_scalars(const ASTContext &ast, QualType type, std::int64_t offset, std::vector<Scalar> &scalars) {
  const std::int64_t size = size_of(ast, type);
  QualType element;
  if (type->isArrayType()) element = ast.getBaseElementType(type);
  if (const auto *complex = type->getAs<ComplexType>()) element = complex->getElementType();
  if (const auto *vector = type->getAs<VectorType>()) element = vector->getElementType();
  if (!element.isNull()) {
    const std::int64_t step = std::max<std::int64_t>(size_of(ast, element), 1);
    // Arrays of structs that hold arrays would multiply.
    const std::int64_t count = std::clamp<std::int64_t>(size / step, 1, element->isRecordType() ? 1 : listed_elements);
    for (std::int64_t i = 0; i < count; ++i) add_scalars(ast, element, offset + (i * step), scalars);
  } else if (const RecordDecl *record = type->getAsRecordDecl()) {
    add_members(ast, record->getDefinition(), offset, scalars);
  } else if (const auto *atomic = type->getAs<AtomicType>()) {
    add_scalars(ast, atomic->getValueType(), offset, scalars);
  } else if (type->isFunctionType() || !type->getPointeeType().isNull()) {
    scalars.push_back({ScalarKind::pointer, offset, size, std::hash<std::string>()(type_text(type))});
  } else if (size > 0) {
    const ScalarKind integer = size == 1 ? ScalarKind::byte : ScalarKind::integer;
    scalars.push_back({type->isRealFloatingType() ? ScalarKind::real : integer, offset, size});
  }
}

/// The last member of a struct, if it is an array.
QualType tail_of(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  QualType last;
  if (record != nullptr && record->getDefinition() != nullptr)
    for (const FieldDecl *field : record->getDefinition()->fields()) last = field->getType();
  return last.isNull() || last->isArrayType() ? last : tail_of(last);
}

struct ScalarChange {
  Scalar before;
  Scalar after;
};

/// What the view had at this offset of the original. A struct may be the start of a longer one, so it does not repeat.
std::optional<ScalarChange> scalar_at(const View &view, std::int64_t offset) {
  const std::int64_t index = view.is_record || view.before.size == 0 ? 0 : offset / view.before.size;
  if (view.count != 0 && index >= view.count) return std::nullopt;
  for (const auto &[before, after] : llvm::zip(view.before.scalars, view.after.scalars)) {
    if (before.offset + (index * view.before.size) != offset) continue;
    ScalarChange found{before, after};
    found.after.offset += index * view.after.size;
    return found;
  }
  return std::nullopt;
}

/// A struct, a tag or a link may be all that is read of a longer struct. Reals and bytes are read in a row.
bool may_be_prefix(const View &view) {
  const ScalarKind kind = view.before.scalars.front().kind;
  return view.is_record || kind == ScalarKind::integer || kind == ScalarKind::pointer;
}

bool follows(const View &one, const View &other) {
  for (const auto &[before, after] : llvm::zip(one.before.scalars, one.after.scalars)) {
    const std::optional<ScalarChange> twin = scalar_at(other, before.offset);
    if (!twin) continue;
    if (twin->before.kind != before.kind || twin->before.size != before.size) {
      const bool is_end_of_prefix = before.offset > 0 && may_be_prefix(one) && may_be_prefix(other);
      // One `void *` often leads to structs of several kinds, each of which is only ever seen as itself.
      const bool are_apart = one.is_record && other.is_record && one.count == 0 && other.count == 0;
      return is_end_of_prefix || are_apart || (!one.is_changed() && !other.is_changed());
    }
    if (twin->after.offset != after.offset || twin->after.size != after.size ||
        (twin->before.target == before.target && twin->after.target != after.target))
      return false;
  }
  return true;
}

} // namespace

bool same_scale(double one, double other) { return std::abs(one - other) <= 1e-9 * other; }

bool is_raw(QualType type) {
  const Type *element = type->getBaseElementTypeUnsafe();
  return element->isVoidType() || element->isCharType() || element->isStdByteType();
}

bool is_raw_pointer(QualType type) { return type->isPointerType() && is_raw(type->getPointeeType()); }

double View::scale() const {
  return before.size == 0 || after.size == 0 ? 1 : static_cast<double>(after.size) / static_cast<double>(before.size);
}

bool View::is_changed() const {
  const auto in_place = [](const Scalar &a, const Scalar &b) { return a.offset == b.offset && a.size == b.size; };
  return before.size != after.size || !std::ranges::equal(before.scalars, after.scalars, in_place);
}

bool View::fits(double size_scale) const {
  const auto first = static_cast<double>(before.scalars.front().size);
  return same_scale(size_scale, scale()) || same_scale(size_scale, tail_scale) ||
         same_scale(size_scale * first, static_cast<double>(after.scalars.front().size));
}

double scale_of(const Typed &before, const Typed &after) {
  const auto element_size = [](const Typed &each) {
    return static_cast<double>(size_of(each.ast, each.ast.getBaseElementType(each.type.getNonReferenceType())));
  };
  const double first = element_size(before);
  const double second = element_size(after);
  return first == 0 || second == 0 ? 1 : second / first;
}

std::optional<View> view_of(const Typed &before, const Typed &after) {
  const auto layout_of = [](const Typed &each) {
    const QualType element = each.ast.getBaseElementType(each.type);
    Layout layout{.size = size_of(each.ast, element)};
    add_scalars(each.ast, element, 0, layout.scalars);
    return layout;
  };
  const QualType element = after.ast.getBaseElementType(after.type);
  View view{type_text(element), layout_of(before), layout_of(after), element->isRecordType()};
  if (view.before.scalars.empty() || view.after.scalars.empty()) return std::nullopt;
  const QualType first_tail = tail_of(before.ast.getBaseElementType(before.type));
  if (const QualType second_tail = tail_of(element); !first_tail.isNull() && !second_tail.isNull())
    view.tail_scale = scale_of({before.ast, first_tail}, {after.ast, second_tail});
  return view;
}

bool can_share_memory(const View &one, const View &other) { return follows(one, other) && follows(other, one); }

} // namespace mixtune::validate
