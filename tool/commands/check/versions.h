// The two versions of today's source that `check` builds. Either may be the source as it stands.
#pragma once

#include "passes/dataflow/hazards/hazard.h"
#include "tool/report/stored/precision_file.h"

#include <set>

namespace mixtune {

struct Versions {
  Vector wide;   ///< The vector's variables in their original formats.
  Vector narrow; ///< In their chosen ones.

  /// The units in which they differ.
  [[nodiscard]] std::vector<UnitId> units() const;
};

/// Works before the patch is merged and after. Throws Error (usage) as to_vector() does.
Versions find_versions(const Model &model, std::span<const ChosenFormat> choices);

/// Widens the statements and casts that a merged patch has written out, given the formats that a vector lists.
Versions complete_versions(const Model &model, Versions versions);

/// The compute formats whose statements still have fp64 arithmetic that fp32 would change.
std::set<UnitId> statements_left_to_narrow(const Model &model);

/// The program as it stands, and with everything widened that is not pinned.
Versions find_versions(const Model &model);

/// The narrow version, but for this part, which is as in the wide one.
Vector with_wide_part(const Model &model, const Versions &versions, const Part &part);

} // namespace mixtune
