#include "passes/analyze/walk/memory/byte_copies.h"

#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/memory/allocation.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/sizes.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The format of a pointer to numbers, or to arrays of them; `follow` for any other type.
Format pointee_format(const Expr *pointer) {
  const QualType type = without_byte_casts(pointer)->getType();
  return type->isPointerType() ? scalar_format(element_type(type)) : Format::follow;
}

/// Whether a sizeof in the expression has this variable in its operand.
bool measures(const Stmt *size, const Decl *variable, bool under_sizeof = false) {
  if (size == nullptr) return false;
  if (isa<DeclRefExpr, MemberExpr>(size) && cast<Expr>(size)->getReferencedDeclOfCallee() == variable)
    return under_sizeof;
  return llvm::any_of(size->children(), [&](const Stmt *part) {
    return measures(part, variable, under_sizeof || isa<UnaryExprOrTypeTraitExpr>(size));
  });
}

} // namespace

std::optional<Result> byte_copy_call(Scope &scope, const CallSite &site) {
  if (!llvm::is_contained({"memcpy", "memmove"}, site.function_name()) || site.object != nullptr ||
      site.arguments.size() != 3 || !can_call_helper(scope))
    return std::nullopt;
  const Format format = pointee_format(site.arguments[0]);
  const std::optional<Located> name = scope.unit.text.range(site.name->getSourceRange());
  const std::optional<Range> place = definition_place(scope);
  if (format == Format::follow || format != pointee_format(site.arguments[1]) || !name || name->shared || !place ||
      place->file != name->range.file)
    return std::nullopt;

  const SlotId target = accessed_memory(scope, site.arguments[0], site.arguments[2]);
  const SlotId source = accessed_memory(scope, site.arguments[1], site.arguments[2]);
  const Decl *source_variable = without_byte_casts(site.arguments[1])->getReferencedDeclOfCallee();
  const bool of_source = source_variable != nullptr && measures(site.arguments[2], source_variable);
  const Counts size = counts(scope, site.arguments[2]);
  const auto holds_numbers = [&](SlotId slot) { return slot != none && scope.kind(slot) == SlotKind::number; };
  if (!holds_numbers(target) || !holds_numbers(source)) {
    const SlotId both = scope.tie(target, source, TieReason::copied_bytes);
    use_size(scope, both, size, Purpose::access, site.location());
    return Result{.slot = both};
  }
  use_size(scope, of_source ? source : target, size, Purpose::access, site.location());
  scope.memory().copies.push_back({target, source, size, scope.place(site.location())});
  scope.add_site({.range = name->range,
                  .subject = target,
                  .other = source,
                  .original = format,
                  .form = site::ByteCopy{of_source, *place}});
  const NodeId read = scope.add_access(Op::load, source, site.expr);
  for (const NodeId node : {read, scope.add_access(Op::store, target, site.expr, {read})})
    scope.node(node).memory = scope.node(node).rigid = scope.operation(node).packs = true;
  return Result{.slot = target};
}

} // namespace mixtune::analyze
