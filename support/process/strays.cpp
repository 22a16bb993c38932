#include "support/process/strays.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace mixtune {
namespace {

/// Empty if there is no child at all, and 0 if none has ended.
std::optional<pid_t> ended_child() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 ? std::optional(info.si_pid) : std::nullopt;
}

pid_t parent_of(const std::filesystem::path &process) {
  std::string status;
  std::getline(std::ifstream(process / "stat"), status, '\0');
  // The name before them may hold any character.
  char state = 0;
  pid_t parent = 0;
  std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent;
  return parent;
}

/// Each command starts a session, so a process in mixtune's own does not come from one.
std::set<pid_t> children_in_other_sessions() {
  std::set<pid_t> children;
  if (!ended_child()) return children;
  std::error_code ignored;
  for (const std::filesystem::directory_entry &entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid > 0 && getsid(pid) != getsid(0) && parent_of(entry.path()) == getpid()) children.insert(pid);
  }
  return children;
}

struct Children {
  std::mutex mutex;
  std::set<pid_t> commands;
  /// Those that are not mixtune's to end. A shell that execs mixtune leaves it its own children.
  std::set<pid_t> spared = children_in_other_sessions();

  Children() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

  /// A killed process leaves its children to mixtune, so this goes on until none is left.
  void kill_strays() {
    for (bool found = true; found;) {
      std::vector<pid_t> killed;
      for (const pid_t child : children_in_other_sessions())
        if (!spared.contains(child) && kill(child, SIGKILL) == 0) killed.push_back(child);
      for (const pid_t child : killed) waitpid(child, nullptr, 0);
      found = !killed.empty();
    }
  }
};

/// The kernel gives orphans to the process as a whole, so there is one of these for all threads.
Children &own_children() {
  static Children children;
  return children;
}

} // namespace

pid_t start_command(const std::function<pid_t()> &spawn) {
  Children &children = own_children();
  const std::scoped_lock lock(children.mutex);
  const pid_t child = spawn();
  if (child > 0) children.commands.insert(child);
  return child;
}

void reap_strays() {
  Children &children = own_children();
  const std::scoped_lock lock(children.mutex);
  for (pid_t child = 0; (child = ended_child().value_or(0)) > 0 && !children.commands.contains(child);) {
    waitpid(child, nullptr, 0);
    children.spared.erase(child);
  }
}

void finish_command(pid_t child, const std::function<void()> &reap) {
  Children &children = own_children();
  const std::scoped_lock lock(children.mutex);
  reap();
  children.commands.erase(child);
  if (children.commands.empty()) children.kill_strays();
}

} // namespace mixtune
