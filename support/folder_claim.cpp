#include "support/folder_claim.h"

#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/words.h"

#include <array>
#include <climits>
#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view claim_prefix = "in-use-by-";

/// A process id means something only on its host, and there only in its namespace, as containers have their own.
struct Claimant {
  pid_t process = 0;
  ino_t process_namespace = 0;
  std::string host;

  static Claimant self() {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size() - 1);
    struct stat status{};
    stat("/proc/self/ns/pid", &status);
    return {getpid(), status.st_ino, host.data()};
  }

  static Claimant of_file(const std::string &name) {
    Claimant claimant;
    char dash = 0;
    std::istringstream(name.substr(claim_prefix.size())) >> claimant.process >> dash >> claimant.process_namespace >>
        dash >> claimant.host;
    return claimant;
  }

  [[nodiscard]] std::string file_name() const {
    return fmt::format("{}{}-{}-{}", claim_prefix, process, process_namespace, host);
  }

  [[nodiscard]] bool has_ended() const {
    const Claimant here = self();
    return host == here.host && process_namespace == here.process_namespace && kill(process, 0) != 0 && errno == ESRCH;
  }
};

std::string mount_options(const fs::path &folder) {
  const fs::path real = fs::weakly_canonical(fs::absolute(folder));
  const std::unique_ptr<FILE, int (*)(FILE *)> table(setmntent("/proc/self/mounts", "re"), endmntent);
  fs::path nearest = "/";
  std::string options;
  std::array<char, 8192> text{};
  for (mntent mount{}; table && getmntent_r(table.get(), &mount, text.data(), text.size()) != nullptr;)
    if (is_under(real, mount.mnt_dir) && is_under(mount.mnt_dir, nearest)) {
      nearest = mount.mnt_dir;
      options = mount.mnt_opts;
    }
  return options;
}

} // namespace

bool keeps_locks_to_this_host(const std::string &options) {
  std::istringstream list(options);
  for (std::string option; std::getline(list, option, ',');)
    if (is_one_of(option, {"nolock", "local_lock=all", "local_lock=posix", "localflock", "nobrl"})) return true;
  return false;
}

// The attempt has a file of its own, because closing a file drops all the locks that the process has on it.
bool has_locks(const fs::path &folder) {
  if (keeps_locks_to_this_host(mount_options(folder))) return false;
  std::string attempt = folder / ".lock-attempt-XXXXXX";
  const int file = mkostemp(attempt.data(), O_CLOEXEC);
  if (file < 0) return true;
  const struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const int failure = fcntl(file, F_SETLK, &whole) == 0 ? 0 : errno;
  close(file);
  unlink(attempt.c_str());
  return failure != ENOLCK && failure != ENOSYS && failure != EOPNOTSUPP;
}

void require_unclaimed(const fs::path &folder, const fs::path &own) {
  std::error_code ignored;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(claim_prefix) || name == own.filename()) continue;
    const Claimant other = Claimant::of_file(name);
    if (!other.has_ended())
      throw Error(Status::usage,
                  fmt::format("another mixtune has claimed this folder: process {} on {}", other.process, other.host),
                  entry.path(),
                  "the file system has no locks, so this file stands for one; delete it if that process has ended, or "
                  "choose another folder with --out");
    fs::remove(entry, ignored);
  }
}

FolderClaim::FolderClaim(const fs::path &folder) : file_(fs::absolute(folder) / Claimant::self().file_name()) {
  write_file(file_, "");
  try {
    require_unclaimed(folder, file_);
  } catch (const Error &) {
    unlink(file_.c_str());
    throw;
  }
}

FolderClaim::~FolderClaim() { unlink(file_.c_str()); }

} // namespace mixtune
