// How the user's build compiles one source file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mixtune {

struct CompileCommand {
  std::string directory;
  std::string file;
  std::vector<std::string> arguments; ///< The compiler first.

  bool operator==(const CompileCommand &) const = default;
};

/// Whether the source is compiled as CUDA, by its name or by `-x cu`.
bool is_cuda(const CompileCommand &command);

/// The flags of a command that decide what the source means (paths, macros, language, target), in a form that Clang
/// takes, with the errors turned off that Clang raises where gcc only warns. No inputs, outputs or libraries.
std::vector<std::string> clang_flags(const CompileCommand &command);

/// The flags that make Clang use the C and C++ libraries of the user's gcc, which may come from a module or from conda.
/// `ask` gives what that compiler prints for one flag, or nothing if it fails. Empty for other compilers.
std::vector<std::string> toolchain_flags(const std::function<std::optional<std::string>(const std::string &)> &ask);

} // namespace mixtune
