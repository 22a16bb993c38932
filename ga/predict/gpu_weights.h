// Weights for a CUDA program, from a trace of its kernels and transfers.
#pragma once

#include "ga/predict/hardware.h"
#include "passes/model/weights.h"

namespace mixtune {

struct KernelTrace {
  std::string name; ///< As the linker knows it.
  Launches launches;
  double seconds = 0;
};

struct GpuTrace {
  std::vector<KernelTrace> kernels;
  double transfer_seconds = 0;
};

/// Static weights with the measured launches. Empty if no kernel of the model was launched.
std::optional<Weights> gpu_weights(const Model &model, const GpuTrace &trace);

/// Gives each kernel, and the transfers together, their measured shares of `weights.seconds`.
TimeScales fit_time_scales(const Model &model, const Weights &weights, const Hardware &hardware, const GpuTrace &trace);

} // namespace mixtune
