// Finds the sources and headers that a build copies before it compiles them, so that a patch goes to their origins.
#pragma once

#include "tool/build/builders/builder.h"

namespace mixtune {

/// The origin of each copy. Both are named as in the user's file system, so a tree has them at their mirrored places.
using StagedCopies = std::map<std::filesystem::path, std::filesystem::path>;

/// `tree` has been built, and `files_read` lists what its compilers read there, by their real paths. Equal bytes only
/// make a file a suspect. The proof is a second build, which `build` runs in `probe_tree`, with a mark on each suspect.
StagedCopies find_staged_copies(const Config &config, const std::filesystem::path &tree,
                                const std::function<std::set<std::filesystem::path>()> &files_read,
                                const std::filesystem::path &probe_tree, const std::function<void()> &build);

/// Turns the copies in a built tree into links to their origins. Compile commands keep their meaning, and whatever goes
/// by real paths then sees the user's files.
void link_to_origins(const StagedCopies &copies, const std::filesystem::path &tree);

/// Does what the build would do if it knew that the origins have changed.
void refresh_copies(const StagedCopies &copies, const std::filesystem::path &tree);

/// A copy in the built `tree` that differs from its origin, or an empty path.
std::filesystem::path find_stale_copy(const StagedCopies &copies, const std::filesystem::path &tree);

/// Whether both are files, with the same bytes.
bool are_alike(const std::filesystem::path &first, const std::filesystem::path &second);

} // namespace mixtune
