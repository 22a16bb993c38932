// The dynamic proof of a patch: with contraction off, it must give the bits that the emulation of its choice gives.
// The emulator keeps every type and size, so any difference is a change of meaning, however small the error.
#pragma once

#include "tool/measure/emulator.h"

namespace mixtune {

struct BitProof {
  int changed = 0;      ///< The units that the vector changes.
  int proved = 0;       ///< Those of them that lie where the emulator is exact, and gave its bits.
  std::string obstacle; ///< Why there is no proof, as a clause.
  UnitId unit;          ///< One whose change gives other bits.
  Pin pin;              ///< For that unit.
};

BitProof prove_bits(Project &project, Baseline &input, Emulator &emulator, const Weights &weights,
                    const Vector &vector);

} // namespace mixtune
