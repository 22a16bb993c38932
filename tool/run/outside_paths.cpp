#include "tool/run/outside_paths.h"

#include "support/paths.h"
#include "support/process/confinement.h"
#include "support/words.h"
#include "tool/run/named_paths.h"

#include <algorithm>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// What is copied in advance where Landlock would refuse a write, but nothing would tell.
constexpr std::size_t most_files_in_advance = 2'000;
constexpr std::uintmax_t most_bytes_in_advance = 256U << 20U;

bool hands_to_a_daemon(const fs::path &word) {
  return is_one_of(word.filename().native(),
                   {"srun", "sbatch", "salloc", "jsrun", "aprun", "flux", "ssh", "docker", "systemd-run"});
}

/// Programs, and the folders of libraries that variables list, need to stay where they were installed.
bool is_software(const fs::path &path) {
  std::error_code no_path;
  if (fs::is_regular_file(path, no_path)) return access(path.c_str(), X_OK) == 0;
  return is_one_of(path.filename().native(), {"bin", "sbin", "lib", "lib64"}) || is_under(path, "/usr") ||
         (fs::is_directory(path / "bin", no_path) && fs::is_directory(path / "lib", no_path));
}

/// What lies in other folders of "/" or /tmp has nothing to do with a file that is named there.
bool is_within_reach(const fs::path &file, const fs::path &folder) {
  if (std::ranges::count(shared_folders(), folder) > 0) return file.parent_path() == folder;
  return folder.has_relative_path() && is_under(file, folder);
}

fs::path without_links(const fs::path &path) {
  std::error_code unreadable;
  return fs::weakly_canonical(path, unreadable);
}

} // namespace

OutsidePaths::OutsidePaths(const Config &config, const Input &input)
    : root_(config.root), writable_(places_used_directly(config.build)),
      runs_elsewhere_(std::ranges::any_of(input.launcher, hands_to_a_daemon)) {}

std::vector<fs::path> OutsidePaths::add(const std::vector<std::string> &words) {
  std::vector<fs::path> led;
  for (const std::string &word : words)
    for (const fs::path &path : absolute_paths_in(word))
      if (!(root_.has_relative_path() && is_under(path, root_)) && named_.insert(path).second &&
          leads_from_the_start(path))
        led.push_back(*led_.insert(path).first);
  return led;
}

bool OutsidePaths::leads_from_the_start(const fs::path &path) const {
  if (is_under_any(without_links(path), writable_)) return false;
  std::error_code no_path;
  // With a wildcard in a folder's name, nothing tells what to copy.
  if (!fs::exists(path.parent_path(), no_path) &&
      path.parent_path().native().find_first_of("%*?[{") != std::string::npos)
    return false;
  const std::vector<fs::path> existing = fs::is_directory(path, no_path) ? std::vector{path} : companions_of(path);
  if (existing.empty() && !fs::exists(path, no_path)) return true;
  const Protection protection = runs_elsewhere_ ? Protection{} : kernel_protection();
  if (protection.watcher || is_software(path) || !is_open_to_writing(nearest_existing(path))) return false;
  return !protection.landlock || size_within(existing, most_files_in_advance, most_bytes_in_advance);
}

std::vector<fs::path> OutsidePaths::written(const std::vector<RefusedWrite> &refused) {
  std::vector<fs::path> led;
  for (const RefusedWrite &write : refused) {
    std::vector<fs::path> at;
    std::vector<fs::path> beside;
    for (const fs::path &path : named_) {
      const fs::path folder = without_links(path.parent_path());
      std::error_code no_path;
      if (is_under(write.path, without_links(path)) || is_companion(write.path, folder / path.filename()))
        at.push_back(path);
      else if (is_within_reach(write.path, folder) && !fs::is_directory(path, no_path) && !is_software(path))
        beside.push_back(path.parent_path());
    }
    for (const fs::path &path : at.empty() ? beside : at)
      if (led_.insert(path).second) led.push_back(path);
  }
  return led;
}

} // namespace mixtune
