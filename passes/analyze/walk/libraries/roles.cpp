#include "passes/analyze/walk/libraries/roles.h"

#include "passes/analyze/walk/libraries/library.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// No workspace reaches 2^24 numbers while every size is below this.
constexpr int small_size = 1000;

QualType parameter_type(const CallSite &site, unsigned position) {
  return position < site.callee->getNumParams() ? site.callee->getParamDecl(position)->getType()
                                                : site.arguments[position]->getType();
}

/// The arguments that are characters or strings.
std::vector<const Expr *> text_arguments(const CallSite &site) {
  std::vector<const Expr *> found;
  for (const auto [position, argument] : llvm::enumerate(site.arguments))
    if (const QualType type = parameter_type(site, position);
        type->isCharType() || (!type->getPointeeType().isNull() && type->getPointeeType()->isCharType()))
      found.push_back(argument);
  return found;
}

/// The option that such an argument gives, in upper case; 0 if it is not known.
char option_letter(Scope &scope, const Expr *argument) {
  if (const auto *string = dyn_cast<StringLiteral>(argument->IgnoreParenCasts()))
    return string->getLength() == 0 ? '\0' : llvm::toUpper(static_cast<char>(string->getCodeUnit(0)));
  Expr::EvalResult result;
  return argument->EvaluateAsInt(result, scope.unit.ast)
             ? llvm::toUpper(static_cast<char>(result.Val.getInt().getExtValue()))
             : '\0';
}

bool has_small_workspace(Scope &scope, const CallSite &site, std::size_t option) {
  const std::vector<const Expr *> options = text_arguments(site);
  if (option > 0 && option <= options.size() && option_letter(scope, options[option - 1]) == 'N') return true;
  return llvm::all_of(site.arguments, [&](const Expr *argument) {
    Expr::EvalResult size;
    return !argument->getType()->isIntegerType() || argument->getType()->isCharType() ||
           (argument->EvaluateAsInt(size, scope.unit.ast) && size.Val.getInt() < small_size);
  });
}

/// `marker` if the call names one, `attribute` if it might, and nothing if it does not.
std::optional<NumberRole> attribute_role(Scope &scope, const CallSite &site) {
  const std::vector<const Expr *> texts = text_arguments(site);
  // An attribute's name comes after that of its owner.
  const auto *name = texts.empty() ? nullptr : dyn_cast<StringLiteral>(texts.back()->IgnoreParenCasts());
  if (name != nullptr) scope.unit.attribute_names.insert(name);
  const Libraries &libraries = scope.unit.index.libraries;
  // Where the file holds floats, the library rounds the marker and the data alike.
  const bool stored_as_float = llvm::any_of(site.arguments, [&](const Expr *argument) {
    const std::optional<Twins> type = libraries.constant(scope.unit.text.library_macro(argument->getSourceRange()));
    return type && type->format == Format::fp32;
  });
  if (stored_as_float || (name != nullptr && !libraries.is_marker(name->getBytes()))) return std::nullopt;
  return name != nullptr ? NumberRole::marker : NumberRole::attribute;
}

/// The index of the argument that a description gives this position.
std::optional<unsigned> argument_at(Scope &scope, const CallSite &site, int position) {
  for (unsigned index = 0; index < site.arguments.size(); ++index)
    if (scope.shape(parameter_type(site, index)).has_slot() && --position == 0) return index;
  return std::nullopt;
}

/// The letters are those of LAPACK's dlamch.
void note_machine_constant(Scope &scope, const CallSite &site, NodeId result) {
  const std::vector<const Expr *> options = text_arguments(site);
  const char letter = options.empty() ? '\0' : option_letter(scope, options.front());
  if (result == none || StringRef("BLMNR").contains(letter)) return;
  scope.operation(result).hazard = StringRef("OSU").contains(letter) ? Hazard::out_of_range : Hazard::round_off;
  scope.operation(result).constant = fmt::format("a constant from {}()", site.function_name().str());
}

} // namespace

void note_roles(Scope &scope, const CallSite &site, llvm::ArrayRef<SlotId> passed, SlotId call) {
  const std::string name = site.function_name().str();
  const Place place = scope.place(site.location());
  for (const auto &[library, described, position] : scope.unit.index.libraries.roles(name)) {
    if (described == NumberRole::scalar) continue;
    if (described == NumberRole::own_workspace) {
      if (call != none && !has_small_workspace(scope, site, position))
        scope.body().pins.push_back(
            {call,
             {fmt::format("the twin of {}() passes the size of its workspace through a float, which cannot hold a size "
                          "over 2^24",
                          name),
              place, PinKind::precaution, fmt::format("call {}_work() with a workspace of your own", name)}});
      continue;
    }
    std::optional<NumberRole> role = described == NumberRole::attribute ? attribute_role(scope, site) : described;
    const std::optional<unsigned> index = argument_at(scope, site, position);
    // A copy of attributes whose names are not known takes the markers along.
    if (position == 0 && role == NumberRole::attribute) role = NumberRole::marker;
    if (!role || (position != 0 && (!index || passed[*index] == none))) continue;
    if (index && scope.facts().slots[passed[*index]].format == Format::fp32) continue;
    scope.body().roles.push_back({*role, index ? passed[*index] : SlotId(), call, library->name, name, place});
  }
}

bool is_scalar_argument(Scope &scope, const CallSite &site, unsigned index) {
  return llvm::any_of(scope.unit.index.libraries.roles(site.function_name()), [&](const RoleOf &each) {
    return each.role == NumberRole::scalar && argument_at(scope, site, each.position) == index;
  });
}

Result call_with_roles(Scope &scope, const CallSite &site) {
  std::vector<SlotId> passed;
  for (const auto [position, argument] : llvm::enumerate(site.arguments)) {
    const QualType type = parameter_type(site, position);
    if (!is_number(type) || type->isReferenceType()) {
      passed.push_back(pass_fixed(scope, site, position));
      continue;
    }
    passed.push_back(scope.fresh(scope.shape(type), site.location()));
    scope.pin(passed.back(), "the library fixes its type", site.location());
    store(scope, argument, passed.back(), Fit::converts);
  }
  note_roles(scope, site, passed, none);
  const Result result = fixed_result(scope, site);
  for (const RoleOf &each : scope.unit.index.libraries.roles(site.function_name()))
    if (each.role == NumberRole::machine_constant) note_machine_constant(scope, site, result.node);
  return result;
}

void note_string(TranslationUnit &unit, const StringLiteral *string) {
  if (!unit.attribute_names.contains(string) && unit.index.libraries.is_marker(string->getBytes()))
    unit.index.facts.names_marker = true;
}

} // namespace mixtune::analyze
