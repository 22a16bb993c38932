// Tells whether an input is the one that a stored trial ran on.
#pragma once

#include "tool/run/runner.h"

namespace mixtune {

/// Notes which of a run folder's files are opened while it lives. The folder also holds files that the program never
/// reads, such as a log of mixtune's own output, and those must not make stored trials stale.
class InputWatcher {
public:
  explicit InputWatcher(Runner &runner);
  InputWatcher(const InputWatcher &) = delete;
  InputWatcher &operator=(const InputWatcher &) = delete;
  ~InputWatcher();

  /// The user's files whose copies have been opened.
  const std::set<std::filesystem::path> &opened();

  /// A hash of the input's words, its environment and the files that were opened.
  [[nodiscard]] std::string identity();

private:
  const Input &input_;
  std::map<std::filesystem::path, std::filesystem::path> origins_;
  int notifier_;
  std::map<int, std::filesystem::path> watched_;
  std::set<std::filesystem::path> opened_; ///< One that cannot be watched counts as opened.
};

/// The variables of mixtune's own environment that commonly change a program's speed or results.
std::string runtime_settings();

} // namespace mixtune
