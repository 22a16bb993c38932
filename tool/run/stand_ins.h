// Empty files in the places of those that are not worth copying unless the program opens them. Without one, a program
// that falls back on defaults when a file is missing would be tuned on an input that the user never gave it.
#pragma once

#include "support/descriptor.h"

#include <filesystem>
#include <map>
#include <vector>

namespace mixtune {

class StandIns {
public:
  /// Makes the empty file. Returns false, and makes none, if the kernel cannot watch it.
  bool make(const std::filesystem::path &path, std::filesystem::perms mode);

  /// Those that were opened since they were made, and are still empty. Each is returned once.
  std::vector<std::filesystem::path> opened();

private:
  Descriptor notifier_;
  std::map<int, std::filesystem::path> watched_;
};

} // namespace mixtune
