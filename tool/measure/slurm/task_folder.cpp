#include "tool/measure/slurm/task_folder.h"

#include "support/files.h"

#include <random>

namespace mixtune {

namespace fs = std::filesystem;

TaskFolder::TaskFolder(const fs::path &path) {
  fs::create_directories(path);
  path_ = fs::canonical(path);
}

// NFS remembers for up to a minute that a name was missing, but asks the server again when a folder is listed.
std::set<std::string> TaskFolder::finished() const {
  std::set<std::string> keys;
  for (const fs::directory_entry &entry : fs::directory_iterator(path_))
    if (entry.path().extension() == ".result") keys.insert(entry.path().stem());
  return keys;
}

std::vector<std::string> task_command() { return {fs::canonical("/proc/self/exe"), "task"}; }

void publish_file(const fs::path &file, std::string_view bytes) {
  const fs::path partial = file.string() + ".part" + std::to_string(std::random_device()());
  write_file(partial, bytes);
  fs::rename(partial, file);
}

} // namespace mixtune
