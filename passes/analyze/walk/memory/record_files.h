// Structs that are written to files. A patch defines a twin with the original layout, and converts through that.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// `none` if the struct can have no twin that this function could use.
StoredRecordId stored_record(Scope &scope, QualType record);

/// The site that gives `text` the size of the struct's twin. Nothing if it can have none here.
std::optional<SiteFact> record_size_site(Scope &scope, QualType record, const Located &text);

/// Whether a merged patch brought the function along to notice new fields. It never runs, and suits any formats.
bool is_fields_guard(const FunctionDecl *decl);

/// Whether the size is a product, one of whose factors is the sizeof of this struct or of an array of it.
bool counts_records(Scope &scope, llvm::ArrayRef<const Expr *> size, QualType record);

} // namespace mixtune::analyze
