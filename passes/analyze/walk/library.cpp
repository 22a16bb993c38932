// Calls into libraries. The templates of the standard library and Eigen work in any format, so their arguments are
// tied to each other. Any other function keeps the format of the storage that it is given.
#include "passes/analyze/walk/walk.h"

#include <fmt/core.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

bool reads_clock(const CallSite &site) {
  const auto *method = dyn_cast<CXXMethodDecl>(site.callee);
  return (method != nullptr && plain_name(method->getParent()) == "duration" && site.function_name() == "count") ||
         llvm::is_contained({"clock", "time", "difftime", "omp_get_wtime", "MPI_Wtime", "__rdtsc",
                             "__builtin_ia32_rdtsc", "__builtin_readcyclecounter"},
                            site.function_name());
}

Result clock_call(Scope &scope, const CallSite &site) {
  walk(scope, site.object);
  for (const Expr *argument : site.arguments) walk(scope, argument);
  if (!is_number(site.expr->getType())) return {.slot = scope.facts().clock};
  const NodeId node = scope.add_node(Op::fixed, scalar_format(site.expr->getType()), site.expr);
  scope.operation(node).counts = {scope.facts().clock};
  return {.node = node};
}

std::string passed_to(const CallSite &site) {
  return fmt::format("it is passed to the library's {}()", site.callee->getNameAsString());
}

/// An argument whose type the library fixes.
void pass_fixed(Scope &scope, const CallSite &site, unsigned position) {
  const Expr *argument = site.arguments[position];
  if (isa<CXXDefaultArgExpr>(argument)) return;
  const QualType type =
      position < site.callee->getNumParams() ? site.callee->getParamDecl(position)->getType() : argument->getType();
  const bool standard = is_parametric(site.callee) || site.function_name().starts_with("__builtin");
  if (is_number(type) && (!type->isReferenceType() || type.getNonReferenceType().isConstQualified())) {
    const bool overloaded = !standard && position < site.callee->getNumParams() &&
                            competition_for(site.callee, position) == Competition::any;
    return initialize(scope, type.getNonReferenceType(), none, argument, overloaded ? Fit::exact : site.fit);
  }
  // Streams have an overload for each format.
  const bool streams = standard && site.callee->getOverloadedOperator() == OO_GreaterGreater;
  if (streams && is_number(type)) return keep_unpacked(scope, storage(scope, argument));
  if (streams || (standard && !scope.shape(type).has_numbers() && !type->isPointerType())) return walk(scope, argument);
  escape(scope, argument, passed_to(site));
}

Result fixed_result(Scope &scope, const CallSite &site) {
  const QualType type = site.callee->getReturnType();
  if (is_number(type) && !type->isReferenceType())
    return {.node = scope.add_node(Op::fixed, scalar_format(type), site.expr)};
  const SlotId slot = scope.fresh(scope.shape(type), site.location());
  scope.pin(slot, fmt::format("it comes from the library's {}()", site.callee->getNameAsString()), site.location());
  return {.slot = slot};
}

class TemplateCall {
public:
  TemplateCall(Scope &scope, const CallSite &site) : scope_(scope), site_(site), callee_(site.callee) {}

  Result run() && {
    const Result result = follow();
    if (!callee_->isImplicit() && !callee_->isDefaulted() && !handles_packed(callee_, !deduced_.empty()))
      keep_unpacked(scope_, slot_);
    return result;
  }

private:
  Result follow() {
    slot_ = site_.object != nullptr ? storage(scope_, site_.object) : site_.constructed;
    const Spelled named = spell_name(scope_, site_.name);
    const Shape arguments = scope_.unit.shapes.of_arguments(callee_);
    given_ = !named.leaves.empty() || named.self || !named.ties.empty() || named.problem != nullptr;
    if (given_) bind(scope_, named, slot_for(arguments), site_.location());
    for (unsigned position = 0; position < site_.arguments.size(); ++position) pass(position);
    tie_constructors();
    const FunctionDecl *pattern = pattern_of(callee_);
    const QualType type = callee_->getReturnType();
    const bool follows = scope_.shape(type).has_slot() &&
                         (pattern == nullptr || pattern->getReturnType()->isDependentType() || type->isRecordType());
    if (follows && is_number(type) && !deduced_.empty() &&
        (slot_ == none || own_parameter(pattern->getReturnType()) != nullptr))
      return deduced_result();
    const bool decides = (follows && !is_number(type)) || (isa<CXXConstructorDecl>(callee_) && scope_.deducing);
    for (const Expr *argument : deduced_)
      store(scope_, argument, decides ? slot_for(scope_.shape(argument->getType())) : none,
            decides ? Fit::exact : Fit::converts);
    if (follows) slot_for(scope_.shape(type));
    note_work();
    if (site_.function_name() == "bit_cast") scope_.pin(slot_, "its bits are read as another type", site_.location());
    // A trait that gives its format's MPI datatype.
    return follows || is_named(type, "MPI_Datatype") ? Result{.slot = slot_} : fixed_result(scope_, site_);
  }

  /// The one slot of everything in this call that has a format.
  SlotId slot_for(const Shape &shape) {
    const bool typed = slot_ != none && scope_.facts().slots[slot_].format == shape.format;
    if (!typed || shape.problem != nullptr) slot_ = scope_.tie(scope_.fresh(shape, site_.location()), slot_);
    return slot_;
  }

  /// The function template's own parameter, if the type is just that.
  [[nodiscard]] const TemplateTypeParmType *own_parameter(QualType type) const {
    const auto *parameter =
        type.isNull() ? nullptr : dyn_cast<TemplateTypeParmType>(type.getNonReferenceType().getCanonicalType());
    const FunctionDecl *pattern = pattern_of(callee_);
    const FunctionTemplateDecl *own = pattern == nullptr ? nullptr : pattern->getDescribedFunctionTemplate();
    return parameter != nullptr && own != nullptr && parameter->getDepth() == own->getTemplateParameters()->getDepth()
               ? parameter
               : nullptr;
  }

  /// Whether another argument, which is more than a number, has this template parameter in its type.
  [[nodiscard]] bool is_shared(const TemplateTypeParmType *parameter) const {
    const std::string name = QualType(parameter, 0).getAsString();
    return llvm::any_of(llvm::seq(callee_->getNumParams()), [&](unsigned position) {
      const QualType type = callee_->getParamDecl(position)->getType();
      const QualType pattern = pattern_type(callee_, position);
      const bool stored =
          !is_number(type) || (pattern->isLValueReferenceType() && !pattern.getNonReferenceType().isConstQualified());
      return stored && scope_.shape(type).has_numbers() &&
             StringRef(pattern.getCanonicalType().getAsString()).contains(name);
    });
  }

  void pass(unsigned position) {
    const Expr *argument = site_.arguments[position];
    const QualType pattern = pattern_type(callee_, position);
    const QualType type = position < callee_->getNumParams() ? callee_->getParamDecl(position)->getType() : QualType();
    if (type.isNull() ||
        (!pattern.isNull() && !pattern->isDependentType() && !type.getNonReferenceType()->isRecordType()))
      return pass_fixed(scope_, site_, position);
    if (isa<CXXDefaultArgExpr>(argument)) return;
    const Shape shape = scope_.shape(type);
    if (!shape.has_slot()) {
      walk(scope_, argument);
      return tie_callable(argument->getType());
    }
    if (site_.function_name() == "bit_cast")
      return void(slot_ = scope_.tie(slot_for(shape), storage(scope_, argument)));
    const bool forwarded = !pattern.isNull() && pattern->isRValueReferenceType();
    const bool by_value = is_number(type) && (!type->isLValueReferenceType() ||
                                              type.getNonReferenceType().isConstQualified() || forwarded);
    const TemplateTypeParmType *parameter = by_value && !given_ ? own_parameter(pattern) : nullptr;
    if (parameter != nullptr && !is_shared(parameter)) return deduced_.push_back(argument);
    initialize(scope_, by_value ? type.getNonReferenceType() : type, slot_for(shape), argument,
               parameter != nullptr ? Fit::exact : site_.fit);
  }

  /// std::max(a, b) runs in the format of its arguments, and std::accumulate in that of its starting value.
  Result deduced_result() {
    const Format format = scalar_format(callee_->getReturnType());
    note_work();
    if (slot_ != none && deduced_.size() == 1 && is_literal(scope_, unwrap(deduced_.front())))
      return {.node = scope_.add_node(Op::fixed, format, site_.expr)};
    std::vector<NodeId> operands;
    operands.reserve(deduced_.size());
    for (const Expr *argument : deduced_) operands.push_back(value(scope_, argument));
    const NodeId node = scope_.add_node(Op::cheap, format, site_.expr, std::move(operands));
    if (deduced_.size() > 1) match_operands(scope_, node, Fit::exact);
    return {.node = node};
  }

  void tie_signature(const FunctionDecl *function, bool with_values) {
    const auto tie_part = [&](const ValueDecl *part, QualType type) {
      const bool by_value =
          is_number(type) && (!type->isReferenceType() || type.getNonReferenceType().isConstQualified());
      if (scope_.shape(type).has_slot() && (!by_value || with_values))
        scope_.tie(slot_for(scope_.shape(type)), use_slot(scope_, part));
    };
    for (const ParmVarDecl *parameter : function->parameters()) tie_part(parameter, parameter->getType());
    if (!is_number(function->getReturnType())) tie_part(function, function->getReturnType());
  }

  /// The library hands a lambda or functor references into the storage that it works on.
  void tie_callable(QualType type) {
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (record == nullptr || !scope_.unit.text.is_project(record)) return;
    for (const FunctionDecl *function : call_operators(record)) {
      tie_signature(function, function->getPrimaryTemplate() != nullptr);
      // The type that a callable returns can decide others, as in std::async.
      if (is_number(function->getReturnType()) && scope_.shape(callee_->getReturnType()).has_numbers() &&
          !is_number(callee_->getReturnType()) && site_.object == nullptr && !isa<CXXConstructorDecl>(callee_) &&
          slot_ == none)
        scope_.tie(slot_for(scope_.shape(function->getReturnType())), use_slot(scope_, function));
    }
  }

  /// make_unique and emplace forward their arguments to a constructor of the project's.
  void tie_constructors() {
    const StringRef name = site_.function_name();
    if (!name.starts_with("emplace") && name != "make_unique" && name != "make_shared" && name != "try_emplace") return;
    const auto *container = dyn_cast<ClassTemplateSpecializationDecl>(callee_->getDeclContext());
    const TemplateArgumentList *arguments =
        container != nullptr ? &container->getTemplateArgs() : callee_->getTemplateSpecializationArgs();
    for (const TemplateArgument &argument :
         arguments != nullptr ? arguments->asArray() : llvm::ArrayRef<TemplateArgument>()) {
      const CXXRecordDecl *record =
          argument.getKind() == TemplateArgument::Type ? argument.getAsType()->getAsCXXRecordDecl() : nullptr;
      if (record == nullptr || !record->hasDefinition() || !scope_.unit.text.is_project(record)) continue;
      for (const CXXMethodDecl *method : record->methods()) {
        const bool called = isa<CXXConstructorDecl>(method) && method->isUsed() && !method->isImplicit();
        if (called) tie_signature(method, false);
        if (const SlotId self = called || method->isVirtual() ? self_slot(scope_, method) : none; self != none) {
          scope_.facts().slots[self].leaked = true;
          scope_.tie(slot_, self);
        }
      }
    }
  }

  /// Arithmetic that the library does, such as on complex numbers or matrices, as opposed to plain access.
  void note_work() {
    const OverloadedOperatorKind symbol = callee_->getOverloadedOperator();
    const bool works =
        llvm::is_contained(
            {OO_Plus, OO_Minus, OO_Star, OO_Slash, OO_PlusEqual, OO_MinusEqual, OO_StarEqual, OO_SlashEqual}, symbol)
            ? !site_.arguments.empty()
            : !isa<CXXMethodDecl>(callee_) && symbol == OO_None;
    if (works && slot_ != none && scope_.facts().slots[slot_].kind == SlotKind::number)
      scope_.node(scope_.add_access(Op::library, slot_, site_.expr)).name = callee_->getNameAsString();
  }

  Scope &scope_;
  const CallSite &site_;
  const FunctionDecl *callee_;
  SlotId slot_;
  bool given_ = false;                ///< The call names its template arguments.
  std::vector<const Expr *> deduced_; ///< Numbers that decide a template parameter of their own.
};

} // namespace

Result library_call(Scope &scope, const CallSite &site) {
  if (reads_clock(site)) return clock_call(scope, site);
  const FunctionDecl *callee = site.callee;
  const bool generated = isa<CXXMethodDecl>(callee) && (callee->isImplicit() || callee->isDefaulted());
  // Such as the members of complex<double>, which is written out for each format.
  const bool specialised = scope.unit.shapes.of_arguments(callee).has_numbers();
  if (generated || scope.unit.shapes.has_twin(callee->getDeclContext()) ||
      (is_parametric(callee) && (pattern_of(callee) != nullptr || specialised)))
    return TemplateCall(scope, site).run();
  if (site.object != nullptr) scope.pin(storage(scope, site.object), passed_to(site), site.location());
  scope.pin(site.constructed, passed_to(site), site.location());
  for (unsigned position = 0; position < site.arguments.size(); ++position) {
    // A deduced parameter would change with its argument.
    if (pattern_of(callee) != nullptr && is_number(site.arguments[position]->getType()) &&
        unwrap(site.arguments[position])->isPRValue())
      sink(scope, site.arguments[position], Fit::exact);
    else if (pattern_of(callee) != nullptr)
      escape(scope, site.arguments[position], passed_to(site));
    else
      pass_fixed(scope, site, position);
  }
  return fixed_result(scope, site);
}

} // namespace mixtune::analyze
