#include "passes/analyze/walk/libraries/library.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/marks.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cxx/library_templates.h"
#include "passes/analyze/walk/cxx/overloads.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/records.h"

#include <fmt/format.h>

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

SlotId hand_over(Scope &scope, const CallSite &site, const Expr *argument, QualType type) {
  const std::string name = site.callee->getNameAsString();
  const SlotId slot = escape(
      scope, argument, passed_to(site),
      fmt::format("pass {}() a copy that memcpy makes, or describe its float version in a file under 'libraries'",
                  name));
  // The library's time then counts as that of the pinned buffer.
  if (slot != none && scope.kind(slot) == SlotKind::number && type->isPointerType())
    scope.node(scope.add_access(Op::library, slot, site.expr)).name = name;
  return slot;
}

void note_lookup(Scope &scope, const Expr *name) {
  if (const auto *literal = dyn_cast<StringLiteral>(name->IgnoreParenImpCasts()))
    note_named_symbol(scope, literal->getString(), "dlsym() looks it up by its name");
  else
    scope.facts().every_symbol = {"dlsym() may look it up by its name", scope.place(name->getExprLoc()),
                                  PinKind::interface};
}

/// The standard library's templates that keep a value's type or bits, where the others only compute with it.
bool depends_on_identity(const CallSite &site) {
  const auto *method = dyn_cast<CXXMethodDecl>(site.callee);
  if (method != nullptr) return llvm::is_contained({"any", "variant", "hash"}, plain_name(method->getParent()));
  return llvm::is_contained({"any_cast", "make_any", "bit_cast", "as_bytes", "as_writable_bytes",
                             "reinterpret_pointer_cast", "generate_canonical", "fill_random", "make_exception_ptr",
                             "throw_with_nested"},
                            site.function_name());
}

} // namespace

SlotId pass_fixed(Scope &scope, const CallSite &site, unsigned position) {
  const Expr *argument = site.arguments[position];
  if (isa<CXXDefaultArgExpr>(argument)) return none;
  const QualType type =
      position < site.callee->getNumParams() ? site.callee->getParamDecl(position)->getType() : argument->getType();
  const bool standard = is_parametric(site.callee) || site.function_name().starts_with("__builtin");
  // Streams have an overload for each format.
  const bool streams = standard && site.callee->getOverloadedOperator() == OO_GreaterGreater;
  if (is_number(type) && (site.function_name().contains("lround") || site.function_name().contains("lrint"))) {
    convert_to_integer(scope, argument, site.fit);
  } else if (is_number(type) && (!type->isReferenceType() || type.getNonReferenceType().isConstQualified())) {
    const bool overloaded = !standard && position < site.callee->getNumParams() &&
                            competition_for(site.callee, position) == Competition::any;
    const bool variadic_complex = position >= site.callee->getNumParams() && type->isAnyComplexType();
    initialize(scope, type.getNonReferenceType(), none, argument,
               overloaded || variadic_complex ? Fit::exact : site.fit);
  } else if (streams && is_number(type)) {
    keep_unpacked(scope, storage(scope, argument));
  } else if (streams || (standard && !scope.shape(type).has_numbers() && !type->isPointerType())) {
    walk(scope, argument);
  } else {
    return hand_over(scope, site, argument, type);
  }
  return none;
}

Result fixed_result(Scope &scope, const CallSite &site) {
  const QualType type = site.callee->getReturnType();
  if (is_number(type) && !type->isReferenceType()) {
    const NodeId node = scope.add_node(Op::fixed, scalar_format(type), site.expr);
    scope.node(node).name = site.callee->getNameAsString();
    return {.node = node};
  }
  const SlotId slot = scope.fresh(scope.shape(type), site.location());
  scope.pin(slot, fmt::format("it comes from the library's {}()", site.callee->getNameAsString()), site.location(),
            "memcpy it into a buffer of the program's own, and work on that");
  return {.slot = slot};
}

Result library_call(Scope &scope, const CallSite &site) {
  mark_timer(scope, site);
  if (reads_clock(site)) return clock_call(scope, site);
  const FunctionDecl *callee = site.callee;
  const bool generated = isa<CXXMethodDecl>(callee) && (callee->isImplicit() || callee->isDefaulted());
  // Such as the members of complex<double>, which is written out for each format.
  const bool specialised = scope.unit.shapes.of_arguments(callee).has_numbers();
  scope.facts().reads_math_errors |=
      llvm::is_contained({"__errno_location", "fetestexcept", "fegetexceptflag"}, site.function_name());
  if (site.function_name() == "dlsym") note_lookup(scope, site.arguments.back());
  if (generated || scope.unit.shapes.has_twin(callee->getDeclContext()) ||
      (is_parametric(callee) && (pattern_of(callee) != nullptr || specialised) && !depends_on_identity(site)))
    return template_call(scope, site);
  const Shape given = scope.unit.shapes.of_arguments(callee);
  if (given.has_numbers()) {
    const SlotId named = scope.fresh(given, site.location());
    bind(scope, spell_name(scope, site.name), named, site.location());
    scope.pin(named, passed_to(site), site.location());
  }
  if (site.function_name() == "bit_cast")
    note_bits(scope, none, callee->getReturnType(), "it is made from bits", site.location());
  if (site.object != nullptr) scope.pin(storage(scope, site.object), passed_to(site), site.location());
  scope.pin(site.constructed, passed_to(site), site.location());
  for (unsigned position = 0; position < site.arguments.size(); ++position) {
    // A deduced parameter would change with its argument.
    if (pattern_of(callee) != nullptr && is_number(site.arguments[position]->getType()) &&
        unwrap(site.arguments[position])->isPRValue())
      sink(scope, site.arguments[position], Fit::exact);
    else if (site.function_name() == "bit_cast")
      escape_bits(scope, site.arguments[position], passed_to(site));
    else if (pattern_of(callee) != nullptr)
      escape(scope, site.arguments[position], passed_to(site));
    else
      pass_fixed(scope, site, position);
  }
  return fixed_result(scope, site);
}

} // namespace mixtune::analyze
