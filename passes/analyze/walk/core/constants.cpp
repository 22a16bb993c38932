#include "passes/analyze/walk/core/constants.h"

#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/declarations/spelling.h"

#include <cfloat>
#include <cmath>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// DBL_MAX and its kin, where the program names them itself.
std::optional<Located> limit_macro(Scope &scope, const Expr *expr) {
  if (!isa<FloatingLiteral>(expr) || !expr->getExprLoc().isMacroID()) return std::nullopt;
  std::optional<Located> name = scope.unit.text.token(expr->getExprLoc());
  StringRef text = name ? StringRef(name->text) : "";
  text.consume_front("TUNED_"); // as a switchable patch names them
  const bool limit = (text.consume_front("DBL_") || text.consume_front("FLT_")) &&
                     llvm::is_contained({"MAX", "MIN", "EPSILON", "TRUE_MIN"}, text);
  return limit && !name->shared && !scope.is_template() ? name : std::nullopt;
}

/// Such as std::numbers::pi.
bool is_library_constant(Scope &scope, const Expr *expr) {
  const auto *name = dyn_cast<DeclRefExpr>(expr);
  const auto *variable = name == nullptr ? nullptr : dyn_cast<VarDecl>(name->getDecl());
  return variable != nullptr && variable->isConstexpr() && !scope.unit.text.is_project(variable) &&
         !name->hasExplicitTemplateArgs() && !variable->isStaticDataMember();
}

/// Each partial sum of literals is evaluated by itself, which takes quadratic time. So only the start of a long one
/// counts as a constant, and the rest as arithmetic on constants.
bool is_long_chain(const BinaryOperator *last) {
  constexpr int longest = 32;
  int length = 0;
  for (; last != nullptr && length <= longest; ++length)
    last = dyn_cast<BinaryOperator>(last->getLHS()->IgnoreParenImpCasts());
  return length > longest;
}

/// Adding a number of this size to a double rounds it to an integer.
bool is_shifter(double number) { return std::abs(number) == 0x1p52 || std::abs(number) == 0x1.8p52; }

/// Such a number may also be written as `1.5 / DBL_EPSILON`.
bool names_shifter(Scope &scope, const Expr *expr) {
  const auto *quotient = dyn_cast<BinaryOperator>(expr);
  const bool written = is_literal(scope, expr) || (quotient != nullptr && quotient->getOpcode() == BO_Div &&
                                                   is_literal(scope, quotient->getLHS()));
  llvm::APFloat number(0.0);
  return written && scalar_format(expr->getType()) == Format::fp64 && !expr->isValueDependent() &&
         expr->EvaluateAsFloat(number, scope.unit.ast) && is_shifter(number.convertToDouble());
}

Hazard hazard_of(double number) {
  const double size = std::abs(number);
  if (number == 0 || !std::isfinite(number)) return Hazard::harmless;
  if (size > FLT_MAX || size < FLT_MIN) return Hazard::out_of_range;
  if (size < FLT_EPSILON / 2) return Hazard::tiny;
  const double rounded = static_cast<float>(size);
  if (rounded == size) return Hazard::harmless;
  // A modulus or a seed is an integer with all its digits given. A guard such as 1 - 1e-12 rounds to what it avoids.
  const bool seed = size < 0x1p53 && size == std::floor(size) && std::fmod(size, 1000) != 0;
  return seed || rounded == 1 ? Hazard::exact : Hazard::harmless;
}

NodeId add_constant(Scope &scope, const Expr *expr, const std::optional<Located> &text, SiteForm form) {
  const Format format = scalar_format(expr->getType());
  const NodeId node = scope.add_node(Op::constant, format, expr);
  scope.origins[node].floating_literal = true;
  scope.node(node).rigid = !text;
  if (!text) return node;
  if (scope.text_use == TextUse::formats) {
    // T(0.5) suits every instantiation. One that has no such T still gets a site, so that it can object.
    scope.node(node).rigid = scope.type_parameter.empty() || text->shared || format != Format::fp64;
    form = site::GenericConstant{scope.type_parameter};
  }
  scope.add_site({.range = text->range, .subject = node, .original = format, .form = std::move(form)});
  return node;
}

NodeId named_constant(Scope &scope, const Expr *expr, const std::optional<Located> &name) {
  return add_constant(scope, expr, name, site::NamedConstant{scope.language()});
}

/// A constant whose format is written as a type: `Real(0.5)`, `numeric_limits<double>::max()`.
NodeId typed_constant(Scope &scope, const Expr *expr, const Spelled &spelled) {
  if (!spelled.is_simple()) return none;
  const NodeId node = scope.add_node(Op::constant, scalar_format(expr->getType()), expr);
  scope.origins[node].floating_literal = true;
  add_sites(scope, spelled, node);
  return node;
}

NodeId limit_constant(Scope &scope, const Expr *expr) {
  NodeId node;
  if (const std::optional<Located> name = limit_macro(scope, expr)) {
    const std::string ending = name->text.substr(name->text.find('_', name->text.starts_with("TUNED_") ? 6 : 0));
    node = add_constant(scope, expr, name, site::Name{{"FLT" + ending, "DBL" + ending}});
  }
  const auto *called = dyn_cast<CallExpr>(expr);
  const auto *method = called == nullptr ? nullptr : dyn_cast_or_null<CXXMethodDecl>(called->getDirectCallee());
  if (method != nullptr && plain_name(method->getParent()) == "numeric_limits")
    node = typed_constant(scope, expr, spell_name(scope, called->getCallee()->IgnoreParenImpCasts()));
  if (node == none) return none;
  scope.origins[node].limit = true;
  scope.operation(node).hazard = Hazard::limit;
  Expr::EvalResult result;
  if (expr->EvaluateAsRValue(result, scope.unit.ast) && result.Val.isFloat() && result.Val.getFloat().isFinite() &&
      is_number(expr->getType()))
    scope.node(node).value = result.Val.getFloat().convertToDouble();
  return node;
}

/// A literal beyond the range of fp32. Linking gives it a text for fp32, or else makes it a fixed value.
NodeId far_constant(Scope &scope, const Expr *expr) {
  const bool plain = isa<FloatingLiteral>(expr) && scalar_format(expr->getType()) == Format::fp64;
  const std::optional<Located> text = plain ? scope.unit.text.token(expr->getExprLoc()) : std::nullopt;
  if (!text || scope.text_use == TextUse::formats) return none;
  return add_constant(scope, expr, text, site::Name{{text->text, text->text}});
}

/// `none` for arithmetic on literals, which is walked like any other.
NodeId literal_constant(Scope &scope, const Expr *expr) {
  const Expr *inner = expr->IgnoreParenImpCasts();
  // A macro's parentheses are part of it, so look for its name from the outside in.
  for (const Expr *layer = expr->IgnoreImpCasts(); layer->getBeginLoc().isMacroID() || layer != inner;
       layer = cast<ParenExpr>(layer)->getSubExpr()->IgnoreImpCasts()) {
    const std::optional<Located> name =
        layer->getBeginLoc().isMacroID() ? scope.unit.text.range(layer->getSourceRange()) : std::nullopt;
    if (name && isValidAsciiIdentifier(name->text)) return named_constant(scope, inner, name);
    if (!isa<ParenExpr>(layer)) break;
  }
  if (isa<DeclRefExpr, CallExpr>(inner))
    return named_constant(scope, inner, scope.unit.text.range(inner->getSourceRange()));
  if (const auto *written = dyn_cast<ExplicitCastExpr>(inner))
    return typed_constant(scope, inner, spell(scope, written->getTypeInfoAsWritten()));
  if (!isa<FloatingLiteral>(inner)) return none;
  if (const std::optional<Located> use = scope.unit.text.constant_macro(inner->getExprLoc()))
    return named_constant(scope, inner, use);
  const std::optional<Located> text = scope.unit.text.token(inner->getExprLoc());
  std::string digits = text ? text->text : "";
  if (text && scalar_format(inner->getType()) == Format::fp32) digits.pop_back();
  return add_constant(scope, inner, text, site::Literal{digits});
}

} // namespace

bool is_literal(Scope &scope, const Expr *expr) {
  expr = expr->IgnoreParenImpCasts();
  if (expr->isValueDependent() || expr->getType()->isAnyComplexType()) return false;
  if (isa<FloatingLiteral>(expr)) return !limit_macro(scope, expr);
  if (isa<IntegerLiteral>(expr) || is_library_constant(scope, expr)) return true;
  if (const auto *binary = dyn_cast<BinaryOperator>(expr))
    return (binary->isAdditiveOp() || binary->isMultiplicativeOp()) && is_literal(scope, binary->getRHS()) &&
           !is_long_chain(binary) && is_literal(scope, binary->getLHS());
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return unary->isArithmeticOp() && is_literal(scope, unary->getSubExpr());
  if (const auto *written = dyn_cast<ExplicitCastExpr>(expr))
    return !isa<BuiltinBitCastExpr>(written) && is_literal(scope, written->getSubExpr());
  if (const auto *list = dyn_cast<InitListExpr>(expr))
    return list->getNumInits() == 1 && is_literal(scope, list->getInit(0));
  const auto *called = dyn_cast<CallExpr>(expr);
  const StringRef name =
      called == nullptr || called->getDirectCallee() == nullptr ? "" : plain_name(called->getDirectCallee());
  return name.starts_with("__builtin_huge_val") || name.starts_with("__builtin_inf") ||
         name.starts_with("__builtin_nan");
}

NodeId constant(Scope &scope, const Expr *expr) {
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr)) return constant(scope, temporary->getSubExpr());
  const Expr *inner = expr->IgnoreParenImpCasts();
  if (const NodeId limit = limit_constant(scope, inner); limit != none) return limit;
  if (const auto *zero = dyn_cast<CXXScalarValueInitExpr>(inner); zero != nullptr && is_number(inner->getType())) {
    const NodeId node = typed_constant(scope, inner, spell(scope, zero->getTypeSourceInfo()));
    return node != none ? node : scope.add_access(Op::load, written_slot(scope, zero->getTypeSourceInfo()), inner);
  }
  // `I` is a float, so it takes the format of what it meets. GNU's `2.0i` is a double.
  if (isa<ImaginaryLiteral>(inner) && is_number(inner->getType()))
    return scalar_format(inner->getType()) == Format::fp32
               ? scope.add_node(Op::constant, scalar_format(expr->getType()), expr)
               : scope.add_node(Op::fixed, Format::fp64, expr);
  if (names_shifter(scope, inner)) {
    const NodeId node = scope.add_node(Op::fixed, Format::fp64, expr);
    scope.node(node).rigid = true;
    scope.operation(node).hazard = Hazard::shifter;
    return node;
  }
  if (!is_literal(scope, inner)) return none;

  Expr::EvalResult result;
  const bool known = inner->EvaluateAsRValue(result, scope.unit.ast);
  double number = known && result.Val.isInt() ? result.Val.getInt().signedRoundToDouble() : 0;
  if (known && result.Val.isFloat() && is_number(inner->getType())) number = result.Val.getFloat().convertToDouble();
  const Hazard hazard = hazard_of(number);
  NodeId node;
  if (inner->getType()->isIntegerType()) {
    node = scope.add_node(Op::constant, scalar_format(expr->getType()), expr);
  } else if (!is_number(inner->getType())) {
    node = scope.add_node(Op::fixed, scalar_format(expr->getType()), expr);
  } else if (hazard == Hazard::out_of_range || hazard == Hazard::exact) {
    // T(1e-300) is the template's own affair, but it decides what T can be.
    if (const auto *written = dyn_cast<ExplicitCastExpr>(inner);
        written != nullptr && spell(scope, written->getTypeInfoAsWritten()).self)
      return none;
    if (hazard == Hazard::out_of_range && isa<UnaryOperator>(inner)) return none;
    if (hazard == Hazard::out_of_range) node = far_constant(scope, inner);
    if (node == none) {
      node = scope.add_node(Op::fixed, scalar_format(inner->getType()), expr);
      scope.node(node).rigid = true;
    }
  } else {
    const std::size_t first_site = scope.body().sites.size();
    node = literal_constant(scope, expr);
    for (SiteFact &site : llvm::drop_begin(scope.body().sites, first_site))
      if (auto *type = std::get_if<site::Type>(&site.form)) type->exact = known && number == static_cast<float>(number);
  }
  if (node != none && known && std::isfinite(number)) scope.node(node).value = number;
  if (node != none && hazard != Hazard::harmless) {
    scope.operation(node).hazard = hazard;
    scope.operation(node).constant = fmt::format("{}", number);
  }
  return node;
}

} // namespace mixtune::analyze
