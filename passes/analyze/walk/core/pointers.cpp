#include "passes/analyze/walk/core/pointers.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cxx/identity.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/math.h"
#include "passes/analyze/walk/libraries/routines.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

SlotId pinned_slot(Scope &scope, const Expr *expr, const std::string &reason) {
  const SlotId slot = scope.fresh(expr);
  scope.pin(slot, reason, expr->getExprLoc());
  return slot;
}

/// A value where its type matters as storage's would: under sizeof or decltype, or bound to a reference.
SlotId slot_of_value(Scope &scope, NodeId node, const Expr *expr) {
  const SlotId slot = scope.fresh(expr);
  tie_tree(scope, node, slot);
  scope.add_access(Op::store, slot, expr, {node});
  return slot;
}

/// What a template has one of for each format. The qualifier picks the format, or else the template around the name.
SlotId template_member_slot(Scope &scope, const Expr *name) {
  Spelled spelled = spell_name(scope, name);
  spelled.self |= spelled.leaves.empty();
  const SlotId slot = scope.fresh(name);
  bind(scope, spelled, slot, name->getExprLoc());
  return slot;
}

SlotId named_storage(Scope &scope, const ValueDecl *decl, const Expr *name) {
  scope.followed(name);
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) return function_pointer(scope, function, name);
  if (is_byte_cursor(decl))
    note_bits(scope, use_slot(scope, decl), "its bytes are also used as 'char'", name->getExprLoc());
  if (!scope.shape(decl->getType()).has_slot()) return none;
  if (const auto *binding = dyn_cast<BindingDecl>(decl)) return storage(scope, binding->getBinding());
  if (const auto *indirect = dyn_cast<IndirectFieldDecl>(decl)) return use_slot(scope, indirect->getAnonField());
  if (isa<EnumConstantDecl>(decl)) return template_member_slot(scope, name);
  if (!isa<VarDecl, FieldDecl>(decl)) return pinned_slot(scope, name, "it is a template's constant");
  // A static member or variable template whose type is a template parameter.
  const auto *variable = dyn_cast<VarDecl>(decl);
  Scope outside(scope.unit, none);
  if (variable != nullptr && variable->getTemplateInstantiationPattern() != nullptr && variable->hasGlobalStorage() &&
      !variable->isStaticLocal() && spell(outside, variable->getTypeSourceInfo()).self) {
    const SlotId slot = template_member_slot(scope, name);
    // Each format has a variable of its own, so all who write to it must agree.
    return variable->getType().isConstQualified() ? slot
                                                  : scope.tie(slot, use_slot(scope, decl), TieReason::same_storage);
  }
  const SlotId slot = use_slot(scope, decl);
  if (isa<ParmVarDecl>(decl) && is_number(decl->getType()) && decl->getType()->isReferenceType() &&
      scope.reading != name)
    scope.body().retained.push_back(slot);
  return slot;
}

SlotId member_storage(Scope &scope, const MemberExpr *member) {
  scope.followed(member);
  const SlotId object = storage(scope, member->getBase());
  const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (field == nullptr) return named_storage(scope, member->getMemberDecl(), member);
  if (!scope.shape(field->getType()).has_slot()) return none;
  const SlotId slot = field_slot(scope, field, object);
  if (field->getType()->isArrayType() && field->getFieldIndex() > 0) scope.note_address(slot, AddressUse::offset);
  return slot;
}

SlotId cast_storage(Scope &scope, const CastExpr *expr) {
  const Expr *operand = expr->getSubExpr();
  const auto *written = dyn_cast<ExplicitCastExpr>(expr);
  const SlotId target = written != nullptr ? written_slot(scope, written->getTypeInfoAsWritten()) : none;
  const auto cast_from = [&](SlotId source) { return scope.tie(target, source, TieReason::same_storage); };
  const bool deduces = written != nullptr && isa_and_nonnull<DeducedTemplateSpecializationType>(
                                                 written->getTypeAsWritten()->getContainedDeducedType());
  const Setting<TypeFrom> type_from(scope.type_from, deduces ? TypeFrom::arguments : scope.type_from);
  const ASTContext &ast = scope.unit.ast;
  switch (expr->getCastKind()) {
  case CK_BitCast:
    if (const Expr *bytes = through_unused_type(expr)) return cast_from(raw_memory(scope, bytes));
    if (const SlotId tail = past_header(scope, expr); tail != none) return cast_from(tail);
    if (is_byte_pointer(operand->getType()) && !is_byte_pointer(expr->getType()))
      return cast_from(convert_pointer(scope, byte_address(scope, operand), ast.VoidPtrTy, expr->getType()));
    if (!operand->getType()->isPointerType()) break;
    return cast_from(convert_pointer(scope, storage(scope, operand), operand->getType(), expr->getType()));
  case CK_LValueBitCast:
    return cast_from(convert_pointer(scope, storage(scope, operand), ast.getPointerType(operand->getType()),
                                     ast.getPointerType(expr->getType())));
  case CK_LValueToRValueBitCast:
    escape_bits(scope, operand, "its bits are read as another type");
    note_bits(scope, target, expr->getType(), "it is made from bits", expr->getExprLoc());
    return target;
  case CK_IntegralToPointer:
    walk(scope, operand);
    pin_layout(scope, element_type(expr->getType()), "its address is computed as an integer", expr->getExprLoc());
    return cast_from(pinned_slot(scope, expr, "its address is computed as an integer"));
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean: walk_condition(scope, operand); return none;
  case CK_ToVoid: discard(scope, operand); return none;
  case CK_ToUnion:
  case CK_ReinterpretMemberPointer: escape(scope, operand, "it is cast to an unrelated type"); return target;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    SlotId slot = storage(scope, operand);
    for (const CXXBaseSpecifier *base : expr->path()) slot = base_slot(scope, *base, slot);
    return cast_from(slot);
  }
  case CK_BaseToDerived:
  case CK_Dynamic: follow_downcast(scope, expr, target); return target;
  default: break;
  }
  if (scope.shape(expr->getType()).has_slot() && !is_number(operand->getType()))
    return cast_from(storage(scope, operand));
  if (is_number(expr->getType()) && operand->isGLValue()) return cast_from(storage(scope, operand));
  walk(scope, operand);
  return target;
}

bool is_zero(const Expr *index) {
  const auto *literal = dyn_cast<IntegerLiteral>(index->IgnoreParenImpCasts());
  return literal != nullptr && literal->getValue() == 0;
}

/// Notes that a pointer to numbers moves by some number of elements.
SlotId step(Scope &scope, SlotId slot, QualType pointer) {
  if (element_type(pointer)->isPointerType()) return slot;
  scope.note_address(slot, AddressUse::stepped);
  return slot;
}

SlotId element_storage(Scope &scope, const ArraySubscriptExpr *element) {
  walk(scope, element->getIdx());
  const SlotId slot = storage(scope, element->getBase());
  if (element->getType()->isArrayType()) scope.note_address(slot, AddressUse::offset);
  return is_zero(element->getIdx()) ? slot : step(scope, slot, element->getBase()->getType());
}

SlotId unary_storage(Scope &scope, const UnaryOperator *expr) {
  const Expr *operand = unwrap(expr->getSubExpr());
  if (expr->getOpcode() == UO_LNot) {
    walk_condition(scope, operand);
    return none;
  }
  if (expr->isArithmeticOp() && !expr->getType()->isPointerType()) {
    walk(scope, operand);
    return none;
  }
  const SlotId slot = storage(scope, operand);
  note_place(scope, operand, slot);
  if (expr->getOpcode() == UO_AddrOf) {
    note_field_address(scope, operand);
    const auto *element = dyn_cast<ArraySubscriptExpr>(operand);
    if (!isa<DeclRefExpr>(operand) && (element == nullptr || !is_zero(element->getIdx())))
      scope.note_address(slot, AddressUse::offset);
  } else if (expr->isIncrementDecrementOp() && is_number(expr->getType())) {
    keep_unpacked(scope, slot);
  } else if (expr->isIncrementDecrementOp()) {
    if (operand->getType()->isVoidPointerType())
      scope.pin(slot, "it is stepped through byte by byte", expr->getExprLoc());
    scope.note_address(step(scope, slot, operand->getType()), AddressUse::offset);
  }
  return slot;
}

SlotId binary_storage(Scope &scope, const BinaryOperator *expr) {
  const Expr *left = expr->getLHS();
  const Expr *right = expr->getRHS();
  if (expr->isAssignmentOp() && is_number(expr->getType())) return assign_number(scope, expr);
  if (expr->isComparisonOp() || expr->isLogicalOp()) {
    compare(scope, expr);
    return none;
  }
  if (expr->isCommaOp() || expr->isPtrMemOp()) {
    (expr->isCommaOp() ? discard : walk)(scope, left);
    return storage(scope, right);
  }
  if (expr->getOpcode() == BO_Assign) {
    const SlotId slot = storage(scope, left);
    initialize(scope, left->getType(), slot, right, Fit::converts);
    return slot;
  }
  if (!left->getType()->isPointerType()) std::swap(left, right);
  if (!left->getType()->isPointerType()) {
    walk_children(scope, expr);
    return none;
  }
  const SlotId slot = step(scope, storage(scope, left), left->getType());
  scope.note_address(slot, AddressUse::offset);
  if (left->getType()->isVoidPointerType())
    use_size(scope, slot, counts(scope, right), Purpose::access, expr->getExprLoc());
  else
    walk(scope, right);
  return slot;
}

SlotId new_storage(Scope &scope, const CXXNewExpr *expr) {
  SlotId slot = written_slot(scope, expr->getAllocatedTypeSourceInfo());
  if (expr->getArraySize()) walk(scope, *expr->getArraySize());
  for (const Expr *argument : expr->placement_arguments()) {
    if (argument->getType()->isVoidPointerType())
      slot = scope.tie(slot, convert_pointer(scope, raw_memory(scope, argument), argument->getType(), expr->getType()),
                       TieReason::same_storage);
    else
      walk(scope, argument);
  }
  // The program's own operator is told the object's size, and may lay objects out by it.
  const FunctionDecl *allocator = expr->getOperatorNew();
  if (allocator != nullptr && scope.unit.text.is_project(allocator) &&
      !allocator->isReplaceableGlobalAllocationFunction()) {
    constexpr const char *reason = "the program's own operator new places it";
    scope.pin(slot, reason, expr->getExprLoc());
    pin_layout(scope, expr->getAllocatedType(), reason, expr->getExprLoc());
  }
  initialize(scope, expr->getAllocatedType(), slot, expr->getInitializer(), Fit::converts);
  return slot;
}

SlotId initialized_storage(Scope &scope, SlotId slot, const Expr *init, Fit fit) {
  initialize(scope, init->getType(), slot, init, fit);
  return slot;
}

/// Expressions that create an object.
std::optional<SlotId> created_storage(Scope &scope, const Expr *expr) {
  if (const auto *constructed = dyn_cast<CXXConstructExpr>(expr)) return construct(scope, constructed);
  if (const auto *allocated = dyn_cast<CXXNewExpr>(expr)) return new_storage(scope, allocated);
  if (isa<InitListExpr, CXXParenListInitExpr>(expr))
    return initialized_storage(scope, scope.fresh(expr), expr, Fit::converts);
  // The elements of a list may decide its type.
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(expr))
    return initialized_storage(scope, scope.fresh(expr), list->getSubExpr(),
                               scope.type_from == TypeFrom::text ? Fit::braces : Fit::exact);
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expr))
    return initialized_storage(scope, written_slot(scope, literal->getTypeSourceInfo()), literal->getInitializer(),
                               Fit::converts);
  if (const auto *zero = dyn_cast<CXXScalarValueInitExpr>(expr);
      zero != nullptr && zero->getTypeSourceInfo() != nullptr)
    return written_slot(scope, zero->getTypeSourceInfo());
  if (const auto *lambda = dyn_cast<LambdaExpr>(expr)) {
    walk_lambda(scope, lambda);
    return none;
  }
  return std::nullopt;
}

/// Expressions that stand for another.
const Expr *stands_for(const Expr *expr) {
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expr)) return opaque->getSourceExpr();
  if (const auto *copy = dyn_cast<ArrayInitLoopExpr>(expr)) return copy->getCommonExpr()->getSourceExpr();
  if (const auto *section = dyn_cast<ArraySectionExpr>(expr)) return section->getBase();
  if (const auto *property = dyn_cast<PseudoObjectExpr>(expr)) return property->getResultExpr();
  return nullptr;
}

SlotId block_storage(Scope &scope, const StmtExpr *block) {
  const auto *last =
      dyn_cast_or_null<Expr>(block->getSubStmt()->body_empty() ? nullptr : result_of(block->getSubStmt()));
  for (const Stmt *part : block->getSubStmt()->body())
    if (part != last || block->getType()->isVoidType()) discard(scope, part);
  return last == nullptr || block->getType()->isVoidType() ? none : storage(scope, last);
}

/// Whatever is not named here pins its operands and its result.
SlotId other_storage(Scope &scope, const Expr *expr) {
  if (isa<PredefinedExpr>(expr) && scope.function != none) scope.facts().functions[scope.function].clonable = false;
  if (const auto *name = dyn_cast<PredefinedExpr>(expr);
      name != nullptr && name->getIdentKind() == PredefinedIdentKind::PrettyFunction && name->getLocation().isFileID())
    scope.pin(scope.self, "its template reads the name of its type", expr->getExprLoc());
  if (const auto *question = dyn_cast<CXXTypeidExpr>(expr))
    follow_typeid(scope, question);
  else if (isa<CXXDeleteExpr, CXXPseudoDestructorExpr, CXXNoexceptExpr, VAArgExpr>(expr))
    walk_children(scope, expr);
  else
    escape_operands(scope, expr,
                    isa<CXXThrowExpr, AtomicExpr>(expr) ? "throw or an atomic built-in depends on its type" : "");
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr, ImplicitValueInitExpr>(expr)) return none;
  return pinned_slot(scope, expr,
                     isa<VAArgExpr>(expr) ? "it is read with va_arg"
                                          : "it comes from an expression that mixtune does not rewrite");
}

SlotId storage_by_kind(Scope &scope, const Expr *expr) {
  if (is_count(expr->getType())) {
    expose_count(scope, expr);
    return none;
  }
  if (const auto *called = dyn_cast<CallExpr>(expr)) {
    const Result result = call(scope, called);
    return result.node == none ? result.slot : slot_of_value(scope, result.node, expr);
  }
  if (is_number(expr->getType()) && expr->isPRValue() && !names_storage(expr))
    return slot_of_value(scope, value(scope, expr), expr);
  if (const auto *name = dyn_cast<DeclRefExpr>(expr)) return named_storage(scope, name->getDecl(), name);
  if (const auto *member = dyn_cast<MemberExpr>(expr)) return member_storage(scope, member);
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr)) return element_storage(scope, element);
  if (const auto *converted = dyn_cast<CastExpr>(expr)) return cast_storage(scope, converted);
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) return binary_storage(scope, binary);
  if (const auto *unary = dyn_cast<UnaryOperator>(expr)) return unary_storage(scope, unary);
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr)) {
    walk_condition(scope, choice->getCond());
    const SlotId first = storage(scope, choice->getTrueExpr());
    return scope.tie(first, storage(scope, choice->getFalseExpr()), TieReason::same_storage);
  }
  if (isa<CXXThisExpr>(expr)) return scope.shape(expr->getType()).has_slot() ? scope.self : none;
  if (const auto *block = dyn_cast<StmtExpr>(expr)) return block_storage(scope, block);
  if (const Expr *other = stands_for(expr)) return storage(scope, other);
  if (const std::optional<SlotId> created = created_storage(scope, expr)) return *created;
  return other_storage(scope, expr);
}

} // namespace

SlotId callback_contexts(Scope &scope) {
  return scope.shared_slot(shared::CallbackContexts{}, SlotKind::opaque, Format::follow);
}

SlotId function_pointer(Scope &scope, const FunctionDecl *target, const Expr *name) {
  const SlotId slot = scope.fresh(scope.shape(target->getType()), name->getExprLoc());
  const std::string reason =
      fmt::format("it may reach the library's {}() through a function pointer", target->getNameAsString());
  if (!is_lambda(target) &&
      (!scope.unit.text.is_project(target) || target->getBuiltinID() != 0 || is_routine(scope.unit, target))) {
    if (!bind_math_name(scope, target, name, slot)) scope.pin(slot, reason, name->getExprLoc());
    const auto opaque = [&](const ParmVarDecl *parameter) { return scope.shape(parameter->getType()).opaque; };
    if (plain_name(target) != "free" &&
        (llvm::any_of(target->parameters(), opaque) || scope.shape(target->getReturnType()).opaque))
      scope.pin(callback_contexts(scope), reason, name->getExprLoc());
    return slot;
  }
  for (const SlotId part : signature_slots(scope, target)) {
    scope.facts().slots[part].leaked = true;
    // Sizes are not followed through function pointers.
    if (scope.kind(part) != SlotKind::count)
      scope.tie(part, scope.kind(part) == SlotKind::opaque ? callback_contexts(scope) : slot,
                TieReason::function_pointer);
    else if (part == slot_of(scope, target))
      observe(scope, count_of(part), name->getExprLoc());
    else
      flow(scope, count_of(none), part);
  }
  if (is_lambda(target)) return slot;
  scope.facts().functions[function_id(scope.unit, target)].polymorphic = false;
  if (const SlotId self = self_slot(scope, target); self != none) {
    bind(scope, spell_name(scope, name), self, name->getExprLoc());
    scope.tie(self, slot, TieReason::template_argument);
  }
  return slot;
}

SlotId storage(Scope &scope, const Expr *expr) {
  expr = unwrap(expr);
  const Setting<SourceLocation> here(scope.here, expr->getExprLoc().isValid() ? expr->getExprLoc() : scope.here);
  const SlotId slot = storage_by_kind(scope, expr);
  // Such as a lane of a SIMD vector. Whatever points at it must keep its type.
  if (slot == none && expr->isGLValue() && !isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(expr) &&
      scope.shape(expr->getType()).has_numbers())
    return pinned_slot(scope, expr, "it refers to storage that mixtune does not rewrite");
  return slot;
}

} // namespace mixtune::analyze
