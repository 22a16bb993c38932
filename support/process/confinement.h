// Keeps one command from changing files outside the WritablePlaces, by the two means that the kernel has.
// Landlock refuses, at no cost and in silence. The watcher sees each path, and covers modes, dates and /tmp too.
#pragma once

#include "support/process/scratch.h"
#include "support/process/write_judge.h"

#include <thread>

namespace mixtune {

/// What the kernel does for confined commands. Nothing, if "/" is writable.
struct Protection {
  bool landlock = false;
  bool watcher = false;

  [[nodiscard]] bool any() const { return landlock || watcher; }
};

Protection kernel_protection();

/// The variables that lead the caches of drivers and tools into `folder`, unless their usual places are writable.
std::map<std::string, std::string> cache_environment(const std::filesystem::path &folder);

class Confinement {
public:
  explicit Confinement(Confined how);
  Confinement(const Confinement &) = delete;
  Confinement &operator=(const Confinement &) = delete;
  ~Confinement();

  /// Leads temporary files and caches into a scratch folder.
  [[nodiscard]] std::map<std::string, std::string> environment() const;

  /// Called in the child before it execs, so it makes only system calls.
  [[nodiscard]] bool enter() const;

  /// Called in mixtune once the child has been started.
  void start_watching();

  /// Called once the command has ended. `tree` is Command::mirror.
  WatchedWrites finish(const std::filesystem::path &tree);

private:
  void stop_watching();

  Scratch temporary_;
  Descriptor rules_;
  /// Two ends of a socket. The child sends the descriptor of its calls, and closing its end stops the watcher.
  Descriptor child_end_;
  Descriptor watcher_end_;
  WriteJudge judge_;
  std::thread watcher_;
};

} // namespace mixtune
