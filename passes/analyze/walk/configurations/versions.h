// Another configuration gives some functions and variables another meaning. Only those are walked again.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Whether the declaration is to be walked. In the build's own configuration that is just `is_first`, which says that
/// no earlier source had it. In any other, it is whether its syntax tree differs from all that were walked.
bool is_new_version(TranslationUnit &unit, const clang::DeclaratorDecl *decl, const std::string &key, bool is_first);

/// Whether two versions of a function can have the same working copies.
bool is_same_offer(const CopyOffer &one, const CopyOffer &other);

} // namespace mixtune::analyze
