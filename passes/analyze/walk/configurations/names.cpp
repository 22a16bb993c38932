#include "passes/analyze/walk/configurations/names.h"

#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/memory/records.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// A container counts as one level.
int levels_of(QualType type) {
  type = type.getNonReferenceType();
  if (type->isPointerType()) return 1 + levels_of(type->getPointeeType());
  if (const ArrayType *array = type->getAsArrayTypeUnsafe()) return 1 + levels_of(array->getElementType());
  const auto *container = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (container == nullptr) return type->isArithmeticType() ? 0 : 1;
  for (const TemplateArgument &argument : container->getTemplateArgs().asArray())
    if (argument.getKind() == TemplateArgument::Type) return 1 + levels_of(argument.getAsType());
  return 1;
}

/// The struct that the type leads to, if it holds numbers by value.
RecordId record_with_numbers(Scope &scope, QualType type) {
  type = element_type(type.getNonReferenceType());
  const RecordDecl *decl = defined_record(type);
  if (decl == nullptr || !scope.unit.text.is_project(decl)) return none;
  const RecordId record = record_id(scope, type);
  return scope.facts().records[record].fields.empty() ? none : record;
}

void add_name(Scope &scope, const NamedDecl *decl, Named named) {
  named.place = scope.place(decl->getLocation());
  named.built = scope.unit.index.configuration.empty();
  if (plain_name(decl).empty() || named.place.file == none) return;
  std::vector<Named> &known =
      scope.unit.index.names[{plain_name(decl).str(), named.kind == NameKind::local ? named.place.file : FileId()}];
  known.push_back(std::move(named));
}

} // namespace

void note_variable_name(Scope &scope, const ValueDecl *decl) {
  if (!scope.unit.index.compares_versions || decl->isImplicit()) return;
  Named named{.levels = levels_of(decl->getType())};
  if (scope.shape(decl->getType()).has_numbers())
    named.slot = slot_of(scope, decl);
  else
    named.record = record_with_numbers(scope, decl->getType());
  if (named.slot == none && named.record == none) return;
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (variable != nullptr && variable->isLocalVarDeclOrParm() && scope.current != nullptr) {
    named.first_line = scope.place(scope.current->getBeginLoc()).line;
    named.last_line = scope.place(scope.current->getEndLoc()).line;
  } else {
    named.kind = variable == nullptr ? NameKind::field : NameKind::global;
    named.scope = scope_name(decl->getDeclContext());
    named.in_class = variable == nullptr && scope.language() == Language::cplusplus;
  }
  add_name(scope, decl, std::move(named));
}

void note_function_name(Scope &scope, const FunctionDecl *decl) {
  if (!scope.unit.index.compares_versions) return;
  Named named{.kind = NameKind::function};
  const auto add = [&](const ValueDecl *part, QualType type) {
    if (!scope.shape(type).has_numbers()) return;
    const bool is_shared = type->isReferenceType() && !type.getNonReferenceType().isConstQualified();
    named.by_reference |= is_number(type) && is_shared && part != decl;
    (is_number(type) && (!is_shared || part == decl) ? named.values : named.buffers).push_back(slot_of(scope, part));
  };
  add(decl, decl->getReturnType());
  for (const ParmVarDecl *parameter : decl->parameters()) add(parameter, parameter->getType());
  // A template follows whatever it is given.
  if (scope.is_template()) named.buffers.clear();
  if (!named.values.empty() || !named.buffers.empty()) add_name(scope, decl, std::move(named));
}

void note_type_name(TranslationUnit &unit, const TypeDecl *decl) {
  if (!unit.index.compares_versions || !isa<TypedefNameDecl, RecordDecl>(decl)) return;
  Scope scope(unit, none);
  const QualType type = declared_type(decl);
  if (type->isPointerType() || defined_record(element_type(type)) == nullptr ||
      !unit.index.first_time(Walked::version, scope.place(decl->getLocation()), "type"))
    return;
  if (const RecordId record = record_with_numbers(scope, type); record != none)
    add_name(scope, decl, {.kind = NameKind::type, .record = record});
}

} // namespace mixtune::analyze
