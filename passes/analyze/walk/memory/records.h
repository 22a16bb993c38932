// The layout of structs and unions, and the accesses that rely on it.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

const clang::RecordDecl *defined_record(QualType type);
/// `none` unless the type is a struct or union.
RecordId record_id(Scope &scope, QualType type);
/// The same, only for a plain struct that points at numbers, which may then lie behind it in one allocation.
RecordId header_id(Scope &scope, QualType type);

/// Tells apart two structs that different files define under one name.
std::string field_names(const clang::RecordDecl *record);
Element element_of(Scope &scope, QualType type);
/// The fields of the structs that a value of this type leads to.
std::vector<SlotId> reachable_fields(Scope &scope, QualType type);
/// Pins the numbers that a struct, or an array of structs, holds by value.
void pin_layout(Scope &scope, QualType type, const std::string &reason, SourceLocation at,
                PinKind kind = PinKind::necessary);

/// A pointer to the field may be used to reach the rest of `record`.
void note_scalar_field(Scope &scope, const clang::FieldDecl *field, const clang::RecordDecl *record);
void note_field_address(Scope &scope, const Expr *lvalue);
/// A call touches `bytes` bytes from `pointer` on, or an unknown number. They may cover several fields.
void note_extent(Scope &scope, const Expr *pointer, SlotId slot, std::optional<std::uint64_t> bytes);
/// Ties the members of a union that holds only numbers, and pins those of any other.
void walk_union(TranslationUnit &unit, const clang::RecordDecl *record);

} // namespace mixtune::analyze
