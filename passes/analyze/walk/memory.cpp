// Memory seen as bytes: pointer casts, the layout of structs, and the C library's functions on raw memory.
#include "passes/analyze/walk/walk.h"

#include <fmt/core.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

const RecordDecl *defined_record(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record == nullptr ? nullptr : record->getDefinition();
}

void gather_layout(Scope &scope, const RecordDecl *record, Record &layout) {
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) {
    layout.homogeneous &= !derived->isDynamicClass();
    for (const CXXBaseSpecifier &base : derived->bases())
      if (const RecordDecl *inner = defined_record(base.getType())) gather_layout(scope, inner, layout);
  }
  for (const FieldDecl *field : record->fields()) {
    const QualType type(field->getType()->getBaseElementTypeUnsafe(), 0);
    const bool by_value = type->isBuiltinType() || type->isRecordType();
    if (by_value && scope.shape(type).has_numbers())
      layout.fields.push_back(slot_of(scope, field));
    else if (const RecordDecl *inner = defined_record(type))
      gather_layout(scope, inner, layout);
    else
      layout.homogeneous = false;
  }
}

RecordId record_id(Scope &scope, QualType type) {
  const RecordDecl *declared = type->getAsRecordDecl();
  if (declared == nullptr) return none;
  const RecordDecl *record = declared->getDefinition();
  const auto [entry, is_new] =
      scope.unit.index.records.try_emplace(key_of(scope.unit, declared), scope.facts().records.size());
  const RecordId id = entry->second;
  if (is_new) scope.facts().records.push_back({.homogeneous = false});
  if (record != nullptr && scope.unit.index.first_time(fmt::format("layout {}", id))) {
    Record layout;
    gather_layout(scope, record, layout);
    layout.homogeneous &= !layout.fields.empty();
    scope.facts().records[id] = std::move(layout);
  }
  return id;
}

/// Notes that the storage is also seen as this type, which has no slot of its own. Makes a slot if there is none.
SlotId add_view(Scope &scope, SlotId slot, QualType pointee, SourceLocation at) {
  if (slot == none) slot = scope.fresh(Shape{.opaque = true}, at);
  const std::string reason = fmt::format("its bytes are also used as '{}'",
                                         pointee.getUnqualifiedType().getAsString(scope.unit.ast.getPrintingPolicy()));
  const RecordId record = record_id(scope, pointee);
  scope.body().views.push_back({slot, record, {reason, scope.place(at)}});
  return slot;
}

/// The way that C programs inherit.
bool starts_with(QualType outer, QualType inner) {
  const RecordDecl *record = defined_record(outer);
  return outer->getUnqualifiedDesugaredType()->getCanonicalTypeUnqualified() == inner->getCanonicalTypeUnqualified() ||
         (record != nullptr && !record->field_empty() && starts_with(record->field_begin()->getType(), inner));
}

/// The other way that they inherit: one struct repeats all the fields of another. Ties the fields that overlap.
bool tie_common_fields(Scope &scope, QualType first, QualType second) {
  const RecordDecl *a = defined_record(first);
  const RecordDecl *b = defined_record(second);
  if (a == nullptr || b == nullptr || a->isUnion() || b->isUnion() || a->field_empty() || b->field_empty())
    return false;
  for (const RecordDecl *record : {a, b})
    if (const auto *type = dyn_cast<CXXRecordDecl>(record); type != nullptr && !type->isCLike()) return false;
  for (const auto [one, other] : llvm::zip(a->fields(), b->fields()))
    if (!scope.unit.ast.hasSameType(one->getType(), other->getType())) return false;
  for (const auto [one, other] : llvm::zip(a->fields(), b->fields()))
    scope.tie(slot_of(scope, one), slot_of(scope, other));
  return true;
}

void gather_reachable(Scope &scope, QualType type, llvm::DenseSet<const RecordDecl *> &seen,
                      std::vector<SlotId> &fields) {
  while (!type->getPointeeType().isNull() || type->isArrayType()) type = element_type(type);
  const RecordDecl *record = defined_record(type);
  if (record == nullptr || !scope.unit.text.is_project(record) || !seen.insert(record).second) return;
  for (const FieldDecl *field : record->fields()) {
    if (scope.shape(field->getType()).has_slot()) fields.push_back(slot_of(scope, field));
    gather_reachable(scope, field->getType(), seen, fields);
  }
}

/// Ties the pointer arguments together, and gives their slot and what the integer arguments carry.
std::pair<SlotId, Counts> memory_arguments(Scope &scope, llvm::ArrayRef<const Expr *> arguments, SlotId slot) {
  Counts size;
  for (const Expr *argument : arguments) {
    if (argument->getType()->isPointerType())
      slot = scope.tie(slot, raw_memory(scope, argument));
    else
      llvm::append_range(size, counts(scope, argument));
  }
  return {slot, std::move(size)};
}

/// qsort and bsearch hand elements to the comparison, which comes last.
Result sorting_call(Scope &scope, const CallSite &site) {
  auto [slot, size] = memory_arguments(scope, site.arguments.drop_back(), none);
  use_size(scope, slot, std::move(size), site.location());
  const auto *comparison =
      dyn_cast_or_null<FunctionDecl>(site.arguments.back()->IgnoreParenCasts()->getReferencedDeclOfCallee());
  if (comparison == nullptr || !scope.unit.text.is_project(comparison)) {
    walk(scope, site.arguments.back());
    return {.slot = scope.tie(slot, callback_contexts(scope))};
  }
  scope.facts().functions[function_id(scope.unit, comparison)].polymorphic = false;
  for (const ParmVarDecl *parameter : comparison->parameters()) scope.tie(slot, use_slot(scope, parameter));
  return {.slot = slot};
}

} // namespace

SlotId convert_pointer(Scope &scope, SlotId slot, QualType from, QualType to, SourceLocation at) {
  const bool from_slot = scope.shape(from).has_slot();
  const bool to_slot = scope.shape(to).has_slot();
  if (from_slot && to_slot) return slot;
  if (element_type(from)->isFunctionType() || element_type(to)->isFunctionType()) {
    const SlotId result = scope.tie(slot, scope.fresh(scope.shape(to), at));
    if (scope.shape(from).has_numbers() || scope.shape(to).has_numbers())
      scope.pin(result, "its function pointer is cast to another type", at);
    return to_slot ? result : none;
  }
  // `(void **)&items` is how an allocator is given somewhere to put its result.
  if (to_slot && element_type(to)->isVoidPointerType() && element_type(from)->isPointerType())
    from = element_type(from);
  if (to_slot) return add_view(scope, none, element_type(from), at);
  if (from_slot) {
    if (slot != none) add_view(scope, slot, element_type(to), at);
    return none;
  }
  const QualType source = element_type(from);
  const QualType target = element_type(to);
  if ((source->isRecordType() || target->isRecordType()) && !starts_with(source, target) &&
      !starts_with(target, source) && !tie_common_fields(scope, source, target))
    scope.pin(add_view(scope, add_view(scope, none, source, at), target, at), "its struct is cast to an unrelated type",
              at);
  return none;
}

const Expr *without_byte_casts(const Expr *expr) {
  while (const auto *converted = dyn_cast<CastExpr>(expr = unwrap(expr))) {
    const QualType pointee = converted->getType()->getPointeeType();
    const bool to_bytes =
        !pointee.isNull() && (pointee->isVoidType() || pointee->isCharType() || pointee->isStdByteType());
    if (!to_bytes || (converted->getCastKind() != CK_BitCast && converted->getCastKind() != CK_NoOp)) break;
    expr = converted->getSubExpr();
  }
  return expr;
}

SlotId raw_memory(Scope &scope, const Expr *pointer) {
  pointer = without_byte_casts(pointer);
  const SlotId slot = storage(scope, pointer);
  if (scope.shape(pointer->getType()).has_slot() || !pointer->getType()->isPointerType()) return slot;
  QualType pointee = element_type(pointer->getType());
  if (pointee->isPointerType() && isa<UnaryOperator>(pointer)) pointee = element_type(pointee);
  return add_view(scope, none, pointee, pointer->getExprLoc());
}

SlotId layout_slot(Scope &scope, QualType type, SourceLocation at) {
  const QualType element(type->getBaseElementTypeUnsafe(), 0);
  const RecordId record = record_id(scope, element);
  return record == none || scope.facts().records[record].fields.empty() ? none : add_view(scope, none, element, at);
}

std::vector<SlotId> reachable_fields(Scope &scope, QualType type) {
  llvm::DenseSet<const RecordDecl *> seen;
  std::vector<SlotId> fields;
  gather_reachable(scope, type, seen, fields);
  return fields;
}

void escape(Scope &scope, const Expr *expr, const std::string &reason) {
  const SourceLocation at = expr->getExprLoc();
  if (is_count(expr->getType())) return leak_size(scope, counts(scope, expr), reason, at);
  if (is_number(expr->getType()) && expr->isPRValue()) return sink(scope, expr, Fit::exact);
  expr = without_byte_casts(expr);
  scope.pin(storage(scope, expr), reason, at);
  for (const SlotId field : reachable_fields(scope, expr->getType())) scope.pin(field, reason, at);
}

void require_zero_fill(Scope &scope, SlotId slot, const Expr *byte) {
  const auto *integer = dyn_cast<IntegerLiteral>(byte->IgnoreParenCasts());
  const auto *number = dyn_cast<FloatingLiteral>(byte->IgnoreParenCasts());
  if ((integer == nullptr || integer->getValue() != 0) && (number == nullptr || !number->getValue().isZero()))
    scope.pin(slot, "memset fills it with bytes other than zero", byte->getExprLoc());
}

std::optional<Result> memory_call(Scope &scope, const CallSite &site) {
  StringRef name = site.function_name();
  name.consume_front("__builtin_");
  const OverloadedOperatorKind symbol = site.callee->getOverloadedOperator();
  const auto is = [&](std::initializer_list<StringRef> names) {
    return site.object == nullptr && llvm::is_contained(names, name);
  };
  if (is({"qsort", "bsearch"})) return sorting_call(scope, site);
  if (is({"pthread_create"})) {
    for (const Expr *argument : site.arguments.drop_back()) walk(scope, argument);
    scope.tie(storage(scope, site.arguments.back()), callback_contexts(scope));
    return Result{};
  }
  if (is({"free", "_mm_free", "prefetch", "_mm_prefetch", "assume_aligned"}) || symbol == OO_Delete ||
      symbol == OO_Array_Delete) {
    for (const Expr *argument : site.arguments.drop_front()) walk(scope, argument);
    if (name == "assume_aligned") return Result{.slot = raw_memory(scope, site.arguments.front())};
    walk(scope, without_byte_casts(site.arguments.front()));
    return Result{};
  }
  const bool allocates = is({"malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "memalign",
                             "posix_memalign", "valloc", "alloca", "_mm_malloc"}) ||
                         symbol == OO_New || symbol == OO_Array_New;
  if (!allocates && !is({"memcpy", "memmove", "memset", "memcmp", "bzero", "bcopy"})) return std::nullopt;

  auto [slot, size] =
      memory_arguments(scope, site.arguments, allocates ? scope.fresh(Shape{.opaque = true}, site.location()) : none);
  use_size(scope, slot, std::move(size), site.location());
  if (name == "memset" && site.arguments.size() == 3) require_zero_fill(scope, slot, site.arguments[1]);
  return Result{.slot = site.expr->getType()->isPointerType() ? slot : none};
}

} // namespace mixtune::analyze
