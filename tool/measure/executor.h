// Where candidates are built, run and timed: on this machine, or on a cluster's nodes.
#pragma once

#include "tool/measure/confirm/confirm.h"
#include "tool/measure/trial_store.h"

namespace mixtune {

/// A candidate that has no stored trial.
struct Attempt {
  Edits edits;
  std::string text_hash; ///< Of the edits.
};

struct Attempts {
  std::vector<Attempt> candidates;
  std::string context; ///< A hash of all that their trials depend on, but for the edits.
  double cost_to_beat = 1;
};

class Executor {
public:
  /// Receives a candidate's index and trial. The `failure` of one that does not build is the whole log.
  using Finished = std::function<void(std::size_t, const StoredTrial &)>;

  virtual ~Executor() = default;

  /// The most candidates that run() takes.
  [[nodiscard]] virtual std::size_t width() const = 0;

  /// The machines, as far as times and results depend on them.
  [[nodiscard]] virtual std::string identity() const = 0;

  virtual void run(const Attempts &attempts, const Finished &finished) = 0;

  /// Checks and times a finalist whose patch has been built here.
  virtual void examine(const std::string &context, Confirmation &confirmation) = 0;
};

/// Builds in parallel, and runs one program at a time.
std::unique_ptr<Executor> make_local_executor(Workspace &workspace, InputSet &inputs, const Timer &timer,
                                              TrialStore &store);

} // namespace mixtune
