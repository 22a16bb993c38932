#include "tool/run/stand_ins.h"

#include "support/files.h"

#include <sys/inotify.h>

namespace mixtune {

namespace fs = std::filesystem;

bool StandIns::make(const fs::path &path, fs::perms mode) {
  if (!notifier_.is_open()) notifier_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  write_file(path, "");
  fs::permissions(path, mode | fs::perms::owner_read);
  const int watch = inotify_add_watch(notifier_.get(), path.c_str(), IN_OPEN);
  if (watch < 0)
    fs::remove(path);
  else
    watched_[watch] = path;
  return watch >= 0;
}

std::vector<fs::path> StandIns::opened() {
  std::vector<fs::path> files;
  std::error_code gone;
  // An event on a watched file carries no name, so all have one size.
  for (inotify_event event{}; notifier_.is_open() && read(notifier_.get(), &event, sizeof event) == sizeof event;) {
    const auto watched = watched_.extract(event.wd);
    if (watched && (event.mask & IN_OPEN) != 0 && fs::file_size(watched.mapped(), gone) == 0)
      files.push_back(watched.mapped());
  }
  return files;
}

} // namespace mixtune
