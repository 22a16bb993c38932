#include "passes/analyze/walk/libraries/routines.h"

#include "passes/analyze/walk/arithmetic/solvers.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/library.h"
#include "passes/analyze/walk/libraries/roles.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Where the program writes a routine's name, and what it would write for each format.
struct WrittenName {
  Range range;
  Spelling text;
};

/// The use of a macro that pastes the whole name together. The twin's symbol takes its place.
std::optional<WrittenName> pasting_macro(TranslationUnit &unit, SourceLocation name, const Routine &routine) {
  const SourceManager &sources = unit.ast.getSourceManager();
  const CharSourceRange use =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(name, name), sources, unit.ast.getLangOpts());
  if (use.isInvalid()) return std::nullopt;
  const std::optional<Located> text =
      unit.text.bytes(use.getBegin(), sources.getFileOffset(use.getEnd()) - sources.getFileOffset(use.getBegin()));
  if (!text) return std::nullopt;
  WrittenName written{text->range, routine.names};
  (routine.format == Format::fp64 ? written.text.fp64 : written.text.fp32) = text->text;
  return written;
}

/// The name may be the symbol, a macro that stands for it, or the argument of a macro that decorates it.
std::optional<WrittenName> written_name(TranslationUnit &unit, SourceLocation name, const Routine &routine) {
  const SourceManager &sources = unit.ast.getSourceManager();
  const auto of_this_routine = [&](const std::optional<Located> &token) -> std::optional<WrittenName> {
    const std::optional<Routine> other = token ? unit.index.libraries.routine(token->text) : std::nullopt;
    if (!other || other->family != routine.family || other->stem != routine.stem || other->format != routine.format)
      return std::nullopt;
    return WrittenName{token->range, other->names};
  };
  if (const std::optional<Located> token = unit.text.token(name))
    return of_this_routine(token).value_or(WrittenName{token->range, routine.names});
  const SourceLocation symbol = name;
  while (name.isMacroID()) {
    name = sources.getImmediateMacroCallerLoc(name);
    if (std::optional<WrittenName> macro = of_this_routine(unit.text.token(name))) return macro;
    const std::optional<Token> open =
        Lexer::findNextToken(sources.getSpellingLoc(name), sources, unit.ast.getLangOpts());
    const std::optional<Token> word = open && open->is(tok::l_paren)
                                          ? Lexer::findNextToken(open->getLocation(), sources, unit.ast.getLangOpts())
                                          : std::nullopt;
    // The word is frozen, as all that a macro pastes is, so it is found from the parenthesis before it.
    std::optional<Located> text =
        word ? unit.text.bytes(open->getLocation(),
                               sources.getFileOffset(word->getEndLoc()) - sources.getFileOffset(open->getLocation()))
             : std::nullopt;
    if (!text) continue;
    text->range.begin = text->range.end - static_cast<int>(word->getLength());
    text->text = StringRef(text->text).take_back(word->getLength()).str();
    if (std::optional<WrittenName> argument = of_this_routine(text)) return argument;
  }
  return pasting_macro(unit, symbol, routine);
}

bool differ_only_in_format(Scope &scope, QualType own, QualType twin) {
  const Shape first = scope.shape(own);
  const Shape second = scope.shape(twin);
  if (!first.has_numbers())
    return scope.unit.ast.hasSameUnqualifiedType(own, twin) ||
           (own->isPointerType() && twin->isPointerType() &&
            scope.unit.ast.hasSameUnqualifiedType(own->getPointeeType(), twin->getPointeeType()));
  return second.has_numbers() && first.format != second.format && second.problem == nullptr &&
         own->isPointerType() == twin->isPointerType();
}

bool are_twins(Scope &scope, const FunctionDecl *own, const FunctionDecl *twin) {
  return own->getNumParams() == twin->getNumParams() &&
         differ_only_in_format(scope, own->getReturnType(), twin->getReturnType()) &&
         llvm::all_of(llvm::zip(own->parameters(), twin->parameters()), [&](const auto &pair) {
           return differ_only_in_format(scope, std::get<0>(pair)->getType(), std::get<1>(pair)->getType());
         });
}

/// The edit that declares the twin after a prototype that the program has written itself.
std::optional<SiteFact> twin_prototype(Scope &scope, const FunctionDecl *decl, const Routine &routine) {
  const auto *linkage = dyn_cast<LinkageSpecDecl>(decl->getLexicalDeclContext());
  const SourceLocation start =
      linkage != nullptr && !linkage->hasBraces() ? linkage->getBeginLoc() : decl->getBeginLoc();
  const std::optional<Located> whole = scope.unit.text.range({start, decl->getEndLoc()});
  const std::optional<Located> end = scope.unit.text.next_token(decl->getEndLoc());
  const std::optional<WrittenName> name = written_name(scope.unit, decl->getLocation(), routine);
  if (!whole || !whole->is_plain() || !end || end->text != ";" || !name || !whole->range.contains(name->range) ||
      StringRef(whole->text).take_front(name->range.begin - whole->range.begin).contains(','))
    return std::nullopt;
  Spelled spelled = spell(scope, decl->getTypeSourceInfo());
  const auto is_plain_leaf = [&](const Leaf &leaf) {
    return whole->range.contains(leaf.range) &&
           (leaf.alias == none || scope.facts().aliases[leaf.alias].end.file == none);
  };
  if (spelled.problem != nullptr || !spelled.ties.empty() || !llvm::all_of(spelled.leaves, is_plain_leaf))
    return std::nullopt;
  spelled.leaves.push_back({name->range, routine.format, name->text});
  const auto in = [&](Format format) { return respell(*whole, spelled.leaves, format) + ";"; };
  return SiteFact{.range = end->range.at_end(),
                  .original = routine.format,
                  .form = site::Prototype{{in(Format::fp32), in(Format::fp64)}}};
}

class RoutineWalk {
public:
  RoutineWalk(Scope &scope, const CallSite &site, const Routine &routine)
      : scope_(scope), site_(site), routine_(routine), family_(*routine.family) {}

  std::optional<Result> run() && {
    const std::optional<Twins> constant = named_format();
    const Format format = constant ? constant->format : routine_.format;
    const bool is_fixed = family_.scope == RoutineScope::fixed ||
                          (!constant && llvm::is_contained(family_.arguments, ArgumentRole::format));
    slot_ = scope_.fresh(format == Format::follow ? Shape{.opaque = true} : Shape{format}, site_.location());
    keep_unpacked(scope_, slot_);
    if (is_fixed) {
      refuse(fmt::format("{}() relies on its format", site_.function_name().str()));
      record(none);
      return std::nullopt;
    }
    std::vector<SlotId> passed;
    passed.reserve(site_.arguments.size());
    for (unsigned position = 0; position < site_.arguments.size(); ++position)
      passed.push_back(pass(position, constant));
    note_roles(scope_, site_, passed, slot_);
    NodeId work;
    if (routine_.format != Format::follow) {
      follow_name();
      work = scope_.add_access(Op::library, slot_, site_.expr);
      scope_.node(work).name = routine_.names.fp64;
      offer_refinement(scope_, site_, work);
    }
    record(work);
    const Shape result = scope_.shape(site_.callee->getReturnType());
    if (result.has_numbers() || (result.opaque && family_.untyped)) return Result{.slot = slot_};
    if (result.opaque || !reachable_fields(scope_, site_.callee->getReturnType()).empty()) refuse_type();
    return fixed_result(scope_, site_);
  }

private:
  void record(NodeId work) {
    scope_.body().routines.push_back({{work, routine_.library->name, routine_.names, routine_.library->link,
                                       family_.order, !site_.callee->isDefined()},
                                      slot_,
                                      family_.scope,
                                      scope_.place(site_.location())});
  }

  void refuse(const std::string &reason, const std::string &remedy = {}) {
    scope_.pin(slot_, reason, site_.location(), remedy);
  }

  void refuse_type() {
    refuse(fmt::format("{}() is declared with a type that hides its numbers", site_.function_name().str()),
           "declare it as the library's own header does");
  }

  [[nodiscard]] ArgumentRole role(unsigned position) const {
    return position < family_.arguments.size() ? family_.arguments[position] : ArgumentRole::typed;
  }

  /// The constant among the arguments, if it is written as one word.
  [[nodiscard]] std::optional<Twins> named_format() const {
    for (const auto [position, argument] : llvm::enumerate(site_.arguments)) {
      const std::optional<Located> text = scope_.unit.text.range(argument->getSourceRange());
      if (role(position) != ArgumentRole::format || !text || !isValidAsciiIdentifier(text->text)) continue;
      const auto *name = dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts());
      const StringRef macro = scope_.unit.text.library_macro(argument->getSourceRange());
      return scope_.unit.text.libraries().constant(macro.empty() && name != nullptr ? plain_name(name->getDecl())
                                                                                    : macro);
    }
    return std::nullopt;
  }

  /// Gives the slot of the numbers that the argument is or leads to.
  SlotId pass(unsigned position, const std::optional<Twins> &constant) {
    const Expr *argument = site_.arguments[position];
    const bool declared = position < site_.callee->getNumParams();
    const QualType type = declared ? site_.callee->getParamDecl(position)->getType() : argument->getType();
    const Shape shape = scope_.shape(type);
    if (role(position) == ArgumentRole::format) {
      scope_.add_site({.range = scope_.unit.text.range(argument->getSourceRange())->range,
                       .subject = slot_,
                       .original = constant->format,
                       .form = site::Name{constant->names}});
    } else if (role(position) == ArgumentRole::bytes) {
      const bool allocates = site_.callee->getReturnType()->isPointerType();
      use_size(scope_, slot_, counts(scope_, argument), allocates ? Purpose::allocation : Purpose::access,
               site_.location());
    } else if (shape.opaque && (family_.untyped || role(position) == ArgumentRole::numbers)) {
      return pass_buffer(position, raw_memory(scope_, argument));
    } else if (is_number(type) && !type->isReferenceType() && declared && scope_.kind(slot_) == SlotKind::number) {
      const SlotId number = scope_.fresh(Shape{scope_.facts().slots[slot_].format}, site_.location());
      scope_.tie(slot_, number, TieReason::library_call);
      store(scope_, argument, number, Fit::converts);
      return number;
    } else if (shape.has_numbers() && shape.problem == nullptr && (!is_number(type) || type->isReferenceType())) {
      return pass_buffer(position, storage(scope_, argument));
    } else {
      const QualType given = argument->IgnoreParenCasts()->getType();
      if (shape.has_slot() || (type->isPointerType() && scope_.shape(given).has_numbers()) ||
          !reachable_fields(scope_, type).empty())
        refuse_type();
      return pass_fixed(scope_, site_, position);
    }
    return none;
  }

  SlotId pass_buffer(unsigned position, SlotId buffer) {
    const Expr *argument = site_.arguments[position];
    scope_.tie(slot_, buffer, TieReason::library_call);
    if (!argument->getType()->isPointerType() || is_scalar_argument(scope_, site_, position)) return buffer;
    note_extent(scope_, argument, buffer, std::nullopt);
    if (family_.aligned) scope_.note_address(buffer, AddressUse::promised);
    return buffer;
  }

  void follow_name() {
    const std::optional<WrittenName> name = written_name(scope_.unit, site_.name->getExprLoc(), routine_);
    if (!name || scope_.text_use == TextUse::formats)
      return refuse(fmt::format("it is passed to {}(), whose name cannot be edited here", site_.function_name().str()),
                    "call it by its own name, outside any template");
    scope_.add_site(
        {.range = name->range, .subject = slot_, .original = routine_.format, .form = site::Name{name->text}});
    if (!declare_twin())
      refuse(fmt::format("{}() has no matching {}() in scope", site_.function_name().str(), routine_.other()),
             routine_.library->headers.empty() ? "" : fmt::format("include <{}>", routine_.library->headers.front()));
  }

  /// False unless the twin is declared as it should be, or a patch can declare it.
  bool declare_twin() {
    IdentifierInfo *name = &scope_.unit.ast.Idents.get(routine_.other());
    const auto hides_twin = [&](const Decl *decl) {
      return isa<VarDecl>(decl) && cast<VarDecl>(decl)->getIdentifier() == name;
    };
    if (scope_.current != nullptr &&
        (llvm::any_of(scope_.current->decls(), hides_twin) || llvm::any_of(scope_.current->parameters(), hides_twin)))
      return false;
    for (const NamedDecl *found : site_.callee->getDeclContext()->getRedeclContext()->lookup(name)) {
      const auto *twin = dyn_cast<FunctionDecl>(found);
      if (twin == nullptr || !are_twins(scope_, site_.callee, twin)) return false;
      if (!twin->isLocalExternDecl() && scope_.unit.ast.getSourceManager().isBeforeInTranslationUnit(
                                            twin->getFirstDecl()->getLocation(), site_.location()))
        return true;
    }
    std::optional<SiteFact> prototype =
        site_.callee->isImplicit() ? std::nullopt : twin_prototype(scope_, site_.callee, routine_);
    if (!prototype) return false;
    prototype->subject = slot_;
    scope_.add_site(std::move(*prototype));
    return true;
  }

  Scope &scope_;
  const CallSite &site_;
  const Routine &routine_;
  const RoutineFamily &family_;
  SlotId slot_;
};

} // namespace

bool is_routine(TranslationUnit &unit, const FunctionDecl *decl) {
  Libraries &libraries = unit.index.libraries;
  if (isa<CXXMethodDecl>(decl) || decl->getTemplatedKind() != FunctionDecl::TK_NonTemplate ||
      decl->hasAttr<AsmLabelAttr>() ||
      (!libraries.routine(plain_name(decl)) && libraries.roles(plain_name(decl)).empty()))
    return false;
  if (!unit.text.is_project(decl)) return true;
  if (decl->isDefined() && decl->isExternC()) unit.index.own_routines.insert(decl->getName().str());
  return !decl->isDefined() && decl->isExternC();
}

std::optional<Result> routine_call(Scope &scope, const CallSite &site) {
  if (site.name == nullptr || !is_routine(scope.unit, site.callee)) return std::nullopt;
  Libraries &libraries = scope.unit.index.libraries;
  const std::optional<Routine> routine = libraries.routine(site.function_name());
  if (const std::optional<Result> result = routine ? RoutineWalk(scope, site, *routine).run() : std::nullopt)
    return result;
  return libraries.roles(site.function_name()).empty() ? library_call(scope, site) : call_with_roles(scope, site);
}

} // namespace mixtune::analyze
