#include "ga/widen/culprits.h"

#include <algorithm>
#include <span>

namespace mixtune {

namespace {

using Units = std::vector<UnitId>;

Units joined(Units first, std::span<const UnitId> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The part of `suspects` that is needed beside `widened`. `changed` says whether `widened` alone is untried.
Units needed(const Units &widened, bool changed, std::span<const UnitId> suspects, const PassesWith &passes) {
  if (changed && passes(widened)) return {};
  if (suspects.size() <= 1) return {suspects.begin(), suspects.end()};
  const std::span<const UnitId> first = suspects.first(suspects.size() / 2);
  const Units of_second = needed(joined(widened, first), true, suspects.subspan(first.size()), passes);
  return joined(needed(joined(widened, of_second), !of_second.empty(), first, passes), of_second);
}

} // namespace

std::vector<UnitId> find_culprits(const std::vector<UnitId> &units, const PassesWith &passes, int max_trials) {
  // The answer is a set that was run, so it never rests on error being monotone.
  Units smallest = units;
  needed({}, false, units, [&](const Units &widened) {
    if (max_trials-- <= 0 || !passes(widened)) return false;
    if (widened.size() < smallest.size()) smallest = widened;
    return true;
  });
  std::ranges::sort(smallest);
  return smallest;
}

} // namespace mixtune
