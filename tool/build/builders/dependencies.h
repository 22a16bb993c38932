// Which files each compile command reads, so that an edit rebuilds only what it reaches.
#pragma once

#include "tool/build/builders/builder.h"

#include <set>

namespace mixtune {

struct Dependencies {
  std::vector<std::filesystem::path> named; ///< Absolute, by the way that the compiler took.
  std::set<std::string> editable;           ///< Those that lie under the root, by their real path from it.
};

/// One for each command. Throws Error (original_failed).
std::vector<Dependencies> find_dependencies(const Recipe &recipe, int jobs);

/// For Builder::identity(). Leaves out where the recipe's root is, since a scratch copy moves from run to run.
std::string build_identity(const Recipe &recipe, const std::vector<Dependencies> &dependencies, const Built &original);

/// Brings the tree at `root` from one set of edits to another, and returns the paths that it wrote. The text of
/// files that are no longer edited comes from `pristine`.
std::set<std::string> switch_edits(const std::filesystem::path &root, const std::filesystem::path &pristine,
                                   const Edits &from, const Edits &to);

} // namespace mixtune
