// Builds the program with the profiler, runs it once, and asks the user's compiler which loops it vectorises.
// A CUDA program is traced instead, and run with probes in its text.
#pragma once

#include "ga/predict/gpu_weights.h"
#include "tool/build/project.h"
#include "tool/measure/original/baseline.h"
#include "tool/measure/trial_store.h"

namespace mixtune {

struct Weighing {
  Weights weights;
  std::string fallback; ///< Why the weights are static estimates. Empty if they were measured.
  std::optional<GpuTrace> trace;
  std::string unprobed; ///< Why a CUDA program's counts are estimates and its values unknown.
};

/// A search that is resumed gets the profile that it began with. With `samples`, the user's own binary is sampled too.
Weighing weigh(Project &project, Baseline &timed, TrialStore &store, const std::string &search, bool samples);

/// The original's profile on another input. Empty if there can be none.
std::optional<Weights> weigh_again(Project &project, Baseline &input, const Weights &original);

struct PatchedProfile {
  Model model;
  Weights weights;
  std::string failure; ///< Why there is none. Empty if it was measured.
};

/// Analyses and profiles the builder's clean copy.
PatchedProfile profile_clean_copy(Project &project, Baseline &timed);

} // namespace mixtune
