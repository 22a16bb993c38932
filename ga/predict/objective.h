// What a search minimises.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mixtune {

/// Wherever the search speaks of a candidate's time, it means this quantity over the original's.
enum class ObjectiveKind : std::uint8_t {
  time,   ///< Measured here.
  memory, ///< The peak, measured here.
  model,  ///< The cycles that the hardware profile predicts. Nothing is timed.
};

constexpr std::array<std::string_view, 3> objective_names{"time", "memory", "model"};

constexpr std::string_view to_string(ObjectiveKind objective) {
  return objective_names.at(static_cast<std::size_t>(objective));
}

} // namespace mixtune
