#include "passes/analyze/walk/libraries/math.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/library.h"

#include <clang/AST/Attr.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

std::optional<Op> math_op(StringRef name) {
  const auto is_among = [&](StringRef names) { return llvm::is_contained(llvm::split(names, ' '), name); };
  if (is_among("fabs abs fmin fmax fdim copysign floor ceil round trunc rint nearbyint min max creal cimag conj "
               "cproj"))
    return Op::cheap;
  if (is_among("sqrt rsqrt")) return Op::sqrt;
  if (is_among("fma")) return Op::multiply;
  if (is_among("sinpi cospi rcbrt rhypot norm3d erfinv erfcinv normcdf sin cos tan asin acos atan atan2 sincos sinh "
               "cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p logb pow cbrt hypot erf erfc "
               "tgamma lgamma fmod remainder modf frexp ldexp scalbn nextafter cabs carg csqrt cexp clog cpow csin "
               "ccos ctan casin cacos catan csinh ccosh ctanh casinh cacosh catanh"))
    return Op::math;
  return std::nullopt;
}

/// The name of the fp64 version, or nothing if the function is none of the library's math functions.
StringRef math_name(Scope &scope, const FunctionDecl *function) {
  StringRef name = plain_name(function);
  const bool library = function->getBuiltinID() != 0 || !scope.unit.text.is_project(function);
  const bool on_numbers =
      function->getNumParams() > 0 && function->getParamDecl(0)->getType()->isArithmeticType() &&
      (is_number(function->getReturnType()) || (function->getReturnType()->isVoidType() && name.starts_with("sincos")));
  if (!library || !on_numbers || isa<CXXMethodDecl>(function) ||
      !llvm::is_contained({"", "std", "Kokkos"}, top_namespace(function)))
    return "";
  name.consume_front("__builtin_") || name.consume_front("__tg_");
  if (math_op(name)) return name;
  return name.consume_back("f") && math_op(name) ? name : "";
}

/// The math function that a body such as `return sqrtf(x);` stands for.
StringRef wrapped_name(Scope &scope, const FunctionDecl *function) {
  const auto *body = dyn_cast_or_null<CompoundStmt>(function->getBody());
  const auto *returned = body == nullptr || body->size() != 1 ? nullptr : dyn_cast<ReturnStmt>(body->body_front());
  const auto *called = returned == nullptr || returned->getRetValue() == nullptr
                           ? nullptr
                           : dyn_cast<CallExpr>(returned->getRetValue()->IgnoreParenImpCasts());
  if (called == nullptr || called->getDirectCallee() == nullptr || called->getNumArgs() != function->getNumParams())
    return "";
  for (const auto [argument, parameter] : llvm::zip(called->arguments(), function->parameters()))
    if (argument->getReferencedDeclOfCallee() != parameter ||
        scalar_format(parameter->getType()) != scalar_format(function->getReturnType()))
      return "";
  return math_name(scope, called->getDirectCallee());
}

/// A project's own overloads of one math function, for float and for double, behave as the standard ones do.
StringRef overloaded_wrapper_name(Scope &scope, const FunctionDecl *function) {
  if (!is_number(function->getReturnType()) || isa<CXXMethodDecl>(function) || !scope.unit.text.is_project(function))
    return "";
  // Compilers warn when a file's own function loses its last caller, so calls to one of those keep their overload.
  const SourceManager &sources = scope.unit.ast.getSourceManager();
  if (!function->isExternallyVisible() && (!function->isInlined() || sources.isInMainFile(function->getLocation())))
    return "";
  const StringRef name = wrapped_name(scope, function);
  const bool has_twin =
      !name.empty() &&
      llvm::any_of(function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName()),
                   [&](const NamedDecl *found) {
                     const auto *twin = dyn_cast<FunctionDecl>(found);
                     return twin != nullptr && is_number(twin->getReturnType()) &&
                            twin->getReturnType().getCanonicalType() != function->getReturnType().getCanonicalType() &&
                            wrapped_name(scope, twin) == name;
                   });
  return has_twin && function->getNumParams() == 1 ? name : "";
}

bool is_overloaded(const Expr *name, const FunctionDecl *function) {
  const auto *reference = dyn_cast_or_null<DeclRefExpr>(name);
  // In CUDA, sqrtf has several candidates too: one for the host and one for the device.
  const bool one_format = function->getASTContext().getLangOpts().CUDA && !math_op(plain_name(function));
  return reference != nullptr && !one_format &&
         (reference->hadMultipleCandidates() || plain_name(function).starts_with("__tg_"));
}

/// Whether the program has taken the name for something of its own, as in `double cosf = cos(f)`.
bool is_taken(Scope &scope, StringRef name) {
  if (scope.unit.ast.Idents.get(name).hadMacroDefinition()) return true;
  const auto takes = [&](const Decl *decl) {
    if (const auto *list = dyn_cast<EnumDecl>(decl))
      return llvm::any_of(list->enumerators(), [&](const EnumConstantDecl *each) { return each->getName() == name; });
    const auto *named = dyn_cast<NamedDecl>(decl);
    return named != nullptr && plain_name(named) == name && scope.unit.text.is_project(decl) && !decl->isImplicit() &&
           (decl->getAsFunction() == nullptr || decl->getAsFunction()->getBuiltinID() == 0);
  };
  const DeclContext *context = scope.current;
  for (context = context != nullptr ? context : scope.unit.ast.getTranslationUnitDecl(); context != nullptr;
       context = context->getParent()) {
    if (const auto *function = dyn_cast<FunctionDecl>(context)) {
      if (llvm::any_of(function->decls(), takes) || llvm::any_of(function->parameters(), takes)) return true;
    } else if (context->isLookupContext() && llvm::any_of(context->lookup(&scope.unit.ast.Idents.get(name)), takes)) {
      return true;
    }
  }
  return false;
}

/// Adds the site that appends or drops the `f`. False if the text does not allow it.
bool rename(Scope &scope, const Expr *name, StringRef wide, SubjectFact subject, Format original) {
  const LangOptions &language = scope.unit.ast.getLangOpts();
  if (!(language.C99 || language.CPlusPlus || language.GNUMode) || llvm::is_contained({"abs", "min", "max"}, wide) ||
      is_taken(scope, original == Format::fp64 ? wide.str() + "f" : wide.str()))
    return false;
  return respell_name(scope, name, subject, original, {wide.str() + "f", wide.str()});
}

/// modf and sincos write through pointers, so they run in the format of what those point at.
Result writing_call(Scope &scope, const CallSite &site, StringRef name) {
  SlotId slot;
  for (const Expr *pointer : site.arguments.drop_front())
    slot = scope.tie(slot, storage(scope, pointer), TieReason::library_call);
  if (slot == none) return {};
  const bool overloaded = is_overloaded(site.name, site.callee);
  if (!overloaded && !rename(scope, site.name, name, slot, scope.facts().slots[slot].format))
    scope.pin(slot, "it is passed to a math function whose name cannot be edited", site.location());
  store(scope, site.arguments.front(), slot, overloaded ? Fit::exact : Fit::converts);
  scope.node(scope.add_access(Op::library, slot, site.expr)).name = name;
  return {.slot = name == "modf" ? slot : none};
}

/// The next number after a double is lost in a float, and the next after a rounded one is not above the original.
Result neighbour_call(Scope &scope, const CallSite &site) {
  for (const Expr *argument : site.arguments) {
    if (!is_number(argument->getType())) {
      walk(scope, argument);
      continue;
    }
    for (const NodeId part : scope.tree(store(scope, argument, none, Fit::exact)))
      scope.pin(scope.operation(part).slot, "nextafter() steps by its last digit", site.location(),
                PinKind::precaution);
  }
  const NodeId node = scope.add_node(Op::fixed, scalar_format(site.callee->getReturnType()), site.expr);
  scope.node(node).name = "nextafter";
  scope.operation(node).hazard = Hazard::exact;
  scope.operation(node).constant = "the result of nextafter()";
  return {.node = node};
}

/// std::pow(x, 2) is promoted to double unless the integer becomes a float too.
bool convert_integer(Scope &scope, const Expr *argument, NodeId node) {
  const std::optional<Located> text = scope.unit.text.range(argument->getSourceRange());
  if (!text || scope.is_template()) return false;
  const auto add = [&](Range range, std::string narrow, std::string wide) {
    scope.add_site({.range = range, .subject = node, .text = {std::move(narrow), std::move(wide)}});
  };
  const auto [file, begin, end] = text->range;
  if (llvm::all_of(text->text, llvm::isDigit) && (text->text.size() == 1 || text->text[0] != '0')) {
    add(text->range, text->text + ".0f", text->text);
  } else {
    add({file, begin, begin}, cast_text(scope).fp32 + "(", "");
    add({file, end, end}, ")", "");
  }
  return true;
}

/// Arguments of two formats pick a template of <cmath>, which nvcc does not let device code call.
bool needs_one_format(const Scope &scope, const CallSite &site, StringRef name) {
  return site.arguments.size() > 1 && name != "min" && name != "max" && scope.current != nullptr &&
         (scope.current->hasAttr<CUDADeviceAttr>() || scope.current->hasAttr<CUDAGlobalAttr>() ||
          (is_lambda(scope.current) && scope.unit.ast.getLangOpts().CUDA));
}

} // namespace

std::optional<Result> math_call(Scope &scope, const CallSite &site) {
  const StringRef wrapper = overloaded_wrapper_name(scope, site.callee);
  const StringRef name = wrapper.empty() ? math_name(scope, site.callee) : wrapper;
  if (name.empty() || site.name == nullptr) return std::nullopt;
  if (name == "modf" || name == "sincos") return writing_call(scope, site, name);
  if (name == "nextafter") return neighbour_call(scope, site);

  const bool overloaded = !wrapper.empty() || is_overloaded(site.name, site.callee);
  const Format format = scalar_format(site.callee->getReturnType());
  std::vector<NodeId> operands;
  std::vector<const Expr *> integers;
  for (const Expr *argument : site.arguments) {
    const bool integer = argument->IgnoreParenImpCasts()->getType()->isIntegralOrEnumerationType();
    if (integer && overloaded &&
        (site.callee->getPrimaryTemplate() != nullptr || name == "pow" || is_number(argument->getType())))
      integers.push_back(argument);
    if (is_number(argument->getType()) && !(integer && overloaded))
      operands.push_back(value(scope, argument));
    else
      walk(scope, argument);
  }
  if (operands.empty()) return Result{.node = scope.add_node(Op::fixed, format, site.expr)};
  const NodeId node = scope.add_node(math_op(name).value_or(Op::math), format, site.expr, std::move(operands));
  scope.node(node).name = name;
  const bool follows =
      overloaded ? llvm::all_of(integers, [&](const Expr *argument) { return convert_integer(scope, argument, node); })
                 : rename(scope, site.name, name, node, format);
  scope.node(node).rigid = !follows;
  if (overloaded && needs_one_format(scope, site, name)) match_operands(scope, node, Fit::exact);
  return Result{.node = node};
}

bool wraps_math(Scope &scope, const FunctionDecl *function) {
  return !overloaded_wrapper_name(scope, function).empty();
}

bool bind_math_name(Scope &scope, const FunctionDecl *target, const Expr *name, SlotId slot) {
  const StringRef wide = math_name(scope, target);
  if (wide.empty() || slot == none) return false;
  return is_overloaded(name, target) || rename(scope, name, wide, slot, scope.facts().slots[slot].format);
}

} // namespace mixtune::analyze
