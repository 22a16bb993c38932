#include "passes/analyze/walk/memory/records.h"

#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/memory/casts.h"

#include <clang/AST/Attr.h>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

QualType without_bounds(QualType type) { return {type->getBaseElementTypeUnsafe(), 0}; }

/// Whether every byte of the type belongs to a number that takes the type's own format.
bool is_all_numbers(Scope &scope, QualType type) {
  type = without_bounds(type);
  if (is_number(type) || type->isAnyComplexType()) return true;
  const RecordDecl *record = defined_record(type);
  if (record == nullptr || !scope.shape(type).has_numbers() || record->isUnion()) return false;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) {
    const auto fits = [&](const CXXBaseSpecifier &base) {
      return base.getType()->getAsCXXRecordDecl()->isEmpty() || is_all_numbers(scope, base.getType());
    };
    if (derived->isDynamicClass() || !llvm::all_of(derived->bases(), fits)) return false;
  }
  Scope outside(scope.unit, none);
  return llvm::all_of(record->fields(),
                      [&](const FieldDecl *field) {
                        if (!scope.unit.text.is_project(field)) return is_all_numbers(scope, field->getType());
                        return is_all_numbers(scope, field->getType()) && !field->hasAttrs() &&
                               spell(outside, field->getTypeSourceInfo()).self;
                      }) &&
         !(scope.unit.text.is_project(record) && record->hasAttr<AlignedAttr>());
}

void gather_field(Scope &scope, const FieldDecl *field, std::int64_t copies, Record &layout);

void gather_layout(Scope &scope, const RecordDecl *record, std::int64_t copies, Record &layout) {
  // Padding to an alignment does not shrink with the numbers.
  layout.homogeneous &= !record->hasAttr<AlignedAttr>();
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) {
    layout.homogeneous &= !derived->isDynamicClass();
    for (const CXXBaseSpecifier &base : derived->bases()) {
      if (scope.shape(base.getType()).has_numbers()) {
        layout.fields.push_back(base_slot(scope, base, none));
        layout.homogeneous &= is_all_numbers(scope, base.getType());
      } else if (const RecordDecl *inner = defined_record(base.getType())) {
        gather_layout(scope, inner, copies, layout);
      }
    }
  }
  for (const FieldDecl *field : record->fields()) gather_field(scope, field, copies, layout);
}

void gather_field(Scope &scope, const FieldDecl *field, std::int64_t copies, Record &layout) {
  const QualType type = without_bounds(field->getType());
  if (const ConstantArrayType *array = scope.unit.ast.getAsConstantArrayType(field->getType()))
    copies *= static_cast<std::int64_t>(scope.unit.ast.getConstantArrayElementCount(array));
  layout.homogeneous &= !field->hasAttr<AlignedAttr>();
  const Shape shape = scope.shape(type);
  if (const RecordDecl *inner = shape.has_slot() ? nullptr : defined_record(type))
    return gather_layout(scope, inner, copies, layout);
  const SlotId slot = shape.has_slot() ? slot_of(scope, field) : none;
  const bool by_value = shape.has_numbers() && (type->isArithmeticType() || type->isRecordType());
  if (by_value) layout.fields.push_back(slot);
  layout.homogeneous &= by_value && is_all_numbers(scope, type);
  // Pointers to different structs take the same room, and so do integers of one size.
  const bool sized_alike = !shape.has_slot() && (type->isPointerType() || type->isIntegralOrEnumerationType());
  layout.parts.push_back({sized_alike ? std::to_string(scope.unit.ast.getTypeSize(type))
                                      : type.getCanonicalType().getUnqualifiedType().getAsString(),
                          copies, slot});
}

/// C before 1999 wrote a flexible array with a length of one.
SlotId flexible_numbers(Scope &scope, const RecordDecl *record) {
  const FieldDecl *last = nullptr;
  for (const FieldDecl *field : record->fields()) last = field;
  if (last == nullptr || !last->getType()->isArrayType() || !is_all_numbers(scope, last->getType())) return none;
  const ConstantArrayType *array = scope.unit.ast.getAsConstantArrayType(last->getType());
  return array == nullptr || array->getZExtSize() <= 1 ? slot_of(scope, last) : none;
}

void gather_reachable(Scope &scope, QualType type, llvm::DenseSet<const RecordDecl *> &seen,
                      std::vector<SlotId> &fields) {
  while (!type->getPointeeType().isNull() || type->isArrayType()) type = element_type(type);
  if (const auto *function = type->getAs<FunctionProtoType>()) {
    gather_reachable(scope, function->getReturnType(), seen, fields);
    for (const QualType parameter : function->param_types()) gather_reachable(scope, parameter, seen, fields);
  }
  const RecordDecl *record = defined_record(type);
  if (record == nullptr || !seen.insert(record).second) return;
  if (const auto *container = dyn_cast<ClassTemplateSpecializationDecl>(record))
    for (const TemplateArgument &argument : container->getTemplateArgs().asArray())
      if (argument.getKind() == TemplateArgument::Type) gather_reachable(scope, argument.getAsType(), seen, fields);
  if (!scope.unit.text.is_project(record)) return;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases()) {
      if (scope.shape(base.getType()).has_numbers()) fields.push_back(base_slot(scope, base, none));
      gather_reachable(scope, base.getType(), seen, fields);
    }
  for (const FieldDecl *field : record->fields()) {
    if (scope.shape(field->getType()).has_slot()) fields.push_back(slot_of(scope, field));
    gather_reachable(scope, field->getType(), seen, fields);
  }
}

/// The field that a pointer leads to the start of, or into: `&p.x`, `p.v`, `&p.v[1]`.
const FieldDecl *addressed_field(const Expr *pointer) {
  const Expr *place = without_byte_casts(pointer)->IgnoreParenImpCasts();
  const auto *address = dyn_cast<UnaryOperator>(place);
  const bool taken = address != nullptr && address->getOpcode() == UO_AddrOf;
  if (taken) place = address->getSubExpr()->IgnoreParens();
  const auto *indexed = dyn_cast<ArraySubscriptExpr>(place);
  if (indexed != nullptr && taken) place = indexed->getBase()->IgnoreParenImpCasts();
  const auto *member = dyn_cast<MemberExpr>(place);
  if (member == nullptr || (!member->getType()->isArrayType() && (!taken || indexed != nullptr))) return nullptr;
  return dyn_cast<FieldDecl>(member->getMemberDecl());
}

} // namespace

const RecordDecl *defined_record(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record == nullptr ? nullptr : record->getDefinition();
}

RecordId record_id(Scope &scope, QualType type) {
  const RecordDecl *declared = type->getAsRecordDecl();
  if (declared == nullptr) return none;
  const RecordDecl *record = declared->getDefinition();
  const std::string name = key_of(scope.unit, declared);
  const auto [entry, is_new] = scope.unit.index.records.try_emplace(
      name + (record == nullptr ? "" : field_names(record)), scope.facts().records.size());
  const RecordId id = entry->second;
  if (!is_new) return id;
  scope.facts().records.add({});
  Record layout{.name = name, .defined = record != nullptr, .homogeneous = true};
  if (record != nullptr) {
    gather_layout(scope, record, 1, layout);
    layout.flexible = flexible_numbers(scope, record);
  }
  layout.homogeneous &= !layout.fields.empty();
  scope.facts().records[id] = std::move(layout);
  return id;
}

RecordId header_id(Scope &scope, QualType type) {
  const RecordDecl *record = defined_record(type);
  const auto points_at_numbers = [](const FieldDecl *field) {
    return field->getType()->isPointerType() && is_number(field->getType()->getPointeeType());
  };
  return record != nullptr && !record->isUnion() && !scope.shape(type).has_slot() &&
                 scope.unit.text.is_project(record) && llvm::any_of(record->fields(), points_at_numbers)
             ? record_id(scope, type)
             : none;
}

std::string field_names(const RecordDecl *record) {
  std::string names = "{";
  for (const FieldDecl *field : record->fields())
    names += fmt::format("{} {};", to_string(scalar_format(element_type(field->getType()))), field->getName().str());
  return names;
}

Element element_of(Scope &scope, QualType type) {
  type = without_bounds(type);
  if (type->isPointerType() || type->isMemberPointerType()) return element::Pointers{};
  if (scope.shape(type).has_numbers()) {
    if (is_all_numbers(scope, type)) return element::Numbers{};
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return element::Object{replace_formats(type.getCanonicalType().getUnqualifiedType().getAsString(), ""),
                           record != nullptr && record->hasDefinition() && record->hasTrivialDestructor()};
  }
  const RecordId record = record_id(scope, type);
  return record == none ? Element() : record;
}

std::vector<SlotId> reachable_fields(Scope &scope, QualType type) {
  llvm::DenseSet<const RecordDecl *> seen;
  std::vector<SlotId> fields;
  gather_reachable(scope, type, seen, fields);
  return fields;
}

void pin_layout(Scope &scope, QualType type, const std::string &reason, SourceLocation at, PinKind kind) {
  if (const RecordId record = record_id(scope, without_bounds(type)); record != none)
    for (const SlotId field : scope.facts().records[record].fields) scope.pin(field, reason, at, kind);
}

void note_scalar_field(Scope &scope, const FieldDecl *field, const RecordDecl *record) {
  if (!is_number(field->getType()) || field->getType()->isReferenceType() || !scope.unit.text.is_project(field)) return;
  const ScalarField fact{slot_of(scope, field), record_id(scope, declared_type(record))};
  scope.facts().scalar_fields.push_back(fact);
}

void note_field_address(Scope &scope, const Expr *lvalue) {
  const auto *member = dyn_cast<MemberExpr>(lvalue);
  const auto *field = member == nullptr ? nullptr : dyn_cast<FieldDecl>(member->getMemberDecl());
  if (field == nullptr) return;
  while (!member->isArrow() && isa<MemberExpr>(member->getBase()->IgnoreParenImpCasts()))
    member = cast<MemberExpr>(member->getBase()->IgnoreParenImpCasts());
  // `&bodies[0].position.x` with a stride runs through the outer struct too.
  const QualType outer = element_type(member->getBase()->getType());
  const RecordId record = record_id(scope, outer);
  const bool in_array = isa<ArraySubscriptExpr, CXXOperatorCallExpr>(member->getBase()->IgnoreParenImpCasts());
  if (record != none && defined_record(outer) != field->getParent() &&
      (in_array || scope.facts().records[record].homogeneous))
    note_scalar_field(scope, field, outer->getAsRecordDecl());
}

void note_extent(Scope &scope, const Expr *pointer, SlotId slot, std::optional<std::uint64_t> bytes) {
  const FieldDecl *first = addressed_field(pointer);
  if (first == nullptr || !bytes || first->getType()->isIncompleteType()) {
    if (!bytes || *bytes > sizeof(double)) scope.note_address(slot, AddressUse::stepped);
    // Only a pointer to a number is followed to the fields after it.
    if (first != nullptr && !bytes && !first->getType()->isArrayType() && !is_number(first->getType()))
      pin_layout(scope, declared_type(first->getParent()), "bytes may be copied across the fields of its struct",
                 pointer->getExprLoc());
    return;
  }
  Record covered{.homogeneous = true};
  std::uint64_t length = 0;
  int fields = 0;
  for (const FieldDecl *field : first->getParent()->fields()) {
    if (field->getFieldIndex() < first->getFieldIndex() || length >= *bytes || field->getType()->isIncompleteType())
      continue;
    gather_field(scope, field, 1, covered);
    length += scope.unit.ast.getTypeSizeInChars(field->getType()).getQuantity();
    ++fields;
  }
  const RecordId record = record_id(scope, declared_type(first->getParent()));
  if (fields <= 1 && (length >= *bytes || scope.facts().records[record].flexible != none)) return;
  if (length < *bytes && scope.facts().records[record].homogeneous)
    covered.fields = scope.facts().records[record].fields;
  else if (length < *bytes || !covered.homogeneous)
    return pin_layout(scope, declared_type(first->getParent()),
                      "bytes are copied or set across the fields of its struct", pointer->getExprLoc());
  for (const SlotId field : covered.fields) scope.tie(field, slot, TieReason::layout);
}

void walk_union(TranslationUnit &unit, const RecordDecl *record) {
  if (record->field_empty() || std::next(record->field_begin()) == record->field_end()) return;
  Scope scope(unit, none);
  scope.here = record->getLocation();
  const QualType type = declared_type(record);
  const Record layout = scope.facts().records[record_id(scope, type)];
  if (layout.homogeneous && !scope.shape(type).has_numbers()) {
    for (const SlotId field : layout.fields) scope.tie(field, layout.fields.front(), TieReason::layout);
    return;
  }
  const SlotId pointers = scope.fresh(Shape{.opaque = true}, scope.here);
  for (const FieldDecl *field : record->fields()) {
    constexpr const char *reason = "it shares its bytes with other members of a union";
    note_bits(scope, slot_of(scope, field), field->getType(), reason, field->getLocation());
    if (field->getType()->isPointerType() && element_type(field->getType())->isRecordType())
      add_view(scope, pointers, element_type(field->getType()));
  }
}

} // namespace mixtune::analyze
