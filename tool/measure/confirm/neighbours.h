// Draws inputs near a given one, as [confidence] describes, and tries a program on them.
#pragma once

#include "tool/measure/original/input_set.h"

#include <random>

namespace mixtune {

struct FailedNeighbour {
  Neighbour neighbour;
  Judgement judgement;
};

struct NeighbourSample {
  NeighbourSummary summary;
  std::vector<FailedNeighbour> failures; ///< The first few.
  int unusable = 0;                      ///< Draws on which the original itself gave no result.
  std::string why_unusable;
};

/// The same seed gives the same input. Throws Error (original_failed) if the original gives no result on it.
Neighbour draw_neighbour(Workspace &workspace, std::uint32_t seed);

/// Throws Error if the generator fails, or if the original gives a result on no draw.
NeighbourSample sample_neighbours(Workspace &workspace, const std::filesystem::path &program, std::mt19937_64 &random);

/// Multiplies each number that has a point or an exponent by a factor within 1 +- `noise`. Whole numbers, which are
/// counts and indices, and digits inside words stay as they are.
std::string add_noise(std::string_view text, double noise, std::mt19937_64 &random);

} // namespace mixtune
