#include "passes/analyze/source/types.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/CharInfo.h>

namespace mixtune::analyze {

using namespace clang;

namespace {

/// Only these templates of Kokkos are known to work alike for every format.
const char *kokkos_problem(const ClassTemplateSpecializationDecl *type) {
  if (StringRef(declared_type(type).getCanonicalType().getAsString()).contains("ScratchMemorySpace"))
    return "it lies in a team's scratch memory, whose size is counted elsewhere";
  return llvm::is_contained(
             {"View",        "ViewTraits",    "DualView",     "DynRankView",  "OffsetView",     "AtomicDataElement",
              "ScatterView", "ScatterAccess", "ScatterValue", "Array",        "complex",        "pair",
              "Sum",         "Prod",          "Min",          "Max",          "MinMax",         "MinLoc",
              "MaxLoc",      "MinMaxLoc",     "MinMaxScalar", "ValLocScalar", "MinMaxLocScalar"},
             type->getName())
             ? nullptr
             : "its type is a library's template";
}

} // namespace

void Shape::merge(const Shape &other) {
  if (problem == nullptr) problem = other.problem;
  if (has_numbers() && other.has_numbers() && format != other.format) problem = "its type mixes float and double";
  format = std::max(format, other.format);
  complex |= other.complex;
  opaque = (opaque || other.opaque) && !has_numbers();
}

Shape Shapes::of(QualType type) {
  if (type.isNull()) return {};
  const Type *canonical = type.getCanonicalType().getTypePtr();
  if (const auto known = known_.find(canonical); known != known_.end()) return known->second;
  const Shape shape = compute(canonical);
  return known_[canonical] = shape;
}

Shape Shapes::compute(const Type *type) {
  if (type->isVoidPointerType()) return {.opaque = true};
  if (type->isBuiltinType()) return {.format = scalar_format(QualType(type, 0))};
  if (type->isAnyComplexType()) return {.format = scalar_format(QualType(type, 0)), .complex = true};
  if (type->isArrayType()) return of(cast<ArrayType>(type)->getElementType());
  if (const auto *member = dyn_cast<MemberPointerType>(type)) {
    Shape shape = of(member->getPointeeType());
    if (!member->isDependentType() && of(declared_type(member->getMostRecentCXXRecordDecl())).has_numbers())
      shape.merge({shape.format, false, "it points to a member of a template"});
    return shape;
  }
  if (!type->getPointeeType().isNull()) return of(type->getPointeeType());
  if (const auto *function = dyn_cast<FunctionType>(type)) {
    Shape shape = of(function->getReturnType());
    if (const auto *prototype = dyn_cast<FunctionProtoType>(function))
      for (const QualType parameter : prototype->param_types()) shape.merge(of(parameter));
    shape.opaque = false; // A callback's context is followed apart from its numbers.
    return shape;
  }
  const TagDecl *tag = type->getAsTagDecl();
  if (vector_spelling(QualType(type, 0)))
    return {.format = tag->getName().starts_with("double") ? Format::fp64 : Format::fp32};
  if (const std::optional<Twins> handle = tag == nullptr ? std::nullopt : text_.libraries().handle(plain_name(tag)))
    return {.format = handle->format};
  const bool closure = tag != nullptr && isa<CXXRecordDecl>(tag) && cast<CXXRecordDecl>(tag)->isLambda();
  return tag == nullptr || closure ? Shape{} : of_arguments(tag);
}

Shape Shapes::of_arguments(const Decl *decl) {
  Shape shape;
  if (const auto *type = dyn_cast<ClassTemplateSpecializationDecl>(decl)) {
    shape = of_arguments(type->getTemplateArgs().asArray());
    if (shape.has_numbers() && shape.problem == nullptr) shape.problem = template_problem(type);
  } else if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
    if (const TemplateArgumentList *arguments = function->getTemplateSpecializationArgs())
      shape = of_arguments(arguments->asArray());
  }
  // A friend that is defined in a class template belongs to its instantiation only lexically.
  const DeclContext *around =
      decl->getFriendObjectKind() != Decl::FOK_None ? decl->getLexicalDeclContext() : decl->getDeclContext();
  if (around->isRecord()) shape.merge(of_arguments(cast<Decl>(around)));
  return shape;
}

Shape Shapes::of_arguments(llvm::ArrayRef<TemplateArgument> arguments) {
  Shape shape;
  for (const TemplateArgument &argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) shape.merge(of(argument.getAsType()));
    if (argument.getKind() == TemplateArgument::Pack) shape.merge(of_arguments(argument.pack_elements()));
  }
  return shape;
}

bool Shapes::has_twin(const DeclContext *context) {
  const auto *type = dyn_cast<ClassTemplateSpecializationDecl>(context);
  if (type == nullptr || !type->isExplicitSpecialization() || !text_.is_project(type)) return false;
  const auto printed = [](const ClassTemplateSpecializationDecl *each) {
    return declared_type(each).getCanonicalType().getAsString();
  };
  return llvm::any_of(type->getSpecializedTemplate()->specializations(), [&](const auto *other) {
    return other->isExplicitSpecialization() && printed(other) != printed(type) &&
           replace_formats(printed(other), "") == replace_formats(printed(type), "");
  });
}

bool Shapes::asks_for_format(const Decl *pattern) const { return asking_.contains(pattern->getCanonicalDecl()); }

const char *Shapes::template_problem(const ClassTemplateSpecializationDecl *type) {
  const ClassTemplateDecl *primary = type->getSpecializedTemplate();
  if (text_.is_project(primary)) {
    for (const ClassTemplateSpecializationDecl *other : primary->specializations())
      if (other->isExplicitInstantiationOrSpecialization() && !has_twin(other) &&
          of_arguments(other->getTemplateArgs().asArray()).has_numbers())
        return "its template is specialised or instantiated by hand for one format";
    const CXXRecordDecl *pattern = type->getTemplateInstantiationPattern();
    if (asks_for_format(primary->getTemplatedDecl()) || (pattern != nullptr && asks_for_format(pattern)))
      return "its template tells float from double";
    const auto is_mutable_static = [](const Decl *member) {
      const auto *variable = dyn_cast<VarDecl>(member);
      return variable != nullptr && !variable->getType().isConstQualified();
    };
    return llvm::any_of(type->decls(), is_mutable_static) ? "its template has static variables for each format"
                                                          : nullptr;
  }
  const StringRef name = type->getName();
  if (!is_parametric(primary) || name == "simd") return "its type is a library's template";
  if (top_namespace(primary) == "Kokkos") return kokkos_problem(type);
  if (name == "variant") return "a variant tells its alternatives apart by their types";
  if (name.ends_with("_distribution")) return "a random distribution draws other numbers in another format";
  return name == "duration" ? "it holds a clock's value" : nullptr;
}

Format scalar_format(QualType type) {
  if (type.isNull()) return Format::follow;
  type = type.getNonReferenceType();
  if (const auto *complex = type->getAs<ComplexType>()) type = complex->getElementType();
  if (type->isSpecificBuiltinType(BuiltinType::Double)) return Format::fp64;
  return type->isSpecificBuiltinType(BuiltinType::Float) ? Format::fp32 : Format::follow;
}

bool is_named(QualType type, StringRef name) {
  while (const auto *alias = type->getAs<TypedefType>()) {
    if (alias->getDecl()->getName() == name) return true;
    type = alias->desugar();
  }
  return false;
}

bool is_count(QualType type) {
  if (type.isNull()) return false;
  type = type.getNonReferenceType();
  return (type->isIntegerType() && !type->isBooleanType() && !type->isEnumeralType()) || is_named(type, "MPI_Datatype");
}

bool is_parametric(const Decl *decl) {
  return llvm::is_contained({"std", "__gnu_cxx", "Eigen", "thrust", "cuda", "Kokkos"}, top_namespace(decl));
}

QualType element_type(QualType type) {
  if (!type->getPointeeType().isNull()) type = type->getPointeeType();
  return {type->getBaseElementTypeUnsafe(), 0};
}

std::optional<Spelling> vector_spelling(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  StringRef name = record == nullptr ? "" : plain_name(record);
  if ((!name.consume_front("double") && !name.consume_front("float")) || name.empty() || !isDigit(name.front()))
    return std::nullopt;
  // A macro declares some of them.
  const SourceManager &sources = record->getASTContext().getSourceManager();
  if (!sources.getFilename(sources.getExpansionLoc(record->getLocation())).ends_with("vector_types.h"))
    return std::nullopt;
  // double4_16a and double4_32a differ only in their alignment.
  return Spelling{"float" + name.take_front().str(), "double" + name.str()};
}

bool names_format(QualType type, StringRef keyword) {
  const std::string text = type.getCanonicalType().getAsString();
  return replace_formats(text, keyword == "float" ? "double" : "float") != text;
}

std::string replace_formats(StringRef type, StringRef name) {
  std::string text;
  while (!type.empty()) {
    const StringRef word = type.take_while([](char c) { return isAsciiIdentifierContinue(c); });
    const StringRef piece = word.empty() ? type.take_front() : word;
    StringRef lanes = piece;
    const bool format = (lanes.consume_front("double") || lanes.consume_front("float")) && lanes.size() <= 1 &&
                        llvm::all_of(lanes, isDigit);
    text += format ? (name + lanes).str() : piece.str();
    type = type.drop_front(piece.size());
  }
  return text;
}

StringRef plain_name(const NamedDecl *decl) { return decl->getIdentifier() != nullptr ? decl->getName() : ""; }

const clang::Expr *through_unused_type(const clang::CastExpr *cast) {
  const auto *inner = llvm::dyn_cast<clang::CStyleCastExpr>(cast->getSubExpr()->IgnoreParens());
  if (inner == nullptr || !cast->getType()->isVoidPointerType() || !inner->getType()->isPointerType() ||
      !inner->getType()->getPointeeType()->isVoidPointerType())
    return nullptr;
  const clang::QualType from = inner->getSubExpr()->getType()->getPointeeType();
  return !from.isNull() && (from->isVoidType() || from->isCharType()) ? inner->getSubExpr() : nullptr;
}

} // namespace mixtune::analyze
