#include "passes/analyze/walk/core/compute.h"

#include "passes/analyze/walk/arithmetic/frames.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cuda/probes.h"
#include "passes/model/resolve.h"
#include "support/files.h"

#include <set>

namespace mixtune::analyze {
namespace {

using namespace clang;

std::optional<SiteFact> cast_site(Scope &scope, CastNeed need, NodeId operand) {
  const Expr *expr = scope.origins[operand].expr;
  const std::optional<Located> text = scope.unit.text.range(expr->getSourceRange());
  if (!text || text->shared || !scope.owns_text() || (need == CastNeed::operand && text->argument)) return std::nullopt;
  const Node &parent = scope.node(scope.node(operand).parent);
  const bool tight =
      isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr, ParenExpr, UnaryOperator, CStyleCastExpr>(
          expr->IgnoreImplicit());
  return SiteFact{.range = text->range,
                  .subject = parent.op == Op::sink ? SubjectFact() : SubjectFact(scope.node(operand).parent),
                  .other = operand,
                  .original = parent.op == Op::sink ? scalar_format(expr->getType()) : parent.original,
                  .form = site::Operand{need, scope.language(),
                                        expr->IgnoreParenImpCasts()->getType()->isAnyComplexType(), !tight}};
}

bool has_op(Scope &scope, NodeId node, std::initializer_list<Op> ops) {
  return llvm::any_of(scope.tree(node), [&](NodeId part) { return llvm::is_contained(ops, scope.node(part).op); });
}

void gather_names(const Stmt *part, std::set<std::string> &names) {
  if (part == nullptr) return;
  if (const auto *name = dyn_cast<DeclRefExpr>(part); name != nullptr && isa<VarDecl>(name->getDecl()))
    names.insert(name->getDecl()->getNameAsString());
  if (const auto *member = dyn_cast<MemberExpr>(part); member != nullptr && isa<FieldDecl>(member->getMemberDecl()))
    names.insert(member->getMemberDecl()->getNameAsString());
  for (const Stmt *child : part->children()) gather_names(child, names);
}

} // namespace

std::string hashed_name(StringRef prefix, const Expr *expr) {
  std::set<std::string> names;
  gather_names(expr, names);
  return prefix.str() + "#" + hash_text(llvm::join(names, " ")).substr(0, 6);
}

void tie_tree(Scope &scope, NodeId node, SlotId slot) {
  bool fixed = false;
  for (const NodeId part : scope.tree(node)) {
    const Node &each = scope.node(part);
    const bool literal = scope.origins[part].floating_literal;
    fixed |= each.op == Op::fixed || each.op == Op::sink || (literal && scope.is_template()) ||
             (each.rigid && each.op != Op::load);
    slot = scope.tie(slot, scope.operation(part).slot, TieReason::deduction);
    const std::optional<Located> text =
        literal ? scope.unit.text.token(scope.origins[part].expr->IgnoreParenImpCasts()->getBeginLoc()) : std::nullopt;
    // A macro's literal follows only if every expansion wants it to.
    if (text && !text->is_plain())
      slot = scope.tie(slot, scope.shared_slot(shared::MacroLiteral{text->range}, SlotKind::opaque, Format::follow),
                       TieReason::shared_text);
  }
  for (const NodeId part : scope.tree(node))
    if (scope.node(part).op == Op::constant) scope.operation(part).matched = slot;
  if (fixed)
    scope.pin(slot, "its type must match a fixed one, in a macro or template that cannot take a cast",
              scope.origins[node].expr->getExprLoc());
}

void match_operands(Scope &scope, NodeId node, Fit fit) {
  if (fit < Fit::braces) return;
  const bool follows = is_arithmetic(scope.node(node).op);
  std::vector<SiteFact> sites;
  for (const NodeId operand : std::vector(scope.origins[node].operands)) {
    const bool reads = has_op(scope, operand, {Op::load, Op::fixed});
    const bool constant = !reads && !has_op(scope, operand, {Op::integer});
    const bool integer =
        !is_number(scope.origins[operand].expr->IgnoreParenImpCasts()->getType()) && scope.node(operand).op != Op::load;
    // Constants take the format of an operation by themselves, and braces may round them.
    if ((follows && !reads) || (fit == Fit::braces && constant) || (integer && !reads)) continue;
    std::optional<SiteFact> site = cast_site(scope, fit == Fit::exact ? CastNeed::exact : CastNeed::narrowing, operand);
    if (!site) return tie_tree(scope, node, none);
    sites.push_back(std::move(*site));
  }
  for (SiteFact &site : sites) scope.add_site(std::move(site));
}

void finish(Scope &scope, NodeId root, const Expr *statement) {
  add_load_sites(scope, root);
  note_texts(scope, root);
  add_probes(scope, root, statement);
  if (scope.function == none || !scope.owns_text() || scope.statement == Statement::atomic ||
      scope.pass == Pass::again || scope.node(root).role == Role::equality ||
      !has_op(scope, root, {Op::load, Op::fixed, Op::integer}) ||
      !has_op(scope, root, {Op::add, Op::multiply, Op::divide, Op::sqrt, Op::math}))
    return;
  std::vector<SiteFact> sites;
  for (const NodeId part : scope.tree(root)) {
    const Node &node = scope.node(part);
    if ((node.op != Op::load && node.op != Op::fixed) || node.rigid || !is_arithmetic(scope.node(node.parent).op))
      continue;
    std::optional<SiteFact> site = cast_site(scope, CastNeed::operand, part);
    if (!site) return;
    sites.push_back(std::move(*site));
  }
  llvm::sort(sites, [](const SiteFact &a, const SiteFact &b) { return a.range < b.range; });
  for (SiteFact &site : sites) scope.add_site(std::move(site));
  const SlotId slot = scope.add_slot(SlotKind::compute, Format::follow, scope.function);
  scope.operation(root).compute = slot;
  scope.list(slot, {.name = hashed_name("compute", statement), .scope = scope.name, .kind = VariableKind::compute},
             statement->getBeginLoc());
}

} // namespace mixtune::analyze
