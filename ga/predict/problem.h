// What every prediction and every search starts from.
#pragma once

#include "ga/predict/hardware.h"
#include "ga/predict/objective.h"
#include "passes/dataflow/hazards/hazard.h"
#include "passes/model/weights.h"

namespace mixtune {

/// The narrow program that a widening patch is written against. The search itself narrows a wide view of it.
struct Origin {
  Vector vector;             ///< The narrow program as it stands, whose patch is empty.
  Vector widest;             ///< As wide as a patch can make it.
  std::vector<UnitId> stuck; ///< Wide in the reference, but pinned, and so narrow in every candidate.
  Part required;             ///< What the user keeps wide.
};

/// Units that the user keeps must be pinned in `model`.
struct Problem {
  const Model &model;
  const Weights &weights;
  const Hardware &hardware;
  ObjectiveKind objective = ObjectiveKind::time;
  std::vector<Format> formats{Format::fp64, Format::fp32};
  std::vector<Hazard> hazards;    ///< No candidate narrows one that is kept.
  const Origin *origin = nullptr; ///< Set when widening. `model` is then the wide view.
};

} // namespace mixtune
