#include "support/process/write_calls.h"

#include <algorithm>
#include <array>
#include <climits>
#include <deque>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <future>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using Kind = FileChange::Kind;

#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
constexpr std::uint32_t architecture = AUDIT_ARCH_PPC64LE;
#else
constexpr std::uint32_t architecture = 0;
#endif

// From <linux/seccomp.h> and <asm/unistd.h>, in which the older systems that mixtune builds on lack them.
struct HeldCall {
  std::uint64_t id;
  std::uint32_t thread;
  std::uint32_t flags;
  seccomp_data data;
};
struct Answer {
  std::uint64_t id;
  std::int64_t value;
  std::int32_t error;
  std::uint32_t goes_ahead;
};
constexpr std::uint32_t hold_the_call = 0x7fc00000;
/// SPEC_ALLOW, without which some kernels slow the program down with mitigations; NEW_LISTENER; and TSYNC_ESRCH, which
/// does nothing here but fail on the kernels that cannot let a held call go ahead.
constexpr unsigned filter_flags = 4U | 8U | 16U;
constexpr unsigned wait_killable = 32; ///< From Linux 5.19 on, a signal does not end a call that is being answered.
constexpr int call_openat2 = 437;
constexpr int call_fchmodat2 = 452;
constexpr int call_setxattrat = 463;
constexpr int call_removexattrat = 466;

constexpr int none = -1;
constexpr int writing_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;

/// One path of a system call. The numbers after `kind` are positions among the call's arguments.
struct Operand {
  int call;
  Kind kind;
  int folder; ///< A descriptor: where a relative name starts, or the file itself if there is no name.
  int name;
  int flags = none; ///< O_* for an open, AT_* for `alter` and `hard_link`, and the mode of a new folder.
  bool follows = false;
};

const std::vector<Operand> &operands() {
  static const std::vector<Operand> all{
      {SYS_openat, Kind::open, 0, 1, 2, true},
      {call_openat2, Kind::open, 0, 1, 2, true},
      {SYS_mkdirat, Kind::create, 0, 1, 2},
      {SYS_mknodat, Kind::create, 0, 1},
      {SYS_symlinkat, Kind::create, 1, 2},
      {SYS_linkat, Kind::create, 2, 3},
      {SYS_linkat, Kind::hard_link, 0, 1, 4},
      {SYS_unlinkat, Kind::remove, 0, 1},
      {SYS_renameat, Kind::remove, 0, 1},
      {SYS_renameat, Kind::replace, 2, 3},
      {SYS_renameat2, Kind::remove, 0, 1},
      {SYS_renameat2, Kind::replace, 2, 3},
      {SYS_truncate, Kind::alter, none, 0, none, true},
      {SYS_fchmod, Kind::alter, 0, none},
      {SYS_fchmodat, Kind::alter, 0, 1, none, true},
      {call_fchmodat2, Kind::alter, 0, 1, 3, true},
      {SYS_fchown, Kind::alter, 0, none},
      {SYS_fchownat, Kind::alter, 0, 1, 4, true},
      {SYS_utimensat, Kind::alter, 0, 1, 3, true},
      {SYS_setxattr, Kind::alter, none, 0, none, true},
      {SYS_lsetxattr, Kind::alter, none, 0},
      {SYS_fsetxattr, Kind::alter, 0, none},
      {call_setxattrat, Kind::alter, 0, 1, 2, true},
      {SYS_removexattr, Kind::alter, none, 0, none, true},
      {SYS_lremovexattr, Kind::alter, none, 0},
      {SYS_fremovexattr, Kind::alter, 0, none},
      {call_removexattrat, Kind::alter, 0, 1, 2, true},
#ifdef SYS_open
      {SYS_open, Kind::open, none, 0, 1, true},
      {SYS_creat, Kind::open, none, 0, none, true},
      {SYS_mkdir, Kind::create, none, 0, 1},
      {SYS_mknod, Kind::create, none, 0},
      {SYS_symlink, Kind::create, none, 1},
      {SYS_link, Kind::create, none, 1},
      {SYS_link, Kind::hard_link, none, 0},
      {SYS_unlink, Kind::remove, none, 0},
      {SYS_rmdir, Kind::remove, none, 0},
      {SYS_rename, Kind::remove, none, 0},
      {SYS_rename, Kind::replace, none, 1},
      {SYS_chmod, Kind::alter, none, 0, none, true},
      {SYS_chown, Kind::alter, none, 0, none, true},
      {SYS_lchown, Kind::alter, none, 0},
      {SYS_utime, Kind::alter, none, 0, none, true},
      {SYS_utimes, Kind::alter, none, 0, none, true},
      {SYS_futimesat, Kind::alter, 0, 1, none, true},
#endif
  };
  return all;
}

std::vector<sock_filter> make_filter() {
  constexpr std::uint16_t load = BPF_LD | BPF_W | BPF_ABS;
  constexpr std::uint16_t if_equal = BPF_JMP | BPF_JEQ | BPF_K;
  constexpr sock_filter pass{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  constexpr sock_filter hold{BPF_RET | BPF_K, 0, 0, hold_the_call};
  std::vector<sock_filter> filter{{load, 0, 0, offsetof(seccomp_data, arch)},
                                  {if_equal, 1, 0, architecture},
                                  pass,
                                  {load, 0, 0, offsetof(seccomp_data, nr)}};
  for (const Operand &operand : operands()) {
    const auto call = static_cast<std::uint32_t>(operand.call);
    if (operand.kind != Kind::open || operand.flags == none || operand.call == call_openat2) {
      filter.insert(filter.end(), {{if_equal, 0, 1, call}, hold});
      continue;
    }
    const auto flags = static_cast<std::uint32_t>(offsetof(seccomp_data, args) + (sizeof(__u64) * operand.flags));
    filter.insert(filter.end(),
                  {{if_equal, 0, 4, call}, {load, 0, 0, flags}, {BPF_JMP | BPF_JSET, 0, 1, writing_flags}, hold, pass});
  }
  filter.push_back(pass);
  return filter;
}

/// The thread whose call is held. What cannot be read of it is empty.
class Caller {
public:
  explicit Caller(const HeldCall &call)
      : call_(call), own_(fmt::format("/proc/{}", call.thread)),
        memory_(open((own_ / "mem").c_str(), O_RDONLY | O_CLOEXEC)) {}

  [[nodiscard]] FileChange change(const Operand &operand) const {
    FileChange change{.kind = operand.kind};
    const int flags = flags_of(operand);
    bool follows = operand.follows;
    if (operand.kind == Kind::open) {
      if ((flags & writing_flags) == 0 || (flags & O_PATH) != 0) return {};
      change.flags = flags;
      follows = (flags & O_NOFOLLOW) == 0 && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
    } else if (operand.kind == Kind::create) {
      change.flags = flags == S_IRWXU ? O_EXCL : 0;
    } else {
      follows = (follows || (flags & AT_SYMLINK_FOLLOW) != 0) && (flags & AT_SYMLINK_NOFOLLOW) == 0;
    }
    const int folder = operand.folder == none ? AT_FDCWD : static_cast<int>(argument(operand.folder));
    const fs::path name = operand.name == none ? "" : text_at(argument(operand.name));
    if (name.empty() && folder == AT_FDCWD) return {};
    const fs::path start = own_ / (folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder));
    resolve(name.empty() ? start : start / name, follows || name.empty(), change);
    return change;
  }

private:
  [[nodiscard]] std::uint64_t argument(int position) const { return call_.data.args[position]; }

  [[nodiscard]] int flags_of(const Operand &operand) const {
    if (operand.flags == none) return operand.kind == Kind::open ? O_WRONLY | O_CREAT | O_TRUNC : 0;
    std::uint64_t flags = argument(operand.flags);
    if (operand.call == call_openat2 && pread(memory_.get(), &flags, sizeof flags, static_cast<off_t>(flags)) < 0)
      return 0;
    return static_cast<int>(flags);
  }

  [[nodiscard]] std::string text_at(std::uint64_t address) const {
    std::array<char, PATH_MAX + 1> text{};
    return pread(memory_.get(), text.data(), PATH_MAX, static_cast<off_t>(address)) > 0 ? text.data() : "";
  }

  /// Not fs::weakly_canonical: /proc/self is the caller, and a link to nothing is followed too.
  void resolve(const fs::path &named, bool follows_last, FileChange &change) const {
    constexpr int most_links = 40;
    std::deque<fs::path> steps(named.begin(), named.end());
    fs::path at;
    for (int links = 0; !steps.empty();) {
      const fs::path step = std::move(steps.front());
      steps.pop_front();
      if (step.empty() || step == ".") continue;
      at = step == ".." ? at.parent_path() : at / step;
      if (at == "/proc/self" || at == "/proc/thread-self") at = own_;
      if (steps.empty() && !follows_last) break;
      std::error_code no_link;
      const fs::path target = fs::read_symlink(at, no_link);
      if (no_link) continue;
      if (++links > most_links) return;
      if (steps.empty() && change.link.empty()) change.link = at;
      steps.insert(steps.begin(), target.begin(), target.end());
      at = at.parent_path();
    }
    change.path = at;
  }

  const HeldCall &call_;
  fs::path own_;
  Descriptor memory_;
};

} // namespace

int hold_write_calls() {
  static std::vector<sock_filter> filter = make_filter();
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  const long calls = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, filter_flags | wait_killable, &program);
  return static_cast<int>(calls >= 0 ? calls : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, filter_flags, &program));
}

bool can_watch_writes() {
  // A filter binds only the thread that sets it.
  static const bool can = std::async(std::launch::async, [] {
                            int ptrace_scope = 0;
                            std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> ptrace_scope;
                            return architecture != 0 && ptrace_scope < 2 &&
                                   prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                                   Descriptor(hold_write_calls()).is_open();
                          }).get();
  return can;
}

void answer_write_call(const Descriptor &calls, const std::function<int(const FileChange &)> &judge) {
  HeldCall call{};
  // It fails if the caller has been killed meanwhile.
  if (ioctl(calls.get(), _IOWR('!', 0, HeldCall), &call) != 0) return;
  const Caller caller(call);
  int error = 0;
  for (const Operand &operand : operands())
    if (operand.call == call.data.nr && error == 0)
      if (const FileChange change = caller.change(operand); !change.path.empty()) error = judge(change);
  Answer answer{.id = call.id, .error = -error, .goes_ahead = error == 0 ? 1U : 0U};
  ioctl(calls.get(), _IOWR('!', 1, Answer), &answer);
}

} // namespace mixtune
