// Asks the user's compiler, with the user's flags, whether it builds the 16-bit formats.
#pragma once

#include "tool/build/workspace.h"

#include <span>

namespace mixtune {

struct PackedSupport {
  bool native_fp16 = false; ///< fp16 converts by the processor's own instructions.
};

/// Throws Error if one of the 16-bit formats among `formats` does not build. Builds nothing if there is none.
PackedSupport require_formats(Workspace &workspace, std::span<const Format> formats);

} // namespace mixtune
