#include "passes/analyze/walk/memory/casts.h"

#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// How many pointers lie between the type and what is no pointer.
int pointer_depth(QualType type) {
  int depth = 0;
  for (; type->isPointerType() || type->isArrayType(); type = element_type(type))
    depth += type->isPointerType() ? 1 : 0;
  return depth;
}

bool leads_to_void(QualType type) {
  while (type->isPointerType() || type->isArrayType()) type = element_type(type);
  return type->isVoidType();
}

/// The way that C programs inherit.
bool starts_with(QualType outer, QualType inner) {
  const RecordDecl *record = defined_record(outer);
  return outer->getUnqualifiedDesugaredType()->getCanonicalTypeUnqualified() == inner->getCanonicalTypeUnqualified() ||
         (record != nullptr && !record->field_empty() && starts_with(record->field_begin()->getType(), inner));
}

/// The other way that they inherit: one struct repeats all the fields of another.
bool repeats_fields(Scope &scope, QualType first, QualType second) {
  const RecordDecl *a = defined_record(first);
  const RecordDecl *b = defined_record(second);
  if (a == nullptr || b == nullptr || a->isUnion() || b->isUnion() || a->field_empty() || b->field_empty())
    return false;
  for (const RecordDecl *record : {a, b})
    if (const auto *type = dyn_cast<CXXRecordDecl>(record); type != nullptr && !type->isCLike()) return false;
  return llvm::all_of(llvm::zip(a->fields(), b->fields()), [&](const auto &pair) {
    return scope.unit.ast.hasSameType(std::get<0>(pair)->getType(), std::get<1>(pair)->getType());
  });
}

/// Neither pointer has a slot.
void convert_structs(Scope &scope, QualType source, QualType target) {
  while (source->isPointerType() && target->isPointerType()) {
    source = element_type(source);
    target = element_type(target);
  }
  if ((!source->isRecordType() && !target->isRecordType()) || starts_with(source, target) ||
      starts_with(target, source))
    return;
  const SlotId memory = add_view(scope, add_view(scope, none, source), target);
  if (!repeats_fields(scope, source, target)) scope.pin(memory, "its struct is cast to an unrelated type", scope.here);
}

/// A table of pointers is other memory than what they point at, though one slot serves both in a typed pointer.
void add_table_view(Scope &scope, SlotId memory, SlotId target) {
  if (memory != none && target != none)
    scope.memory().views.push_back(
        {memory, element::Pointers{}, target, {"its memory is also used to hold pointers", scope.place(scope.here)}});
}

/// Both pointers have a slot.
SlotId convert_slotted(Scope &scope, SlotId slot, QualType from, QualType to) {
  const int deeper = pointer_depth(to) - pointer_depth(from);
  if (deeper == 0) {
    if (pointer_depth(to) != 1 || slot == none) return slot;
    for (const QualType type : {from, to})
      if (!leads_to_void(type)) add_view(scope, slot, element_type(type));
    if (!leads_to_void(from) && !leads_to_void(to) &&
        element_of(scope, element_type(from)) != element_of(scope, element_type(to)))
      scope.pin(slot, "it is cast to a class with another layout", scope.here);
    return slot;
  }
  if (deeper > 0 && !leads_to_void(from)) {
    scope.pin(slot, "its memory is also used to hold pointers", scope.here);
    return slot;
  }
  if (deeper > 0) scope.note_address(slot, AddressUse::table);
  const SlotId result = scope.fresh(Shape{.opaque = true}, scope.here);
  add_table_view(scope, deeper > 0 ? slot : result, deeper > 0 ? result : slot);
  return result;
}

/// The struct that the step is the sizeof of, if that may have a tail.
RecordId header_measured(Scope &scope, const Expr *step) {
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(step->IgnoreParenCasts());
  return size != nullptr && size->getKind() == UETT_SizeOf ? header_id(scope, size->getTypeOfArgument()) : none;
}

/// The result has a slot of its own, because only it lies at an offset.
SlotId step_bytes(Scope &scope, SlotId memory, const Expr *step) {
  const Counts bytes = counts(scope, step);
  use_size(scope, memory, bytes, Purpose::access, step->getExprLoc());
  if (memory == none) return none;
  const SlotId moved = scope.fresh(Shape{.opaque = true}, scope.here);
  if (const RecordId header = header_measured(scope, step); header != none) {
    scope.memory().header_steps.push_back(
        {memory, moved, header, scope.memory().size_uses.back(), scope.place(scope.here)});
    scope.memory().size_uses.pop_back();
  } else {
    scope.tie(moved, memory, TieReason::same_storage);
  }
  scope.note_address(memory, AddressUse::stepped);
  scope.memory().addresses.push_back({moved, AddressUse::offset, scope.place(scope.here), bytes});
  return moved;
}

const VarDecl *named_cursor(const Expr *expr) {
  const auto *name = dyn_cast<DeclRefExpr>(unwrap(expr));
  return name != nullptr && is_byte_cursor(name->getDecl()) ? cast<VarDecl>(name->getDecl()) : nullptr;
}

} // namespace

SlotId add_view(Scope &scope, SlotId memory, QualType pointee) {
  if (memory == none) memory = scope.fresh(Shape{.opaque = true}, scope.here);
  const std::string reason = fmt::format("its bytes are also used as '{}'",
                                         pointee.getUnqualifiedType().getAsString(scope.unit.ast.getPrintingPolicy()));
  Element element = element_of(scope, pointee);
  // Pointers to structs lead to nothing that has a slot.
  if (std::holds_alternative<element::Pointers>(element)) element = element::Foreign{};
  scope.memory().views.push_back(
      {memory,
       std::move(element),
       none,
       {reason, scope.place(scope.here), PinKind::necessary, "use the bytes of a copy there"}});
  return memory;
}

void note_bits(Scope &scope, SlotId slot, const std::string &reason, SourceLocation at) {
  if (slot == none || scope.kind(slot) == SlotKind::count) return;
  scope.pin(slot, reason, at);
  scope.memory().views.push_back({slot, element::Foreign{}, none, {reason, scope.place(at)}});
}

void note_bits(Scope &scope, SlotId slot, QualType type, const std::string &reason, SourceLocation at) {
  note_bits(scope, slot, reason, at);
  if (const RecordId record = record_id(scope, scope.unit.ast.getBaseElementType(type)); record != none)
    for (const SlotId field : scope.facts().records[record].fields) note_bits(scope, field, reason, at);
}

SlotId convert_pointer(Scope &scope, SlotId slot, QualType from, QualType to) {
  const bool from_slot = scope.shape(from).has_slot();
  const bool to_slot = scope.shape(to).has_slot();
  if (element_type(from)->isFunctionType() || element_type(to)->isFunctionType()) {
    if (from_slot && to_slot) return slot;
    const SlotId result = scope.tie(slot, scope.fresh(scope.shape(to), scope.here), TieReason::function_pointer);
    if (scope.shape(from).has_numbers() || scope.shape(to).has_numbers())
      scope.pin(result, "its function pointer is cast to another type", scope.here);
    return to_slot ? result : none;
  }
  if (from_slot && to_slot) return convert_slotted(scope, slot, from, to);
  if (!from_slot && !to_slot) {
    convert_structs(scope, element_type(from), element_type(to));
    return none;
  }
  // `(void **)&items` is how an allocator is given somewhere to put its result.
  while (element_type(from)->isPointerType() && element_type(to)->isPointerType()) {
    from = element_type(from);
    to = element_type(to);
  }
  if (to_slot) return add_view(scope, none, element_type(from));
  if (slot != none) add_view(scope, slot, element_type(to));
  return none;
}

SlotId past_header(Scope &scope, const CastExpr *expr) {
  const auto *sum = dyn_cast<BinaryOperator>(unwrap(expr->getSubExpr()));
  const auto *one = sum == nullptr ? nullptr : dyn_cast<IntegerLiteral>(sum->getRHS()->IgnoreParenImpCasts());
  if (one == nullptr || one->getValue() != 1 || sum->getOpcode() != BO_Add || !sum->getType()->isPointerType() ||
      !expr->getType()->isPointerType() || !is_number(expr->getType()->getPointeeType()))
    return none;
  const RecordId header = header_id(scope, sum->getType()->getPointeeType());
  if (header == none) return none;
  const SlotId memory = raw_memory(scope, sum);
  const SlotId moved = add_view(scope, none, expr->getType()->getPointeeType());
  scope.memory().header_steps.push_back({memory, moved, header, std::nullopt, scope.place(scope.here)});
  scope.note_address(moved, AddressUse::offset);
  return moved;
}

const Expr *without_byte_casts(const Expr *expr) {
  while (const auto *converted = dyn_cast<CastExpr>(expr = unwrap(expr))) {
    const bool to_bytes = converted->getType()->isVoidPointerType() || is_byte_pointer(converted->getType());
    if (!to_bytes || (converted->getCastKind() != CK_BitCast && converted->getCastKind() != CK_NoOp)) break;
    expr = converted->getSubExpr();
  }
  return expr;
}

SlotId raw_memory(Scope &scope, const Expr *pointer) {
  pointer = without_byte_casts(pointer);
  const Setting<SourceLocation> here(scope.here, pointer->getExprLoc());
  if (is_byte_pointer(pointer->getType())) return byte_address(scope, pointer);
  const SlotId slot = storage(scope, pointer);
  return pointer->getType()->isPointerType()
             ? convert_pointer(scope, slot, pointer->getType(), scope.unit.ast.VoidPtrTy)
             : slot;
}

SlotId pointed_memory(Scope &scope, const Expr *address) {
  address = without_byte_casts(address);
  const SlotId slot = storage(scope, address);
  return convert_pointer(scope, slot, address->getType(), scope.unit.ast.getPointerType(scope.unit.ast.VoidPtrTy));
}

bool is_byte_pointer(QualType type) {
  return type->isPointerType() && (type->getPointeeType()->isCharType() || type->getPointeeType()->isStdByteType());
}

bool is_byte_cursor(const ValueDecl *decl) {
  const auto *variable = dyn_cast<VarDecl>(decl);
  return variable != nullptr && variable->isLocalVarDecl() && variable->hasLocalStorage() &&
         is_byte_pointer(variable->getType());
}

SlotId byte_address(Scope &scope, const Expr *bytes) {
  bytes = without_byte_casts(bytes);
  if (!is_byte_pointer(bytes->getType())) return raw_memory(scope, bytes);
  if (const auto *converted = dyn_cast<CastExpr>(bytes)) {
    if (converted->getCastKind() == CK_NullToPointer) return none;
    if (converted->getCastKind() == CK_LValueToRValue) return byte_address(scope, converted->getSubExpr());
  }
  if (const VarDecl *cursor = named_cursor(bytes)) {
    scope.followed(bytes);
    return use_slot(scope, cursor);
  }
  if (const auto *moved = dyn_cast<BinaryOperator>(bytes);
      moved != nullptr && moved->isAdditiveOp() && moved->getLHS()->getType()->isPointerType())
    return step_bytes(scope, byte_address(scope, moved->getLHS()), moved->getRHS());
  if (const auto *address = dyn_cast<UnaryOperator>(bytes); address != nullptr && address->getOpcode() == UO_AddrOf)
    if (const auto *indexed = dyn_cast<ArraySubscriptExpr>(address->getSubExpr()->IgnoreParens()))
      return step_bytes(scope, byte_address(scope, indexed->getBase()), indexed->getIdx());
  storage(scope, bytes);
  return add_view(scope, none, element_type(bytes->getType()));
}

bool move_byte_cursor(Scope &scope, const BinaryOperator *assignment) {
  if (!assignment->isAssignmentOp() || named_cursor(assignment->getLHS()) == nullptr) return false;
  const SlotId cursor = byte_address(scope, assignment->getLHS());
  const SlotId source = assignment->isCompoundAssignmentOp() ? step_bytes(scope, cursor, assignment->getRHS())
                                                             : byte_address(scope, assignment->getRHS());
  scope.tie(cursor, source, TieReason::assignment);
  return true;
}

} // namespace mixtune::analyze
