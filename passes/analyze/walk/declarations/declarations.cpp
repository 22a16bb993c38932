#include "passes/analyze/walk/declarations/declarations.h"

#include "passes/analyze/walk/arithmetic/frames.h"
#include "passes/analyze/walk/configurations/names.h"
#include "passes/analyze/walk/configurations/versions.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/initializers.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cuda/cuda.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/records.h"

#include <clang/AST/Attr.h>
#include <clang/Index/USRGeneration.h>
#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The function whose instances each have their own copy of a declaration. A lambda is part of the function around it.
const FunctionDecl *owner_of(const ValueDecl *decl) {
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (isa<FieldDecl>(decl) || (variable != nullptr && variable->hasGlobalStorage())) return nullptr;
  for (const DeclContext *context = isa<FunctionDecl>(decl) ? cast<FunctionDecl>(decl) : decl->getDeclContext();
       context != nullptr; context = context->getParent())
    if (const auto *function = dyn_cast<FunctionDecl>(context); function != nullptr && !is_lambda(function))
      return function;
  return nullptr;
}

/// Nothing for what only one walk ever sees.
std::optional<shared::Declared> slot_key(TranslationUnit &unit, const ValueDecl *decl, SlotKind kind) {
  const auto *parameter = dyn_cast<ParmVarDecl>(decl);
  if (parameter != nullptr || isa<FunctionDecl>(decl)) {
    const auto *function =
        parameter == nullptr ? cast<FunctionDecl>(decl) : dyn_cast<FunctionDecl>(parameter->getDeclContext());
    if (function == nullptr || is_lambda(function)) return std::nullopt;
    // Clang numbers the parameters of an old-style definition in the order in which their types are declared.
    const auto position = static_cast<int>(llvm::find(function->parameters(), parameter) - function->param_begin());
    return shared::Declared{key_of(unit, function), parameter == nullptr ? shared::Declared::result : position, kind};
  }
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (variable != nullptr && variable->isLocalVarDecl() && !variable->hasExternalStorage()) return std::nullopt;
  return shared::Declared{key_of(unit, decl), 0, kind};
}

SlotId make_slot(Scope &scope, const ValueDecl *decl) {
  const auto *function = dyn_cast<FunctionDecl>(decl);
  const QualType type = function != nullptr ? function->getReturnType() : decl->getType();
  const Shape shape = is_byte_cursor(decl) ? Shape{.opaque = true} : scope.shape(type);
  if (!shape.has_slot() && !is_count(type)) return none;
  const SlotKind kind = shape.has_numbers() ? SlotKind::number : shape.opaque ? SlotKind::opaque : SlotKind::count;
  const std::optional<shared::Declared> key = slot_key(scope.unit, decl, kind);
  if (key && scope.unit.index.slots.contains(*key)) return scope.unit.index.slots[*key];

  const FunctionDecl *owner = owner_of(decl);
  const Scope home(scope.unit, owner == nullptr ? none : function_id(scope.unit, owner));
  const shared::Written text{isa<FieldDecl>(decl) ? BodyId() : scope.function, scope.place(decl->getLocation()),
                             plain_name(decl).str(), shape.format};
  const bool is_found_by_text = scope.unit.index.compares_versions && kind == SlotKind::number &&
                                text.place.file != none && (!key || isa<FieldDecl>(decl));
  if (is_found_by_text && !scope.unit.index.configuration.empty() && scope.unit.index.slots.contains(text))
    return scope.unit.index.slots[text];
  const SlotId slot = home.add_slot(kind, shape.format, home.function);
  if (key) scope.unit.index.slots[*key] = slot;
  if (is_found_by_text) scope.unit.index.slots.try_emplace(text, slot);
  scope.facts().slots[slot].indirect = !type->getPointeeType().isNull() && element_type(type)->isPointerType();
  if (shape.problem != nullptr) home.pin(slot, shape.problem, decl->getLocation());
  if (shape.complex) home.body().unpacked.push_back(slot);
  if (kind == SlotKind::number && may_start_at_zero(decl, type)) note_zeroed(home, slot);
  if (!scope.unit.text.is_project(decl) && !decl->isImplicit())
    home.pin(slot, fmt::format("it shares storage with '{}', which a library declares", decl->getNameAsString()), {});
  if (scope.unit.shapes.has_twin(decl->getDeclContext()))
    home.pin(slot, "its class is written out for each format", decl->getLocation());
  return slot;
}

/// The text from the start of a declaration to the end of its specifiers, if it can be repeated for each declarator.
std::optional<Range> repeatable_specifiers(Scope &scope, const DeclaratorDecl *decl, const Spelled &spelled) {
  if (!spelled.is_simple() || decl->hasAttrs()) return std::nullopt;
  TypeLoc type = decl->getTypeSourceInfo()->getTypeLoc();
  while (type.getNextTypeLoc()) type = type.getNextTypeLoc();
  std::optional<Located> text = scope.unit.text.range({decl->getBeginLoc(), type.getEndLoc()});
  if (!text || !text->is_plain()) return std::nullopt;
  // A macro before it, which is empty here, may be `extern` in another source.
  const SourceManager &sources = scope.unit.ast.getSourceManager();
  const StringRef before =
      sources.getBufferData(sources.getFileID(text->start)).take_front(text->range.begin).rtrim(" \t");
  if (!before.empty() && isAsciiIdentifierContinue(before.back())) return std::nullopt;
  for (std::optional<Located> next = scope.unit.text.next_token(type.getEndLoc());
       next &&
       llvm::is_contained({"const", "volatile", "static", "extern", "constexpr", "register", "complex", "_Complex"},
                          StringRef(next->text));
       next = scope.unit.text.next_token(next->start))
    text->range.end = next->range.end;
  // The word that makes it complex may hide in a macro after the type's name.
  const StringRef words(sources.getCharacterData(text->start), text->range.end - text->range.begin);
  if (type.getAs<ComplexTypeLoc>() && !words.contains("omplex")) return std::nullopt;
  const bool complete =
      llvm::all_of(spelled.leaves, [&](const Leaf &leaf) { return text->range.contains(leaf.range); });
  return complete ? std::optional(text->range) : std::nullopt;
}

/// From the comma after `previous` to the start of the next declarator.
std::optional<Range> gap_after(Scope &scope, const DeclaratorDecl *previous) {
  std::optional<Located> comma = scope.unit.text.next_token(previous->getEndLoc());
  while (comma && comma->text == ")") comma = scope.unit.text.next_token(comma->start);
  const std::optional<Located> next =
      comma && comma->text == "," ? scope.unit.text.next_token(comma->start) : std::nullopt;
  if (!comma || !next || next->text == "#") return std::nullopt;
  return Range{comma->range.file, comma->range.begin, next->range.begin};
}

void list_variable(Scope &scope, const DeclaratorDecl *decl, SlotId slot) {
  const auto *variable = dyn_cast<VarDecl>(decl);
  const bool defines = variable == nullptr || variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly;
  if (decl->isImplicit() || (!defines && scope.facts().slots[slot].variable != none)) return;
  Variable entry{.name = decl->getNameAsString(), .buffer = !is_number(decl->getType())};
  if (variable != nullptr && variable->isLocalVarDecl() && !variable->hasExternalStorage()) {
    entry.scope = scope.name;
  } else {
    entry.kind = variable == nullptr ? VariableKind::field : VariableKind::global;
    entry.scope = scope_name(decl->getDeclContext());
  }
  scope.list(slot, std::move(entry), decl->getLocation());
}

} // namespace

std::string scope_name(const DeclContext *context) {
  std::string name;
  for (; context != nullptr; context = context->getParent()) {
    const auto *named = dyn_cast<NamedDecl>(context);
    if (const auto *tag = dyn_cast<TagDecl>(context); tag != nullptr && tag->getTypedefNameForAnonDecl() != nullptr)
      named = tag->getTypedefNameForAnonDecl();
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(context)) named = cast<CXXMethodDecl>(context)->getParent();
    if (named == nullptr || named->getDeclName().isEmpty()) continue;
    name.insert(0, named->getNameAsString() + (name.empty() ? "" : "::"));
  }
  return name;
}

std::string key_of(TranslationUnit &unit, const NamedDecl *decl) {
  llvm::SmallString<128> usr;
  index::generateUSRForDecl(decl, usr);
  // Two files may define different structs under one name.
  if (const auto *field = dyn_cast<FieldDecl>(decl)) usr += field_names(field->getParent());
  // The USR of a static names its file but not the folder.
  const bool internal =
      isa<FunctionDecl, VarDecl>(decl) ? !decl->isExternallyVisible() : decl->isInAnonymousNamespace();
  return internal ? fmt::format("{} {}", usr.c_str(), unit.text.place(decl->getCanonicalDecl()->getLocation()).file)
                  : usr.c_str();
}

SlotId slot_of(Scope &scope, const ValueDecl *decl) {
  if (const auto latest = scope.assigned.find(decl); latest != scope.assigned.end()) return latest->second;
  if (!scope.unit.slots.contains(decl)) {
    const SlotId made = make_slot(scope, decl);
    scope.unit.slots[decl] = made;
  }
  return scope.unit.slots[decl];
}

SlotId use_slot(Scope &scope, const ValueDecl *decl) {
  const SlotId slot = slot_of(scope, decl);
  if (slot != none && scope.facts().slots[slot].owner != scope.function) scope.facts().slots[slot].leaked = true;
  return slot;
}

SlotId field_slot(Scope &scope, const FieldDecl *field, SlotId object) {
  if (object == none || !scope.shape(field->getType()).has_slot()) return slot_of(scope, field);
  if (!scope.unit.text.is_project(field) || scope.unit.shapes.has_twin(field->getParent())) return object;
  Scope outside(scope.unit, none);
  const Spelled spelled = spell(outside, field->getTypeSourceInfo());
  if (!spelled.self && !scope.shape(field->getType()).opaque) return slot_of(scope, field);
  if (!spelled.leaves.empty())
    scope.pin(object, "a field mixes a template parameter with a fixed format", field->getLocation());
  if (!spelled.self && scope.kind(object) != SlotKind::opaque) return slot_of(scope, field);
  // An address is not followed through an object of a template.
  if (field->getType()->isPointerType()) scope.note_address(object, AddressUse::stepped);
  return object;
}

SlotId base_slot(Scope &scope, const CXXBaseSpecifier &base, SlotId object) {
  const Shape shape = scope.shape(base.getType());
  if (!shape.has_numbers()) return shape.opaque ? object : none;
  if (object != none && !scope.unit.text.is_project(base.getBeginLoc())) return object;
  Scope outside(scope.unit, none);
  const Spelled spelled = spell(outside, base.getTypeSourceInfo());
  if (spelled.self && object != none) return object;
  const Place place = scope.place(base.getBeginLoc());
  const shared::BaseClass key{place, shape.format};
  const bool is_new = !scope.unit.index.slots.contains(key);
  const SlotId slot = outside.shared_slot(key, SlotKind::number, shape.format);
  if (is_new) {
    bind(outside, spelled, slot, base.getBeginLoc());
    if (shape.problem != nullptr) outside.pin(slot, shape.problem, base.getBeginLoc());
    outside.list(slot,
                 {.name = base.getType()->getAsTagDecl()->getName().str(), .kind = VariableKind::field, .buffer = true},
                 base.getBeginLoc());
  }
  return slot;
}

void apply_marks(Scope &scope, const Decl *decl, SlotId slot) {
  for (const auto *mark : decl->specific_attrs<AnnotateAttr>())
    if (mark->getAnnotation() == "mixtune_keep")
      scope.pin(slot, "it is marked MIXTUNE_KEEP", decl->getLocation(), "remove the mark");
  if (decl->hasAttr<AlignValueAttr>() || decl->hasAttr<AssumeAlignedAttr>())
    scope.note_address(slot, AddressUse::promised);
  if (const auto *cleanup = decl->getAttr<CleanupAttr>()) {
    constexpr const char *reason = "a cleanup attribute passes its address";
    scope.pin(slot, reason, decl->getLocation());
    for (const ParmVarDecl *parameter : cleanup->getFunctionDecl()->parameters())
      if (scope.shape(parameter->getType()).has_numbers())
        scope.pin(use_slot(scope, parameter), reason, decl->getLocation());
  }
}

void declare(Scope &scope, const DeclaratorDecl *decl, Declarator &previous, bool may_split) {
  scope.unit.declared.insert(decl);
  note_variable_name(scope, decl);
  if (!scope.shape(decl->getType()).has_numbers()) return;
  const Setting<SourceLocation> here(scope.here, decl->getLocation());
  const SlotId slot = slot_of(scope, decl);
  const Spelled spelled = spell(scope, decl->getTypeSourceInfo());
  const bool continues = previous.decl != nullptr && previous.decl->getBeginLoc() == decl->getBeginLoc() &&
                         previous.decl->getLocation() != decl->getLocation() && !decl->isImplicit() &&
                         previous.decl->getDeclContext() == decl->getDeclContext();
  const std::optional<Range> specifiers =
      may_split && !scope.is_template() ? repeatable_specifiers(scope, decl, spelled) : std::nullopt;
  const std::optional<Range> gap =
      continues && specifiers && previous.specifiers ? gap_after(scope, previous.decl) : std::nullopt;
  if (gap && specifiers) {
    note_packed(scope, spelled, slot);
    scope.add_site({.range = *gap,
                    .subject = slot,
                    .other = previous.slot,
                    .original = scope.shape(decl->getType()).format,
                    .form = site::Comma{*specifiers}});
  } else {
    bind(scope, spelled, slot, decl->getLocation());
    if (continues) scope.tie(slot, previous.slot, TieReason::shared_text);
  }
  previous = {decl, slot, specifiers};
  apply_marks(scope, decl, slot);
  if (!spelled.self) list_variable(scope, decl, slot);
}

void walk_outside(TranslationUnit &unit, const DeclaratorDecl *decl, Declarator &previous) {
  Scope scope(unit, none);
  scope.name = scope_name(decl->getDeclContext());
  const auto *variable = dyn_cast<VarDecl>(decl);
  const auto *record = dyn_cast<CXXRecordDecl>(decl->getDeclContext());
  if (record != nullptr && record->isLambda()) return;
  if ((record != nullptr && record->getTemplateInstantiationPattern() != nullptr) ||
      isa<VarTemplateSpecializationDecl>(decl))
    scope.text_use = TextUse::formats;
  scope.here = decl->getLocation();
  const bool defines = variable != nullptr &&
                       (variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly || variable->hasInit());
  const std::string key = key_of(unit, decl);
  const Place place = scope.place(decl->getLocation());
  const bool is_new = is_new_version(unit, decl, key, unit.index.first_time(Walked::declaration, place, key));
  // One line of a header may declare a variable in most sources, and define it in one.
  const bool first_defines = defines && unit.index.first_time(Walked::body, place, key);
  // A member whose type is a template parameter has the format of each object that it is used through.
  if ((!is_new && !first_defines) || (scope.is_template() && spell(scope, decl->getTypeSourceInfo()).self)) {
    unit.passed_over.insert(decl);
    return;
  }

  if (is_new)
    declare(scope, decl, previous, true);
  else
    unit.declared.insert(decl);
  const SlotId slot = slot_of(scope, decl);
  if (variable != nullptr) {
    note_symbol(scope, variable, defines || declare_shared_memory(scope, variable, slot));
    return initialize_variable(scope, variable, false);
  }
  const auto *field = cast<FieldDecl>(decl);
  note_scalar_field(scope, field, field->getParent());
  if (const Expr *init = field->getInClassInitializer()) initialize(scope, field->getType(), slot, init, Fit::converts);
}

} // namespace mixtune::analyze
