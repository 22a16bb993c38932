#include "passes/analyze/walk/cxx/library_templates.h"

#include "passes/analyze/walk/arithmetic/frames.h"
#include "passes/analyze/walk/arithmetic/sums.h"
#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/constants.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cxx/identity.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/kokkos.h"
#include "passes/analyze/walk/libraries/library.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Algorithms whose number is a starting value or is stored. Any other may compare it with the elements.
bool only_computes_with_numbers(StringRef name) {
  return llvm::is_contained({"accumulate", "reduce", "inner_product", "transform_reduce", "exclusive_scan",
                             "inclusive_scan", "transform_exclusive_scan", "transform_inclusive_scan", "fill", "fill_n",
                             "iota", "sequence", "uninitialized_fill", "uninitialized_fill_n", "exchange"},
                            name);
}

/// Those that convert a number of any type to an element.
bool stores_its_numbers(StringRef name) {
  return name.contains("fill") || name.starts_with("emplace") || name == "deep_copy";
}

/// A map or set whose keys are numbers, or hold some.
bool has_number_keys(Scope &scope, const FunctionDecl *callee) {
  const auto *container = dyn_cast<ClassTemplateSpecializationDecl>(callee->getDeclContext());
  return container != nullptr && (container->getName().ends_with("map") || container->getName().ends_with("set")) &&
         container->getTemplateArgs()[0].getKind() == TemplateArgument::Type &&
         scope.shape(container->getTemplateArgs()[0].getAsType()).has_numbers();
}

/// Whether an object of this type can refer to a number that it was made from, as the result of std::minmax does.
bool holds_references(QualType type) {
  const auto *holder = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (holder == nullptr) return type->isPointerType();
  const auto refers = [](const TemplateArgument &argument) {
    return argument.getKind() == TemplateArgument::Type && argument.getAsType()->isLValueReferenceType();
  };
  return holder->getName() == "reference_wrapper" ||
         llvm::any_of(holder->getTemplateArgs().asArray(), [&](const TemplateArgument &argument) {
           return argument.getKind() == TemplateArgument::Pack ? llvm::any_of(argument.pack_elements(), refers)
                                                               : refers(argument);
         });
}

/// Such as shared_ptr<void>, which hides what it points at.
bool hides_type(QualType type) {
  const auto *holder =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type.getNonReferenceType()->getAsCXXRecordDecl());
  return holder != nullptr && holder->getName().ends_with("_ptr") &&
         holder->getTemplateArgs()[0].getKind() == TemplateArgument::Type &&
         holder->getTemplateArgs()[0].getAsType()->isVoidType();
}

/// Whether it is a pointer to numbers, or such an iterator of a standard container.
bool iterates_numbers(QualType type) {
  if (type->isPointerType()) return is_number(type->getPointeeType());
  const auto *iterator = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (iterator == nullptr || !iterator->getName().ends_with("_iterator") || top_namespace(iterator) == "thrust" ||
      iterator->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return false;
  const QualType first = iterator->getTemplateArgs()[0].getAsType();
  return is_number(first) || iterates_numbers(first);
}

class TemplateCall {
public:
  TemplateCall(Scope &scope, const CallSite &site) : scope_(scope), site_(site), callee_(site.callee) {}

  Result run() && {
    const Result result = follow();
    if (!callee_->isImplicit() && !callee_->isDefaulted() && !handles_packed(callee_, !deduced_.empty()))
      keep_unpacked(scope_, slot_);
    if (site_.function_name() != "swap") note_zeroed(scope_, slot_);
    return result;
  }

private:
  Result follow() {
    slot_ = site_.object != nullptr ? storage(scope_, site_.object) : site_.constructed;
    const Spelled named = spell_name(scope_, site_.name);
    const Shape arguments = scope_.unit.shapes.of_arguments(callee_);
    given_ = !named.leaves.empty() || named.self || !named.ties.empty() || named.problem != nullptr;
    if (given_) bind(scope_, named, slot_for(arguments), site_.location());
    const std::optional<unsigned> range = copied_range();
    for (unsigned position = 0; position < site_.arguments.size(); ++position)
      if (!range || position < *range || position > *range + 1) pass(position);
    if (range) copy_range(*range);
    tie_constructors();
    const FunctionDecl *pattern = pattern_of(callee_);
    const QualType type = callee_->getReturnType();
    const bool follows = scope_.shape(type).has_slot() &&
                         (pattern == nullptr || pattern->getReturnType()->isDependentType() || type->isRecordType());
    if (follows && is_number(type) && !deduced_.empty() &&
        (slot_ == none || own_parameter(pattern->getReturnType()) != nullptr))
      return deduced_result();
    const bool decides =
        (follows && !is_number(type)) || (isa<CXXConstructorDecl>(callee_) && scope_.type_from == TypeFrom::arguments);
    const SlotId filled = stores_its_numbers(site_.function_name()) ? slot_ : none;
    for (const Expr *argument : deduced_)
      store(scope_, argument, decides ? slot_for(scope_.shape(argument->getType())) : filled,
            decides ? Fit::exact : Fit::converts);
    if (hides_type(result_type())) scope_.pin(slot_, "a pointer to void hides its type", site_.location());
    if (llvm::is_contained({"static_pointer_cast", "dynamic_pointer_cast"}, site_.function_name()))
      follow_pointer_cast();
    if (follows) slot_for(scope_.shape(type));
    note_work();
    // A trait that gives its format's MPI datatype.
    return follows || is_named(type, "MPI_Datatype") ? Result{.slot = slot_} : fixed_result(scope_, site_);
  }

  /// The one slot of everything in this call that has a format.
  SlotId slot_for(const Shape &shape) {
    const bool typed = slot_ != none && scope_.facts().slots[slot_].format == shape.format;
    if (!typed || shape.problem != nullptr)
      slot_ = scope_.tie(scope_.fresh(shape, site_.location()), slot_, TieReason::library_call);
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

  [[nodiscard]] QualType result_type() const {
    const auto *method = dyn_cast<CXXMethodDecl>(callee_);
    const bool fills_object =
        isa<CXXConstructorDecl>(callee_) || (method != nullptr && callee_->getOverloadedOperator() == OO_Equal);
    return fills_object ? method->getFunctionObjectParameterType() : callee_->getReturnType();
  }

  /// Whether a number is a key, or is looked for among elements. It must then round as they did.
  [[nodiscard]] bool is_compared(unsigned position, const TemplateTypeParmType *parameter) const {
    if (has_number_keys(scope_, callee_)) return position == 0;
    if (site_.function_name() == "remove" && site_.object != nullptr) return true;
    // The algorithms of std::ranges are objects.
    const auto *algorithm =
        site_.object == nullptr ? nullptr : dyn_cast<DeclRefExpr>(site_.object->IgnoreParenImpCasts());
    const bool is_object = algorithm != nullptr && is_parametric(algorithm->getDecl());
    if (parameter == nullptr || position == 0 || slot_ == none || (isa<CXXMethodDecl>(callee_) && !is_object) ||
        top_namespace(callee_) == "Eigen" ||
        (top_namespace(callee_) == "Kokkos" && !site_.function_name().contains("compare")))
      return false;
    const StringRef name = is_object ? plain_name(algorithm->getDecl()) : site_.function_name();
    if (name.empty())
      return callee_->getOverloadedOperator() == OO_EqualEqual || callee_->getOverloadedOperator() == OO_ExclaimEqual;
    return !only_computes_with_numbers(name) && !name.starts_with("make_") &&
           !is_number(site_.arguments.front()->getType()) &&
           scope_.shape(site_.arguments.front()->getType()).has_numbers() && !is_number(callee_->getReturnType());
  }

  /// The position of a pair of iterators whose numbers are converted one by one into other storage.
  [[nodiscard]] std::optional<unsigned> copied_range() const {
    const StringRef name = site_.function_name();
    const auto *method = dyn_cast<CXXMethodDecl>(callee_);
    const bool fills = method != nullptr &&
                       llvm::is_contained({"vector", "deque", "list"}, plain_name(method->getParent())) &&
                       (isa<CXXConstructorDecl>(method) ? scope_.type_from != TypeFrom::arguments
                                                        : name == "assign" || name == "insert");
    if (top_namespace(callee_) != "std" || callee_->getPrimaryTemplate() == nullptr || given_ ||
        (!fills && (method != nullptr || name != "copy")))
      return std::nullopt;
    const unsigned first = name == "insert" ? 1 : 0;
    const bool is_range =
        site_.arguments.size() >= first + 2 &&
        llvm::all_of(site_.arguments.slice(first, 2), [](const Expr *end) { return iterates_numbers(end->getType()); });
    const bool to_numbers =
        fills ? slot_ != none : site_.arguments.size() == 3 && iterates_numbers(site_.arguments[2]->getType());
    return is_range && to_numbers ? std::optional(first) : std::nullopt;
  }

  void copy_range(unsigned first) {
    const SlotId begin = storage(scope_, site_.arguments[first]);
    const SlotId source = scope_.tie(begin, storage(scope_, site_.arguments[first + 1]), TieReason::library_call);
    if (source == none || scope_.kind(source) != SlotKind::number || scope_.kind(slot_) != SlotKind::number)
      return void(scope_.tie(slot_, source, TieReason::library_call));
    scope_.note_address(source, AddressUse::stepped);
    const NodeId read = scope_.add_access(Op::load, source, site_.expr);
    const NodeId written = scope_.add_access(Op::store, slot_, site_.expr, {read});
    scope_.node(read).memory = scope_.node(read).rigid = scope_.node(written).memory = true;
  }

  void follow_pointer_cast() {
    if (hides_type(site_.arguments.front()->getType()))
      scope_.pin(slot_, "a pointer to void hides its type", site_.location());
    const TemplateArgumentList *arguments = callee_->getTemplateSpecializationArgs();
    if (arguments != nullptr && arguments->get(0).getKind() == TemplateArgument::Type)
      seek_object(scope_, slot_, arguments->get(0).getAsType());
  }

  void pass(unsigned position) {
    const Expr *argument = site_.arguments[position];
    const QualType pattern = pattern_type(callee_, position);
    const QualType type = position < callee_->getNumParams() ? callee_->getParamDecl(position)->getType() : QualType();
    if (type.isNull() ||
        (!pattern.isNull() && !pattern->isDependentType() && !type.getNonReferenceType()->isRecordType()))
      return void(pass_fixed(scope_, site_, position));
    if (isa<CXXDefaultArgExpr>(argument)) return;
    if (const CXXRecordDecl *functor = kokkos_functor(scope_, site_, argument)) return run_functor(argument, functor);
    const Shape shape = scope_.shape(type);
    if (!shape.has_slot()) {
      walk(scope_, argument);
      return tie_callable(argument->getType());
    }
    // The library may step through whatever it is given a pointer to.
    if (type->isPointerType()) scope_.note_address(slot_for(shape), AddressUse::stepped);
    const bool forwarded = !pattern.isNull() && pattern->isRValueReferenceType();
    const bool by_value = is_number(type) && (!type->isLValueReferenceType() ||
                                              type.getNonReferenceType().isConstQualified() || forwarded);
    const TemplateTypeParmType *parameter = by_value && !given_ ? own_parameter(pattern) : nullptr;
    if (by_value && type->isLValueReferenceType() && unwrap(argument)->isGLValue() && holds_references(result_type()))
      return initialize(scope_, type, slot_for(shape), argument, Fit::exact);
    if (by_value && is_compared(position, parameter))
      return void(
          store(scope_, argument, slot_for(shape), parameter != nullptr ? Fit::exact : site_.fit, Role::equality));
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
    scope_.operation(node).extreme = llvm::is_contained({"min", "max", "clamp"}, site_.function_name());
    if (scope_.operation(node).extreme) scope_.node(node).role = Role::selection;
    if (deduced_.size() > 1) match_operands(scope_, node, Fit::exact);
    return {.node = node};
  }

  void tie_signature(const FunctionDecl *function, bool with_values) {
    const auto tie_part = [&](const ValueDecl *part, QualType type) {
      const bool by_value =
          is_number(type) && (!type->isReferenceType() || type.getNonReferenceType().isConstQualified());
      if (scope_.shape(type).has_slot() && (!by_value || with_values))
        scope_.tie(slot_for(scope_.shape(type)), use_slot(scope_, part), TieReason::library_call);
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
        scope_.tie(slot_for(scope_.shape(function->getReturnType())), use_slot(scope_, function),
                   TieReason::library_call);
    }
  }

  /// Only what a functor reduces belongs to the call. Its template arguments stay its own.
  void run_functor(const Expr *argument, const CXXRecordDecl *functor) {
    const SlotId object = storage(scope_, argument);
    for (const FunctionDecl *method : methods_that_kokkos_calls(functor)) {
      tie_signature(method, false);
      if (const SlotId self = is_lambda(method) ? none : self_slot(scope_, method); self != none) {
        scope_.facts().slots[self].leaked = true;
        scope_.tie(object, self, TieReason::template_argument);
      }
    }
    follow_value_type(scope_, functor, object, [&](const Shape &shape) { return slot_for(shape); });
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
      note_object(scope_, slot_, argument.getAsType());
      for (const CXXMethodDecl *method : record->methods()) {
        const bool called = isa<CXXConstructorDecl>(method) && method->isUsed() && !method->isImplicit();
        if (called) tie_signature(method, false);
        if (const SlotId self = called || method->isVirtual() ? self_slot(scope_, method) : none; self != none) {
          scope_.facts().slots[self].leaked = true;
          scope_.tie(slot_, self, TieReason::template_argument);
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
    // The methods of a numerical library factorise, reduce and evaluate. Those of the standard containers do not.
    const auto *method = dyn_cast<CXXMethodDecl>(callee_);
    const bool method_works = method != nullptr && !isa<CXXDestructorDecl>(method) &&
                              !method->getParent()->getEnclosingNamespaceContext()->isStdNamespace() &&
                              !method->getReturnType()->isIntegerType() && !method->getReturnType()->isPointerType() &&
                              (symbol == OO_None || symbol == OO_Equal);
    if ((works || method_works) && slot_ != none && scope_.facts().slots[slot_].kind == SlotKind::number) {
      const NodeId work = scope_.add_access(Op::library, slot_, site_.expr);
      scope_.node(work).name = callee_->getNameAsString();
      offer_lanes(scope_, site_, work);
    }
  }

  Scope &scope_;
  const CallSite &site_;
  const FunctionDecl *callee_;
  SlotId slot_;
  bool given_ = false;                ///< The call names its template arguments.
  std::vector<const Expr *> deduced_; ///< Numbers that decide a template parameter of their own.
};

} // namespace

Result template_call(Scope &scope, const CallSite &site) { return TemplateCall(scope, site).run(); }

} // namespace mixtune::analyze
