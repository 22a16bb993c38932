#include "passes/analyze/source/types.h"
#include "passes/llvm_versions.h"
#include "passes/validate/memory/walk.h"

#include <clang/AST/Attr.h>

namespace mixtune::validate {

using namespace clang;

namespace {

/// What a pointer points to, or the type of an lvalue. Null for any other value.
QualType memory_type(const Expr *value, bool is_lvalue_cast) {
  return is_lvalue_cast ? value->getType() : value->getType()->getPointeeType();
}

/// Whether the cast leads to what follows a header, as that of `header + 1` or of `rows + n` does.
bool is_past_header(const CastExpr *cast) {
  const auto *sum = dyn_cast<BinaryOperator>(cast->getSubExpr()->IgnoreParenImpCasts());
  if (sum == nullptr || !sum->isAdditiveOp() || !sum->getType()->isPointerType() || !cast->getType()->isPointerType())
    return false;
  const QualType from = sum->getType()->getPointeeType();
  const QualType to = cast->getType()->getPointeeType();
  if (from->isPointerType()) return !to->isPointerType() && !to->isVoidType();
  return from->isRecordType() && isa<IntegerLiteral>(sum->getRHS()->IgnoreParenImpCasts()) && !is_raw(to);
}

/// A step over structs or over a table of pointers leads to another object, and follows their size by itself.
bool spans_header(const Expr *distance) {
  distance = distance->IgnoreParenCasts();
  if (const auto *product = dyn_cast<BinaryOperator>(distance); product != nullptr && product->getOpcode() == BO_Mul)
    return spans_header(product->getLHS()) || spans_header(product->getRHS());
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(distance);
  return isa<OffsetOfExpr>(distance) ||
         (size != nullptr && (size->getTypeOfArgument()->isRecordType() || size->getTypeOfArgument()->isPointerType()));
}

/// What `p` points to in `p[i]`, `p + i` or `p++`.
QualType stepped_type(const Expr *whole) {
  return isa<ArraySubscriptExpr>(whole) ? whole->getType() : whole->getType()->getPointeeType();
}

const FieldDecl *field_of(const MemberExpr *access) {
  return access != nullptr ? dyn_cast<FieldDecl>(access->getMemberDecl()) : nullptr;
}

} // namespace

FlowWalk::Operand FlowWalk::convert(const CastExpr *cast) {
  if (const Expr *bytes = analyze::through_unused_type(cast)) return evaluate(bytes);
  const Expr *inner = cast->getSubExpr();
  const Operand source = evaluate(inner);
  switch (cast->getCastKind()) {
  case CK_LValueToRValue: access(source, inner); return {source.cell};
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay: return {address_of(source, inner->getType())};
  case CK_NullToPointer: return {};
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
  case CK_FloatingToBoolean:
  case CK_FloatingToIntegral: return {unchanged_cell};
  case CK_NoOp:
    if (!isa<ExplicitCastExpr>(cast) || !cast->getType()->isPointerType() || cast->isGLValue()) return source;
    return reinterpret(cast, source);
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_ReinterpretMemberPointer:
  case CK_PointerToIntegral:
  case CK_IntegralToPointer: return reinterpret(cast, source);
  default: return {has_cell(cast->getType()) ? source.cell : no_cell, source.base};
  }
}

FlowWalk::Operand FlowWalk::reinterpret(const CastExpr *cast, const Operand &source) {
  const bool is_lvalue = cast->getCastKind() == CK_LValueBitCast;
  const Expr *inner = cast->getSubExpr();
  const QualType from = memory_type(inner, is_lvalue);
  const QualType to = memory_type(cast, is_lvalue);
  if (from.isNull() && to.isNull()) return {};
  Cell memory = is_lvalue ? source.cell : no_cell;
  const bool is_other_object = !is_lvalue && is_past_header(cast);
  if (!is_lvalue && !is_other_object && shares_target(inner->getType())) memory = body_->part_of(source.cell);
  if (memory == no_cell) memory = body_->add_cell();

  if (const CastExpr *before = twin(cast)) {
    const bool was_lvalue = before->isGLValue();
    const int count = !from.isNull() && !to.isNull() && from->isRecordType() && to->isRecordType() ? 1 : 0;
    if (!is_other_object) see(memory, memory_type(before->getSubExpr(), was_lvalue), from, cast, count);
    see(memory, memory_type(before, was_lvalue), to, cast, count);
  }
  if (is_lvalue) return {has_cell(to) ? memory : no_cell, source.base};

  const Cell result = to.isNull() ? body_->add_source({.is_address = true}) : body_->add_cell();
  if (to.isNull()) {
    body_->link(LinkKind::to_integer, result, memory);
  } else {
    body_->link(LinkKind::part, memory, result);
  }
  if (from.isNull()) {
    body_->link(LinkKind::to_pointer, memory, source.cell);
    if (source.cell != no_cell) demand(DemandKind::step, cast->getExprLoc(), memory, source.cell);
  } else {
    body_->link(LinkKind::flow, result, source.cell);
  }
  return {result};
}

void FlowWalk::see(Cell memory, QualType before, QualType after, const Expr *at, std::int64_t count) {
  if (memory == no_cell || before.isNull() || after.isNull() || (is_raw(after) && count == 0)) return;
  const auto [known, is_new] =
      views_.try_emplace({before.getCanonicalType().getTypePtr(), after.getCanonicalType().getTypePtr(), count});
  if (std::optional<View> view = is_new ? view_of({original_, before}, {patched_, after}) : std::nullopt) {
    view->count = std::max<std::int64_t>(count, 0);
    known->second = flows_.number_of(std::move(*view));
  }
  if (const std::optional<int> number = known->second)
    demand(DemandKind::view, at->getExprLoc(), memory, no_cell, *number);
  const Type *element = after->getBaseElementTypeUnsafe();
  if (element->isPointerType())
    see(body_->part_of(memory), before->getBaseElementTypeUnsafe()->getPointeeType(), element->getPointeeType(), at);
  // The sizes that a struct holds go wherever its bytes go.
  if (const RecordDecl *record = element->getAsRecordDecl(); record != nullptr && !record->isUnion())
    for (const FieldDecl *field : record->fields())
      if (field->getType()->isIntegerType())
        body_->link(LinkKind::flow, memory, field_cell(before->getBaseElementTypeUnsafe()->getAsRecordDecl(), field));
}

/// A pointer to bytes is no view until a byte is read or written through it.
void FlowWalk::access(const Operand &object, const Expr *at) {
  if (is_raw(at->getType())) see(object.cell, original_.CharTy, patched_.CharTy, at, -1);
}

FlowWalk::Operand FlowWalk::member(const MemberExpr *access) {
  const Operand object = evaluate(access->getBase());
  const FieldDecl *field = field_of(access);
  if (field == nullptr)
    return isa<CXXMethodDecl>(access->getMemberDecl()) ? Operand() : name(access->getMemberDecl(), access);
  const FieldDecl *before = field_of(twin(access));
  const Cell cell = field_cell(before != nullptr ? before->getParent() : nullptr, field);
  if (before != nullptr && field->getParent()->isUnion()) {
    for (const auto &[first, second] : llvm::zip(before->getParent()->fields(), field->getParent()->fields())) {
      const ConstantArrayType *array = patched_.getAsConstantArrayType(second->getType());
      see(cell, first->getType(), second->getType(), access,
          array != nullptr ? static_cast<std::int64_t>(patched_.getConstantArrayElementCount(array)) : 1);
    }
  }
  const Cell base = access->isArrow() ? object.cell : object.base;
  return {has_cell(field->getType()) ? cell : no_cell, field->hasAttr<AlignedAttr>() ? no_cell : base, access};
}

FlowWalk::Operand FlowWalk::dereference(Cell pointer, QualType type) {
  return {has_cell(type) || type->isVoidType() ? body_->part_of(pointer) : no_cell, pointer};
}

Cell FlowWalk::address_of(const Operand &object, QualType type) {
  const Cell pointer = object.field != nullptr ? body_->add_source(place_of_field(object.field)) : body_->add_cell();
  body_->link(LinkKind::flow, pointer, object.base);
  aliased_.insert(object.cell);
  if (has_cell(type) || type->isVoidType()) body_->link(LinkKind::part, object.cell, pointer);
  return pointer;
}

Amount FlowWalk::place_of_field(const MemberExpr *access) {
  const FieldDecl *before = field_of(twin(access));
  const FieldDecl *after = field_of(access);
  if (before == nullptr || before == after || after->getParent()->isUnion()) return {};
  Amount place{.is_moved = !after->hasAttr<AlignedAttr>() &&
                           original_.getFieldOffset(before) != patched_.getFieldOffset(after)};
  if (!before->getType()->isRealFloatingType()) return place;
  // An index that is not known may reach any field.
  const std::optional<View> whole = view_of({original_, analyze::declared_type(before->getParent())},
                                            {patched_, analyze::declared_type(after->getParent())});
  const std::optional<View> row = view_of({original_, before->getType()}, {patched_, after->getType()});
  if (!whole || !row || can_share_memory(*whole, *row)) return place;
  place.is_torn = true;
  place.reach = 0;
  for (const auto &[first, second] : llvm::zip(before->getParent()->fields(), after->getParent()->fields())) {
    if (first->getFieldIndex() < before->getFieldIndex()) continue;
    const bool is_like =
        original_.hasSameUnqualifiedType(original_.getBaseElementType(first->getType()), before->getType());
    if (!same_scale(scale_of({original_, first->getType()}, {patched_, second->getType()}), row->scale()) ||
        (!is_like && row->is_changed()))
      return place;
    if (first->getType()->isIncompleteType()) break;
    place.reach += original_.getTypeSizeInChars(first->getType()).getQuantity();
  }
  place.reach = Amount().reach;
  return place;
}

/// `distance` is null for an increment.
Cell FlowWalk::step(const Expr *whole, const Expr *pointer, Cell start, const Expr *distance, Cell amount) {
  if (amount == no_cell || !pointer->getType()->isPointerType()) return start;
  const SourceLocation at = whole->getExprLoc();
  const bool in_bytes = is_raw_pointer(pointer->getType());
  if (in_bytes && distance != nullptr && spans_header(distance)) return body_->add_cell();
  if (in_bytes) {
    demand(DemandKind::step, at, body_->part_of(start), amount);
    const Cell moved = body_->add_cell();
    assign(moved, start, pointer->getType());
    body_->link(LinkKind::step, moved, amount);
    return moved;
  }
  demand(DemandKind::count, at, amount);
  const Expr *before = twin(whole);
  if (before == nullptr || stepped_type(before).isNull()) return start;
  if (stepped_type(before)->isRealFloatingType()) {
    const auto *index = distance != nullptr ? dyn_cast<IntegerLiteral>(distance->IgnoreParenImpCasts()) : nullptr;
    const std::int64_t count = index != nullptr ? index->getValue().getLimitedValue(1 << 30) + 1 : 0;
    demand(DemandKind::reach, at, start, no_cell,
           count * original_.getTypeSizeInChars(stepped_type(before)).getQuantity());
  }
  if (same_scale(scale_of({original_, stepped_type(before)}, {patched_, stepped_type(whole)}), 1)) return start;
  const Cell moved = body_->add_source({.is_moved = true});
  assign(moved, start, pointer->getType());
  return moved;
}

} // namespace mixtune::validate
