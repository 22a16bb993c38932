// The functions that convert numbers on their way to a file, to another buffer or to a size.
#pragma once

#include "passes/rewrite/render/definitions.h"

namespace mixtune {

/// The name of the call that a helper stands in for.
std::string_view to_string(Helper helper);

/// For a buffer in the type's format, and a file in its original one.
Definition file_helper(Helper helper, const ValueType &type);

Definition copy_helper(const edit::ConvertCopy &copy);

Definition size_helper();

/// The type's original format, by the project's own name for it if there is one.
std::string original_name(const ValueType &type);

} // namespace mixtune
