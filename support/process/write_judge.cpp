#include "support/process/write_judge.h"

#include "support/paths.h"
#include "support/process/writable_places.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/inotify.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using Kind = FileChange::Kind;

constexpr std::size_t most_refusals_kept = 100;

bool has_flags(const FileChange &change, int flags) { return (change.flags & flags) == flags; }

bool is_unnamed_file(const FileChange &change) { return has_flags(change, O_TMPFILE); }

bool changes_content(const FileChange &change) {
  return change.kind == Kind::alter || (change.kind == Kind::open && !is_unnamed_file(change));
}

/// Such as `mkdir -p` on a folder that exists, or `rm -f` on a file that does not.
bool fails_anyway(const FileChange &change, fs::file_status status) {
  const auto is_closed = [](const fs::path &path) { return access(path.c_str(), W_OK) != 0; };
  const bool exists = fs::exists(status);
  switch (change.kind) {
  case Kind::open:
    if (!exists) return !has_flags(change, O_CREAT) || is_closed(change.path.parent_path());
    return has_flags(change, O_CREAT | O_EXCL) || fs::is_directory(status) != is_unnamed_file(change) ||
           is_closed(change.path);
  case Kind::create: return exists || is_closed(change.path.parent_path());
  case Kind::replace: return is_closed(change.path.parent_path());
  case Kind::remove: return !exists || is_closed(change.path.parent_path());
  case Kind::alter:
  case Kind::hard_link: return !exists;
  }
  return false;
}

/// Terminals, GPUs, the kernel's settings and files that have no name left hold nobody's data.
bool is_device(const fs::path &path, fs::file_status status) {
  if (!fs::exists(status) && path.native().ends_with(" (deleted)")) return true;
  return is_under_any(path, {"/dev", "/proc", "/sys"}) && !fs::is_block_file(status) && shared_entry(path).empty();
}

} // namespace

WriteJudge::WriteJudge()
    : scratch_(WritablePlaces::of(WritablePlaces::Owner::mixtune)),
      writable_(WritablePlaces::of(WritablePlaces::Owner::user)) {}

int WriteJudge::judge(const FileChange &change) {
  ++seen_.calls;
  if (is_under_any(change.path, scratch_) || is_under_any(change.path, writable_)) return 0;
  std::error_code failed;
  const fs::file_status status = fs::symlink_status(change.path, failed);
  if (is_device(change.path, status) || fails_anyway(change, status) || allows_in_shared_folder(change, status))
    return 0;
  // Programs then make a copy, as they do between two disks.
  if (change.kind == Kind::hard_link) return EXDEV;
  // A link in a scratch folder stands for a file that was too large to copy in advance.
  if (fs::is_regular_file(status) && changes_content(change) && is_under_any(change.link, scratch_)) {
    try {
      clone_file(change.path, change.link);
      return 0;
    } catch (const fs::filesystem_error &error) {
      return error.code().value();
    }
  }
  return refuse(change, fs::exists(status));
}

bool WriteJudge::allows_in_shared_folder(const FileChange &change, fs::file_status status) {
  const fs::path entry = shared_entry(change.path);
  const bool in_memory = is_under(change.path, "/dev");
  const bool is_new = entry == change.path && !fs::exists(status);
  if (is_new) made_.add(entry, in_memory || has_flags(change, O_EXCL));
  // This is how shm_open and sem_open reach what other processes, or killed ones, have made.
  if (in_memory && entry == change.path && has_flags(change, O_RDWR | O_NOFOLLOW)) shared_memory_.insert(entry);
  const bool allowed = entry.empty() ? is_unnamed_file(change) && std::ranges::count(shared_folders(), change.path) > 0
                                     : made_.join(entry) || shared_memory_.contains(entry) || fs::is_socket(status) ||
                                           (fs::is_fifo(status) && change.kind == Kind::open);
  seen_.uses_tmp |= allowed && !in_memory;
  return allowed;
}

int WriteJudge::refuse(const FileChange &change, bool exists) {
  if (seen_.refused.size() >= most_refusals_kept) return EACCES;
  // Fortran opens every file for both reading and writing, and then settles for reading. That loses nothing.
  int watch = -1;
  if (exists && has_flags(change, O_RDWR) && (change.flags & (O_TRUNC | O_APPEND)) == 0) {
    if (!openings_.is_open()) openings_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    watch = inotify_add_watch(openings_.get(), change.path.c_str(), IN_OPEN | IN_ONESHOT);
  }
  if (watch >= 0)
    for_update_[watch] = change.path;
  else
    for_writing_.insert(change.path);

  const bool needs_folder = change.kind == Kind::remove || change.kind == Kind::replace || has_flags(change, O_EXCL);
  if (std::ranges::count(seen_.refused, change.path, &RefusedWrite::path) == 0)
    seen_.refused.push_back({change.path, needs_folder && shared_entry(change.path) != change.path
                                              ? change.path.parent_path()
                                              : change.path});
  return EACCES;
}

WatchedWrites WriteJudge::conclude(const fs::path &tree) {
  // An event on a watched file carries no name, so all have one size.
  for (inotify_event event{}; openings_.is_open() && read(openings_.get(), &event, sizeof event) == sizeof event;)
    if (const fs::path &path = for_update_[event.wd]; (event.mask & IN_OPEN) != 0 && !for_writing_.contains(path))
      std::ranges::find(seen_.refused, path, &RefusedWrite::path)->read_instead = true;
  if (!tree.empty()) made_.copy_results(tree);
  return seen_;
}

} // namespace mixtune
