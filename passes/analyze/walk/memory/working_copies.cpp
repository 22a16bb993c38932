#include "passes/analyze/walk/memory/working_copies.h"

#include "passes/analyze/walk/cxx/overloads.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/memory/extents.h"
#include "passes/analyze/walk/memory/stored_elements.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Whether the function can hand all its arguments to a static copy of itself, and return what that returns.
bool can_delegate(Scope &scope, const FunctionDecl *function) {
  const LangOptions &language = scope.unit.ast.getLangOpts();
  const QualType result = function->getReturnType();
  const auto is_passed_on = [](const ParmVarDecl *each) {
    const QualType type = each->getType();
    return !each->getName().empty() && !each->hasDefaultArg() &&
           (type->isScalarType() || (type->isLValueReferenceType() && type->getPointeeType()->isRecordType()));
  };
  return (language.C99 || language.CPlusPlus11) && !isa<CXXMethodDecl>(function) && !function->isConstexpr() &&
         !function->hasAttr<CUDAGlobalAttr>() && !function->hasAttr<CUDADeviceAttr>() &&
         !function->hasAttr<TargetAttr>() && !function->hasAttr<OMPDeclareTargetDeclAttr>() &&
         !function->getQualifierLoc() && (!function->isInlined() || !function->isExternallyVisible()) &&
         scope.unit.ast.getSourceManager().isInMainFile(function->getLocation()) &&
         (result->isVoidType() || result->isBuiltinType()) && result->getContainedAutoType() == nullptr &&
         isa<CompoundStmt>(function->getBody()) && llvm::all_of(function->parameters(), is_passed_on) &&
         llvm::any_of(function->parameters(), points_at_doubles) &&
         (!language.CPlusPlus || other_overloads(function).empty());
}

/// Fills in where the edits go. False if some of that text cannot be edited.
bool find_places(Scope &scope, const FunctionDecl *function, CopyOffer &offer) {
  const std::optional<Range> before = place_before(scope, function);
  const std::optional<Range> top_level = definition_place(scope);
  const std::optional<Located> brace = scope.unit.text.token(function->getBody()->getBeginLoc());
  const std::optional<Located> type = scope.unit.text.token(function->getReturnTypeSourceRange().getBegin());
  if (!before || !top_level || !brace || !brace->is_plain() || brace->text != "{" || !type || !type->is_plain() ||
      type->range.begin >= offer.definition.name_end || !offer.definition.text.contains(type->range))
    return false;
  // The worker's text starts at the type, and so would lose a part of `unsigned static long`.
  const StringRef head(scope.unit.ast.getSourceManager().getCharacterData(type->start),
                       offer.definition.name_end - type->range.begin);
  if (head.contains("static ") || head.contains("extern ") || head.contains("__attribute__")) return false;
  offer.text.before = *before;
  offer.text.top_level = *top_level;
  offer.text.body = {brace->range.file, brace->range.end, brace->range.end};
  offer.definition.text.begin = type->range.begin;
  return true;
}

bool add_conditions(Scope &scope, const Accesses &accesses, const ProvedExtents &proved, WorkingCopy &text) {
  for (const Expr *exit : accesses.early_exits) {
    const std::optional<Located> written = scope.unit.text.range(exit->getSourceRange());
    if (!written || !written->is_plain() || StringRef(written->text).contains('#')) return false;
    text.conditions.push_back("!(" + written->text + ")");
  }
  for (const Polynomial &condition : proved.conditions)
    if (std::string test = condition.as_condition(text.parameters); !llvm::is_contained(text.conditions, test))
      text.conditions.push_back(std::move(test));
  return true;
}

void add_buffers(Scope &scope, const FunctionDecl *function, const Accesses &accesses, const ProvedExtents &proved,
                 CopyOffer &offer) {
  const auto add_neighbour = [&](const ValueDecl *decl, bool written) {
    if (scope.shape(decl->getType()).has_slot() && isa<VarDecl, FieldDecl>(decl))
      offer.neighbours.push_back({slot_of(scope, decl), written, decl->getType()->isArithmeticType()});
  };
  const auto is_writable = [](QualType type) {
    return !(type->getPointeeType().isNull() ? type : type->getPointeeType()).isConstQualified() ||
           element_type(type)->isPointerType();
  };
  const std::vector<std::string> &names = offer.text.parameters;
  for (const auto [position, parameter] : llvm::enumerate(function->parameters())) {
    const auto extent = proved.by_parameter.find(position);
    if (extent != proved.by_parameter.end()) {
      const auto stores = find_stored_elements(accesses, position, extent->second, offer.text);
      offer.buffers.push_back({{.name = names[position],
                                .first = extent->second.first.as_size(names),
                                .end = extent->second.end.as_size(names),
                                .written = extent->second.written,
                                .stores = stores.value_or(std::vector<StoredElements>())},
                               slot_of(scope, parameter),
                               stores.has_value()});
    } else if (!parameter->getType()->isArithmeticType()) {
      add_neighbour(parameter, is_writable(parameter->getType()));
    }
  }
  for (const ValueDecl *decl : accesses.shared) add_neighbour(decl, is_writable(decl->getType()));
}

} // namespace

void offer_working_copies(Scope &scope, const FunctionDecl *function, Declaration text) {
  CopyOffer offer{.definition = text};
  if (!can_delegate(scope, function) || !find_places(scope, function, offer)) return;
  const std::optional<Accesses> accesses = find_accesses(function, scope.unit.text);
  // A copy costs a pass over the buffer, so it can only pay where the function makes several.
  if (!accesses || llvm::none_of(accesses->all, [](const Access &each) { return each.repeated; })) return;
  const ProvedExtents proved = prove_extents(*accesses);
  for (const ParmVarDecl *parameter : function->parameters())
    offer.text.parameters.push_back(parameter->getNameAsString());
  if (llvm::none_of(proved.by_parameter, [](const auto &each) { return each.second.repeated; }) ||
      !add_conditions(scope, *accesses, proved, offer.text))
    return;
  add_buffers(scope, function, *accesses, proved, offer);
  const QualType result = function->getReturnType().getCanonicalType().getUnqualifiedType();
  if (!result->isVoidType()) offer.text.result_type = result.getAsString(scope.unit.ast.getPrintingPolicy());
  if (is_number(result)) offer.result = slot_of(scope, function);
  scope.facts().functions[scope.function].offer = std::move(offer);
}

void note_merged_copy(Scope &scope, const CallSite &site, SlotId copy) {
  if (site.function_name() != "mixtune_copy_in" || copy == none || scope.facts().slots[copy].format != Format::fp32)
    return;
  if (const std::optional<Located> name = scope.unit.text.range(site.name->getSourceRange()))
    scope.add_site(
        {.range = name->range.at_begin(), .subject = copy, .original = Format::fp32, .form = site::MergedCopy{}});
}

} // namespace mixtune::analyze
