#include "passes/analyze/walk/arithmetic/sums.h"

#include "passes/analyze/walk/arithmetic/loop_text.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/memory/variable_uses.h"

#include <clang/AST/StmtCXX.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// `sum += term`, or `sum = sum + term`.
struct SumUpdate {
  const VarDecl *sum = nullptr;
  const BinaryOperator *assignment = nullptr;
  std::vector<const Expr *> names;
};

std::optional<SumUpdate> as_sum_update(const BinaryOperator *assignment) {
  const VarDecl *sum = assignment->isAssignmentOp() ? named_variable(assignment->getLHS()) : nullptr;
  if (sum == nullptr || !sum->hasLocalStorage() || !sum->getType()->isSpecificBuiltinType(BuiltinType::Double))
    return std::nullopt;
  SumUpdate update{sum, assignment, {assignment->getLHS()->IgnoreParens()}};
  if (assignment->getOpcode() == BO_AddAssign || assignment->getOpcode() == BO_SubAssign) return update;
  const Expr *left = assignment->getRHS()->IgnoreParenImpCasts();
  if (assignment->getOpcode() != BO_Assign || !isa<BinaryOperator>(left)) return std::nullopt;
  while (isa<BinaryOperator>(left) && cast<BinaryOperator>(left)->isAdditiveOp())
    left = cast<BinaryOperator>(left)->getLHS()->IgnoreParenImpCasts();
  update.names.push_back(left);
  return named_variable(left) == sum ? std::optional(update) : std::nullopt;
}

/// Those whose values are discarded.
void gather_updates(const Stmt *part, std::vector<SumUpdate> &updates) {
  if (part == nullptr) return;
  if (const auto *full = dyn_cast<FullExpr>(part)) part = full->getSubExpr();
  const auto *binary = dyn_cast<BinaryOperator>(part);
  if (const auto *branch = dyn_cast<IfStmt>(part)) {
    gather_updates(branch->getThen(), updates);
    gather_updates(branch->getElse(), updates);
  } else if (isa<CompoundStmt>(part) || (binary != nullptr && binary->isCommaOp())) {
    for (const Stmt *child : part->children()) gather_updates(child, updates);
  } else if (const std::optional<SumUpdate> update = binary == nullptr ? std::nullopt : as_sum_update(binary)) {
    updates.push_back(*update);
  }
}

bool declares_variable(const Stmt *statement, const VarDecl *variable) {
  return any_running_part(statement, [&](const Stmt *part) {
    return isa<DeclStmt>(part) && llvm::is_contained(cast<DeclStmt>(part)->decls(), variable);
  });
}

/// Whether a pointer or a reference to the variable can exist while the loop runs.
bool may_be_addressed(const Stmt *within, const Stmt *loop, const VarDecl *variable) {
  if (within == loop ||
      (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(within) && !declares_variable(within, variable)))
    return VariableUses(within).aliased.contains(variable);
  for (const Stmt *part : running_parts(within)) {
    if (any_running_part(part, [&](const Stmt *each) { return each == loop; }))
      return may_be_addressed(part, loop, variable);
    if (VariableUses(part).aliased.contains(variable)) return true;
  }
  return true;
}

bool is_private_to_loop(Scope &scope, const StraightLoop &loop, const VarDecl *variable) {
  const Stmt *function = scope.current->getBody();
  const bool jumps = any_running_part(function, [](const Stmt *part) { return isa<LabelStmt>(part); });
  return jumps ? !VariableUses(function).aliased.contains(variable)
               : !may_be_addressed(function, loop.statement, variable);
}

/// By sum: how often the body names it. Empty if something but these updates could read one, or change the counter or
/// the bound.
std::map<std::string, int> prove_sums(Scope &scope, const StraightLoop &loop, std::span<const SumUpdate> updates) {
  std::map<std::string, int> mentions;
  std::set<const Stmt *> names;
  std::set<const VarDecl *> sums;
  for (const SumUpdate &update : updates) {
    sums.insert(update.sum);
    names.insert(update.names.begin(), update.names.end());
    mentions[update.sum->getNameAsString()] += static_cast<int>(update.names.size());
  }
  const auto reads_sum = [&](const Stmt *part) {
    return isa<DeclRefExpr>(part) && sums.contains(named_variable(cast<Expr>(part))) && !names.contains(part);
  };
  if (any_running_part(loop.statement, reads_sum)) return {};
  for (const VarDecl *variable : VariableUses(loop.statement).assigned)
    if (variable != nullptr && (sums.contains(variable) || !is_number(variable->getType())) &&
        !declares_variable(loop.statement->getBody(), variable) && !is_private_to_loop(scope, loop, variable))
      return {};
  return mentions;
}

/// The last term that the update adds, or `none` if the walk has made no sum of it.
NodeId term_of(Scope &scope, const StraightLoop &loop, const SumUpdate &update) {
  const Place place = scope.place(update.assignment->getOperatorLoc());
  for (NodeId n = loop.first_node; scope.body().operations.has(n); n = NodeId(n + 1))
    if (scope.node(n).op == Op::store && scope.node(n).place == place)
      if (const NodeId addition = scope.origins[n].operands.front(); scope.node(addition).op == Op::add)
        return scope.origins[addition].operands.back();
  return none;
}

/// A pointer to doubles, or the iterator of a vector of them.
bool steps_through_doubles(const Expr *end) {
  QualType type = end->getType();
  if (const auto *iterator = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
      iterator != nullptr && iterator->getName() == "__normal_iterator")
    type = iterator->getTemplateArgs()[0].getAsType();
  return type->isPointerType() && type->getPointeeType()->isSpecificBuiltinType(BuiltinType::Double);
}

} // namespace

void offer_lanes(Scope &scope, const StraightLoop &loop) {
  std::vector<SumUpdate> updates;
  gather_updates(loop.statement->getBody(), updates);
  std::erase_if(updates, [&](const SumUpdate &each) { return declares_variable(loop.statement->getBody(), each.sum); });
  if (updates.empty()) return;
  const std::map<std::string, int> mentions = prove_sums(scope, loop, updates);
  std::optional<SiteFact> head = mentions.empty() ? std::nullopt : lane_loop_site(scope, loop, mentions);
  if (!head) return;
  std::vector<SiteFact> sites{std::move(*head)};
  for (const SumUpdate &update : updates)
    for (const Expr *name : update.names) {
      const std::optional<Located> text = scope.unit.text.range(name->getSourceRange());
      const NodeId term = term_of(scope, loop, update);
      if (!text || !text->is_plain() || text->text != update.sum->getName() || term == none) return;
      sites.push_back({.range = text->range, .other = term, .original = Format::follow, .form = site::LaneSum{}});
    }
  const SlotId gene = add_gene(scope, Transform::sums, updates.front().assignment, loop.statement->getBeginLoc());
  for (SiteFact &site : sites) {
    site.subject = gene;
    scope.add_site(std::move(site));
  }
}

void offer_lanes(Scope &scope, const CallSite &site, NodeId work) {
  const bool products = site.function_name() == "inner_product";
  if ((!products && site.function_name() != "accumulate") || top_namespace(site.callee) != "std" ||
      site.arguments.size() != (products ? 4 : 3) || !can_change_arithmetic(scope) ||
      !llvm::all_of(site.arguments.drop_back(), steps_through_doubles) ||
      !site.callee->getReturnType()->isSpecificBuiltinType(BuiltinType::Double))
    return;
  const std::optional<Located> name = scope.unit.text.range(site.name->getSourceRange());
  const std::optional<Range> place = definition_place(scope);
  if (!name || !name->is_plain() || !StringRef(name->text).ends_with(site.function_name()) || !place ||
      place->file != name->range.file)
    return;
  scope.add_site({.range = name->range,
                  .subject = add_gene(scope, Transform::sums, site.expr, site.expr->getBeginLoc()),
                  .other = work,
                  .original = Format::follow,
                  .form = site::LaneCall{products, *place}});
}

bool is_merged_lanes(const CompoundStmt *block) {
  return llvm::any_of(block->body(), [](const Stmt *part) {
    const auto *loop = dyn_cast<ForStmt>(part);
    const auto *start = dyn_cast_or_null<DeclStmt>(loop == nullptr ? nullptr : loop->getInit());
    const auto *counter =
        start != nullptr && start->isSingleDecl() ? dyn_cast<VarDecl>(start->getSingleDecl()) : nullptr;
    return counter != nullptr && plain_name(counter) == StringRef(lane_row_name);
  });
}

} // namespace mixtune::analyze
