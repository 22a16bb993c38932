// The definitions that changes to the arithmetic bring along.
#pragma once

#include "passes/rewrite/render/definitions.h"

namespace mixtune {

/// The definition's own name is that of its guard.
struct NamedDefinition {
  std::string name;
  Definition definition;
};

NamedDefinition lanes_helper(bool products);
NamedDefinition vector_math_helper(const edit::CallVectorMath &call);
Definition frame_constant(const edit::Reframe &conversion);

} // namespace mixtune
