#include "passes/analyze/walk/memory/sizes.h"

#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/record_files.h"
#include "passes/analyze/walk/memory/records.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// `sizeof x` becomes `sizeof(double)`, and an array's size is scaled back.
std::optional<SiteFact> value_keeping_site(Scope &scope, const UnaryExprOrTypeTraitExpr *size, SlotId operand) {
  const std::optional<Located> text = scope.unit.text.range(size->getSourceRange());
  if (!text || !text->is_plain() || !scope.owns_text()) return std::nullopt;
  return SiteFact{.range = text->range,
                  .subject = operand,
                  .original = scope.facts().slots[operand].format,
                  .form = site::FixedSize{!size->getTypeOfArgument().getNonReferenceType()->isRealFloatingType()}};
}

} // namespace

Counts add_measure(Scope &scope, Element element, SlotId format) {
  const SlotId count = scope.add_slot(SlotKind::count, Format::follow, scope.function);
  scope.memory().measures.push_back({count, std::move(element), format});
  return count_of(count);
}

bool is_measure(const Scope &scope, const Counts &value) {
  // The divisor has just been walked, so only the latest measure can be part of it.
  const std::vector<Measure> &measures = scope.memory().measures;
  return !measures.empty() && llvm::is_contained(factors(value), measures.back().count);
}

Counts measure_size(Scope &scope, const UnaryExprOrTypeTraitExpr *size) {
  scope.followed(size);
  const QualType type = size->getTypeOfArgument().getNonReferenceType();
  const bool of_type = size->isArgumentType();
  const std::size_t sites_before = scope.body().sites.size();
  SlotId format;
  if (of_type)
    format = written_slot(scope, size->getArgumentTypeInfo());
  else if (is_count(type))
    counts(scope, size->getArgumentExpr());
  else if (is_byte_pointer(type))
    byte_address(scope, size->getArgumentExpr());
  else
    format = storage(scope, size->getArgumentExpr());
  // An alignment follows its type, and that is never less than the type needs.
  if (size->getKind() != UETT_SizeOf) return count_of(none);

  Element element = element_of(scope, type);
  const auto *record = std::get_if<RecordId>(&element);
  if (std::holds_alternative<element::Foreign>(element)) return count_of(none);
  if (record != nullptr && scope.facts().records[*record].fields.empty()) {
    if (header_id(scope, type) == none) return count_of(none);
    const SlotId count = scope.add_slot(SlotKind::count, Format::follow, scope.function);
    scope.memory().header_sizes.push_back({count, element});
    return count_of(count);
  }
  const bool scales = std::holds_alternative<element::Numbers>(element);
  Counts value = add_measure(scope, std::move(element), format);
  if (scales && !of_type && format != none && scope.body().sites.size() == sites_before)
    scope.memory().measures.back().keep_value = value_keeping_site(scope, size, format);
  const std::optional<Located> text = scope.unit.text.range(size->getSourceRange());
  if (type->isRecordType() && format == none && text && text->is_plain() && scope.body().sites.size() == sites_before)
    scope.memory().measures.back().keep_value = record_size_site(scope, type, *text);
  return value;
}

Counts measure_offset(Scope &scope, const OffsetOfExpr *offset) {
  scope.followed(offset);
  walk_children(scope, offset);
  const SlotId format = written_slot(scope, offset->getTypeSourceInfo());
  const Element element = element_of(scope, offset->getTypeSourceInfo()->getType());
  if (std::holds_alternative<element::Foreign>(element)) return count_of(none);
  Counts value = add_measure(scope, element, format);
  // The offset of a flexible array is as good as the size of its struct.
  const auto *record = std::get_if<RecordId>(&element);
  const OffsetOfNode &first = offset->getComponent(0);
  if (record == nullptr || offset->getNumComponents() != 1 || first.getKind() != OffsetOfNode::Field ||
      scope.facts().records[*record].flexible == none ||
      scope.facts().records[*record].flexible != slot_of(scope, first.getField()))
    observe(scope, value, offset->getExprLoc(), "the program takes an offset in its struct");
  return value;
}

void use_size(Scope &scope, SlotId buffer, Counts size, Purpose purpose, SourceLocation at) {
  if (buffer == none) return observe(scope, size, at);
  scope.memory().size_uses.push_back({buffer,
                                      std::move(size),
                                      purpose,
                                      {"its size in bytes is not written with its own sizeof", scope.place(at),
                                       PinKind::necessary, "write that size as a count times sizeof of the element"}});
}

Counts size_from(Scope &scope, llvm::ArrayRef<const Expr *> parts) {
  Counts size = count_of(none);
  for (const Expr *part : parts) size = product(scope, std::move(size), counts(scope, part));
  return size;
}

} // namespace mixtune::analyze
