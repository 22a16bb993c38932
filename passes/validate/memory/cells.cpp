#include "passes/llvm_versions.h"
#include "passes/validate/memory/walk.h"
#include "passes/validate/names.h"

#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>

namespace mixtune::validate {

bool FlowWalk::has_cell(clang::QualType type) {
  const clang::Type *element = type.getNonReferenceType()->getBaseElementTypeUnsafe();
  return element->isIntegralOrEnumerationType() || element->isPointerType() || element->isFunctionType();
}

/// A pointer to reals or to a struct says by its type how the memory changes, so what it points to is not followed.
bool FlowWalk::shares_target(clang::QualType type) {
  const clang::Type *element = type->getBaseElementTypeUnsafe();
  return element->isPointerType() && (element->isVoidPointerType() || has_cell(element->getPointeeType()));
}

const std::string &FlowWalk::symbol(Version &version, const clang::ValueDecl *decl) {
  const auto [known, is_new] = symbols_.try_emplace(decl);
  if (is_new) known->second = symbol_of(version, decl);
  return known->second;
}

/// One instance of a template can stand for two of the original's, and its sizes change for only one of them.
std::string FlowWalk::body_name(const clang::ValueDecl *before, const clang::ValueDecl *after) {
  return symbol(versions_.patched, after) + (is_instance(before) ? " was " + symbol(versions_.original, before) : "");
}

/// All objects of one type share a cell for each field, and the members of a union share one.
Cell FlowWalk::field_cell(const clang::RecordDecl *before, const clang::FieldDecl *field) {
  const clang::RecordDecl *record = field->getParent();
  if (!has_cell(field->getType()) && !record->isUnion()) return no_cell;
  if (!isa_and_nonnull<clang::ClassTemplateSpecializationDecl>(before)) before = nullptr;
  const auto [known, is_new] = fields_.try_emplace({before, field});
  if (!is_new) return known->second;
  const bool is_named = record->getIdentifier() != nullptr || record->getTypedefNameForAnonDecl() != nullptr;
  const Position position = is_named ? Position() : versions_.patched.nearest(record->getBeginLoc());
  return known->second = flows_.global(fmt::format("{}.{} at {}:{} was {}", type_text(analyze::declared_type(record)),
                                                   record->isUnion() ? "" : field->getNameAsString(), position.file,
                                                   position.offset,
                                                   before != nullptr ? type_text(analyze::declared_type(before)) : ""));
}

void FlowWalk::assign(Cell to, Cell from, clang::QualType type) {
  if (to == no_cell || from == no_cell) return;
  if (type->isReferenceType()) aliased_.insert(from);
  body_->link(type->isReferenceType() && from != unchanged_cell ? LinkKind::same : LinkKind::flow, to, from);
  if (shares_target(type)) body_->link(LinkKind::part, body_->part_of(from), to);
}

void FlowWalk::demand(DemandKind kind, clang::SourceLocation at, Cell first, Cell second, std::int64_t number) {
  if (first == no_cell || (first == unchanged_cell && second == no_cell)) return;
  body_->demands.push_back({kind, versions_.patched.nearest(at), first, second, number});
}

} // namespace mixtune::validate
