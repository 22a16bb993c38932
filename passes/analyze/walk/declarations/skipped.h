// The #if branches that the build skips. Another build may take them, and they are not rewritten.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Pins what such a branch takes the address or size of, or hands to a library.
void pin_skipped_uses(TranslationUnit &unit);

} // namespace mixtune::analyze
