#include "passes/validate/identities.h"

#include "passes/llvm_versions.h"
#include "passes/validate/names.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace mixtune::validate {
namespace {

using namespace clang;

QualType object_type(QualType type) { return type->isPointerType() ? type->getPointeeType() : type; }

/// A library notes the type of each callback that it stores, and hardly any program asks for it.
bool is_callable(QualType type) {
  if (object_type(type)->isFunctionType() || type->isMemberPointerType()) return true;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  return !record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call)).empty() ||
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier &base) { return is_callable(base.getType()); });
}

bool is_state_of_instance(const VarDecl *variable) {
  return variable != nullptr && !variable->getType().isConstant(variable->getASTContext()) &&
         !variable->hasAttr<CUDASharedAttr>() &&
         (variable->isStaticLocal() || isTemplateInstantiation(variable->getTemplateSpecializationKind()));
}

} // namespace

void Identities::add_use(const Versions &versions, const Use &before, const Use &after, Position position) {
  if (const auto *downcast = dyn_cast_or_null<CastExpr>(after.expression)) {
    const CXXRecordDecl *target = object_type(after.type)->getAsCXXRecordDecl();
    if (target == nullptr || !versions.patched.is_own(target->getLocation())) return;
    const auto base_of = [](const CastExpr *cast) { return type_text(object_type(cast->getSubExpr()->getType())); };
    Channel &channel = channels_[{base_of(cast<CastExpr>(before.expression)), base_of(downcast)}];
    channel.effect = "change which objects a downcast finds";
    channel.sought.insert({{type_text(object_type(before.type)), type_text(object_type(after.type))}, position});
    return;
  }
  const bool is_typeid = isa_and_nonnull<CXXTypeidExpr>(after.expression);
  if (is_typeid && !versions.patched.is_own(after.location) && is_callable(after.type)) return;
  Channel &channel = channels_[{is_typeid ? "typeid" : "throw", ""}];
  channel.effect = is_typeid ? "change which types typeid finds equal" : "change what a handler catches";
  const Change change{type_text(before.type), type_text(after.type)};
  const bool is_handler = after.expression == nullptr;
  if (!is_handler) channel.offered.insert(change);
  if (is_handler || is_typeid) channel.sought.insert({change, position});
}

void Identities::offer_to_bases(const Change &object, const CXXRecordDecl *before, const CXXRecordDecl *after) {
  if (before == nullptr || after == nullptr || !before->hasDefinition() || !after->hasDefinition()) return;
  for (const auto &[first, second] : llvm::zip(before->bases(), after->bases())) {
    channels_[{type_text(first.getType()), type_text(second.getType())}].offered.insert(object);
    offer_to_bases(object, first.getType()->getAsCXXRecordDecl(), second.getType()->getAsCXXRecordDecl());
  }
}

void Identities::add_declaration(const Versions &versions, const ValueDecl *before, const ValueDecl *after,
                                 Position position) {
  if (isa<CXXConstructorDecl>(before) && isa<CXXConstructorDecl>(after)) {
    const CXXRecordDecl *first = cast<CXXConstructorDecl>(before)->getParent();
    const CXXRecordDecl *second = cast<CXXConstructorDecl>(after)->getParent();
    offer_to_bases({type_text(analyze::declared_type(first)), type_text(analyze::declared_type(second))}, first,
                   second);
  } else if (is_state_of_instance(dyn_cast<VarDecl>(after))) {
    Channel &channel = channels_[{"static " + after->getNameAsString(), ""}];
    channel.effect = "change which code shares the static variable '" + after->getNameAsString() + "'";
    const Change change{symbol_of(versions.original, before), symbol_of(versions.patched, after)};
    channel.offered.insert(change);
    channel.sought.insert({change, position});
  }
}

std::vector<Difference> Identities::differences() const {
  std::vector<Difference> found;
  for (const auto &[name, channel] : channels_) {
    for (const auto &[sought, position] : channel.sought) {
      const auto parts_from = [&sought = sought](const Change &offered) {
        return (offered.first == sought.first) != (offered.second == sought.second);
      };
      if (llvm::any_of(channel.offered, parts_from)) found.push_back({position, channel.effect});
    }
  }
  return found;
}

} // namespace mixtune::validate
