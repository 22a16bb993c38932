// What a type holds, as far as precision goes.
#pragma once

#include "passes/analyze/source/text.h"
#include "passes/llvm_versions.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>

namespace mixtune::analyze {

struct Shape {
  /// Of the numbers that it is, points at, takes or returns, or has as template arguments. A plain struct has none:
  /// its fields are variables of their own.
  Format format = Format::follow;
  bool opaque = false;           ///< It has void pointers and no numbers.
  const char *problem = nullptr; ///< Why its format cannot change.
  bool complex = false;          ///< Its numbers are C's complex ones, which have no 16-bit form.

  [[nodiscard]] bool has_numbers() const { return format != Format::follow; }
  [[nodiscard]] bool has_slot() const { return has_numbers() || opaque; }
  void merge(const Shape &other);
};

class Shapes {
public:
  explicit Shapes(SourceText &text) : text_(text) {}

  Shape of(clang::QualType type);

  /// Of the template arguments of a function or class, and of the classes around it.
  Shape of_arguments(const clang::Decl *decl);

  /// Whether this is a class template's specialisation that the project writes out for float and for double. Such
  /// traits work as a library's template does, and their text stays as it is.
  bool has_twin(const clang::DeclContext *context);

  /// Whether a template would behave otherwise for another format.
  [[nodiscard]] bool asks_for_format(const clang::Decl *pattern) const;
  /// False if that was known.
  bool note_asks_for_format(const clang::Decl *pattern) { return asking_.insert(pattern->getCanonicalDecl()).second; }

private:
  Shape compute(const clang::Type *type);
  Shape of_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments);
  const char *template_problem(const clang::ClassTemplateSpecializationDecl *type);

  SourceText &text_;
  llvm::DenseMap<const clang::Type *, Shape> known_;
  llvm::DenseSet<const clang::Decl *> asking_;
};

/// fp64 for double, fp32 for float, the same for their complex types in C, and `follow` for every other type.
/// References are looked through.
Format scalar_format(clang::QualType type);
inline bool is_number(clang::QualType type) { return scalar_format(type) != Format::follow; }

/// Whether a value of this type can carry a size in bytes: an integer or an MPI datatype.
bool is_count(clang::QualType type);

/// Whether the type is written with this typedef.
bool is_named(clang::QualType type, llvm::StringRef name);

/// Whether it comes from a library whose templates work alike for float and double.
bool is_parametric(const clang::Decl *decl);

/// The type that a pointer or reference leads to, or an array holds, less any array bounds.
clang::QualType element_type(clang::QualType type);

/// The names of a CUDA vector type such as double3; nothing for any other type.
std::optional<Spelling> vector_spelling(clang::QualType type);

/// Whether the text of a type, dependent or not, has the word `float` or `double`, as given.
bool names_format(clang::QualType type, llvm::StringRef keyword);

/// A printed type with `name` for each `double` and `float` in it.
std::string replace_formats(llvm::StringRef type, llvm::StringRef name);

/// For `(void *)(void **)bytes`, in which nothing is seen as a pointer: `bytes`. Null for any other cast.
const clang::Expr *through_unused_type(const clang::CastExpr *cast);

/// The declaration's name, or nothing for an operator or a constructor.
llvm::StringRef plain_name(const clang::NamedDecl *decl);

} // namespace mixtune::analyze
