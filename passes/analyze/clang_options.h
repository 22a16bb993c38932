// Chooses the flags of the user's compiler that Clang parses a source with, by Clang's own table of options.
#pragma once

#include <string>
#include <vector>

namespace mixtune::analyze {

struct ClangOptions {
  std::vector<std::string> flags;       ///< For Clang.
  std::vector<std::string> not_taken;   ///< Those that Clang does not know or refuses, and that may matter.
  std::vector<std::string> predefining; ///< Those that may change which macros the user's compiler predefines.
  std::vector<std::string> gpu_names;   ///< From Clang's --offload-arch, such as "sm_90".
};

/// `words` are as plain_flags() gives them. `language` is "c" or "c++".
ClangOptions choose_clang_options(const std::vector<std::string> &words, const std::string &language);

} // namespace mixtune::analyze
