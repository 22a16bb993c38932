#include "passes/analyze/walk/declarations/spelling.h"

#include "passes/analyze/source/bare_complex.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/declarations/aliases.h"
#include "passes/analyze/walk/declarations/functions.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

constexpr const char *fixed_text =
    "its type is written in a library, a generated file, a file that is included repeatedly, or a pasted macro argument";

class Speller {
public:
  explicit Speller(Scope &scope) : scope_(scope) {}

  Spelled result;

  void add(TypeLoc type) {
    if (type.isNull() || !scope_.shape(type.getType()).has_numbers()) return;
    if (const auto builtin = type.getAs<BuiltinTypeLoc>())
      return add_keyword(builtin.getBuiltinLoc(), scalar_format(type.getType()));
    if (const auto complex = type.getAs<ComplexTypeLoc>())
      return add_complex(complex.getNameLoc(), scalar_format(type.getType()));
    if (const std::optional<TypeName> named = as_type_name(type))
      return add_name(named->qualifier, named->name, type.getSourceRange());
    if (const auto function = type.getAs<FunctionTypeLoc>()) return add_function(function);
    if (const auto parameter = type.getAs<SubstTemplateTypeParmTypeLoc>()) return add_parameter(parameter);
    if (type.getAs<DeducedTypeLoc>()) {
      result.deduced = true;
      return;
    }
    if (const auto *of = dyn_cast<DecltypeType>(type.getTypePtr()); of != nullptr && !type.getAs<QualifiedTypeLoc>())
      return result.ties.push_back(storage(scope_, of->getUnderlyingExpr()));
    if (const auto of = type.getAs<TypeOfExprTypeLoc>())
      return result.ties.push_back(storage(scope_, of.getUnderlyingExpr()));
    if (const auto of = type.getAs<TypeOfTypeLoc>()) return add(of.getUnmodifiedTInfo()->getTypeLoc());
    if (const TypeLoc inner = type.getNextTypeLoc()) return add(inner);
    add_name({}, type, type.getSourceRange());
  }

  /// True if the qualifier decides the format, as in `std::vector<double>::iterator`.
  bool add_qualifier(NestedNameSpecifierLoc qualifier) {
    const auto [prefix, last] = last_type_in(qualifier);
    if (last.isNull() || !scope_.shape(last.getType()).has_numbers()) return false;
    if (last.getAs<SubstTemplateTypeParmTypeLoc>() || last.getAs<DecltypeTypeLoc>() || as_type_name(last))
      add(last);
    else
      add_name(prefix, last, {qualifier.getBeginLoc(), last.getEndLoc()});
    return true;
  }

  void add_argument(const TemplateArgumentLoc &argument) {
    if (argument.getArgument().getKind() == TemplateArgument::Type && argument.getTypeSourceInfo() != nullptr)
      add(argument.getTypeSourceInfo()->getTypeLoc());
  }

private:
  /// False unless the keyword comes from a macro that is a cast.
  bool add_cast_macro(SourceLocation keyword) {
    const SourceManager &sources = scope_.unit.ast.getSourceManager();
    while (sources.isMacroArgExpansion(keyword)) keyword = sources.getImmediateSpellingLoc(keyword);
    if (!keyword.isMacroID()) return false;
    const auto use =
        scope_.unit.cast_macros.find(sources.getSpellingLoc(sources.getImmediateExpansionRange(keyword).getBegin()));
    if (use == scope_.unit.cast_macros.end()) return false;
    if (use->second)
      result.leaves.push_back(*use->second);
    else
      result.problem = fixed_text;
    return true;
  }

  void add_keyword(SourceLocation location, Format format, Spelling text = {"float", "double"}) {
    if (add_cast_macro(location)) return;
    const std::optional<Located> token = scope_.unit.text.token(location);
    if (!token) {
      result.problem = fixed_text;
      return;
    }
    const auto macro = scope_.unit.macro_aliases.find(token->start);
    result.leaves.push_back(
        {token->range, format, std::move(text), macro == scope_.unit.macro_aliases.end() ? none : macro->second});
  }

  /// Clang has only the place of `double` in `double complex`, and a library may hide both words in a macro.
  void add_complex(SourceLocation keyword, Format format) {
    const SourceManager &sources = scope_.unit.ast.getSourceManager();
    for (SourceLocation at = keyword; at.isMacroID();) {
      at = sources.getImmediateMacroCallerLoc(at);
      const std::optional<Located> macro = scope_.unit.text.token(at);
      if (const std::optional<Twins> twins = macro ? scope_.unit.text.libraries().type(macro->text) : std::nullopt)
        return add_keyword(at, format, twins->names);
    }
    if (const std::optional<Located> bare = scope_.unit.text.token(keyword); bare && is_complex_word(bare->text))
      return add_keyword(keyword, format, {"float " + bare->text, bare->text});
    const StringRef word = traits(format).type;
    if (keyword.isValid() && StringRef(sources.getCharacterData(keyword), word.size()) == word)
      add_keyword(keyword, format);
    else
      result.problem = "its type is written in a form that mixtune does not rewrite";
  }

  void add_function(FunctionTypeLoc function) {
    add(function.getReturnLoc());
    for (const ParmVarDecl *parameter : function.getParams())
      if (parameter != nullptr && parameter->getTypeSourceInfo() != nullptr)
        add(parameter->getTypeSourceInfo()->getTypeLoc());
  }

  void add_parameter(SubstTemplateTypeParmTypeLoc parameter) {
    const FunctionDecl *owner = parameter.getTypePtr()->getAssociatedDecl()->getAsFunction();
    (owner != nullptr && is_lambda(owner) ? result.deduced : result.self) = true;
  }

  void add_name(NestedNameSpecifierLoc qualifier, TypeLoc name, SourceRange written) {
    const bool qualified = add_qualifier(qualifier);
    const Type *type = name.getTypePtr();
    if (const auto *imported = dyn_cast<UsingType>(type)) type = imported->desugar().getTypePtr();
    const auto *named = dyn_cast<TypedefType>(type);
    const std::optional<Twins> twins =
        named == nullptr ? std::nullopt : scope_.unit.text.libraries().type(named->getDecl()->getName());
    if (twins) {
      add_keyword(name.getEndLoc(), twins->format, twins->names);
    } else if (const std::optional<Spelling> vector = vector_spelling(QualType(type, 0));
               vector && (isa<TagType>(type) ||
                          (named != nullptr && named->getDecl()->getName() == type->getAsTagDecl()->getName()))) {
      add_keyword(name.getEndLoc(), scope_.shape(name.getType()).format, *vector);
    } else if (const auto specialization = name.getAs<TemplateSpecializationTypeLoc>()) {
      const auto before = std::tuple(result.leaves.size(), result.ties.size());
      for (unsigned i = 0; i < specialization.getNumArgs(); ++i) add_argument(specialization.getArgLoc(i));
      if (!qualified && !result.self && result.problem == nullptr &&
          before == std::tuple(result.leaves.size(), result.ties.size()))
        result.problem = "its format is a template's default argument, or part of an alias template";
    } else if (name.getAs<DeducedTypeLoc>()) {
      result.deduced = true;
    } else if (const auto *alias = dyn_cast<TypedefType>(type); alias != nullptr && !qualified) {
      add_typedef(alias->getDecl(), written);
    } else if (isa<TagType, InjectedClassNameType>(type)) {
      result.self |= !qualified; // a template's own name, or a class in it
    } else if (!qualified) {
      result.problem = "its type is written in a form that mixtune does not rewrite";
    }
  }

  void add_typedef(const TypedefNameDecl *decl, SourceRange written) {
    const std::optional<Located> use = scope_.unit.text.range(written);
    if (const std::optional<Leaf> leaf = use ? alias_leaf(scope_.unit, decl, use->range) : std::nullopt)
      result.leaves.push_back(*leaf);
    else if (alias_leaf(scope_.unit, decl, {}))
      result.problem = fixed_text;
    else
      add(decl->getTypeSourceInfo()->getTypeLoc());
  }

  Scope &scope_;
};

} // namespace

Spelled spell(Scope &scope, TypeLoc type) {
  Speller speller(scope);
  speller.add(type);
  return std::move(speller.result);
}

Spelled spell(Scope &scope, const TypeSourceInfo *type) {
  return type == nullptr ? Spelled{.deduced = true} : spell(scope, type->getTypeLoc());
}

Spelled spell_name(Scope &scope, const Expr *name) {
  Speller speller(scope);
  const auto add = [&](const auto *reference) {
    speller.add_qualifier(reference->getQualifierLoc());
    for (const TemplateArgumentLoc &argument : reference->template_arguments()) speller.add_argument(argument);
  };
  if (const auto *reference = dyn_cast_or_null<DeclRefExpr>(name)) add(reference);
  if (const auto *member = dyn_cast_or_null<MemberExpr>(name)) add(member);
  return std::move(speller.result);
}

std::string respell(const Located &whole, std::vector<Leaf> leaves, Format format) {
  llvm::sort(leaves, [](const Leaf &a, const Leaf &b) { return b.range < a.range; });
  std::string text = whole.text;
  for (const Leaf &leaf : leaves)
    text.replace(leaf.range.begin - whole.range.begin, leaf.range.end - leaf.range.begin, leaf.text.in(format));
  return text;
}

void add_sites(Scope &scope, const Spelled &spelled, SubjectFact subject) {
  for (const Leaf &leaf : spelled.leaves)
    scope.add_site(
        {.range = leaf.range, .subject = subject, .original = leaf.format, .form = site::Type{leaf.text, leaf.alias}});
}

void bind(Scope &scope, const Spelled &spelled, SlotId slot, SourceLocation at) {
  if (slot == none || scope.kind(slot) != SlotKind::number) return;
  for (const SlotId other : spelled.ties) scope.tie(slot, other, TieReason::declared_type);
  if (spelled.self) scope.tie(slot, scope.self, TieReason::template_argument);
  if (spelled.self && scope.self == none) scope.pin(slot, "its type comes from a template's argument", at);
  if (spelled.problem != nullptr) scope.pin(slot, spelled.problem, at);
  note_packed(scope, spelled, slot);
  add_sites(scope, spelled, slot);
}

bool respell_name(Scope &scope, const Expr *name, SubjectFact subject, Format original, Spelling text) {
  const std::optional<Located> token = scope.unit.text.token(name->getExprLoc());
  if (!token || scope.text_use == TextUse::formats) return false;
  scope.add_site(
      {.range = token->range, .subject = subject, .original = original, .form = site::Name{std::move(text)}});
  return true;
}

SlotId written_slot(Scope &scope, const TypeSourceInfo *type) {
  const SourceLocation at = type->getTypeLoc().getBeginLoc();
  const SlotId slot = scope.fresh(scope.shape(type->getType()), at);
  bind(scope, spell(scope, type), slot, at);
  return slot;
}

} // namespace mixtune::analyze
