#include "passes/analyze/walk/memory/record_files.h"

#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/memory/records.h"

#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

// C89, and C++98 for the streams. Sizes count bytes in memory, since the caller's sizeof follows its buffer.
constexpr std::string_view record_fread =
    R"(static size_t {name}(void *buffer, size_t size, size_t count, FILE *file) {{
  {type} *item = ({type} *)buffer;
  struct {twin} stored;
  size_t done{indices};
  for (done = 0; done < size * count / sizeof *item && fread(&stored, sizeof stored, 1, file); done++, item++) {{
{copies}  }}
  return size ? done * sizeof *item / size : 0;
}}
)";

constexpr std::string_view record_fwrite =
    R"(static size_t {name}(const void *buffer, size_t size, size_t count, FILE *file) {{
  const {type} *item = (const {type} *)buffer;
  struct {twin} stored;
  size_t done{indices};
  memset(&stored, 0, sizeof stored);
  for (done = 0; done < size * count / sizeof *item; done++, item++) {{
{copies}    if (!fwrite(&stored, sizeof stored, 1, file)) break;
  }}
  return size ? done * sizeof *item / size : 0;
}}
)";

// One call of read() leaves the stream as the original did, with its gcount(). An exception waits for the conversion.
constexpr std::string_view record_read = R"(#include <vector>
template <class Stream> Stream &{name}(Stream &in, void *buffer, size_t bytes) {{
  {type} *item = reinterpret_cast<{type} *>(buffer);
  std::vector<{twin}> all(bytes / sizeof *item + 1);
  size_t done{indices};
  const typename Stream::iostate throws = in.exceptions();
  in.exceptions(Stream::goodbit);
  in.read(reinterpret_cast<char *>(&all[0]), (all.size() - 1) * sizeof all[0]);
  for (done = 0; done < in.gcount() / sizeof all[0]; ++done, ++item) {{
    const {twin} &stored = all[done];
{copies}  }}
  in.exceptions(throws);
  return in;
}}
)";

constexpr std::string_view record_write =
    R"(template <class Stream> Stream &{name}(Stream &out, const void *buffer, size_t bytes) {{
  const {type} *item = reinterpret_cast<const {type} *>(buffer);
  {twin} stored;
  size_t done{indices};
  memset(&stored, 0, sizeof stored);
  for (done = 0; done < bytes / sizeof *item; ++done, ++item) {{
{copies}    out.write(reinterpret_cast<const char *>(&stored), sizeof stored);
  }}
  return out;
}}
)";

// It holds for any formats of the fields. A list of values finds a new field even where it fits into padding.
constexpr std::string_view fields_guard = R"(#ifdef __GNUC__
/* The build stops here once {type} has other fields. Make the same change to the layout above,
 * to each function that converts through it, and to these lines. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
__attribute__((unused)) static __inline__ void {name}({type} *item, struct {twin} *stored) {{
  struct known {{
{fields}  }};
{tests}  (void)sizeof(char[sizeof *item == sizeof(struct known) ? 1 : -1]);
  (void)stored;
}}
#pragma GCC diagnostic pop
#endif
)";

constexpr const char *guard_prefix = "mixtune_fields_of_";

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

/// Code that builds only while a struct has the fields that its twin was written for.
class FieldsGuard {
public:
  explicit FieldsGuard(const RecordDecl *record) : ast_(record->getASTContext()) {
    for (const FieldDecl *field : record->fields())
      fields_ += fmt::format("    __typeof__(item->{0}) {0};\n", field->getNameAsString());
    add_record(record, "(*item)", "");
  }

  /// False if the language has no way to count the fields of the struct, or of one in it.
  [[nodiscard]] bool exists() const { return exists_; }

  [[nodiscard]] std::string text(const std::string &type, const std::string &name, const std::string &twin) const {
    return fmt::format(fields_guard, fmt::arg("type", type), fmt::arg("name", guard_prefix + name),
                       fmt::arg("twin", twin), fmt::arg("fields", fields_), fmt::arg("tests", tests_));
  }

private:
  /// `path` leads from the outermost struct to the fields of `object`.
  void add_record(const RecordDecl *record, const std::string &object, const std::string &path) {
    std::vector<std::string> values;
    std::vector<std::string> names;
    for (const FieldDecl *field : record->fields()) {
      values.push_back(add_field(field->getType(), path + field->getNameAsString()));
      names.push_back(fmt::format("field{}", names.size()));
    }
    const auto *type = dyn_cast<CXXRecordDecl>(record);
    const bool has_list = type == nullptr || type->isAggregate();
    exists_ &= has_list || ast_.getLangOpts().CPlusPlus17;
    if (has_list)
      tests_ += fmt::format("  {{ __extension__ __typeof__({}) all = {{{}}}; (void)all; }}\n", object,
                            fmt::join(values, ", "));
    // A list may leave out a field that has a default value.
    if (ast_.getLangOpts().CPlusPlus17)
      tests_ += fmt::format("#if defined __cplusplus && __cplusplus >= 201703L\n"
                            "  {{ [[maybe_unused]] auto &[{}] = {}; }}\n#endif\n",
                            fmt::join(names, ", "), object);
  }

  /// Gives the field's value in a list.
  std::string add_field(QualType type, const std::string &path) {
    if (const ConstantArrayType *array = ast_.getAsConstantArrayType(type)) {
      require(fmt::format("sizeof item->{0} / sizeof item->{0}[0] == {1}", path, array->getZExtSize()));
      return "{" + add_field(array->getElementType(), path + "[0]") + "}";
    }
    if (const RecordDecl *inner = defined_record(type))
      add_record(inner, "item->" + path, path + ".");
    else if (!is_number(type))
      require(fmt::format("sizeof item->{0} == sizeof stored->{0}", path));
    return "item->" + path;
  }

  void require(const std::string &condition) {
    tests_ += fmt::format("  (void)sizeof(char[{} ? 1 : -1]);\n", condition);
  }

  const ASTContext &ast_;
  std::string fields_;
  std::string tests_;
  bool exists_ = true;
};

class RecordTwin {
public:
  RecordTwin(Scope &scope, QualType type)
      : scope_(scope), record_(defined_record(type)), place_(definition_place(scope)) {
    if (record_ == nullptr || !place_ || !scope.unit.text.is_project(record_) || !scope.owns_text()) return;
    const TypedefNameDecl *alias = record_->getTypedefNameForAnonDecl();
    const NamedDecl *named = alias != nullptr ? static_cast<const NamedDecl *>(alias) : record_;
    if (plain_name(named).empty() || !record_->getDeclContext()->getRedeclContext()->isFileContext() ||
        record_->isInAnonymousNamespace() || !is_declared_before() || !add_fields(record_, "", "  ", {}) ||
        !FieldsGuard(record_).exists())
      return;
    const bool needs_tag = alias == nullptr && !scope.unit.ast.getLangOpts().CPlusPlus;
    type_ = (needs_tag ? "struct " : "") + named->getQualifiedNameAsString();
    name_ = named->getQualifiedNameAsString();
    std::ranges::replace(name_, ':', '_');
  }

  [[nodiscard]] bool exists() const { return !type_.empty(); }
  [[nodiscard]] const Range &place() const { return *place_; }
  [[nodiscard]] std::string twin() const { return "mixtune_stored_" + name_; }

  [[nodiscard]] std::string definition() const {
    return guarded(twin(), fmt::format("/* {} in the layout that files and sizes rely on. */\nstruct {} {{\n{}}};\n{}",
                                       type_, twin(), fields_, FieldsGuard(record_).text(type_, name_, twin())));
  }

  /// Whether a function that is defined at place() can name the struct.
  [[nodiscard]] bool is_declared_before() const {
    const Decl *outer = scope_.current;
    while (!isa<TranslationUnitDecl>(outer->getLexicalDeclContext()))
      outer = cast<Decl>(outer->getLexicalDeclContext());
    return scope_.unit.ast.getSourceManager().isBeforeInTranslationUnit(record_->getEndLoc(), outer->getBeginLoc());
  }

  [[nodiscard]] RecordHelper helper(Helper helper) const {
    constexpr std::array names{"fread", "fwrite", "read", "write"};
    constexpr std::array patterns{record_fread, record_fwrite, record_read, record_write};
    const bool reads = helper == Helper::fread || helper == Helper::read;
    const std::string name = fmt::format("mixtune_{}_{}", names.at(static_cast<std::size_t>(helper)), name_);
    std::string indices;
    for (std::size_t level = 0; level < deepest_; ++level) indices += fmt::format(", i{}", level);
    const std::string text = fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(helper))),
                                         fmt::arg("name", name), fmt::arg("type", type_), fmt::arg("twin", twin()),
                                         fmt::arg("indices", indices), fmt::arg("copies", reads ? reads_ : writes_));
    return {name, {definition(), guarded(name, "#include <string.h>\n" + text)}, *place_};
  }

private:
  /// `loops` has the bounds of the arrays around the record.
  bool add_fields(const RecordDecl *record, const std::string &path, const std::string &indent,
                  const std::vector<std::uint64_t> &loops) {
    return has_plain_layout(record) && llvm::all_of(record->fields(), [&](const FieldDecl *field) {
             return add_field(field, path + field->getNameAsString(), indent, loops);
           });
  }

  bool add_field(const FieldDecl *field, std::string path, const std::string &indent,
                 std::vector<std::uint64_t> loops) {
    const ASTContext &ast = scope_.unit.ast;
    const QualType element = ast.getBaseElementType(field->getType()).getCanonicalType();
    const bool converts = is_number(element) || element->isRecordType();
    std::string declarator = field->getNameAsString();
    if (!has_literal_bounds(field)) return false;
    for (const ConstantArrayType *array = ast.getAsConstantArrayType(field->getType()); array != nullptr;
         array = ast.getAsConstantArrayType(array->getElementType())) {
      declarator += fmt::format("[{}]", array->getZExtSize());
      if (!converts) continue;
      path += fmt::format("[i{}]", loops.size());
      loops.push_back(array->getZExtSize());
    }
    if (const RecordDecl *inner = defined_record(element)) {
      fields_ += indent + "struct {\n";
      const bool added = !scope_.shape(element).has_slot() && add_fields(inner, path + ".", indent + "  ", loops);
      fields_ += fmt::format("{}}} {};\n", indent, declarator);
      return added;
    }
    if (!element->isArithmeticType() && !element->isEnumeralType() && !element->isPointerType()) return false;
    const QualType plain = element->isEnumeralType()
                               ? element->castAs<EnumType>()->getDecl()->getIntegerType().getCanonicalType()
                               : element;
    fields_ +=
        fmt::format("{}{}{};\n", indent,
                    plain->isPointerType() ? "void *" : plain.getAsString(ast.getPrintingPolicy()) + " ", declarator);
    add_copy(path, loops, converts);
    return true;
  }

  void add_copy(const std::string &path, const std::vector<std::uint64_t> &loops, bool converts) {
    std::string head = "    ";
    for (const auto [level, bound] : llvm::enumerate(loops))
      head += fmt::format("for (i{0} = 0; i{0} < {1}; i{0}++) ", level, bound);
    deepest_ = std::max(deepest_, loops.size());
    const auto copy = [&](const char *to, const char *from) {
      return converts ? fmt::format("{0}{1}{3} = {2}{3};\n", head, to, from, path)
                      : fmt::format("{0}memcpy(&{1}{3}, &{2}{3}, sizeof stored.{3});\n", head, to, from, path);
    };
    reads_ += copy("item->", "stored.");
    writes_ += copy("stored.", "item->");
  }

  Scope &scope_;
  const RecordDecl *record_;
  std::optional<Range> place_;
  std::string type_;
  std::string name_;
  std::string fields_;
  std::string reads_;
  std::string writes_;
  std::size_t deepest_ = 0;
};

} // namespace

std::optional<SiteFact> record_size_site(Scope &scope, QualType record, const Located &text) {
  const RecordTwin twin(scope, record);
  if (!twin.exists() || twin.place().file != text.range.file) return std::nullopt;
  const std::string size = fmt::format("sizeof(struct {})", twin.twin());
  return SiteFact{.kind = SiteKind::replacement,
                  .range = text.range,
                  .text = {size, size},
                  .specifiers = twin.place(),
                  .definitions = {twin.definition()}};
}

std::optional<RecordHelper> record_helper(Scope &scope, QualType record, Helper helper) {
  const RecordTwin twin(scope, record);
  return twin.exists() ? std::optional(twin.helper(helper)) : std::nullopt;
}

bool is_fields_guard(const FunctionDecl *decl) { return plain_name(decl).starts_with(guard_prefix); }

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
