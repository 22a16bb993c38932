#include "passes/analyze/source/questions.h"

#include "passes/analyze/source/traverse.h"

#include <clang/AST/ExprCXX.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

bool names_any_format(QualType type) { return names_format(type, "float") || names_format(type, "double"); }

std::vector<QualType> types_among(llvm::ArrayRef<TemplateArgument> arguments) {
  std::vector<QualType> types;
  for (const TemplateArgument &argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) types.push_back(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Pack) llvm::append_range(types, types_among(argument.pack_elements()));
  }
  return types;
}

std::vector<QualType> types_among(llvm::ArrayRef<TemplateArgumentLoc> arguments) {
  std::vector<QualType> types;
  for (const TemplateArgumentLoc &argument : arguments) llvm::append_range(types, types_among(argument.getArgument()));
  return types;
}

/// `is_same<T, int>` has one answer for float and double. `is_same<T, double>` and `is_same<T, U>` may not.
bool could_differ(llvm::ArrayRef<QualType> compared) {
  return llvm::any_of(compared, names_any_format) ||
         llvm::all_of(compared, [](QualType type) { return type->isDependentType(); });
}

/// What stands for a template in Shapes: the class, function or variable that it declares, or else itself.
const Decl *pattern_in(const TemplateDecl *declared) {
  return declared->getTemplatedDecl() != nullptr ? declared->getTemplatedDecl() : declared;
}

class QuestionFinder : public Visitor {
public:
  QuestionFinder(SourceText &text, Shapes &shapes) : text_(text), shapes_(shapes) {}

  bool enter(const Decl *decl) override {
    note_specialization(decl);
    const auto *variable = dyn_cast<VarDecl>(decl);
    const auto *record = dyn_cast<CXXRecordDecl>(decl);
    const bool owns =
        isa<ConceptDecl>(decl) ||
        (decl->isTemplated() && (isa<FunctionDecl>(decl) || (record != nullptr && !record->isLambda()))) ||
        (decl->getDescribedTemplate() != nullptr && (variable != nullptr || isa<TypeAliasDecl>(decl)));
    // A template's parameters and constraints are visited before what it declares.
    const auto *declared = dyn_cast<RedeclarableTemplateDecl>(decl);
    owners_.push_back(declared != nullptr ? pattern_in(declared) : owns ? decl : owner());
    return true;
  }

  void leave(const Decl * /*decl*/) override { owners_.pop_back(); }

  bool visit(const Stmt *statement) override {
    if (const auto *name = dyn_cast<OverloadExpr>(statement)) {
      for (const NamedDecl *found : name->decls())
        if (const auto *trait = dyn_cast<VarTemplateDecl>(found->getUnderlyingDecl()))
          note_use(trait, types_among(name->template_arguments()));
    } else if (const auto *trait = dyn_cast<TypeTraitExpr>(statement);
               trait != nullptr && trait->isValueDependent() && trait->getNumArgs() > 1) {
      std::vector<QualType> types;
      for (const TypeSourceInfo *argument : trait->getArgs()) types.push_back(argument->getType());
      if (could_differ(types)) ask();
    } else if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement);
               size != nullptr && size->isValueDependent() && size->getKind() == UETT_SizeOf) {
      // In a function's body, the walk follows the sizeof of each instantiation.
      const auto *function = dyn_cast_or_null<FunctionDecl>(owner());
      const Stmt *body = function == nullptr ? nullptr : function->getBody();
      const bool in_code = function != nullptr && (isa<CXXConstructorDecl>(function) ||
                                                   (body != nullptr && !(size->getBeginLoc() < body->getBeginLoc())));
      if (!in_code) ask();
    }
    return true;
  }

  bool visit(TypeLoc type) override {
    const auto *named = dyn_cast<TemplateSpecializationType>(type.getTypePtr());
    if (named != nullptr && named->isInstantiationDependentType() &&
        named->getTemplateName().getAsTemplateDecl() != nullptr)
      note_use(named->getTemplateName().getAsTemplateDecl(), types_among(named->template_arguments()));
    return true;
  }

  void visit(const ConceptReference *constraint) override {
    const ASTTemplateArgumentListInfo *written = constraint->getTemplateArgsAsWritten();
    note_use(constraint->getNamedConcept(),
             written == nullptr ? std::vector<QualType>() : types_among(written->arguments()));
  }

  /// A template that uses one which asks, asks too.
  void spread() {
    for (bool changed = true; changed;) {
      changed = false;
      for (const auto &[user, used] : uses_)
        if (shapes_.asks_for_format(used)) changed |= shapes_.note_asks_for_format(user);
    }
  }

private:
  [[nodiscard]] const Decl *owner() const { return owners_.empty() ? nullptr : owners_.back(); }

  void ask() {
    if (owner() != nullptr) shapes_.note_asks_for_format(owner());
  }

  void note_use(const TemplateDecl *used, const std::vector<QualType> &arguments) {
    if (owner() == nullptr) return;
    if (text_.is_project(used)) return void(uses_.emplace_back(owner(), pattern_in(used)));
    // Either format converts to the other, but a pointer or a container of one does not.
    const bool is_trait = isa<ConceptDecl>(used) || plain_name(used).starts_with("is_");
    const auto holds_format = [](QualType type) { return names_any_format(type) && !is_number(type); };
    if (compares_types(used) ? could_differ(arguments) : is_trait && llvm::any_of(arguments, holds_format)) ask();
  }

  /// A class that is written out for both formats is the project's own way to support them.
  void note_specialization(const Decl *decl) {
    if (const auto *guide = dyn_cast<CXXDeductionGuideDecl>(decl);
        guide != nullptr && !guide->isImplicit() && names_any_format(guide->getType()))
      shapes_.note_asks_for_format(pattern_in(guide->getDeducedTemplate()));
    // A partial specialisation such as `Same<T, T>` compares its arguments.
    if (const auto *partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(decl)) {
      const std::vector<QualType> types = types_among(partial->getTemplateArgs().asArray());
      if (types.size() == 2 && types[0] == types[1])
        shapes_.note_asks_for_format(pattern_in(partial->getSpecializedTemplate()));
      uses_.emplace_back(pattern_in(partial->getSpecializedTemplate()), partial);
    }
    if (const auto *type = dyn_cast<ClassTemplateSpecializationDecl>(decl);
        type != nullptr && type->isExplicitSpecialization()) {
      const std::vector<QualType> types = types_among(type->getTemplateArgs().asArray());
      if (llvm::any_of(types, names_any_format) && !shapes_.has_twin(type))
        shapes_.note_asks_for_format(pattern_in(type->getSpecializedTemplate()));
    }
    if (const auto *variable = dyn_cast<VarTemplateSpecializationDecl>(decl);
        variable != nullptr && variable->isExplicitSpecialization() &&
        llvm::any_of(types_among(variable->getTemplateArgs().asArray()), names_any_format))
      shapes_.note_asks_for_format(pattern_in(variable->getSpecializedTemplate()));
  }

  SourceText &text_;
  Shapes &shapes_;
  std::vector<const Decl *> owners_; ///< For each declaration that is open, the template that its text belongs to.
  std::vector<std::pair<const Decl *, const Decl *>> uses_;
};

} // namespace

bool compares_types(const NamedDecl *trait) {
  return llvm::is_contained({"is_same", "is_same_v", "same_as"}, plain_name(trait));
}

void find_format_questions(ASTContext &ast, SourceText &text, Shapes &shapes) {
  QuestionFinder finder(text, shapes);
  traverse(ast, text, finder);
  finder.spread();
}

} // namespace mixtune::analyze
