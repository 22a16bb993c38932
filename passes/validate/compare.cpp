#include "passes/validate/compare.h"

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
    if (function->doesThisDeclarationHaveABody()) found.push_back(function);
  } else if (isa<VarDecl, FieldDecl>(decl)) {
    found.push_back(cast<ValueDecl>(decl));
  } else if (const auto *context = dyn_cast<DeclContext>(decl)) {
    for (const Decl *member : context->decls()) find_definitions(version, member, found);
  }
}

bool is_instance(const ValueDecl *decl) {
  const auto *function = dyn_cast<FunctionDecl>(decl);
  return function != nullptr && function->isTemplateInstantiation();
}

/// The same for each instance of a template, even for a constructor.
std::string plain_name(const ValueDecl *decl) {
  if (decl == nullptr) return {};
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(decl)) return constructor->getParent()->getName().str();
  if (isa<CXXConversionDecl, CXXDestructorDecl>(decl)) return decl->getDeclKindName();
  return decl->getNameAsString();
}

/// An instance's definition can lie in another file than its declaration.
SourceLocation place_of_code(const ValueDecl *decl) {
  const Stmt *body = decl->getBody();
  return body != nullptr ? body->getBeginLoc() : decl->getLocation();
}

class Comparison {
public:
  explicit Comparison(const Versions &versions) : versions_(versions) {}

  std::vector<Difference> run(const ASTContext &original, const ASTContext &patched) && {
    pair_definitions(original, patched);
    for (; !waiting_.empty(); waiting_.pop_front()) compare_code(waiting_.front());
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
        keyed[{*origin, use.kind, plain_name(use.named)}].push_back(&use);
    return keyed;
  }

  void compare_code(const Pair &pair) {
    const bool is_own = versions_.patched.is_own(place_of_code(pair.after));
    const std::vector<Use> before = pair.before != nullptr ? uses_in(pair.before, is_own) : std::vector<Use>();
    const std::vector<Use> after = uses_in(pair.after, is_own);
    const auto position_of = [&](const Use &use) {
      return versions_.patched.is_own(use.location) ? versions_.patched.nearest(use.location) : pair.reached_from;
    };
    auto originals = by_key(versions_.original, before);
    std::set<const Use *> matched;
    for (const auto &[key, uses] : by_key(versions_.patched, after)) {
      const std::vector<const Use *> &twins = originals[key];
      if (twins.size() != uses.size()) continue;
      for (const auto &[twin, use] : llvm::zip(twins, uses)) {
        matched.insert(use);
        report(compare_use(*twin, *use, is_own, position_of(*use)), position_of(*use));
      }
    }
    for (const Use &use : after)
      if (use.kind == UseKind::cast && !matched.contains(&use))
        report(mismatched_pointer(nullptr, cast<CastExpr>(use.expression)), position_of(use));
  }

  Effect compare_use(const Use &before, const Use &after, bool is_own, Position position) {
    switch (after.kind) {
    case UseKind::binding: return new_temporary(before.expression, after.expression);
    case UseKind::cast: return mismatched_pointer(cast<CastExpr>(before.expression), cast<CastExpr>(after.expression));
    case UseKind::constant: return changed_constant(versions_.patched, before, after);
    case UseKind::name: break;
    }
    const auto *first = dyn_cast<FunctionDecl>(before.named);
    const auto *second = dyn_cast<FunctionDecl>(after.named);
    Effect effect = first != nullptr && second != nullptr ? changed_callee(versions_, first, second, is_own) : Effect();
    if (!effect) add({before.named, after.named, position});
    return effect;
  }

  void report(Effect effect, Position position) {
    if (effect) differences_.push_back({position, std::move(*effect)});
  }

  const Versions &versions_;
  std::deque<Pair> waiting_;
  std::set<std::pair<const Decl *, const Decl *>> paired_;
  std::vector<Difference> differences_;
};

} // namespace

std::vector<Difference> compare(const Versions &versions, const ASTContext &original, const ASTContext &patched) {
  return Comparison(versions).run(original, patched);
}

} // namespace mixtune::validate
