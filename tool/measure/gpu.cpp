#include "tool/measure/gpu.h"

#include "support/error.h"
#include "support/process/process.h"

#include <algorithm>

namespace mixtune {

bool uses_cuda(const Recipe &recipe) { return std::ranges::any_of(recipe.commands, is_cuda); }

std::string require_gpu() {
  const Captured listed = capture({.arguments = {"nvidia-smi", "--query-gpu=name", "--format=csv,noheader"}});
  const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!listed.exit.succeeded() || listed.output.empty() || (visible != nullptr && *visible == 0))
    throw Error(Status::original_failed,
                "this is a CUDA program and no GPU is available, so no candidate can be validated", {},
                "run 'tune' where nvidia-smi lists a GPU; 'analyze' and 'apply' work without one");
  return listed.output + (visible == nullptr ? "" : visible);
}

} // namespace mixtune
