#include "passes/analyze/walk/libraries/math.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/library.h"
#include "passes/model/transforms.h"

#include <clang/AST/Attr.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

Op op_of(MathWork work) {
  switch (work) {
  case MathWork::cheap: return Op::cheap;
  case MathWork::sqrt: return Op::sqrt;
  case MathWork::multiply: return Op::multiply;
  default: return Op::math;
  }
}

/// Null if the function is none of the libraries' math functions.
const MathFunction *find_math(Scope &scope, const FunctionDecl *function) {
  StringRef name = plain_name(function);
  name.consume_front("__builtin_") || name.consume_front("__tg_");
  const bool is_for_vectors = function->hasAttr<AsmLabelAttr>() && name.consume_front(vector_math_prefix);
  const MathFunction *math = scope.unit.text.libraries().math(name);
  if (math == nullptr) return nullptr;
  const bool library = function->getBuiltinID() != 0 || is_for_vectors || !scope.unit.text.is_project(function);
  const bool on_numbers = function->getNumParams() > 0 && function->getParamDecl(0)->getType()->isArithmeticType() &&
                          (is_number(function->getReturnType()) ||
                           (function->getReturnType()->isVoidType() && math->work == MathWork::through_pointers));
  return library && on_numbers && !isa<CXXMethodDecl>(function) &&
                 llvm::is_contained({"", "std", "Kokkos"}, top_namespace(function))
             ? math
             : nullptr;
}

/// The math function that a body such as `return sqrtf(x);` stands for.
const MathFunction *wrapped_math(Scope &scope, const FunctionDecl *function) {
  const auto *body = dyn_cast_or_null<CompoundStmt>(function->getBody());
  const auto *returned = body == nullptr || body->size() != 1 ? nullptr : dyn_cast<ReturnStmt>(body->body_front());
  const auto *called = returned == nullptr || returned->getRetValue() == nullptr
                           ? nullptr
                           : dyn_cast<CallExpr>(returned->getRetValue()->IgnoreParenImpCasts());
  if (called == nullptr || called->getDirectCallee() == nullptr || called->getNumArgs() != function->getNumParams())
    return nullptr;
  for (const auto [argument, parameter] : llvm::zip(called->arguments(), function->parameters()))
    if (argument->getReferencedDeclOfCallee() != parameter ||
        scalar_format(parameter->getType()) != scalar_format(function->getReturnType()))
      return nullptr;
  return find_math(scope, called->getDirectCallee());
}

/// A project's own overloads of one math function, for float and for double, behave as the standard ones do.
const MathFunction *overloaded_wrapper(Scope &scope, const FunctionDecl *function) {
  if (!is_number(function->getReturnType()) || isa<CXXMethodDecl>(function) || !scope.unit.text.is_project(function))
    return nullptr;
  // Compilers warn when a file's own function loses its last caller, so calls to one of those keep their overload.
  const SourceManager &sources = scope.unit.ast.getSourceManager();
  if (!function->isExternallyVisible() && (!function->isInlined() || sources.isInMainFile(function->getLocation())))
    return nullptr;
  const MathFunction *math = wrapped_math(scope, function);
  const bool has_twin =
      math != nullptr &&
      llvm::any_of(function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName()),
                   [&](const NamedDecl *found) {
                     const auto *twin = dyn_cast<FunctionDecl>(found);
                     return twin != nullptr && is_number(twin->getReturnType()) &&
                            twin->getReturnType().getCanonicalType() != function->getReturnType().getCanonicalType() &&
                            wrapped_math(scope, twin) != nullptr && wrapped_math(scope, twin)->names == math->names;
                   });
  return has_twin && function->getNumParams() == 1 ? math : nullptr;
}

bool is_overloaded(const Expr *name, const FunctionDecl *function, const MathFunction &math) {
  const auto *reference = dyn_cast_or_null<DeclRefExpr>(name);
  // In CUDA, sqrtf has several candidates too: one for the host and one for the device.
  const bool one_format = function->getASTContext().getLangOpts().CUDA && plain_name(function) != math.names.fp64;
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

/// Adds the site that calls its twin. False if the text does not allow it.
bool rename(Scope &scope, const Expr *name, const MathFunction &math, SubjectFact subject, Format original) {
  const LangOptions &language = scope.unit.ast.getLangOpts();
  if (!(language.C99 || language.CPlusPlus || language.GNUMode) || math.names.fp32 == math.names.fp64 ||
      is_taken(scope, original == Format::fp64 ? math.names.fp32 : math.names.fp64))
    return false;
  return respell_name(scope, name, subject, original, math.names);
}

Result writing_call(Scope &scope, const CallSite &site, const MathFunction &math) {
  SlotId slot;
  for (const Expr *pointer : site.arguments.drop_front())
    slot = scope.tie(slot, storage(scope, pointer), TieReason::library_call);
  if (slot == none) return {};
  const bool overloaded = is_overloaded(site.name, site.callee, math);
  if (!overloaded && !rename(scope, site.name, math, slot, scope.facts().slots[slot].format))
    scope.pin(slot, "it is passed to a math function whose name cannot be edited", site.location());
  store(scope, site.arguments.front(), slot, overloaded ? Fit::exact : Fit::converts);
  scope.node(scope.add_access(Op::library, slot, site.expr)).name = math.names.fp64;
  return {.slot = is_number(site.callee->getReturnType()) ? slot : none};
}

/// The next number after a double is lost in a float, and the next after a rounded one is not above the original.
Result neighbour_call(Scope &scope, const CallSite &site, const std::string &name) {
  for (const Expr *argument : site.arguments) {
    if (!is_number(argument->getType())) {
      walk(scope, argument);
      continue;
    }
    for (const NodeId part : scope.tree(store(scope, argument, none, Fit::exact)))
      scope.pin(scope.operation(part).slot, name + "() steps by its last digit", site.location(), PinKind::precaution);
  }
  const NodeId node = scope.add_node(Op::fixed, scalar_format(site.callee->getReturnType()), site.expr);
  scope.node(node).name = name;
  scope.operation(node).hazard = Hazard::exact;
  scope.operation(node).constant = "the result of " + name + "()";
  return {.node = node};
}

/// std::pow(x, 2) is promoted to double unless the integer becomes a float too.
bool convert_integer(Scope &scope, const Expr *argument, NodeId node) {
  const std::optional<Located> text = scope.unit.text.range(argument->getSourceRange());
  if (!text || scope.is_template()) return false;
  const bool is_decimal = llvm::all_of(text->text, llvm::isDigit) && (text->text.size() == 1 || text->text[0] != '0');
  scope.add_site({.range = text->range,
                  .subject = node,
                  .form = is_decimal ? SiteForm(site::Literal{.digits = text->text, .integer = true})
                                     : site::IntegerArgument{scope.language()}});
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
  const MathFunction *wrapped = overloaded_wrapper(scope, site.callee);
  const MathFunction *math = wrapped != nullptr ? wrapped : find_math(scope, site.callee);
  if (math == nullptr || site.name == nullptr) return std::nullopt;
  const std::string &name = math->names.fp64;
  if (math->work == MathWork::through_pointers) return writing_call(scope, site, *math);
  if (math->work == MathWork::last_digit) return neighbour_call(scope, site, name);

  const bool overloaded = wrapped != nullptr || is_overloaded(site.name, site.callee, *math);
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
  const NodeId node = scope.add_node(op_of(math->work), format, site.expr, std::move(operands));
  scope.node(node).name = name;
  scope.operation(node).extreme = StringRef(name).ends_with("min") || StringRef(name).ends_with("max");
  if (scope.operation(node).extreme) scope.node(node).role = Role::selection;
  const bool follows =
      overloaded ? llvm::all_of(integers, [&](const Expr *argument) { return convert_integer(scope, argument, node); })
                 : rename(scope, site.name, *math, node, format);
  scope.node(node).rigid = !follows;
  if (overloaded && needs_one_format(scope, site, name)) match_operands(scope, node, Fit::exact);
  return Result{.node = node};
}

bool wraps_math(Scope &scope, const FunctionDecl *function) { return overloaded_wrapper(scope, function) != nullptr; }

bool bind_math_name(Scope &scope, const FunctionDecl *target, const Expr *name, SlotId slot) {
  const MathFunction *math = find_math(scope, target);
  if (math == nullptr || slot == none) return false;
  return is_overloaded(name, target, *math) || rename(scope, name, *math, slot, scope.facts().slots[slot].format);
}

} // namespace mixtune::analyze
