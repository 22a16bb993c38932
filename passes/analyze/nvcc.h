// nvcc has flags of its own, and turns them into runs of its host compiler's preprocessor. `--dryrun` lists those.
#pragma once

#include "passes/model/compile_command.h"

#include <map>

namespace mixtune::analyze {

/// One run of the preprocessor over the source.
struct NvccPass {
  CompileCommand command;                    ///< Without nvcc's own macros and headers.
  std::map<std::string, std::string> macros; ///< nvcc's own.
  int gpu = 0;                               ///< The value of __CUDA_ARCH__, or 0 on the host.
};

struct NvccSteps {
  std::string toolkit;          ///< Empty if it is spread over the system's folders, as on Debian.
  std::vector<NvccPass> passes; ///< The host's first.
};

NvccSteps read_nvcc_steps(const std::string &dry_run, const CompileCommand &command);

/// The newest architecture that Clang knows and that is not newer than this value of __CUDA_ARCH__, such as "sm_90".
std::string clang_gpu_name(int gpu);

} // namespace mixtune::analyze
