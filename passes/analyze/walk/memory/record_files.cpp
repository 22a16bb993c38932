#include "passes/analyze/walk/memory/record_files.h"

#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/memory/records.h"

#include <clang/AST/RecordLayout.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Whether the same fields in a plain struct have the same layout, and code outside it can copy them.
bool has_plain_layout(const RecordDecl *record) {
  const auto *type = dyn_cast<CXXRecordDecl>(record);
  if (record->isUnion() || record->hasAttrs() || record->hasFlexibleArrayMember() || record->field_empty() ||
      (type != nullptr && (type->getNumBases() > 0 || !type->isStandardLayout() || !type->isTriviallyCopyable() ||
                           isa<ClassTemplateSpecializationDecl>(type))))
    return false;
  return llvm::none_of(record->fields(), [&](const FieldDecl *field) {
    const ASTContext &ast = record->getASTContext();
    const QualType element = ast.getBaseElementType(field->getType());
    return field->isBitField() || field->hasAttrs() || field->getName().empty() || element.isConstQualified() ||
           element.isVolatileQualified() || (field->getAccess() != AS_public && field->getAccess() != AS_none) ||
           ast.getTypeAlign(element) != ast.getTypeAlign(element.getCanonicalType());
  });
}

/// A bound that has a name may differ in another build, which the twin would not follow.
bool has_literal_bounds(const FieldDecl *field) {
  TypeLoc type = field->getTypeSourceInfo()->getTypeLoc();
  for (; type.getAs<ArrayTypeLoc>(); type = type.getNextTypeLoc()) {
    const Expr *bound = type.castAs<ArrayTypeLoc>().getSizeExpr();
    if (bound == nullptr || !isa<IntegerLiteral>(bound->IgnoreParenImpCasts()) || bound->getExprLoc().isMacroID())
      return false;
  }
  return !type.getType()->isArrayType();
}

FieldCount field_count(const RecordDecl *record) {
  const auto *type = dyn_cast<CXXRecordDecl>(record);
  return {type == nullptr || type->isAggregate(), record->getASTContext().getLangOpts().CPlusPlus17 != 0};
}

bool add_fields(Scope &scope, const RecordDecl *record, int depth, std::vector<StoredField> &fields);

bool add_field(Scope &scope, const FieldDecl *field, int depth, std::vector<StoredField> &fields) {
  if (!has_literal_bounds(field)) return false;
  const ASTContext &ast = scope.unit.ast;
  const QualType element = ast.getBaseElementType(field->getType()).getCanonicalType();
  StoredField &stored = fields.emplace_back(StoredField{.depth = depth, .name = field->getNameAsString()});
  for (const ConstantArrayType *array = ast.getAsConstantArrayType(field->getType()); array != nullptr;
       array = ast.getAsConstantArrayType(array->getElementType()))
    stored.bounds.push_back(array->getZExtSize());
  if (const RecordDecl *inner = defined_record(element)) {
    stored.count = field_count(inner);
    return !scope.shape(element).has_slot() && add_fields(scope, inner, depth + 1, fields);
  }
  if (!element->isArithmeticType() && !element->isEnumeralType() && !element->isPointerType()) return false;
  const QualType plain =
      element->isEnumeralType() ? element->castAs<EnumType>()->getDecl()->getIntegerType().getCanonicalType() : element;
  stored.type = plain->isPointerType() ? "void *" : plain.getAsString(ast.getPrintingPolicy());
  stored.is_number = is_number(element);
  return true;
}

/// False if the struct can have no twin, or none that would notice a new field.
bool add_fields(Scope &scope, const RecordDecl *record, int depth, std::vector<StoredField> &fields) {
  return has_plain_layout(record) && field_count(record) != FieldCount() &&
         llvm::all_of(record->fields(), [&](const FieldDecl *field) { return add_field(scope, field, depth, fields); });
}

/// Whether a function that is defined in front of the current one can name the struct.
bool is_declared_before(Scope &scope, const RecordDecl *record) {
  const Decl *outer = scope.current;
  while (!isa<TranslationUnitDecl>(outer->getLexicalDeclContext())) outer = cast<Decl>(outer->getLexicalDeclContext());
  return scope.unit.ast.getSourceManager().isBeforeInTranslationUnit(record->getEndLoc(), outer->getBeginLoc());
}

} // namespace

StoredRecordId stored_record(Scope &scope, QualType record) {
  const RecordDecl *decl = defined_record(record);
  if (decl == nullptr || !definition_place(scope) || !scope.unit.text.is_project(decl) || !scope.owns_text())
    return none;
  const TypedefNameDecl *alias = decl->getTypedefNameForAnonDecl();
  const NamedDecl *named = alias != nullptr ? static_cast<const NamedDecl *>(alias) : decl;
  const bool needs_tag = alias == nullptr && !scope.unit.ast.getLangOpts().CPlusPlus;
  StoredRecord stored{.type = (needs_tag ? "struct " : "") + named->getQualifiedNameAsString(),
                      .name = named->getQualifiedNameAsString(),
                      .count = field_count(decl)};
  std::ranges::replace(stored.name, ':', '_');
  if (plain_name(named).empty() || !decl->getDeclContext()->getRedeclContext()->isFileContext() ||
      decl->isInAnonymousNamespace() || !is_declared_before(scope, decl) || !add_fields(scope, decl, 0, stored.fields))
    return none;
  List<StoredRecord> &known = scope.facts().stored_records;
  const auto same = llvm::find(known, stored);
  return same == known.end() ? known.add(std::move(stored)) : StoredRecordId(same - known.begin());
}

std::optional<SiteFact> record_size_site(Scope &scope, QualType record, const Located &text) {
  const StoredRecordId stored = stored_record(scope, record);
  if (stored == none || definition_place(scope)->file != text.range.file) return std::nullopt;
  return SiteFact{.range = text.range, .form = site::FixedRecordSize{stored, *definition_place(scope)}};
}

bool is_fields_guard(const FunctionDecl *decl) { return plain_name(decl).starts_with("mixtune_fields_of_"); }

bool counts_records(Scope &scope, llvm::ArrayRef<const Expr *> size, QualType record) {
  return llvm::any_of(size, [&](const Expr *factor) {
    factor = factor->IgnoreParenCasts();
    if (const auto *product = dyn_cast<BinaryOperator>(factor); product != nullptr && product->getOpcode() == BO_Mul)
      return counts_records(scope, {product->getLHS(), product->getRHS()}, record);
    const auto *measure = dyn_cast<UnaryExprOrTypeTraitExpr>(factor);
    return measure != nullptr && measure->getKind() == UETT_SizeOf &&
           scope.unit.ast.hasSameUnqualifiedType(scope.unit.ast.getBaseElementType(measure->getTypeOfArgument()),
                                                 record);
  });
}

} // namespace mixtune::analyze
