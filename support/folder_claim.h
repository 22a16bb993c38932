// Keeps other processes out of a folder on a file system that has no locks, as NFS and Lustre can be mounted.
#pragma once

#include <filesystem>

namespace mixtune {

/// For a mount's options, as /proc/mounts lists them.
bool keeps_locks_to_this_host(const std::string &options);

/// False only if the file system says that it has none, or none that other hosts see.
bool has_locks(const std::filesystem::path &folder);

/// Throws Error if the folder has a claim whose process may still run. Removes those whose process has ended.
void require_unclaimed(const std::filesystem::path &folder, const std::filesystem::path &own = {});

/// An empty file that is named after its process. Each process makes its own before it looks for others, so of two
/// that start together, at least one sees the other.
class FolderClaim {
public:
  /// Throws Error if another process has claimed the folder.
  explicit FolderClaim(const std::filesystem::path &folder);
  ~FolderClaim();
  FolderClaim(const FolderClaim &) = delete;
  FolderClaim &operator=(const FolderClaim &) = delete;

private:
  std::filesystem::path file_;
};

} // namespace mixtune
