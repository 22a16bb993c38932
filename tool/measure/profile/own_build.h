// Compiles the program once more with the user's own compiler and flags, to see what that compiler makes of it.
#pragma once

#include "passes/model/weights.h"
#include "tool/build/project.h"
#include "tool/measure/original/baseline.h"

namespace mixtune {

class OwnBuild {
public:
  explicit OwnBuild(Project &project);

  /// May be called for several of the recipe's commands at once.
  void compile(std::size_t command);

  /// These two come after all commands have been compiled.
  void mark_vectorized_loops(Weights &weights) const;

  /// Runs the program under the sampler. Leaves the weights as they are if that gives too few samples, or cannot be
  /// done.
  void sample(Baseline &timed, Weights &weights) const;

private:
  [[nodiscard]] std::filesystem::path object(std::size_t command) const;

  Project &project_;
  const Recipe &recipe_;
  std::filesystem::path folder_;
  std::vector<std::string> reports_;
};

} // namespace mixtune
