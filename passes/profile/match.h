// Turns what was measured at places in the source into weights for a model's nodes.
#pragma once

#include "passes/model/weights.h"
#include "runtime/profile.h"

#include <array>
#include <filesystem>
#include <map>

namespace mixtune {

struct PlaceProfile {
  double count = 0;
  double callee_work = 0; ///< For a call that passes pointers: about how many operations its callee did.
  double footprint = 0;
  double address = 0;
  std::array<ValueRange, mixtune_site_count> values; ///< By kind of site.
};

using Profile = std::map<Place, PlaceProfile>;

/// Matches by file, line and column, and falls back to the line.
Weights match(const Model &model, const Profile &profile);

/// Finds the model's files by the paths that compilers print.
class FileIndex {
public:
  FileIndex(const Model &model, const std::filesystem::path &root);

  /// `none` for a file that is not the model's.
  FileId find(const std::filesystem::path &path);

private:
  std::map<std::filesystem::path, FileId> files_;
};

} // namespace mixtune
