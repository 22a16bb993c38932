// Runs a CUDA program once under runtime/cuda_trace.cpp, and reads what that wrote.
#pragma once

#include "ga/predict/gpu_weights.h"
#include "tool/build/workspace.h"
#include "tool/measure/original/baseline.h"

namespace mixtune {

struct Tracing {
  std::string text;    ///< For parse_trace().
  std::string failure; ///< Why there is none.
};

Tracing trace_original(Workspace &workspace, Baseline &timed);

GpuTrace parse_trace(const std::string &text);

} // namespace mixtune
