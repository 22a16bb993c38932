#include "tool/build/cache/tracer.h"

#include "support/descriptor.h"
#include "support/error.h"

#include <array>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <future>
#include <map>
#include <set>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

namespace mixtune {
namespace {

// From <linux/ptrace.h> and <asm/unistd.h>, in which the older systems that mixtune builds on lack them.
struct CallInfo {
  std::uint8_t stage;
  std::uint32_t architecture;
  std::uint64_t instruction;
  std::uint64_t stack;
  std::int64_t number_or_result;
  std::array<std::uint64_t, 7> arguments;
};
constexpr std::uint8_t stage_of_entry = 1;
constexpr long trace_me = 0;
constexpr long go_to_next_call = 24;
constexpr long set_options = 0x4200;
constexpr long get_call_info = 0x420e;
/// TRACESYSGOOD; TRACEFORK, TRACEVFORK, TRACECLONE and TRACEEXEC; and EXITKILL.
constexpr long trace_options = 0x1 | 0x1e | 0x100000;
constexpr int event_of_exec = 4;
#if defined(SYS_statx)
constexpr int call_statx = SYS_statx;
#elif defined(__x86_64__)
constexpr int call_statx = 332;
#elif defined(__powerpc64__)
constexpr int call_statx = 383;
#else
constexpr int call_statx = 291;
#endif
constexpr int call_io_uring_setup = 425;
constexpr int call_openat2 = 437;
constexpr int call_faccessat2 = 439;
constexpr int call_fchmodat2 = 452;

constexpr int absent = -1;

/// One path of a system call. The numbers are positions among the call's arguments.
struct PathArgument {
  FileUse use;
  int folder; ///< A descriptor: where a relative name starts, or the file itself if there is no name.
  int name;
  int open_flags = absent;
};

const std::multimap<long, PathArgument> &path_arguments() {
  using enum FileUse;
  static const std::multimap<long, PathArgument> all{
      {SYS_openat, {read, 0, 1, 2}},       {SYS_execve, {read, absent, 0}},   {SYS_newfstatat, {look, 0, 1}},
      {call_statx, {look, 0, 1}},          {SYS_faccessat, {look, 0, 1}},     {call_faccessat2, {look, 0, 1}},
      {SYS_readlinkat, {look, 0, 1}},      {SYS_chdir, {look, absent, 0}},    {SYS_getdents64, {list, 0, absent}},
      {SYS_mkdirat, {update, 0, 1}},       {SYS_mknodat, {update, 0, 1}},     {SYS_symlinkat, {update, 1, 2}},
      {SYS_linkat, {read, 0, 1}},          {SYS_linkat, {update, 2, 3}},      {SYS_unlinkat, {replace, 0, 1}},
      {SYS_renameat, {update, 0, 1}},      {SYS_renameat, {replace, 2, 3}},
#ifdef SYS_renameat2
      {SYS_renameat2, {update, 0, 1}},     {SYS_renameat2, {replace, 2, 3}},
#endif
      {SYS_truncate, {update, absent, 0}}, {SYS_fchmodat, {update, 0, 1}},    {call_fchmodat2, {update, 0, 1}},
      {SYS_utimensat, {update, 0, 1}},
#ifdef SYS_open
      {SYS_open, {read, absent, 0, 1}},    {SYS_creat, {replace, absent, 0}}, {SYS_stat, {look, absent, 0}},
      {SYS_lstat, {look, absent, 0}},      {SYS_access, {look, absent, 0}},   {SYS_readlink, {look, absent, 0}},
      {SYS_getdents, {list, 0, absent}},   {SYS_mkdir, {update, absent, 0}},  {SYS_symlink, {update, absent, 1}},
      {SYS_link, {read, absent, 0}},       {SYS_link, {update, absent, 1}},   {SYS_unlink, {replace, absent, 0}},
      {SYS_rmdir, {replace, absent, 0}},   {SYS_rename, {update, absent, 0}}, {SYS_rename, {replace, absent, 1}},
      {SYS_chmod, {update, absent, 0}},
#endif
  };
  return all;
}

FileUse use_of_open(std::uint64_t flags) {
  if ((flags & O_PATH) != 0) return FileUse::look;
  if ((flags & O_TRUNC) != 0) return FileUse::replace;
  return (flags & (O_WRONLY | O_RDWR | O_CREAT)) != 0 ? FileUse::update : FileUse::read;
}

long trace_request(long request, pid_t thread, long address = 0, long data = 0) {
  return syscall(SYS_ptrace, request, thread, address, data);
}

/// Empty if there is no such link.
std::string process_link(const std::string &name) {
  std::error_code gone;
  return std::filesystem::read_symlink("/proc/" + name, gone);
}

class Tracer {
public:
  explicit Tracer(const std::function<void(const std::string &, FileUse)> &on_use) : on_use_(on_use) {}

  /// Returns the child's status, once its descendants have ended too. It has asked to be traced, and stops by itself if
  /// that was granted.
  int follow(pid_t child) {
    for (int status = 0, childs_status = 0;;) {
      const pid_t thread = waitpid(-1, &status, __WALL);
      if (thread < 0 && errno != EINTR) return childs_status;
      if (thread == child) childs_status = status;
      if (thread < 0 || !WIFSTOPPED(status)) continue;
      if (!std::exchange(started_, true)) complete_ &= trace_request(set_options, thread, 0, trace_options) == 0;
      trace_request(go_to_next_call, thread, 0, on_stop(thread, status));
    }
  }

  [[nodiscard]] bool saw_all() const { return started_ && complete_; }

private:
  /// Returns the signal that the thread is to get.
  int on_stop(pid_t thread, int status) {
    const int signal = WSTOPSIG(status);
    if (signal == (SIGTRAP | 0x80)) on_call(thread);
    // The kernel itself opens the interpreter of a script.
    if (status >> 16 == event_of_exec) show(process_link(fmt::format("{}/exe", thread)), FileUse::read);
    return (signal & 0x7f) == SIGTRAP || signal == SIGSTOP ? 0 : signal;
  }

  void on_call(pid_t thread) {
    CallInfo call{};
    complete_ &= trace_request(get_call_info, thread, sizeof call, reinterpret_cast<long>(&call)) > 0;
    if (call.stage != stage_of_entry) {
      // The C library tries the sockets of services that seldom run.
      if (connecting_.erase(thread) > 0) complete_ &= call.number_or_result == -ENOENT;
      return;
    }
    // The first call is this program's own, and the table holds for its architecture alone.
    if (architecture_ == 0) architecture_ = call.architecture;
    const long number = call.number_or_result;
    complete_ &= call.architecture == architecture_ && number != call_io_uring_setup && number != call_openat2;
    if (number == SYS_connect) connecting_.insert(thread);
    for (auto [each, end] = path_arguments().equal_range(number); each != end && complete_; ++each)
      on_path(thread, call, each->second);
  }

  void on_path(pid_t thread, const CallInfo &call, const PathArgument &argument) {
    const std::string name = argument.name == absent ? "" : text_at(thread, call.arguments[argument.name]);
    // Such a call is about a file that is open already.
    if (name.empty() && argument.use == FileUse::look) return;
    const FileUse use = argument.open_flags == absent ? argument.use : use_of_open(call.arguments[argument.open_flags]);
    if (name.starts_with('/')) return show(name, use);
    const int folder = argument.folder == absent ? AT_FDCWD : static_cast<int>(call.arguments[argument.folder]);
    const std::string start =
        process_link(folder == AT_FDCWD ? fmt::format("{}/cwd", thread) : fmt::format("{}/fd/{}", thread, folder));
    show(name.empty() || start.empty() ? start : start + '/' + name, use);
  }

  void show(const std::string &path, FileUse use) {
    complete_ &= path.starts_with('/');
    if (complete_) on_use_(path, use);
  }

  std::string text_at(pid_t thread, std::uint64_t address) {
    constexpr std::uint64_t page = 4096;
    std::array<char, page> block{};
    for (std::string text; address != 0;) {
      const std::size_t size = page - (address % page);
      const iovec ours{block.data(), size};
      const iovec theirs{reinterpret_cast<void *>(address), size}; // NOLINT(performance-no-int-to-ptr)
      complete_ &= process_vm_readv(thread, &ours, 1, &theirs, 1, 0) == static_cast<ssize_t>(size);
      const std::size_t length = strnlen(block.data(), size);
      text.append(block.data(), length);
      if (length < size || !complete_ || text.size() > PATH_MAX) return text;
      address += size;
    }
    return {};
  }

  const std::function<void(const std::string &, FileUse)> &on_use_;
  bool started_ = false;
  /// A namespace of processes may have the /proc of another.
  bool complete_ = process_link("self") == std::to_string(getpid());
  std::uint32_t architecture_ = 0;
  std::set<pid_t> connecting_;
};

struct Pipe {
  Descriptor reading;
  Descriptor writing;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error(Status::usage, std::strerror(errno), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::future<std::string> drain(Pipe pipe, int also_to) {
  return std::async(std::launch::async, [reading = std::move(pipe.reading), also_to] {
    std::string all;
    std::array<char, 65536> block{};
    for (ssize_t size = 0; (size = read(reading.get(), block.data(), block.size())) > 0;) {
      all.append(block.data(), size);
      if (also_to != absent) write_all(also_to, std::string_view(block.data(), size));
    }
    return all;
  });
}

std::vector<char *> pointers_to(std::vector<std::string> &strings) {
  std::vector<char *> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

} // namespace

Trace run_traced(const Launch &launch, bool passes_on,
                 const std::function<void(const std::string &, FileUse)> &on_use) {
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  // Whoever started this process may have ignored the signal, and then no status could be read.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) throw Error(Status::usage, std::strerror(errno), "fork");
  if (child == 0) {
    dup2(output.writing.get(), STDOUT_FILENO);
    dup2(errors.writing.get(), STDERR_FILENO);
    if (trace_request(trace_me, 0) == 0) raise(SIGSTOP);
    become(launch);
  }
  std::future<std::string> printed = drain(std::move(output), passes_on ? STDOUT_FILENO : absent);
  std::future<std::string> complained = drain(std::move(errors), passes_on ? STDERR_FILENO : absent);
  Tracer tracer(on_use);
  const int status = tracer.follow(child);
  return {status, printed.get(), complained.get(), tracer.saw_all()};
}

void become(Launch launch) {
  syscall(SYS_execve, launch.program.c_str(), pointers_to(launch.arguments).data(),
          pointers_to(launch.environment).data());
  write_all(STDERR_FILENO, fmt::format("{}: {}\n", launch.program, std::strerror(errno)));
  _exit(127);
}

void write_all(int descriptor, std::string_view bytes) {
  for (ssize_t size = 0; !bytes.empty() && (size = write(descriptor, bytes.data(), bytes.size())) > 0;)
    bytes.remove_prefix(size);
}

} // namespace mixtune
