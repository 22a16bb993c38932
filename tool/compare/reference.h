// Judges runs against the original's results for one input. Results stay on disk and are read as streams.
#pragma once

#include "tool/compare/check.h"
#include "tool/compare/comparison.h"
#include "tool/compare/falsified.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <set>

namespace mixtune {

/// What one run left behind.
struct RunFiles {
  std::filesystem::path out;        ///< Its standard output.
  std::filesystem::path err;        ///< Its standard error.
  std::filesystem::path folder;     ///< Where it ran. A check's file and what mixtune.h records are found from here.
  std::vector<std::string> written; ///< The files that it made or changed, named from `folder`. Set for the original.
};

/// Two runs of one source. What differs between them is reached by what was falsified.
struct FalsifiedRun {
  Falsified what = Falsified::lagging_clock;
  RunFiles usual;
  RunFiles falsified;
};

struct CommandResult {
  int status = 0;     ///< Not 0 if it was killed or ran out of time.
  std::string output; ///< The end of what it printed.
};

/// Runs a check's `command` with `sh -c`, in the configuration's folder.
using CommandRunner = std::function<CommandResult(const std::string &command)>;

class Reference {
public:
  /// `runs` are runs of the original, two or more if numbers that vary are to be found. Their files must
  /// last as long as this object. Throws Error (original_failed) if a check is left with nothing to compare, or if the
  /// original itself fails one.
  Reference(std::span<const Check> checks, std::span<const RunFiles> runs, const CommandRunner &runner,
            std::span<const FalsifiedRun> probes = {});

  /// One comparison for each check. A result that is missing, unreadable or past a limit fails; so does a new NaN or
  /// infinity anywhere in standard output or error. May be called from several threads at once.
  [[nodiscard]] std::vector<Comparison> compare(const RunFiles &run) const;

  [[nodiscard]] std::vector<LeftOut> left_out() const;

  /// See unchecked_files() and find_unseen_change().
  [[nodiscard]] std::set<std::string> unchecked() const;
  [[nodiscard]] std::string unseen_change(const RunFiles &run) const;

  /// Whether some check compares all of a text, and so must tell its results from its times.
  [[nodiscard]] bool reads_whole_text() const;

  /// Too few digits printed to show a threshold, and the like.
  [[nodiscard]] std::vector<Advice> warnings() const;

private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The warning that mixtune could not see which numbers the clocks reach. `cause` is a clause about the original.
Advice untraced_clocks(const std::string &cause);

/// The file that a check reads. It need not exist.
std::filesystem::path source_path(const Check &check, const RunFiles &run);

/// The seconds that the run spent in the regions marked with mixtune.h, if it marks any.
std::optional<double> recorded_seconds(const RunFiles &run);

} // namespace mixtune
