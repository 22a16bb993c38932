#include "passes/validate/compare.h"

#include "passes/validate/memory/walk.h"
#include "passes/validate/names.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <deque>
#include <set>

namespace mixtune::validate {
namespace {

using namespace clang;

/// The project's functions, variables and fields, with the instances of its function templates.
void find_definitions(Version &version, const Decl *decl, std::vector<const ValueDecl *> &found) {
  if (decl == nullptr) return;
  const bool only_encloses = isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(decl);
  if (!only_encloses && (decl->isImplicit() || !version.is_own(decl->getLocation()))) return;
  if (const auto *pattern = dyn_cast<FunctionTemplateDecl>(decl)) {
    if (pattern->isCanonicalDecl())
      for (const FunctionDecl *instance : pattern->specializations()) find_definitions(version, instance, found);
  } else if (decl->isTemplated()) {
    return;
  } else if (const auto *befriended = dyn_cast<FriendDecl>(decl)) {
    find_definitions(version, befriended->getFriendDecl(), found);
  } else if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
    if (function->doesThisDeclarationHaveABody() || function->hasDefiningAttr()) found.push_back(function);
  } else if (isa<VarDecl, FieldDecl>(decl)) {
    found.push_back(cast<ValueDecl>(decl));
  } else if (const auto *context = dyn_cast<DeclContext>(decl)) {
    for (const Decl *member : context->decls()) find_definitions(version, member, found);
  }
}

/// The same for each instance of a template, even for a constructor.
std::string plain_name(const ValueDecl *decl) {
  if (decl == nullptr) return {};
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(decl)) return constructor->getParent()->getName().str();
  if (isa<CXXConversionDecl, CXXDestructorDecl>(decl)) return decl->getDeclKindName();
  return decl->getNameAsString();
}

/// Tells apart the uses of one kind that share a token.
std::string label_of(const Use &use) {
  if (use.kind == UseKind::name) return plain_name(use.named);
  if (use.expression == nullptr || (use.kind != UseKind::cast && use.kind != UseKind::typed)) return {};
  // A patch may replace a method's call by a function's.
  return isa<CallExpr>(use.expression) ? "call" : use.expression->getStmtClassName();
}

/// An instance's definition can lie in another file than its declaration.
SourceLocation place_of_code(const ValueDecl *decl) {
  const Stmt *body = decl->getBody();
  return body != nullptr ? body->getBeginLoc() : decl->getLocation();
}

/// The compiler writes it, and copies each array with a size that it has worked out itself.
bool is_default_assignment(const ValueDecl *decl) {
  const auto *function = dyn_cast<FunctionDecl>(decl);
  return function != nullptr && function->isDefaulted() && function->getOverloadedOperator() == OO_Equal;
}

class Comparison {
public:
  Comparison(const Versions &versions, const ASTContext &original, const ASTContext &patched, WholeProgram &whole)
      : versions_(versions), whole_(whole), walk_(versions, original, patched, whole.flows),
        is_unchanged_(&original == &patched) {
    pair_definitions(original, patched);
  }

  std::vector<Difference> run() && {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const Pair &pair = waiting_.front();
      const bool is_own = versions_.patched.is_own(place_of_code(pair.after)) && !is_default_assignment(pair.after);
      if (is_unchanged_ && !is_own) continue;
      const Twins twins = is_unchanged_ ? follow_unchanged(pair) : compare_code(pair, is_own);
      if (pair.before == nullptr || !is_own) continue;
      report(changed_overriding(pair.before, pair.after), versions_.patched.nearest(pair.after->getLocation()));
      walk_.add(pair.before, pair.after, is_unchanged_ ? nullptr : &twins);
      whole_.symbols.add(versions_, pair.before, pair.after);
      whole_.identities.add_declaration(versions_, pair.before, pair.after, pair.reached_from);
    }
    return std::move(differences_);
  }

private:
  struct Pair {
    const ValueDecl *before; ///< Null for code that the patch adds.
    const ValueDecl *after;
    Position reached_from; ///< The last place in the project's code on the way here.
  };
  using Key = std::tuple<Origin, UseKind, std::string>;

  /// Instances of the original's templates are paired by the calls that reach them.
  void pair_definitions(const ASTContext &original, const ASTContext &patched) {
    std::vector<const ValueDecl *> before;
    std::vector<const ValueDecl *> after;
    find_definitions(versions_.original, original.getTranslationUnitDecl(), before);
    find_definitions(versions_.patched, patched.getTranslationUnitDecl(), after);
    std::map<std::optional<Origin>, std::vector<const ValueDecl *>> by_origin;
    for (const ValueDecl *decl : before)
      if (!is_instance(decl)) by_origin[versions_.original.origin(decl->getLocation())].push_back(decl);
    for (const ValueDecl *decl : after) {
      const std::optional<Origin> origin = versions_.patched.origin(decl->getLocation());
      const Position position = versions_.patched.nearest(decl->getLocation());
      if (!origin) {
        add({nullptr, decl, position});
        continue;
      }
      // A clone has another name. But one macro can define several functions, which only their names tell apart.
      std::vector<const ValueDecl *> twins = by_origin[origin];
      if (twins.size() > 1)
        std::erase_if(twins, [&](const ValueDecl *twin) { return plain_name(twin) != plain_name(decl); });
      if (twins.size() == 1) add({twins.front(), decl, position});
    }
  }

  void add(const Pair &pair) {
    if (paired_
            .emplace(pair.before != nullptr ? pair.before->getCanonicalDecl() : nullptr, pair.after->getCanonicalDecl())
            .second)
      waiting_.push_back(pair);
  }

  static std::map<Key, std::vector<const Use *>> by_key(Version &version, const std::vector<Use> &uses) {
    std::map<Key, std::vector<const Use *>> keyed;
    for (const Use &use : uses)
      if (const std::optional<Origin> origin = version.origin(use.location))
        keyed[{*origin, use.kind, label_of(use)}].push_back(&use);
    return keyed;
  }

  Position position_of(const Use &use, const Pair &pair) {
    return versions_.patched.is_own(use.location) ? versions_.patched.nearest(use.location) : pair.reached_from;
  }

  /// The code has no differences, but memory and types may pass through it.
  Twins follow_unchanged(const Pair &pair) {
    for (const Use &use : uses_in(pair.after, true)) {
      if (use.kind == UseKind::name) add({use.named, use.named, position_of(use, pair)});
      if (use.kind == UseKind::identity) whole_.identities.add_use(versions_, use, use, position_of(use, pair));
    }
    return Twins();
  }

  Twins compare_code(const Pair &pair, bool is_own) {
    const std::vector<Use> before = pair.before != nullptr ? uses_in(pair.before, is_own) : std::vector<Use>();
    const std::vector<Use> after = uses_in(pair.after, is_own);
    auto originals = by_key(versions_.original, before);
    Twins matched;
    for (const auto &[key, uses] : by_key(versions_.patched, after)) {
      const std::vector<const Use *> &twins = originals[key];
      if (twins.size() != uses.size()) continue;
      for (const auto &[twin, use] : llvm::zip(twins, uses)) {
        if (use->kind == UseKind::cast || use->kind == UseKind::typed) matched[use->expression] = twin->expression;
        const Position position = position_of(*use, pair);
        report(compare_use(*twin, *use, is_own, position), position);
      }
    }
    for (const Use &use : after)
      if (use.kind == UseKind::cast && !matched.contains(use.expression))
        report(new_conversion(cast<CastExpr>(use.expression)), position_of(use, pair));
    return matched;
  }

  Effect compare_use(const Use &before, const Use &after, bool is_own, Position position) {
    switch (after.kind) {
    case UseKind::binding: return new_temporary(before.expression, after.expression);
    case UseKind::cast: return std::nullopt;
    case UseKind::operand: return changed_operand(before.type, after.type);
    case UseKind::identity: whole_.identities.add_use(versions_, before, after, position); return std::nullopt;
    case UseKind::typed:
      if (const auto *selection = dyn_cast_or_null<GenericSelectionExpr>(after.expression))
        return changed_selection(versions_, cast<GenericSelectionExpr>(before.expression), selection);
      return changed_kind(before.type, after.type);
    case UseKind::constant: return changed_constant(versions_.patched, before, after);
    case UseKind::name: break;
    }
    Effect effect;
    if (isa<FunctionDecl>(before.named) && isa<FunctionDecl>(after.named))
      effect = changed_callee(versions_, cast<FunctionDecl>(before.named), cast<FunctionDecl>(after.named), is_own);
    if (isa<VarDecl>(before.named) && isa<VarDecl>(after.named))
      effect = changed_variable(versions_, cast<VarDecl>(before.named), cast<VarDecl>(after.named));
    if (!effect) add({before.named, after.named, position});
    return effect;
  }

  void report(Effect effect, Position position) {
    if (effect) differences_.push_back({position, std::move(*effect)});
  }

  const Versions &versions_;
  WholeProgram &whole_;
  FlowWalk walk_;
  bool is_unchanged_;
  std::deque<Pair> waiting_;
  std::set<std::pair<const Decl *, const Decl *>> paired_;
  std::vector<Difference> differences_;
};

} // namespace

std::vector<Difference> compare(const Versions &versions, const ASTContext &original, const ASTContext &patched,
                                WholeProgram &whole) {
  return Comparison(versions, original, patched, whole).run();
}

} // namespace mixtune::validate
