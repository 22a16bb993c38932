#include "passes/validate/names.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace mixtune::validate {
namespace {

using namespace clang;

std::string arguments_text(llvm::ArrayRef<TemplateArgument> arguments) {
  std::string text = "<";
  for (const TemplateArgument &argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) text += type_text(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Integral) text += llvm::toString(argument.getAsIntegral(), 10);
    if (argument.getKind() == TemplateArgument::Pack) text += arguments_text(argument.getPackAsArray());
    text += ',';
  }
  return text + ">";
}

/// The name, after those of the namespaces, classes and functions around it.
std::string path_of(const NamedDecl *decl) {
  std::string text;
  for (const DeclContext *outer = decl->getDeclContext(); outer != nullptr && text.empty(); outer = outer->getParent())
    if (const auto *named = dyn_cast<NamedDecl>(outer)) text = path_of(named) + "::";
  const auto *tag = dyn_cast<TagDecl>(decl);
  const NamedDecl *alias = tag != nullptr ? tag->getTypedefNameForAnonDecl() : nullptr;
  if (isa<FunctionDecl>(decl) || decl->getIdentifier() != nullptr || alias != nullptr)
    text += (alias != nullptr ? alias : decl)->getNameAsString();
  if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(decl))
    text += arguments_text(record->getTemplateArgs().asArray());
  if (const auto *variable = dyn_cast<VarTemplateSpecializationDecl>(decl))
    text += arguments_text(variable->getTemplateArgs().asArray());
  return text;
}

std::string function_text(const FunctionType *function) {
  std::string text = type_text(function->getReturnType()) + "(";
  const auto *prototype = dyn_cast<FunctionProtoType>(function);
  if (prototype == nullptr) return text + ")";
  for (const QualType parameter : prototype->param_types()) text += type_text(parameter) + ",";
  return text + (prototype->isConst() ? ") const" : ")");
}

} // namespace

std::string type_text(QualType type) {
  const Type *plain = type.getCanonicalType().getTypePtr();
  if (const auto *array = dyn_cast<ArrayType>(plain)) return type_text(array->getElementType()) + "[]";
  if (const auto *function = dyn_cast<FunctionType>(plain)) return function_text(function);
  if (const TagDecl *tag = plain->getAsTagDecl()) return path_of(tag);
  if (const QualType target = plain->getPointeeType(); !target.isNull())
    return type_text(target) + (plain->isReferenceType() ? " &" : " *");
  return QualType(plain, 0).getAsString();
}

std::string symbol_of(Version &version, const ValueDecl *decl) {
  const auto *function = dyn_cast<FunctionDecl>(decl);
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (const auto *alias = decl->getAttr<AliasAttr>()) return alias->getAliasee().str();
  if (const auto *label = decl->getAttr<AsmLabelAttr>()) return label->getLabel().str();
  if ((function != nullptr && function->isExternC()) || (variable != nullptr && variable->isExternC()))
    return decl->getNameAsString();
  std::string text = path_of(decl);
  if (function != nullptr) {
    if (const TemplateArgumentList *arguments = function->getTemplateSpecializationArgs())
      text += arguments_text(arguments->asArray());
    text += " " + type_text(function->getType());
  }
  const auto *owner = dyn_cast_or_null<FunctionDecl>(decl->getParentFunctionOrMethod());
  if (owner == nullptr && decl->isExternallyVisible()) return text;
  const Position position = version.nearest(decl->getCanonicalDecl()->getLocation());
  return fmt::format("{} at {}:{} in {}", text, position.file, position.offset,
                     owner != nullptr ? symbol_of(version, owner) : "");
}

bool is_instance(const ValueDecl *decl) {
  const auto *function = dyn_cast_or_null<FunctionDecl>(decl);
  return function != nullptr && function->isTemplateInstantiation();
}

} // namespace mixtune::validate
