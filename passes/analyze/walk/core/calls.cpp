#include "passes/analyze/walk/core/calls.h"

#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cuda/cuda.h"
#include "passes/analyze/walk/cuda/pitched.h"
#include "passes/analyze/walk/cxx/identity.h"
#include "passes/analyze/walk/cxx/overloads.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/count_tables.h"
#include "passes/analyze/walk/libraries/io.h"
#include "passes/analyze/walk/libraries/library.h"
#include "passes/analyze/walk/libraries/math.h"
#include "passes/analyze/walk/libraries/messages.h"
#include "passes/analyze/walk/libraries/mpi.h"
#include "passes/analyze/walk/libraries/routines.h"
#include "passes/analyze/walk/memory/allocation.h"
#include "passes/analyze/walk/memory/byte_copies.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/working_copies.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Whether a pointer or reference leads to a variable that is one number.
bool is_one_number(const Expr *argument) {
  argument = argument->IgnoreParenImpCasts();
  if (const auto *address = dyn_cast<UnaryOperator>(argument); address != nullptr && address->getOpcode() == UO_AddrOf)
    argument = address->getSubExpr()->IgnoreParens();
  const auto *name = dyn_cast<DeclRefExpr>(argument);
  return name != nullptr && isa<VarDecl>(name->getDecl()) && is_number(name->getType()) &&
         !name->getDecl()->getType()->isReferenceType();
}

class ProjectCall {
public:
  ProjectCall(Scope &scope, const CallSite &site)
      : scope_(scope), site_(site), callee_(site.callee), lambda_(is_lambda(callee_)) {}

  Result run() && {
    if (!lambda_) fact_ = {function_id(scope_.unit, callee_), scope_.loop.id, scope_.place(site_.location())};
    const SlotId object = site_.object != nullptr ? storage(scope_, site_.object) : site_.constructed;
    const Spelled named = spell_name(scope_, site_.name);
    if (!lambda_) self_ = proxy(self_slot(scope_, callee_), TieReason::template_argument, true);
    if (self_ != none) {
      bind(scope_, named, self_, site_.location());
      scope_.tie(self_, object, TieReason::template_argument);
    }
    deduces_ = callee_->getPrimaryTemplate() != nullptr && named.leaves.empty() && !named.self;
    for (const auto [position, argument] : llvm::enumerate(site_.arguments)) pass(position, argument);

    const QualType type = callee_->getReturnType();
    const SlotId result = proxy(slot_of(scope_, callee_), TieReason::result, type->isPointerType());
    const FunctionDecl *pattern = pattern_of(callee_);
    if (pattern != nullptr && is_parameterized(pattern->getReturnType(), type))
      scope_.tie(self_, result, TieReason::template_argument);
    if (!lambda_) record(object);
    return {.slot = result};
  }

private:
  SlotId proxy(SlotId slot, TieReason reason, bool buffer) {
    if (slot == none) return none;
    const Slot target = scope_.facts().slots[slot];
    if (lambda_) {
      scope_.facts().slots[slot].leaked |= target.owner != scope_.function;
      return slot;
    }
    const SlotId made = scope_.add_slot(target.kind, target.format, scope_.function);
    scope_.facts().slots[made].proxied = slot;
    scope_.facts().slots[made].indirect = target.indirect;
    fact_.links.push_back({made, reason, buffer && target.kind != SlotKind::count});
    return made;
  }

  /// Whether a part of the signature gets its format from the template's arguments.
  [[nodiscard]] bool is_parameterized(QualType pattern, QualType type) const {
    return !pattern.isNull() && pattern->isDependentType() && pattern->getContainedAutoType() == nullptr &&
           scope_.shape(type).has_numbers();
  }

  /// Old C calls a function that it has not declared. The parameter is found by its position.
  void pass_blindly(unsigned position, const Expr *argument) {
    std::vector<SlotId> exposed = reachable_fields(scope_, argument->getType());
    if (const SlotId slot = storage(scope_, argument); slot != none) {
      const auto parameter = [&](SlotKind kind, Format format) {
        const shared::Declared key{key_of(scope_.unit, callee_), static_cast<int>(position), kind};
        return scope_.tie(scope_.shared_slot(key, kind, format), slot, TieReason::argument);
      };
      parameter(SlotKind::opaque, Format::follow);
      exposed.push_back(parameter(SlotKind::number, scope_.shape(argument->getType()).format));
    }
    llvm::append_range(scope_.facts().functions[fact_.callee].exposed, exposed);
  }

  /// Whether the result, or the object that is made, has room for the address of an argument.
  [[nodiscard]] bool may_keep_references() const {
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(callee_)) {
      const RecordId record = record_id(scope_, constructor->getFunctionObjectParameterType());
      return record == none || !scope_.facts().records[record].homogeneous;
    }
    return callee_->getReturnType()->isReferenceType() || callee_->getReturnType()->isPointerType();
  }

  void pass(unsigned position, const Expr *argument) {
    if (position >= callee_->getNumParams()) {
      if (argument->getType()->isAnyComplexType()) return void(escape(scope_, argument, "it is a variadic argument"));
      if (is_count(argument->getType()) && callee_->isVariadic()) return word_count(scope_, argument, fact_.callee);
      if (is_number(argument->getType()) || is_count(argument->getType())) return walk(scope_, argument);
      if (!callee_->hasPrototype() && !scope_.shape(argument->getType()).opaque)
        return pass_blindly(position, argument);
      return void(
          escape(scope_, argument, fmt::format("it is a variadic argument of {}()", callee_->getNameAsString())));
    }
    const QualType type = callee_->getParamDecl(position)->getType();
    const bool number = is_number(type);
    const bool by_value = number && (!type->isReferenceType() || type.getNonReferenceType().isConstQualified());
    const SlotId slot = proxy(slot_of(scope_, callee_->getParamDecl(position)), TieReason::argument, !by_value);
    if (slot != none && !lambda_ && !by_value)
      fact_.links.back().one_number = is_one_number(argument) && !scope_.shape(type).opaque;
    const bool parameterized = is_parameterized(pattern_type(callee_, position), type);
    if (parameterized) scope_.tie(self_, slot, TieReason::template_argument);
    only_numbers_ &= by_value || !scope_.shape(type).has_slot();
    // The call keeps the cast to `char *` that the stream needed.
    if (is_file_helper(callee_) && type->isVoidPointerType())
      return void(scope_.tie(slot, raw_memory(scope_, argument), TieReason::argument));
    Competition competition = number ? competition_for(callee_, position) : Competition::nothing;
    // Where no cast fits, a double parameter still beats an integer one for a float argument.
    if (competition == Competition::integers && !parameterized && scalar_format(type) == Format::fp64 &&
        (scope_.is_template() || argument->getBeginLoc().isMacroID())) {
      scope_.pin(slot, "a template or macro calls it, and could then pick another overload", site_.location());
      competition = Competition::nothing;
    }
    const bool exact =
        (number && parameterized && deduces_ &&
         isa<TemplateTypeParmType>(pattern_type(callee_, position).getNonReferenceType().getCanonicalType())) ||
        competition != Competition::nothing;
    const bool keeps = may_keep_references();
    initialize(scope_, type, slot, argument, exact ? Fit::exact : site_.fit, keeps || lambda_);
    if (by_value && type->isReferenceType() && !keeps && !lambda_ && unwrap(argument)->isGLValue() &&
        !isa<CXXDefaultArgExpr>(argument)) {
      // The last node is the store of the argument.
      const NodeId read = scope_.origins[NodeId(scope_.body().operations.size() - 1)].operands.front();
      fact_.links.back().referent = scope_.operation(read).slot;
    }
  }

  void record(SlotId object) {
    // Nothing else decides the format of a call such as lerp(a, b, 0.5), so it is a variable.
    if (self_ != none && object == none && only_numbers_ && is_number(callee_->getReturnType()) &&
        !scope_.is_template()) {
      const SlotId choice = scope_.fresh(scope_.unit.shapes.of_arguments(callee_), site_.location());
      scope_.tie(choice, self_, TieReason::template_argument);
      scope_.list(
          choice,
          {.name = hashed_name(site_.function_name(), site_.expr), .scope = scope_.name, .kind = VariableKind::cast},
          site_.location());
    }
    const std::optional<Located> name =
        site_.name == nullptr ? std::nullopt : scope_.unit.text.token(site_.name->getExprLoc());
    if (!name || name->shared || name->text != site_.function_name() || scope_.is_template())
      scope_.facts().functions[fact_.callee].clonable = false;
    else if (takes_only_numbers(callee_) || llvm::any_of(fact_.links, [](const Link &link) { return link.buffer; }))
      fact_.name_end = {name->range.file, name->range.end, name->range.end};
    fact_.only_numbers = takes_only_numbers(callee_);
    if (fact_.only_numbers && fact_.name_end && scope_.function != none && scope_.pass == Pass::first) {
      fact_.compute = scope_.add_slot(SlotKind::compute, Format::follow, scope_.function);
      scope_.list(fact_.compute,
                  {.name = hashed_name("call", site_.expr), .scope = scope_.name, .kind = VariableKind::compute},
                  site_.location());
    }
    fact_.tags = scope_.tags.arguments_of(callee_, site_.arguments);
    scope_.body().calls.push_back(std::move(fact_));
  }

  Scope &scope_;
  const CallSite &site_;
  const FunctionDecl *callee_;
  bool lambda_;
  CallFact fact_;
  SlotId self_;
  bool deduces_ = false;
  bool only_numbers_ = true;
};

/// Everything that passes through a function pointer has the pointer's format.
Result indirect_call(Scope &scope, const CallExpr *expr) {
  const SlotId pointer = storage(scope, expr->getCallee());
  const QualType callee = expr->getCallee()->getType();
  const auto *prototype = element_type(callee)->getAs<FunctionProtoType>();
  const bool typed = prototype != nullptr || callee->isSpecificPlaceholderType(BuiltinType::BoundMember);
  if (const auto *member = dyn_cast<BinaryOperator>(expr->getCallee()->IgnoreParens());
      member != nullptr && member->isPtrMemOp())
    prototype = member->getRHS()->getType()->getPointeeType()->getAs<FunctionProtoType>();
  const auto slot_for = [&](QualType type) -> SlotId {
    return scope.shape(type).opaque ? callback_contexts(scope) : scope.shape(type).has_numbers() ? pointer : SlotId();
  };
  for (const auto [position, argument] : llvm::enumerate(expr->arguments())) {
    if (!typed || prototype == nullptr || position >= prototype->getNumParams() || is_count(argument->getType()))
      escape(scope, argument, "it is passed through a function pointer whose type does not name it");
    else
      initialize(scope, prototype->getParamType(position), slot_for(prototype->getParamType(position)), argument,
                 Fit::converts, false);
  }
  return {.slot = slot_for(expr->getType())};
}

Result direct_call(Scope &scope, const CallSite &site) {
  const FunctionDecl *callee = site.callee;
  if (const std::optional<Result> result = math_call(scope, site)) return *result;
  if (const std::optional<Result> result = routine_call(scope, site)) return *result;
  if (is_lambda(callee) && isa<CXXConversionDecl>(callee)) {
    walk(scope, site.object);
    SlotId slot;
    for (const FunctionDecl *target : call_operators(cast<CXXMethodDecl>(callee)->getParent()))
      slot = scope.tie(slot, function_pointer(scope, target, site.expr), TieReason::function_pointer);
    return {.slot = slot};
  }
  // A C function that is called before any declaration is implicit too, but has a body to find.
  const bool undeclared =
      callee->isImplicit() && !scope.unit.ast.getLangOpts().CPlusPlus && callee->getBuiltinID() == 0;
  const bool declared_by_library = llvm::any_of(callee->redecls(), [&](const FunctionDecl *other) {
    return !other->isImplicit() && !scope.unit.text.is_project(other);
  });
  const bool own = scope.unit.text.is_project(callee) && callee->getBuiltinID() == 0 && !declared_by_library &&
                   !scope.unit.shapes.has_twin(callee->getDeclContext()) &&
                   (undeclared || is_lambda(callee) ? callee->getOverloadedOperator() == OO_Call || undeclared
                                                    : !callee->isImplicit() && !callee->isDefaulted());
  if (own && !callee->hasPrototype() && !site.arguments.empty()) {
    FunctionFacts &facts = scope.facts().functions[function_id(scope.unit, callee)];
    facts.unprototyped = true;
    if (const FunctionDecl *definition = callee->getDefinition(); definition != nullptr && definition != callee) {
      CallSite defined = site;
      defined.callee = definition;
      return ProjectCall(scope, defined).run();
    }
  }
  if (own) {
    const Result result = ProjectCall(scope, site).run();
    note_merged_copy(scope, site, result.slot);
    return result;
  }
  for (const auto family : {byte_copy_call, memory_call, io_call, mpi_call, table_call, pitched_call, cuda_call})
    if (const std::optional<Result> result = family(scope, site)) return *result;
  return library_call(scope, site);
}

} // namespace

Result call(Scope &scope, const CallExpr *expr) {
  const Setting<TypeFrom> type_from(scope.type_from, TypeFrom::elements);
  const Setting<SourceLocation> here(scope.here, expr->getExprLoc());
  const FunctionDecl *callee = expr->getDirectCallee();
  if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(expr)) walk_launch(scope, launch);
  if (callee == nullptr) return indirect_call(scope, expr);
  CallSite site{expr, callee, expr->getCallee()->IgnoreParenImpCasts(), {expr->getArgs(), expr->getNumArgs()}};
  scope.followed(site.name);
  if (const auto *member = dyn_cast<MemberExpr>(site.name)) {
    site.object = member->getBase();
  } else if (isa<CXXOperatorCallExpr>(expr) && isa<CXXMethodDecl>(callee)) {
    site.object = site.arguments.front();
    site.arguments = site.arguments.drop_front();
  }
  return direct_call(scope, site);
}

SlotId construct(Scope &scope, const CXXConstructExpr *expr) {
  const auto *temporary = dyn_cast<CXXTemporaryObjectExpr>(expr);
  const SlotId slot = temporary != nullptr ? written_slot(scope, temporary->getTypeSourceInfo()) : scope.fresh(expr);
  const bool deduced =
      temporary != nullptr && temporary->getTypeSourceInfo()->getType()->getContainedDeducedType() != nullptr;
  const Setting<TypeFrom> type_from(scope.type_from,
                                    deduced ? TypeFrom::arguments : std::max(scope.type_from, TypeFrom::text));
  note_object(scope, slot, expr->getType());
  const CXXConstructorDecl *constructor = expr->getConstructor();
  SlotId object = slot;
  if (constructor->isInheritingConstructor()) {
    for (const CXXBaseSpecifier &base : constructor->getParent()->bases())
      object = scope.tie(base_slot(scope, base, slot), slot, TieReason::template_argument);
    constructor = constructor->getInheritedConstructor().getConstructor();
  }
  direct_call(scope, {.expr = expr,
                      .callee = constructor,
                      .arguments = {expr->getArgs(), expr->getNumArgs()},
                      .constructed = object,
                      .fit = expr->isListInitialization() ? Fit::braces : Fit::converts});
  // Virtual methods are called unseen, so they must suit every object.
  if (slot != none && scope.unit.text.is_project(constructor->getParent()))
    for (const CXXMethodDecl *method : constructor->getParent()->methods())
      if (method->isVirtual()) scope.tie(slot, self_slot(scope, method), TieReason::template_argument);
  return slot;
}

} // namespace mixtune::analyze
