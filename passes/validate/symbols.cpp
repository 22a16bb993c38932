#include "passes/validate/symbols.h"

#include "passes/validate/names.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <fmt/format.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace mixtune::validate {
namespace {

using namespace clang;

/// Hashes the numbers in each struct of the project that a declaration leads to.
class FieldHash {
public:
  explicit FieldHash(Version &version) : version_(version) {}

  std::size_t of(const ValueDecl *decl) && {
    add(decl->getType());
    if (const auto *method = dyn_cast<CXXMethodDecl>(decl); method != nullptr && method->isInstance())
      add(method->getParent());
    return hash_;
  }

private:
  void add(QualType type) {
    const Type *inner = type->getBaseElementTypeUnsafe();
    if (const auto *function = inner->getAs<FunctionProtoType>()) {
      add(function->getReturnType());
      for (const QualType parameter : function->param_types()) add(parameter);
    } else if (const QualType target = inner->getPointeeType(); !target.isNull()) {
      add(target);
    } else if (const auto *builtin = inner->getAs<BuiltinType>()) {
      hash_ = llvm::hash_combine(hash_, builtin->getKind());
    } else if (const auto *complex = inner->getAs<ComplexType>()) {
      add(complex->getElementType());
    } else if (const RecordDecl *record = inner->getAsRecordDecl()) {
      add(record);
    }
  }

  void add(const RecordDecl *declared) {
    const RecordDecl *record = declared->getDefinition();
    if (record == nullptr || !version_.is_own(record->getLocation()) || !seen_.insert(record).second) return;
    for (const FieldDecl *field : record->fields()) add(field->getType());
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
      for (const CXXBaseSpecifier &base : derived->bases()) add(base.getType());
  }

  Version &version_;
  llvm::SmallPtrSet<const RecordDecl *, 8> seen_;
  std::size_t hash_ = 0;
};

bool is_linked(const ValueDecl *decl) {
  if (!decl->isExternallyVisible() && !decl->hasAttr<AliasAttr>()) return false;
  if (const auto *function = dyn_cast<FunctionDecl>(decl))
    return !function->isTemplateInstantiation() && !function->isImplicit() && !function->isPureVirtual();
  // A kernel's launch defines its shared memory.
  const auto *variable = dyn_cast<VarDecl>(decl);
  return variable != nullptr && !variable->isStaticLocal() && !variable->hasAttr<CUDASharedAttr>() &&
         !isTemplateInstantiation(variable->getTemplateSpecializationKind());
}

bool is_defined(const ValueDecl *decl) {
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) return function->isDefined() || function->isDefaulted();
  const auto *variable = cast<VarDecl>(decl);
  return variable->hasDefinition() != VarDecl::DeclarationOnly || variable->getAnyInitializer() != nullptr;
}

} // namespace

void Symbols::add(const Versions &versions, const ValueDecl *before, const ValueDecl *after) {
  if (!is_linked(before) || !is_linked(after) || (!is_defined(after) && !after->isUsed())) return;
  // A call may have gone from one overload to its twin.
  if (versions.patched.origin(after->getLocation()) != versions.original.origin(before->getLocation()) &&
      versions.patched.origin(after->getCanonicalDecl()->getLocation()) !=
          versions.original.origin(before->getCanonicalDecl()->getLocation()))
    return;
  const auto form_of = [](Version &version, const ValueDecl *decl) {
    return Form{symbol_of(version, decl), type_text(decl->getType()), FieldHash(version).of(decl)};
  };
  Declared declared{form_of(versions.original, before), form_of(versions.patched, after),
                    versions.patched.nearest(after->getLocation()), after->getNameAsString()};
  if (is_defined(before)) defined_before_.insert(declared.before.symbol);
  if (is_defined(after)) defined_after_.insert(declared.after.symbol);
  declared_[declared.after.symbol].insert(declared);
}

bool Symbols::agree(const Declared &one, const Declared &other) {
  // Declarations that differed, as one without a prototype does, work only by the layout that they have.
  if (one.before.type != other.before.type)
    return one.before.type == one.after.type && other.before.type == other.after.type;
  // A struct may be incomplete in one source.
  return one.after.type == other.after.type &&
         (one.before.fields != other.before.fields || one.after.fields == other.after.fields);
}

std::vector<Difference> Symbols::differences() const {
  std::vector<Difference> found;
  for (const auto &[symbol, declarations] : declared_) {
    for (const Declared &one : declarations) {
      if (!defined_after_.contains(symbol) && defined_before_.contains(one.before.symbol))
        found.push_back({one.position, fmt::format("leave '{}' without its definition", one.name)});
      else if (is_whole_ && !defined_after_.contains(symbol) && one.before != one.after)
        found.push_back({one.position, fmt::format("change the type of '{}', which is defined elsewhere", one.name)});
      else if (!llvm::all_of(declarations, [&](const Declared &other) { return agree(one, other); }))
        found.push_back({one.position, fmt::format("make the declarations of '{}' disagree", one.name)});
    }
  }
  return found;
}

} // namespace mixtune::validate
