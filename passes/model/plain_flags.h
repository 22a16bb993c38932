// A compile command's flags as the compiler proper receives them.
#pragma once

#include "passes/model/compile_command.h"

namespace mixtune {

/// The arguments after the compiler, without outputs. What -Wp, -Xpreprocessor and nvcc's -Xcompiler pass on stands in
/// their place.
std::vector<std::string> plain_flags(const CompileCommand &command);

/// Whether the source is compiled as C, by `-x` or by its name.
bool is_c(const CompileCommand &command);

} // namespace mixtune
