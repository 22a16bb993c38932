// Has the kernel hold each system call that would change a file until mixtune has answered. See seccomp_unotify(2).
// Other calls, such as read, write and an open for reading, are not held.
#pragma once

#include "support/descriptor.h"

#include <cstdint>
#include <filesystem>
#include <functional>

namespace mixtune {

/// What a call is about to do to one path.
struct FileChange {
  enum class Kind : std::uint8_t {
    open,      ///< With `flags` that allow writing.
    create,    ///< A folder, a link or a special file. The call fails if the name is taken.
    replace,   ///< The new name in a rename.
    remove,    ///< Also the old name in a rename.
    alter,     ///< Its size, mode, owner, dates or attributes.
    hard_link, ///< It gets another name, through which it could be written.
  } kind = Kind::open;
  std::filesystem::path path; ///< Absolute. It is free of links, unless the call acts on a link itself.
  std::filesystem::path link; ///< The link that the call named, if it was followed.
  int flags = 0;              ///< As for open(2). O_EXCL also marks a folder that is private, as mkdtemp's is.
};

/// It takes Linux 5.7, the right to read a child's memory, and no such watcher above mixtune.
bool can_watch_writes();

/// Binds this thread and all that it starts, and returns the descriptor on which their calls arrive, or -1. It makes
/// only system calls, and needs PR_SET_NO_NEW_PRIVS and an earlier can_watch_writes().
int hold_write_calls();

/// Takes one call, which must be waiting. It fails with the first errno that `judge` returns, and else goes ahead.
void answer_write_call(const Descriptor &calls, const std::function<int(const FileChange &)> &judge);

} // namespace mixtune
