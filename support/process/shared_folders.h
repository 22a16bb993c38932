// /tmp and its like, where a confined program may make files of its own, and may not touch those of others.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

namespace mixtune {

/// Those that this machine has, free of links.
const std::vector<std::filesystem::path> &shared_folders();

/// The entry of a shared folder that `path` is or lies under, or an empty path.
std::filesystem::path shared_entry(const std::filesystem::path &path);

/// The entries of shared folders that one command has made. They are removed when it ends.
class SharedEntries {
public:
  SharedEntries() = default;
  SharedEntries(const SharedEntries &) = delete;
  SharedEntries &operator=(const SharedEntries &) = delete;
  ~SharedEntries();

  /// For an entry that does not exist yet. One that is `temporary` has a name drawn by chance, and holds no result.
  void add(const std::filesystem::path &entry, bool temporary);

  /// Whether this command, or another that is running, has added the entry. Both then share it.
  bool join(const std::filesystem::path &entry);

  /// Copies what is left of those that are not temporary to their mirrored places in `tree`.
  void copy_results(const std::filesystem::path &tree) const;

private:
  std::set<std::filesystem::path> entries_;
  std::set<std::filesystem::path> temporary_;
};

} // namespace mixtune
