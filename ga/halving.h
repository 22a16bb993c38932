// Finds which of many changes can be made, with few trials when most can.
#pragma once

#include <span>

namespace mixtune {

/// Offers all of `units` to `accept`, and if it declines, each half in the same way. Earlier units get the first claim
/// on the allowed error.
template <class Accept> void offer_by_halves(std::span<const UnitId> units, const Accept &accept) {
  if (units.empty() || accept(units) || units.size() == 1) return;
  offer_by_halves(units.first(units.size() / 2), accept);
  offer_by_halves(units.subspan(units.size() / 2), accept);
}

} // namespace mixtune
