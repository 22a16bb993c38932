#include "passes/analyze/walk/configurations/versions.h"

#include "passes/analyze/walk/memory/records.h"

#include <clang/AST/StmtOpenMP.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Hashes all that the walk could tell apart: the tree, its types and constants, and where its text stands.
class Fingerprint {
public:
  explicit Fingerprint(TranslationUnit &unit) : unit_(unit), sources_(unit.ast.getSourceManager()) {}

  std::size_t of(const DeclaratorDecl *decl) && {
    add_declared(decl);
    if (const auto *variable = dyn_cast<VarDecl>(decl)) add(variable->getInit());
    if (const auto *field = dyn_cast<FieldDecl>(decl)) add(field->getInClassInitializer());
    const auto *function = dyn_cast<FunctionDecl>(decl);
    if (function == nullptr) return hash_;
    for (const ParmVarDecl *parameter : function->parameters()) add_declared(parameter);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(decl))
      for (const CXXCtorInitializer *initializer : constructor->inits()) add(initializer->getInit());
    if (function->doesThisDeclarationHaveABody()) add(function->getBody());
    return hash_;
  }

private:
  void mix(const auto &...values) { hash_ = llvm::hash_combine(hash_, values...); }

  void add(QualType type) {
    if (type.isNull()) return;
    const QualType plain = type.getCanonicalType().getUnqualifiedType();
    const auto [known, is_new] = unit_.type_hashes.try_emplace(plain.getTypePtr());
    if (is_new) known->second = llvm::hash_value(plain.getAsString());
    mix(known->second);
  }

  void add(SourceLocation location) {
    if (location.isInvalid()) return;
    mix(sources_.getFileOffset(sources_.getFileLoc(location)));
    if (!location.isMacroID()) return;
    const auto [file, offset] = sources_.getDecomposedSpellingLoc(location);
    if (unit_.text.file(file) != none) mix(offset);
  }

  void add_declared(const DeclaratorDecl *decl) {
    add(decl->getType());
    add(decl->getTypeSpecStartLoc());
    // A struct may have a field more, and still be called the same.
    if (const auto *field = dyn_cast<FieldDecl>(decl)) mix(field_names(field->getParent()));
  }

  /// Each configuration may have a header of its own for a static function, or for a struct.
  void add_named(const ValueDecl *decl) {
    mix(plain_name(decl));
    if (isa<FieldDecl>(decl) || !decl->isExternallyVisible())
      mix(int(unit_.text.file(sources_.getFileID(sources_.getExpansionLoc(decl->getCanonicalDecl()->getLocation())))));
  }

  void add_layout(QualType type) {
    const RecordDecl *record = defined_record(QualType(type->getBaseElementTypeUnsafe(), 0));
    if (record == nullptr || !unit_.text.is_project(record) || !layouts_.insert(record).second) return;
    if (const std::optional<Located> text = unit_.text.range(record->getBraceRange()))
      unit_.index.measured.insert(text->range);
    for (const FieldDecl *field : record->fields()) {
      add(field->getType());
      add_layout(field->getType());
    }
  }

  void add_expression(const Expr *expr) {
    add(expr->getType());
    if (const auto *name = dyn_cast<DeclRefExpr>(expr)) add_named(name->getDecl());
    if (const auto *member = dyn_cast<MemberExpr>(expr)) add_named(member->getMemberDecl());
    if (const auto *integer = dyn_cast<IntegerLiteral>(expr)) mix(integer->getValue());
    if (const auto *real = dyn_cast<FloatingLiteral>(expr)) mix(real->getValue());
    if (const auto *binary = dyn_cast<BinaryOperator>(expr)) mix(binary->getOpcode());
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr)) {
      add(size->getTypeOfArgument());
      add_layout(size->getTypeOfArgument());
    }
    if (const auto *offset = dyn_cast<OffsetOfExpr>(expr)) add_layout(offset->getTypeSourceInfo()->getType());
    if (const auto *conversion = dyn_cast<CastExpr>(expr);
        conversion != nullptr && conversion->getCastKind() == CK_BitCast)
      for (const QualType side : {conversion->getType(), conversion->getSubExpr()->getType()})
        add_layout(element_type(side));
    if (expr->children().empty() || isa<ExplicitCastExpr>(expr)) add(expr->getExprLoc());
  }

  void add(const Stmt *statement) {
    if (statement == nullptr) return;
    mix(statement->getStmtClass());
    if (const auto *expr = dyn_cast<Expr>(statement)) add_expression(expr);
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl)) add_declared(variable);
    if (const auto *captured = dyn_cast<CapturedStmt>(statement)) add(captured->getCapturedStmt());
    for (const Stmt *child : statement->children()) add(child);
  }

  TranslationUnit &unit_;
  const SourceManager &sources_;
  llvm::DenseSet<const RecordDecl *> layouts_;
  std::size_t hash_ = 0;
};

} // namespace

bool is_new_version(TranslationUnit &unit, const DeclaratorDecl *decl, const std::string &key, bool is_first) {
  const bool is_other = !unit.index.configuration.empty();
  if (!unit.index.compares_versions || (!is_other && !is_first)) return is_first;
  return unit.index.first_time(Walked::version, unit.text.place(decl->getLocation()),
                               std::to_string(llvm::hash_combine(key, Fingerprint(unit).of(decl))));
}

bool is_same_offer(const CopyOffer &one, const CopyOffer &other) {
  const auto is_same_buffer = [](const CopyOffer::Buffer &a, const CopyOffer::Buffer &b) {
    return std::tie(a.parameter, a.stores_known, a.extent.first, a.extent.end, a.extent.written, a.extent.stores) ==
           std::tie(b.parameter, b.stores_known, b.extent.first, b.extent.end, b.extent.written, b.extent.stores);
  };
  const auto is_same_neighbour = [](const CopyOffer::Neighbour &a, const CopyOffer::Neighbour &b) {
    return a.slot == b.slot && a.written == b.written;
  };
  return one.definition.text == other.definition.text && one.text.conditions == other.text.conditions &&
         std::ranges::equal(one.buffers, other.buffers, is_same_buffer) &&
         std::ranges::equal(one.neighbours, other.neighbours, is_same_neighbour);
}

} // namespace mixtune::analyze
