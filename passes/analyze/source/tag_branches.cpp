#include "passes/analyze/source/tag_branches.h"

#include "passes/analyze/source/types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

bool takes_untyped_memory(const FunctionDecl *function) {
  return llvm::any_of(function->parameters(),
                      [](const ParmVarDecl *each) { return each->getType()->isVoidPointerType(); });
}

/// A constant that has a sizeof in it, or a variable that might, can change with a patch.
bool is_steady(const Stmt *constant) {
  if (constant == nullptr) return true;
  if (const auto *name = dyn_cast<DeclRefExpr>(constant)) {
    const auto *enumerator = dyn_cast<EnumConstantDecl>(name->getDecl());
    return enumerator != nullptr && is_steady(enumerator->getInitExpr());
  }
  return !isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr, CallExpr, MemberExpr>(constant) &&
         llvm::all_of(constant->children(), is_steady);
}

std::optional<std::int64_t> tag_value(const Expr *value, const ASTContext &ast) {
  Expr::EvalResult known;
  if (!value->getType()->isIntegralOrEnumerationType() || value->isInstantiationDependent() || !is_steady(value) ||
      !value->EvaluateAsInt(known, ast))
    return std::nullopt;
  // Small values that are not negative mean the same in every type of integer.
  const std::optional<std::int64_t> number = known.Val.getInt().tryExtValue();
  return number && *number >= 0 && *number <= INT32_MAX ? number : std::nullopt;
}

/// Whether the statement after it cannot follow it.
bool jumps_away(const Stmt *statement) {
  if (const auto *block = dyn_cast<CompoundStmt>(statement))
    return !block->body_empty() && jumps_away(block->body_back());
  return isa<BreakStmt, ContinueStmt, ReturnStmt>(statement);
}

TagTest opposite(TagTest test) {
  test.negated = !test.negated;
  return test;
}

/// Whether each case of the switch labels one of its own statements, with one value.
bool has_plain_cases(const SwitchStmt *choice, const ASTContext &ast) {
  const auto *block = dyn_cast<CompoundStmt>(choice->getBody());
  if (block == nullptr) return false;
  int labels = 0;
  for (const Stmt *part : block->body())
    for (; isa<SwitchCase>(part); part = cast<SwitchCase>(part)->getSubStmt()) ++labels;
  for (const SwitchCase *each = choice->getSwitchCaseList(); each != nullptr;
       each = each->getNextSwitchCase(), --labels)
    if (const auto *label = dyn_cast<CaseStmt>(each);
        label != nullptr && (label->caseStmtIsGNURange() || !tag_value(label->getLHS(), ast)))
      return false;
  return labels == 0;
}

} // namespace

TagBranches::TagBranches(const FunctionDecl *function) : ast_(&function->getASTContext()) {
  if (!takes_untyped_memory(function) || isa<CXXConstructorDecl>(function)) return;
  // A patch changes an MPI datatype with its buffer.
  for (const auto [position, parameter] : llvm::enumerate(function->parameters()))
    if (parameter->getType()->isIntegralOrEnumerationType() && !is_named(parameter->getType(), "MPI_Datatype"))
      tags_.emplace(parameter, position);
  drop_changed(function->getBody());
  if (!tags_.empty()) add(function->getBody());
}

void TagBranches::drop_changed(const Stmt *statement) {
  if (statement == nullptr || tags_.empty()) return;
  if (const auto *read = dyn_cast<ImplicitCastExpr>(statement); read != nullptr &&
                                                                read->getCastKind() == CK_LValueToRValue &&
                                                                isa<DeclRefExpr>(read->getSubExpr()->IgnoreParens()))
    return;
  if (const auto *name = dyn_cast<DeclRefExpr>(statement)) tags_.erase(name->getDecl());
  // A jump may enter any branch, also by way of a switch whose cases lie inside it.
  const auto *choice = dyn_cast<SwitchStmt>(statement);
  if (isa<LabelStmt>(statement) || (choice != nullptr && !has_plain_cases(choice, *ast_))) tags_.clear();
  for (const Stmt *part : statement->children()) drop_changed(part);
}

std::optional<std::size_t> TagBranches::tag_in(const Expr *value) const {
  const auto *name = dyn_cast<DeclRefExpr>(value->IgnoreParenImpCasts());
  const auto tag = name == nullptr ? tags_.end() : tags_.find(name->getDecl());
  if (tag == tags_.end() || !value->getType()->isIntegralOrEnumerationType() ||
      ast_->getIntWidth(value->getType()) < ast_->getIntWidth(name->getType()))
    return std::nullopt;
  return tag->second;
}

std::optional<TagTest> TagBranches::test_in(const Expr *condition) const {
  condition = condition->IgnoreParenImpCasts();
  if (const std::optional<std::size_t> flag = tag_in(condition)) return TagTest{*flag, {0}, true};
  if (const auto *unary = dyn_cast<UnaryOperator>(condition); unary != nullptr && unary->getOpcode() == UO_LNot) {
    const std::optional<TagTest> inner = test_in(unary->getSubExpr());
    return inner ? std::optional(opposite(*inner)) : std::nullopt;
  }
  const auto *binary = dyn_cast<BinaryOperator>(condition);
  if (binary != nullptr && binary->isLogicalOp()) {
    std::optional<TagTest> left = test_in(binary->getLHS());
    const std::optional<TagTest> right = test_in(binary->getRHS());
    const bool negated = binary->getOpcode() == BO_LAnd;
    if (!left || !right || left->parameter != right->parameter || left->negated != negated || right->negated != negated)
      return std::nullopt;
    llvm::append_range(left->values, right->values);
    return left;
  }
  if (binary == nullptr || !binary->isEqualityOp()) return std::nullopt;
  const bool tag_first = tag_in(binary->getLHS()).has_value();
  const std::optional<std::size_t> tag = tag_in(tag_first ? binary->getLHS() : binary->getRHS());
  const std::optional<std::int64_t> value = tag_value(tag_first ? binary->getRHS() : binary->getLHS(), *ast_);
  if (!tag || !value) return std::nullopt;
  return TagTest{*tag, {*value}, binary->getOpcode() == BO_NE};
}

void TagBranches::add(const Stmt *statement) {
  if (statement == nullptr || isa<Expr>(statement)) return;
  if (const auto *choice = dyn_cast<SwitchStmt>(statement)) add_switch(choice);
  std::vector<TagTest> passed;
  for (const Stmt *part : statement->children()) {
    if (isa_and_nonnull<SwitchCase>(part)) passed.clear();
    if (!passed.empty() && !isa<DeclStmt>(part)) llvm::append_range(tests_[part], passed);
    const auto *branch = dyn_cast_or_null<IfStmt>(part);
    if (const auto test = branch != nullptr && !branch->isConsteval() ? test_in(branch->getCond()) : std::nullopt) {
      tests_[branch->getThen()].push_back(*test);
      if (branch->getElse() != nullptr) tests_[branch->getElse()].push_back(opposite(*test));
      if (isa<CompoundStmt>(statement) && jumps_away(branch->getThen())) passed.push_back(opposite(*test));
    }
    add(part);
  }
}

void TagBranches::add_switch(const SwitchStmt *choice) {
  const std::optional<std::size_t> tag = tag_in(choice->getCond());
  if (!tag) return;
  std::vector<std::int64_t> all;
  for (const SwitchCase *each = choice->getSwitchCaseList(); each != nullptr; each = each->getNextSwitchCase())
    if (const auto *label = dyn_cast<CaseStmt>(each)) all.push_back(*tag_value(label->getLHS(), *ast_));
  std::vector<std::int64_t> entered;
  bool by_default = false;
  for (const Stmt *part : cast<CompoundStmt>(choice->getBody())->body()) {
    for (; isa<SwitchCase>(part); part = cast<SwitchCase>(part)->getSubStmt()) {
      if (const auto *label = dyn_cast<CaseStmt>(part))
        entered.push_back(*tag_value(label->getLHS(), *ast_));
      else
        by_default = true;
    }
    TagTest test{*tag, by_default ? all : entered, by_default};
    if (by_default) std::erase_if(test.values, [&](std::int64_t value) { return llvm::is_contained(entered, value); });
    if (!isa<DeclStmt>(part)) tests_[part].push_back(std::move(test));
    if (!jumps_away(part)) continue;
    entered.clear();
    by_default = false;
  }
}

std::span<const TagTest> TagBranches::tests_of(const Stmt *statement) const {
  const auto found = tests_.find(statement);
  return found == tests_.end() ? std::span<const TagTest>() : found->second;
}

std::vector<TagArgument> TagBranches::arguments_of(const FunctionDecl *callee,
                                                   llvm::ArrayRef<const Expr *> arguments) const {
  std::vector<TagArgument> found;
  if (callee != nullptr && callee->hasPrototype() && takes_untyped_memory(callee))
    for (const Expr *argument : arguments)
      found.push_back({tag_value(argument, callee->getASTContext()), tag_in(argument)});
  return found;
}

} // namespace mixtune::analyze
