// A temporary folder that is removed with everything in it. Confined programs may write there.
#pragma once

#include "support/process/writable_places.h"

#include <filesystem>

namespace mixtune {

class Scratch {
public:
  /// Makes the folder under TMPDIR. Throws Error if that fails.
  Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  /// Absolute, and free of symbolic links.
  [[nodiscard]] const std::filesystem::path &path() const { return path_; }

private:
  std::filesystem::path path_;
  WritablePlaces writable_;
};

/// Removes all that it can, read-only folders included.
void remove_tree(const std::filesystem::path &tree);

/// Throws Error if the scratch folders' disk is full, or a tool's `log` says so. What fails for that reason has not
/// been tried.
void require_scratch_space(const std::string &log = {});

} // namespace mixtune
