#include "support/process/process.h"

#include "support/files.h"
#include "support/process/confinement.h"
#include "support/process/refused_writes.h"
#include "support/process/scratch.h"
#include "support/process/strays.h"
#include "support/stopwatch.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <future>
#include <optional>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

// A signal handler can reach nothing but a global.
std::atomic<int> pending_signal{0};

struct Member {
  pid_t pid = 0;
  std::uint64_t resident = 0;
};

/// MPI launchers move their ranks to other process groups, but not out of the session.
std::vector<Member> session_members(pid_t session) {
  std::vector<Member> members;
  std::error_code ignored;
  for (const fs::directory_entry &entry : fs::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid <= 0 || getsid(pid) != session) continue;
    std::uint64_t size = 0;
    std::uint64_t pages = 0;
    std::ifstream(entry.path() / "statm") >> size >> pages;
    members.push_back({pid, pages * sysconf(_SC_PAGESIZE)});
  }
  return members;
}

int count_threads(pid_t process) {
  std::error_code gone;
  const std::uintmax_t links = fs::hard_link_count(fmt::format("/proc/{}/task", process), gone);
  return gone ? 1 : static_cast<int>(links) - 2;
}

void kill_session(pid_t session) {
  kill(-session, SIGKILL);
  for (const Member &member : session_members(session)) kill(member.pid, SIGKILL);
}

std::uint64_t free_space(const Command &command) {
  std::error_code unknown;
  return command.limits.disk == 0 ? 0 : fs::space(command.directory, unknown).available;
}

std::optional<Ending> broken_limit(const Command &command, pid_t session, double seconds, std::uint64_t free_before) {
  const Limits &limits = command.limits;
  if (limits.seconds > 0 && seconds > limits.seconds) return Ending::time_limit;
  if (free_before > limits.disk && free_space(command) < free_before - limits.disk) return Ending::output_limit;
  if (limits.memory == 0 && limits.tasks == 0) return std::nullopt;
  std::uint64_t resident = 0;
  int tasks = 0;
  for (const Member &member : session_members(session)) {
    resident = limits.tasks > 0 ? resident + member.resident : std::max(resident, member.resident);
    if (limits.tasks > 0) tasks += count_threads(member.pid);
  }
  if (tasks > limits.tasks) return Ending::task_limit;
  if (limits.memory > 0 && resident > limits.memory) return Ending::memory_limit;
  return std::nullopt;
}

std::vector<std::string> full_environment(const Command &command, const std::optional<Confinement> &confinement) {
  std::map<std::string, std::string> variables = command.environment;
  if (confinement) variables.merge(confinement->environment());
  // Makefiles use $(PWD), which would otherwise lead back to the user's tree.
  if (!command.directory.empty()) variables.emplace("PWD", command.directory);
  for (char **entry = environ; *entry != nullptr; ++entry)
    if (const char *equals = std::strchr(*entry, '='))
      variables.emplace(std::string(*entry, equals - *entry), equals + 1);
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto &[name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char *> pointers_to(std::vector<std::string> &strings) {
  std::vector<char *> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string &text) { return text.data(); });
  return pointers;
}

bool redirect(int target, const fs::path &path, int flags) {
  const int file = open(path.c_str(), flags | O_CLOEXEC, 0644);
  return file >= 0 && dup2(file, target) >= 0;
}

/// Runs in the child, which shares mixtune's memory until it execs, so it only makes system calls.
void become(const Command &command, const std::optional<Confinement> &confinement, char *const *arguments,
            char *const *environment) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal(SIGXFSZ, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const rlimit file_size{command.limits.output, command.limits.output};
  if (command.limits.output > 0) setrlimit(RLIMIT_FSIZE, &file_size);
  constexpr int write = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  if (redirect(STDIN_FILENO, command.input, O_RDONLY) && redirect(STDOUT_FILENO, command.output, write) &&
      redirect(STDERR_FILENO, command.errors, write) &&
      (command.directory.empty() || chdir(command.directory.c_str()) == 0) && (!confinement || confinement->enter()))
    execvpe(arguments[0], arguments, environment);
}

/// fork would copy mixtune's page tables, which takes milliseconds of the time being measured.
[[gnu::noinline]] pid_t spawn(const Command &command, const std::optional<Confinement> &confinement,
                              char *const *arguments, char *const *environment, volatile int &failure) {
  const pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions): posix_spawn cannot set limits
  if (child == 0) {
    become(command, confinement, arguments, environment);
    failure = errno;
    _exit(127);
  }
  if (child < 0) failure = errno;
  return child;
}

void ask_to_stop(const Command &command, pid_t child, const std::future<double> &ended) {
  std::error_code missing;
  for (const Stopwatch clock;
       command.waits_for_output && clock.seconds() < command.grace && fs::is_empty(command.output, missing);)
    if (ended.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready) return;
  kill(child, SIGTERM);
  ended.wait_for(std::chrono::duration<double>(command.grace));
}

double to_seconds(const timeval &time) {
  return static_cast<double>(time.tv_sec) + (1e-6 * static_cast<double>(time.tv_usec));
}

Exit reap(pid_t child) {
  int status = 0;
  rusage usage{};
  double running = 0;
  double queued = 0;
  std::ifstream(fmt::format("/proc/{}/schedstat", child)) >> running >> queued;
  finish_command(child, [&] { wait4(child, &status, 0, &usage); });
  Exit exit{.processor_seconds = processor_seconds(usage),
            .peak_memory = static_cast<std::uint64_t>(usage.ru_maxrss) * 1024,
            .waits = usage.ru_nvcsw,
            .main_thread_seconds = 1e-9 * running,
            .queued_seconds = 1e-9 * queued};
  exit.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  if (!WIFEXITED(status)) exit.ending = exit.code == SIGXFSZ ? Ending::output_limit : Ending::signalled;
  return exit;
}

} // namespace

std::string describe(const Exit &exit) {
  switch (exit.ending) {
  case Ending::exited: return fmt::format("exited with status {}", exit.code);
  case Ending::signalled: return fmt::format("crashed ({})", strsignal(exit.code));
  case Ending::not_started: return fmt::format("could not be started ({})", std::strerror(exit.code));
  case Ending::time_limit: return fmt::format("was stopped after {:.1f} s", exit.seconds);
  case Ending::memory_limit: return fmt::format("was stopped when it held {} MiB of memory", exit.peak_memory >> 20U);
  case Ending::output_limit: return "was stopped for writing too much output";
  case Ending::task_limit: return "was stopped for starting too many threads or processes";
  case Ending::refused_write: return describe(exit.writes.refused);
  }
  return {};
}

double processor_seconds(const rusage &usage) { return to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime); }

Exit run_process(const Command &command) {
  const auto interrupted = [&] { return pending_signal != 0 && !command.despite_interrupt; };
  if (interrupted()) throw Interrupted(pending_signal);
  std::vector<std::string> arguments = command.arguments;
  std::optional<Confinement> confinement;
  if (command.confined != Confined::no) confinement.emplace(command.confined);
  std::vector<std::string> environment = full_environment(command, confinement);
  const std::uint64_t free_before = free_space(command);
  volatile int failure = 0;
  Stopwatch clock;
  const pid_t child = start_command([&] {
    clock = {};
    return spawn(command, confinement, pointers_to(arguments).data(), pointers_to(environment).data(), failure);
  });
  if (failure != 0) {
    if (child > 0) reap(child);
    require_scratch_space(std::strerror(failure));
    return {.ending = Ending::not_started, .code = failure};
  }

  if (confinement) confinement->start_watching();
  // The child stays a zombie until its session is dead, so that its id cannot pass to another process.
  std::future<double> ended = std::async(std::launch::async, [&] {
    siginfo_t info{};
    waitid(P_PID, child, &info, WEXITED | WNOWAIT);
    return clock.seconds();
  });
  std::optional<Ending> broken;
  int threads = 1;
  while (!broken && !interrupted() && ended.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    broken = broken_limit(command, child, clock.seconds(), free_before);
    threads = std::max(threads, count_threads(child));
    reap_strays();
  }
  if (interrupted() && command.grace > 0) ask_to_stop(command, child, ended);
  kill_session(child);
  const double seconds = ended.get();
  Exit exit = reap(child);
  if (interrupted()) throw Interrupted(pending_signal);
  // Few programs notice that a write has failed, and what they leave looks like a shorter result.
  if (command.output != "/dev/null") require_scratch_space();
  if (confinement) exit.writes = confinement->finish(command.mirror);
  if (exit.succeeded()) std::erase_if(exit.writes.refused, [](const RefusedWrite &each) { return each.read_instead; });
  // To wait for the watcher is not the program's own doing.
  exit.waits = std::max(0L, exit.waits - exit.writes.calls);
  exit.seconds = seconds;
  exit.threads = threads;
  exit.ending = broken.value_or(exit.ending);
  return exit;
}

Captured capture(const Command &command, bool merge) {
  Captured captured = capture_quietly(command, merge);
  warn_of_refusals(command, captured.exit.writes.refused);
  return captured;
}

Captured capture_quietly(Command command, bool merge) {
  const Scratch folder;
  command.output = folder.path() / "output";
  command.errors = merge ? command.output : folder.path() / "errors";
  const Exit exit = run_process(command);
  if (exit.ending == Ending::not_started) {
    const std::string why = fmt::format("'{}' {}\n", command.arguments.front(), describe(exit));
    return {exit, merge ? why : "", merge ? "" : why};
  }
  Captured captured{exit, read_file(command.output), merge ? "" : read_file(command.errors)};
  // A compiler that runs out of space removes its files, so only its log still tells.
  if (merge && !exit.succeeded()) require_scratch_space(captured.output);
  return captured;
}

std::vector<std::string> shell_command(const std::string &text) { return {"/bin/sh", "-c", text}; }

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGPIPE}) interrupt_on(number);
  // Under nohup, SIGHUP is ignored, and must stay so.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) interrupt_on(SIGHUP);
}

void interrupt_on(int signal) {
  std::signal(signal, [](int caught) { pending_signal = caught; });
}

void wait_seconds(double seconds) {
  for (const Stopwatch clock; clock.seconds() < seconds && pending_signal == 0;)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  throw_if_interrupted();
}

void throw_if_interrupted() {
  if (pending_signal != 0) throw Interrupted(pending_signal);
}

} // namespace mixtune
