// Finds the places of the original in a patched program.
#pragma once

#include "passes/rewrite/rewrite.h"

#include <map>

namespace mixtune {

class MovedPlaces {
public:
  /// `changes` are what rewrite() gave for these sources.
  MovedPlaces(std::span<const std::string> sources, std::span<const ChangedFile> changes);

  /// One for the function's own text, and one for each clone. A word that the patch replaces moves to its replacement.
  /// A column of 0 stands for the line's start.
  std::vector<Place> operator()(const Place &place) const;

private:
  struct File {
    std::vector<int> original_lines; ///< The offset at which each starts.
    std::vector<int> patched_lines;
    std::vector<KeptText> kept;
  };

  std::map<FileId, File> files_;
};

} // namespace mixtune
