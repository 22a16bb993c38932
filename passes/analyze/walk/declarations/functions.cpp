#include "passes/analyze/walk/declarations/functions.h"

#include "passes/analyze/walk/configurations/names.h"
#include "passes/analyze/walk/configurations/versions.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cuda/probes.h"
#include "passes/analyze/walk/cxx/overloads.h"
#include "passes/analyze/walk/cxx/template_form.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/count_tables.h"
#include "passes/analyze/walk/libraries/math.h"
#include "passes/analyze/walk/libraries/messages.h"
#include "passes/analyze/walk/libraries/routines.h"
#include "passes/analyze/walk/memory/record_files.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/working_copies.h"

#include <clang/AST/Attr.h>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Binds a parameter or result. In a template, each declaration of the pattern has text of its own for it.
void bind_signature_part(Scope &scope, const FunctionDecl *decl, const ValueDecl *part, Variable entry,
                         llvm::function_ref<TypeLoc(const FunctionDecl *)> type_in) {
  const SlotId slot = slot_of(scope, part);
  scope.unit.declared.insert(part);
  if (part != decl && decl->doesThisDeclarationHaveABody()) note_variable_name(scope, part);
  if (slot == none || scope.kind(slot) != SlotKind::number) return;
  const TypeLoc type = type_in(decl);
  Spelled spelled{.problem = "its function is declared through a typedef"};
  if (part == decl && decl->getDeclaredReturnType()->getContainedAutoType() != nullptr)
    spelled = {.deduced = true};
  else if (type)
    spelled = spell(scope, type);
  bind(scope, spelled, slot, part->getLocation());
  apply_marks(scope, part, slot);
  if (const FunctionDecl *pattern = pattern_of(decl);
      pattern != nullptr && !spelled.leaves.empty() && pattern->getCanonicalDecl() != pattern->getMostRecentDecl()) {
    for (const FunctionDecl *other : pattern->redecls()) {
      const TypeLoc written = other->getNumParams() == decl->getNumParams() ? type_in(other) : TypeLoc();
      if (written && !written.getType()->isDependentType())
        bind(scope, spell(scope, written), slot, other->getLocation());
      else
        scope.pin(slot, "its template is declared more than once", other->getLocation());
    }
  }
  if (spelled.self || (!decl->isThisDeclarationADefinition() && scope.facts().slots[slot].variable != none)) return;
  entry.scope = scope.name;
  scope.list(slot, std::move(entry), part->getLocation());
}

void declare_signature(Scope &scope, const FunctionDecl *decl) {
  bind_signature_part(scope, decl, decl,
                      {.name = "return", .kind = VariableKind::result, .buffer = !is_number(decl->getReturnType())},
                      [](const FunctionDecl *in) {
                        return in->getFunctionTypeLoc() ? in->getFunctionTypeLoc().getReturnLoc() : TypeLoc();
                      });
  for (unsigned position = 0; position < decl->getNumParams(); ++position) {
    const ParmVarDecl *parameter = decl->getParamDecl(position);
    const std::string name =
        parameter->getName().empty() ? fmt::format("parameter{}", position + 1) : parameter->getNameAsString();
    bind_signature_part(scope, decl, parameter,
                        {.name = name, .kind = VariableKind::parameter, .buffer = !is_number(parameter->getType())},
                        [&](const FunctionDecl *in) {
                          const TypeSourceInfo *type = in->getParamDecl(position)->getTypeSourceInfo();
                          return type != nullptr && in->getFunctionTypeLoc() ? type->getTypeLoc() : TypeLoc();
                        });
    if (parameter->hasDefaultArg() && !parameter->hasUninstantiatedDefaultArg() && !parameter->hasInheritedDefaultArg())
      initialize(scope, parameter->getType(), slot_of(scope, parameter), parameter->getDefaultArg(), Fit::converts,
                 false);
  }
}

void pin_fixed_signature(Scope &scope, const FunctionDecl *decl) {
  const char *reason = nullptr;
  if (isa<CXXConversionDecl>(decl) && scope.self == none) reason = "it is the type of a conversion operator";
  if (wraps_math(scope, decl)) reason = "its function has an overload for each format";
  if (decl->getLiteralIdentifier() != nullptr) reason = "it belongs to a literal operator";
  if (is_fixed_by_hand(scope, decl)) reason = "its template is specialised or instantiated by hand for one format";
  if (reason == nullptr) return;
  for (const SlotId slot : signature_slots(scope, decl)) scope.pin(slot, reason, decl->getLocation());
  scope.pin(scope.self, reason, decl->getLocation());
}

/// The text of this declaration, if a copy under another name can stand right after it.
std::optional<Declaration> copyable_text(Scope &scope, const FunctionDecl *decl) {
  const auto *method = dyn_cast<CXXMethodDecl>(decl);
  const auto *linkage = dyn_cast<LinkageSpecDecl>(decl->getLexicalDeclContext());
  if (plain_name(decl).empty() || scope.is_template() || decl->isMain() || decl->isVariadic() ||
      !decl->hasWrittenPrototype() || decl->getFriendObjectKind() != Decl::FOK_None ||
      (method != nullptr && method->isVirtual()) || (linkage != nullptr && !linkage->hasBraces()) ||
      decl->getLexicalDeclContext()->isFunctionOrMethod() || decl->getTemplatedKind() != FunctionDecl::TK_NonTemplate)
    return std::nullopt;
  // Some file that includes it would not use the copy, and would warn.
  if (decl->getStorageClass() == SC_Static && method == nullptr && !decl->isInlined() &&
      !scope.unit.ast.getSourceManager().isInMainFile(decl->getLocation()))
    return std::nullopt;
  std::optional<Located> text = scope.unit.text.range(decl->getSourceRange());
  const std::optional<Located> name = scope.unit.text.token(decl->getLocation());
  if (!text || !name || !text->is_plain() || name->text != decl->getName() || !name->is_plain()) return std::nullopt;
  // A copy of text that opens or closes an #if would unbalance it.
  const StringRef code = text->text;
  if (code.count("#if") != code.count("#endif") || code.contains("#define") || code.contains("#undef"))
    return std::nullopt;
  if (!decl->doesThisDeclarationHaveABody()) {
    const std::optional<Located> end = scope.unit.text.next_token(decl->getEndLoc());
    if (!end || end->text != ";") return std::nullopt;
    text->range.end = end->range.end;
  }
  return Declaration{text->range, name->range.end, suits_template(scope, decl)};
}

void describe_function(Scope &scope, const FunctionDecl *decl, bool in_list) {
  const std::optional<Declaration> text = in_list ? std::nullopt : copyable_text(scope, decl);
  std::vector<SlotId> exposed = signature_slots(scope, decl);
  bool opaque = scope.shape(decl->getReturnType()).opaque;
  bool buffers = decl->getReturnType()->isPointerType() && scope.shape(decl->getReturnType()).has_numbers();
  for (const ParmVarDecl *parameter : decl->parameters()) {
    opaque |= scope.shape(parameter->getType()).opaque;
    buffers |= scope.shape(parameter->getType()).has_slot() && !is_number(parameter->getType());
  }
  if (!decl->isDefined()) llvm::append_range(exposed, reachable_fields(scope, decl->getType()));
  if (scope.self != none) exposed.push_back(scope.self);

  FunctionFacts &facts = scope.facts().functions[scope.function];
  if (!scope.unit.index.configuration.empty()) llvm::append_range(exposed, facts.exposed);
  facts.exposed = std::move(exposed);
  facts.opaque = opaque;
  facts.templated = scope.is_template();
  facts.clonable &= text.has_value() && (buffers || opaque || takes_only_numbers(decl));
  std::vector<Declaration> &declarations = facts.function.declarations;
  if (text) {
    const auto known = std::ranges::find(declarations, text->text, &Declaration::text);
    if (known == declarations.end())
      declarations.push_back(*text);
    else
      known->suits_template &= text->suits_template;
  }
  if (const std::optional<Located> written = scope.unit.text.range(decl->getSourceRange());
      written && !decl->doesThisDeclarationHaveABody())
    facts.prototypes.push_back(written->range);
  if (const auto *method = dyn_cast<CXXMethodDecl>(decl); method != nullptr && method->isVirtual())
    facts.polymorphic = false;
  facts.defined |= decl->isPureVirtual() || decl->isDefaulted() || decl->isDeleted();
}

void walk_member_initializers(Scope &scope, const CXXConstructorDecl *constructor) {
  const SlotId object = scope.unit.shapes.of_arguments(constructor->getParent()).has_slot() ? scope.self : none;
  for (const CXXCtorInitializer *initializer : constructor->inits()) {
    if (const FieldDecl *field = initializer->getAnyMember()) {
      initialize(scope, field->getType(), field_slot(scope, field, object), initializer->getInit(), Fit::converts);
      continue;
    }
    const TypeSourceInfo *type = initializer->getTypeSourceInfo();
    SlotId slot = initializer->isDelegatingInitializer() ? object : none;
    for (const CXXBaseSpecifier &base : constructor->getParent()->bases())
      if (scope.unit.ast.hasSameUnqualifiedType(base.getType(), type->getType())) slot = base_slot(scope, base, object);
    // `Base(n)` names no arguments, but `Base<double>(n)` does.
    if (const Spelled spelled = spell(scope, type); initializer->isWritten() && spelled.is_simple())
      bind(scope, spelled, slot, initializer->getSourceLocation());
    initialize(scope, type->getType(), slot, initializer->getInit(), Fit::converts);
  }
}

/// A function with a branch for the device is walked once more for each architecture.
bool is_first_walk(Scope &scope, const FunctionDecl *decl) {
  Index &index = scope.unit.index;
  const Place file{scope.place(decl->getLocation()).file};
  const std::string key = std::to_string(scope.function);
  if (index.first_time(Walked::body, file, key)) return true;
  scope.pass = Pass::again;
  const std::optional<Located> text =
      scope.unit.ast.getLangOpts().CUDAIsDevice ? scope.unit.text.range(decl->getSourceRange()) : std::nullopt;
  return text && StringRef(text->text).contains("__CUDA_ARCH__") &&
         index.first_time(Walked::device_body, file, key + "@" + std::to_string(index.gpu));
}

/// What was proved about the build's version must hold for this one too.
void offer_copies(Scope &scope, const FunctionDecl *decl, bool in_list) {
  const bool is_other = !scope.unit.index.configuration.empty();
  std::optional<CopyOffer> built;
  if (is_other) built = std::exchange(scope.facts().functions[scope.function].offer, std::nullopt);
  if (is_other && !built) return;
  if (const std::optional<Declaration> text = in_list ? std::nullopt : copyable_text(scope, decl))
    offer_working_copies(scope, decl, *text);
  std::optional<CopyOffer> &offer = scope.facts().functions[scope.function].offer;
  if (is_other) offer = offer && is_same_offer(*built, *offer) ? built : std::nullopt;
}

} // namespace

bool is_lambda(const FunctionDecl *decl) {
  const auto *method = dyn_cast<CXXMethodDecl>(decl);
  return method != nullptr && method->getParent()->isLambda();
}

BodyId function_id(TranslationUnit &unit, const FunctionDecl *decl) {
  if (const auto known = unit.functions.find(decl); known != unit.functions.end()) return known->second;
  std::vector<FunctionFacts> &functions = unit.index.facts.functions;
  const auto [entry, is_new] = unit.index.functions.try_emplace(key_of(unit, decl), functions.size());
  if (is_new) functions.push_back({{scope_name(decl), unit.text.place(decl->getLocation())}, signature_of(decl)});
  return unit.functions[decl] = entry->second;
}

std::vector<SlotId> signature_slots(Scope &scope, const FunctionDecl *decl) {
  std::vector<SlotId> slots{slot_of(scope, decl)};
  for (const ParmVarDecl *parameter : decl->parameters()) slots.push_back(slot_of(scope, parameter));
  std::erase(slots, none);
  return slots;
}

void walk_function(TranslationUnit &unit, const FunctionDecl *decl, Declarator &previous) {
  if (is_lambda(decl) || isa<CXXDeductionGuideDecl>(decl) || decl->getBuiltinID() != 0 || !packing_verb(decl).empty() ||
      is_routine(unit, decl)) {
    if (!is_lambda(decl)) unit.passed_over.insert(decl);
    return;
  }
  Scope scope(unit, function_id(unit, decl));
  scope.current = decl;
  scope.name = scope_name(decl);
  scope.self = self_slot(scope, decl);
  scope.here = decl->getLocation();
  if (decl->isTemplateInstantiation()) scope.text_use = TextUse::formats;
  const Place place = scope.place(decl->getLocation());
  const bool in_list =
      previous.decl != nullptr && previous.decl->getBeginLoc() == decl->getBeginLoc() && !scope.is_template();
  const std::string key = std::to_string(scope.function);
  const bool has_body = decl->doesThisDeclarationHaveABody() && decl->getBody() != nullptr;
  const bool is_other = !unit.index.configuration.empty();
  const bool is_first = unit.index.first_time(Walked::signature, place, key);
  const bool is_new = is_new_version(unit, decl, key, is_first);
  bool walks_body = has_body && is_new;
  if (has_body && !is_other) walks_body = is_first_walk(scope, decl);
  if (is_new) {
    if (is_first) note_function_name(scope, decl);
    declare_signature(scope, decl);
    tie_specialization(scope, decl);
    pin_fixed_signature(scope, decl);
    keep_overloads_apart(scope, decl);
    describe_function(scope, decl, in_list);
    if (in_list && scope.shape(decl->getReturnType()).has_numbers())
      scope.tie(slot_of(scope, decl), previous.slot, TieReason::shared_text);
    note_symbol(scope, decl, true);
    for (const auto *simd : decl->specific_attrs<OMPDeclareSimdDeclAttr>())
      for (const Expr *aligned : simd->aligneds()) scope.note_address(storage(scope, aligned), AddressUse::promised);
  } else {
    unit.passed_over.insert(decl);
  }
  previous = {decl, scope.shape(decl->getReturnType()).has_numbers() ? slot_of(scope, decl) : none};
  if (!walks_body) return;

  FunctionFacts &facts = scope.facts().functions[scope.function];
  if (!is_other || !facts.defined) {
    facts.function.place = place;
    facts.function.kernel = decl->hasAttr<CUDAGlobalAttr>();
    facts.function.device = facts.function.kernel || decl->hasAttr<CUDADeviceAttr>();
    facts.function.last_line = scope.place(decl->getEndLoc()).line;
  }
  facts.defined = !facts.linked_in;
  if (decl->isMain()) add_start_probe(scope, decl);
  if (decl->isDefaulted() || wraps_math(scope, decl) || is_fields_guard(decl))
    return void(unit.passed_over.insert(decl));
  const FunctionTemplateDecl *primary = decl->getPrimaryTemplate();
  const auto has_numbers = [&](const FunctionDecl *each) { return unit.shapes.of_arguments(each).has_numbers(); };
  if (scope.is_template() && primary != nullptr && llvm::none_of(primary->specializations(), has_numbers))
    scope.text_use = TextUse::instantiations;
  if (scope.text_use == TextUse::formats) scope.type_parameter = number_parameter(decl);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(decl)) walk_member_initializers(scope, constructor);
  scope.facts().functions[scope.function].external = decl->isExternallyVisible();
  scope.tags = TagBranches(decl);
  note_messenger(scope);
  find_count_tables(scope);
  walk(scope, decl->getBody());
  offer_copies(scope, decl, in_list);
}

std::vector<const FunctionDecl *> call_operators(const CXXRecordDecl *type) {
  std::vector<const FunctionDecl *> operators;
  if (type == nullptr || !type->hasDefinition()) return operators;
  for (const NamedDecl *found : type->lookup(type->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto *generic = dyn_cast<FunctionTemplateDecl>(found))
      llvm::append_range(operators, generic->specializations());
    if (const auto *function = dyn_cast<FunctionDecl>(found)) operators.push_back(function);
  }
  std::erase_if(operators,
                [](const FunctionDecl *function) { return function->isTemplated() || !function->hasBody(); });
  return operators;
}

void walk_lambda(Scope &scope, const LambdaExpr *lambda) {
  for (const LambdaCapture &capture : lambda->captures()) {
    if (!lambda->isInitCapture(&capture)) {
      // A lambda may outlive what a const reference was bound to.
      if (capture.capturesVariable() && capture.getCaptureKind() == LCK_ByRef &&
          isa<ParmVarDecl>(capture.getCapturedVar()) && is_number(capture.getCapturedVar()->getType()) &&
          capture.getCapturedVar()->getType()->isReferenceType())
        scope.body().retained.push_back(slot_of(scope, capture.getCapturedVar()));
      scope.unit.followed.insert(capture.getLocation());
      continue;
    }
    scope.unit.declared.insert(capture.getCapturedVar());
    const auto *variable = cast<VarDecl>(capture.getCapturedVar());
    if (scope.shape(variable->getType()).has_numbers())
      scope.list(slot_of(scope, variable),
                 {.name = variable->getNameAsString(), .scope = scope.name, .buffer = !is_number(variable->getType())},
                 variable->getLocation());
    initialize(scope, variable->getType(), slot_of(scope, variable), variable->getInit(), Fit::exact);
  }
  const Setting<std::string> name(scope.name, scope.name + (scope.name.empty() ? "lambda" : "::lambda"));
  const Setting<TextUse> text_use(scope.text_use, lambda->isGenericLambda() ? TextUse::formats : scope.text_use);
  const Setting<TypeFrom> type_from(scope.type_from, TypeFrom::elements);
  const Setting<LoopExit> exit(scope.exit, LoopExit::stays);
  for (const FunctionDecl *function : call_operators(lambda->getLambdaClass())) {
    const Setting<const FunctionDecl *> current(scope.current, function);
    declare_signature(scope, function);
    if (const FunctionDecl *pattern = pattern_of(function);
        pattern != nullptr && scope.unit.shapes.asks_for_format(pattern))
      for (const SlotId slot : signature_slots(scope, function))
        scope.pin(slot, "its lambda tells float from double", function->getLocation());
    walk(scope, function->getBody());
  }
}

bool takes_only_numbers(const FunctionDecl *function) {
  return !isa<CXXMethodDecl>(function) && function->getTemplatedKind() == FunctionDecl::TK_NonTemplate &&
         !function->getReturnType()->isReferenceType() && is_number(function->getReturnType()) &&
         llvm::all_of(function->parameters(),
                      [](const ParmVarDecl *parameter) { return parameter->getType()->isArithmeticType(); });
}

} // namespace mixtune::analyze
