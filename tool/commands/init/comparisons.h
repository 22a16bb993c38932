// Finds the comparisons of real numbers in a program's text, and rewrites them to record what they compare.
#pragma once

#include "tool/build/project.h"

#include <array>

namespace mixtune {

struct WrittenComparison {
  Place place;
  Range whole;
  std::string sign; ///< Such as "<=".
  std::array<std::string, 2> sides;
  std::array<bool, 2> is_constant{};
};

/// Those that could hold an error to a tolerance. None of them ends a loop, and none lies inside another.
std::vector<WrittenComparison> find_comparisons(const Project &project);

/// What one comparison saw in a run. The sizes are those of its two sides.
struct ComparedValues {
  long count = 0;
  long left_larger = 0;
  long right_larger = 0;
  std::array<double, 2> largest{};
  std::array<double, 2> smallest{};
  double lateness = 0; ///< The share of the run's processor time that had passed at one of its later uses.
};

/// A program with these edits appends to the file that MIXTUNE_COMPARED names. The comparison whose position is in
/// MIXTUNE_REVERSED gives the opposite answer.
Edits recording_edits(const Project &project, const std::vector<WrittenComparison> &comparisons);

/// By position. Those that never ran are left out.
std::map<int, ComparedValues> read_compared_values(const std::filesystem::path &file);

} // namespace mixtune
