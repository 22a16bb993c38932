#include "support/process/shared_folders.h"

#include "support/paths.h"
#include "support/process/scratch.h"

#include <map>
#include <mutex>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// Commands that run side by side may use one built-in name, so the last of them removes it.
struct EntriesInUse {
  std::mutex mutex;
  std::map<fs::path, int> users;
};

EntriesInUse &entries_in_use() {
  static EntriesInUse all;
  return all;
}

} // namespace

const std::vector<fs::path> &shared_folders() {
  static const std::vector<fs::path> folders = [] {
    std::vector<fs::path> found;
    std::error_code missing;
    for (const char *name : {"/tmp", "/var/tmp", "/dev/shm"})
      if (fs::is_directory(name, missing)) found.push_back(fs::canonical(name));
    return found;
  }();
  return folders;
}

fs::path shared_entry(const fs::path &path) {
  for (const fs::path &folder : shared_folders())
    if (path != folder && is_under(path, folder)) return folder / *path.lexically_relative(folder).begin();
  return {};
}

SharedEntries::~SharedEntries() {
  EntriesInUse &all = entries_in_use();
  const std::scoped_lock lock(all.mutex);
  for (const fs::path &entry : entries_) {
    if (--all.users[entry] > 0) continue;
    all.users.erase(entry);
    remove_tree(entry);
  }
}

void SharedEntries::add(const fs::path &entry, bool temporary) {
  const std::scoped_lock lock(entries_in_use().mutex);
  if (entries_.insert(entry).second) ++entries_in_use().users[entry];
  if (temporary) temporary_.insert(entry);
}

bool SharedEntries::join(const fs::path &entry) {
  EntriesInUse &all = entries_in_use();
  const std::scoped_lock lock(all.mutex);
  if (!all.users.contains(entry)) return false;
  if (entries_.insert(entry).second) ++all.users[entry];
  return true;
}

void SharedEntries::copy_results(const fs::path &tree) const {
  for (const fs::path &entry : entries_) {
    const fs::file_status status = fs::symlink_status(entry);
    if (temporary_.contains(entry) || !(fs::is_regular_file(status) || fs::is_directory(status))) continue;
    fs::create_directories(mirrored(tree, entry.parent_path()));
    if (fs::is_regular_file(status)) {
      clone_file(entry, mirrored(tree, entry));
      continue;
    }
    for (const fs::directory_entry &file : fs::recursive_directory_iterator(entry))
      if (!file.is_symlink() && file.is_regular_file()) {
        fs::create_directories(mirrored(tree, file.path().parent_path()));
        clone_file(file, mirrored(tree, file));
      }
  }
}

} // namespace mixtune
