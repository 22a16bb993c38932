// What every prediction and every search starts from.
#pragma once

#include "ga/predict/hardware.h"
#include "ga/predict/objective.h"
#include "passes/dataflow/hazards/hazard.h"
#include "passes/model/weights.h"

namespace mixtune {

/// Units that the user keeps must be pinned in `model`.
struct Problem {
  const Model &model;
  const Weights &weights;
  const Hardware &hardware;
  ObjectiveKind objective = ObjectiveKind::time;
  std::vector<Format> formats{Format::fp64, Format::fp32};
  std::vector<Hazard> hazards; ///< No candidate narrows one that is kept.
};

} // namespace mixtune
