// Decides which of the absolute paths outside the project, that an input names, are led into the run folder.
// Leading one costs a copy, so where the kernel reports writes, one that exists is passed as it is until it is written.
#pragma once

#include "support/process/process.h"
#include "tool/config/config.h"

#include <set>

namespace mixtune {

class OutsidePaths {
public:
  OutsidePaths(const Config &config, const Input &input);

  /// Takes note of the paths in these words, and returns those that are to be led from the start.
  std::vector<std::filesystem::path> add(const std::vector<std::string> &words);

  /// The paths to be led from now on, because a run was refused these writes at or beside them.
  std::vector<std::filesystem::path> written(const std::vector<RefusedWrite> &refused);

  [[nodiscard]] const std::set<std::filesystem::path> &named() const { return named_; }

private:
  [[nodiscard]] bool leads_from_the_start(const std::filesystem::path &path) const;

  std::filesystem::path root_;
  std::vector<std::filesystem::path> writable_;
  bool runs_elsewhere_; ///< A daemon starts the program, so mixtune's confinement does not reach it.
  std::set<std::filesystem::path> named_;
  std::set<std::filesystem::path> led_;
};

} // namespace mixtune
