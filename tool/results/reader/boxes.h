// Cuts an array of any rank into boxes that fit in memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace mixtune {

using Extents = std::vector<std::uint64_t>;

/// The most values that are read at once.
constexpr std::uint64_t box_values = std::uint64_t{1} << 20;

struct Box {
  Extents first;
  Extents extents;
};

inline Box whole(const Extents &shape) { return {Extents(shape.size(), 0), shape}; }

inline std::uint64_t volume(const Extents &extents) {
  return std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies());
}

/// Cuts `all` into boxes made of whole `unit`s. Each has at most `most` elements, or is one unit.
inline void for_each_box(const Box &all, Extents unit, std::uint64_t most,
                         const std::function<void(const Box &)> &visit) {
  if (volume(all.extents) == 0) return;
  const std::size_t rank = unit.size();
  for (std::size_t d = 0; d < rank; ++d) unit[d] = std::clamp<std::uint64_t>(unit[d], 1, all.extents[d]);
  for (std::size_t d = rank; d-- > 0;)
    unit[d] = std::min(all.extents[d], unit[d] * std::max<std::uint64_t>(most / volume(unit), 1));

  Box box{all.first, unit};
  const auto end = [&](std::size_t d) { return all.first[d] + all.extents[d]; };
  for (bool more = true; more;) {
    for (std::size_t d = 0; d < rank; ++d) box.extents[d] = std::min(unit[d], end(d) - box.first[d]);
    visit(box);
    more = false;
    for (std::size_t d = rank; !more && d-- > 0;) {
      box.first[d] += unit[d];
      more = box.first[d] < end(d);
      if (!more) box.first[d] = all.first[d];
    }
  }
}

} // namespace mixtune
