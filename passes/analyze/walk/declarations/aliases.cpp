#include "passes/analyze/walk/declarations/aliases.h"

#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/declarations/spelling.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

bool can_respell(const Facts &facts, const std::optional<Located> &whole, const Spelled &spelled) {
  return whole && whole->is_plain() && spelled.is_simple() && llvm::all_of(spelled.leaves, [&](const Leaf &leaf) {
           return whole->range.contains(leaf.range) &&
                  (leaf.alias == none || facts.aliases[leaf.alias].end.file == none);
         });
}

/// Such as Eigen::Vector3f and Eigen::Vector3d.
std::optional<Spelling> library_pair(TranslationUnit &unit, const TypedefNameDecl *decl) {
  const auto printed = [](const TypedefNameDecl *each) {
    return replace_formats(each->getUnderlyingType().getCanonicalType().getAsString(), "");
  };
  if (unit.text.is_project(decl) || !decl->getDeclContext()->isNamespace()) return std::nullopt;
  const std::string stem = decl->getName().drop_back().str();
  for (const char *letter : {"f", "d"}) {
    const auto *twin =
        decl->getDeclContext()->lookup(&unit.ast.Idents.get(stem + letter)).find_first<TypedefNameDecl>();
    if (twin == nullptr || printed(twin) != printed(decl)) return std::nullopt;
  }
  const std::string qualified = StringRef(decl->getQualifiedNameAsString()).drop_back().str();
  return Spelling{qualified + "f", qualified + "d"};
}

/// A class type in each format: as the typedef writes it if that means the same everywhere, or else in full.
Spelling class_spelling(TranslationUnit &unit, const TypedefNameDecl *decl, const Spelled &definition) {
  if (const std::optional<Spelling> vector = vector_spelling(decl->getUnderlyingType())) return *vector;
  if (const std::optional<Spelling> named = library_pair(unit, decl)) return *named;
  const std::optional<Located> written = unit.text.range(decl->getTypeSourceInfo()->getTypeLoc().getSourceRange());
  if (decl->getDeclContext()->isTranslationUnit() && can_respell(unit.index.facts, written, definition))
    return {respell(*written, definition.leaves, Format::fp32), respell(*written, definition.leaves, Format::fp64)};
  PrintingPolicy policy = unit.ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  const std::string printed = decl->getUnderlyingType().getCanonicalType().getAsString(policy);
  return {replace_formats(printed, "float"), replace_formats(printed, "double")};
}

/// Fills in the twin of an array, pointer or function typedef. False if it cannot have one.
bool make_twin(TranslationUnit &unit, const TypedefNameDecl *decl, Spelled definition, Alias &alias) {
  const std::optional<Located> whole = unit.text.range(decl->getSourceRange());
  const std::optional<Located> name = unit.text.token(decl->getLocation());
  const std::optional<Located> end = unit.text.next_token(decl->getEndLoc());
  const bool in_list = llvm::any_of(decl->getDeclContext()->decls(), [&](const Decl *other) {
    return other != decl && other->getBeginLoc() == decl->getBeginLoc();
  });
  if (!decl->getDeclContext()->getRedeclContext()->isTranslationUnit() || in_list || !name || !end ||
      end->text != ";" || !can_respell(unit.index.facts, whole, definition) || !whole->range.contains(name->range))
    return false;
  definition.leaves.push_back({name->range, alias.original, {alias.name + "_fp32", alias.name + "_fp64"}});
  alias.twin = {respell(*whole, definition.leaves, Format::fp32) + ";",
                respell(*whole, definition.leaves, Format::fp64) + ";"};
  alias.end = {end->range.file, end->range.end, end->range.end};
  return true;
}

bool is_in_template(const Decl *decl) {
  for (const DeclContext *context = decl->getDeclContext(); context != nullptr; context = context->getParent()) {
    const auto *function = dyn_cast<FunctionDecl>(context);
    if (context->isDependentContext() || isa<ClassTemplateSpecializationDecl>(context) ||
        (function != nullptr && function->isTemplateInstantiation()))
      return true;
  }
  return false;
}

AliasId add_alias(TranslationUnit &unit, const Place &place, Alias alias, const Spelled &definition) {
  const auto [entry, is_new] = unit.index.aliases.try_emplace({place, alias.name}, unit.index.facts.aliases.size());
  if (is_new) {
    Scope outside(unit, none);
    if (alias.changeable) add_sites(outside, definition, entry->second);
    unit.index.facts.aliases.push_back(std::move(alias));
  }
  return entry->second;
}

std::optional<Leaf> describe_typedef(TranslationUnit &unit, const TypedefNameDecl *decl) {
  const QualType type = decl->getUnderlyingType();
  const Shape shape = unit.shapes.of(type);
  if (!shape.has_numbers() || shape.problem != nullptr || type.hasQualifiers() || decl->hasAttrs() ||
      is_in_template(decl))
    return std::nullopt;
  Scope outside(unit, none);
  const Spelled definition = spell(outside, decl->getTypeSourceInfo());
  const bool redeclared = decl->getCanonicalDecl() != decl->getMostRecentDecl();
  Alias alias{decl->getName().str(), shape.format, definition.is_simple() && !redeclared};
  Leaf leaf{.format = shape.format, .text = {"float", "double"}};
  if (!definition.ties.empty()) return std::nullopt;
  leaf.packed = packed_format(decl);
  if (is_packed(leaf.packed)) return leaf;
  // The twin of an array typedef, which changes as a whole.
  if (llvm::any_of(definition.leaves, [](const Leaf &part) { return is_packed(part.packed); })) return std::nullopt;
  if (type->isRecordType()) {
    leaf.text = class_spelling(unit, decl, definition);
  } else if (!type->isBuiltinType()) {
    if (redeclared || !make_twin(unit, decl, definition, alias)) return std::nullopt;
    leaf.text = {alias.name + "_fp32", alias.name + "_fp64"};
  }
  const Place place = unit.text.place(decl->getLocation());
  if (place.file != none) leaf.alias = add_alias(unit, place, std::move(alias), definition);
  return leaf;
}

/// A use that nothing else claims keeps its format, whatever the definition becomes.
void keep_use(TranslationUnit &unit, const Leaf &leaf, const std::optional<Located> &use) {
  if (!use) {
    unit.index.facts.aliases[leaf.alias].changeable = false;
  } else if (unit.index.alias_uses.insert(use->range).second) {
    unit.index.facts.outside.sites.push_back(
        {.range = use->range, .original = leaf.format, .form = site::Type{leaf.text, leaf.alias}});
  }
}

} // namespace

std::optional<Leaf> alias_leaf(TranslationUnit &unit, const TypedefNameDecl *decl, const Range &use) {
  if (!unit.aliases.contains(decl)) {
    std::optional<Leaf> leaf = describe_typedef(unit, decl);
    unit.aliases[decl] = std::move(leaf);
  }
  std::optional<Leaf> leaf = unit.aliases[decl];
  if (leaf) leaf->range = use;
  return leaf;
}

void note_alias_use(TranslationUnit &unit, TypeLoc name, SourceRange written) {
  const Type *type = name.getTypePtr();
  if (const auto *imported = dyn_cast<UsingType>(type)) type = imported->desugar().getTypePtr();
  unit.followed.insert(identifier_of(name));
  const auto *alias = dyn_cast<TypedefType>(type);
  const std::optional<Leaf> leaf = alias == nullptr ? std::nullopt : alias_leaf(unit, alias->getDecl(), {});
  if (!leaf || leaf->alias == none) return;
  const std::optional<Located> use = unit.text.range(written);
  // In the middle of a qualified name, the typedef cannot be replaced alone.
  const char *start = use ? unit.ast.getSourceManager().getCharacterData(use->start) : nullptr;
  const bool qualified = use && use->range.begin >= 2 && StringRef(start - 2, 2) == "::";
  keep_use(unit, *leaf, qualified ? std::nullopt : use);
}

void hold_unfollowed_aliases(TranslationUnit &unit) {
  for (const auto &[decl, leaf] : unit.aliases) {
    if (!leaf || leaf->alias == none) continue;
    const auto is_known = [&](SourceLocation at) { return unit.followed.contains(at); };
    if (!llvm::all_of(unit.text.occurrences(decl->getIdentifier()), is_known))
      unit.index.facts.aliases[leaf->alias].changeable = false;
  }
}

void note_macro_use(TranslationUnit &unit, const TypeMacroUse &use) {
  const std::optional<Located> keyword = unit.text.token(use.definition);
  const std::optional<Located> body = unit.text.range(use.cast);
  if (!keyword || (use.cast.isValid() && !body)) return;
  Leaf leaf{keyword->range, use.format, {"float", "double"}};
  leaf.alias = add_alias(unit, unit.text.place(keyword->start), {use.name, use.format, true}, {.leaves = {leaf}});
  const SourceLocation name = unit.ast.getSourceManager().getSpellingLoc(use.use);
  const std::optional<Located> written = unit.text.token(name);
  if (!body) {
    unit.macro_aliases[name] = leaf.alias;
  } else if (written) {
    leaf.text = {respell(*body, {leaf}, Format::fp32), respell(*body, {leaf}, Format::fp64)};
    leaf.range = written->range;
    unit.cast_macros[name] = leaf;
  } else {
    unit.cast_macros[name] = std::nullopt;
  }
  keep_use(unit, leaf, written);
}

} // namespace mixtune::analyze
