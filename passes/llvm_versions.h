// All that differs between LLVM and Clang 19 to 22, for the analyzer and the plugin.
#pragma once

#include <llvm/Config/llvm-config.h>

#ifdef MIXTUNE_PLUGIN

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#else

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/TargetOptions.h>
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#include <clang/Frontend/Utils.h>
#endif

namespace mixtune::analyze {

#if LLVM_VERSION_MAJOR >= 21
inline clang::DiagnosticOptions &default_diagnostic_options() {
  static clang::DiagnosticOptions defaults;
  return defaults;
}
inline clang::TargetOptions &for_target_info(const std::shared_ptr<clang::TargetOptions> &target) { return *target; }
#else
/// Whatever is given them owns them.
inline clang::DiagnosticOptions *default_diagnostic_options() { return new clang::DiagnosticOptions; }
inline auto for_target_info(std::shared_ptr<clang::TargetOptions> target) { return target; }
#endif

/// `std::vector<double>` is the qualifier `std::` and the name `vector<double>`. From Clang 22 on, the name's own range
/// takes in the qualifier.
struct TypeName {
  clang::NestedNameSpecifierLoc qualifier;
  clang::TypeLoc name;
};

#if LLVM_VERSION_MAJOR >= 22
namespace options = clang::options;
using clang::getDriverOptTable;

inline std::optional<TypeName> as_type_name(clang::TypeLoc type) {
  using namespace clang;
  if (!type.getAs<TypedefTypeLoc>() && !type.getAs<UsingTypeLoc>() && !type.getAs<TagTypeLoc>() &&
      !type.getAs<TemplateSpecializationTypeLoc>() && !type.getAs<DeducedTemplateSpecializationTypeLoc>())
    return std::nullopt;
  return TypeName{type.getPrefix(), type};
}

/// The name is null unless the qualifier ends with a type.
inline TypeName last_type_in(clang::NestedNameSpecifierLoc qualifier) {
  const clang::TypeLoc last = qualifier ? qualifier.getAsTypeLoc() : clang::TypeLoc();
  return last ? TypeName{last.getPrefix(), last} : TypeName{};
}

inline clang::SourceLocation identifier_of(clang::TypeLoc name) {
  const auto specialization = name.getAs<clang::TemplateSpecializationTypeLoc>();
  return specialization ? specialization.getTemplateNameLoc() : name.getEndLoc();
}

/// The statement that gives `({ ... })` its value.
inline const clang::Stmt *result_of(const clang::CompoundStmt *block) { return block->body_back(); }

/// Whether this is the error for a deduction guide that is only __host__ or only __device__.
inline bool refuses_one_sided_guide(unsigned id) { return id == clang::diag::err_deduction_guide_target_attr; }
#else
namespace options = clang::driver::options;
using clang::driver::getDriverOptTable;

inline std::optional<TypeName> as_type_name(clang::TypeLoc type) {
  const auto elaborated = type.getAs<clang::ElaboratedTypeLoc>();
  if (!elaborated) return std::nullopt;
  return TypeName{elaborated.getQualifierLoc(), elaborated.getNamedTypeLoc()};
}

inline TypeName last_type_in(clang::NestedNameSpecifierLoc qualifier) {
  if (!qualifier || qualifier.getNestedNameSpecifier()->getAsType() == nullptr) return {};
  return {qualifier.getPrefix(), qualifier.getTypeLoc()};
}

inline clang::SourceLocation identifier_of(clang::TypeLoc name) { return name.getBeginLoc(); }

inline const clang::Stmt *result_of(const clang::CompoundStmt *block) { return block->getStmtExprResult(); }

inline bool refuses_one_sided_guide(unsigned /*id*/) { return false; }
#endif

/// What an OpenMP clause lists.
template <class Clause> auto items_of(const Clause *clause) {
  return llvm::make_range(clause->varlist_begin(), clause->varlist_end());
}

/// Only this overload is in every version.
inline clang::QualType declared_type(const clang::TypeDecl *decl) {
  return decl->getASTContext().getTypeDeclType(decl);
}

} // namespace mixtune::analyze

#endif
