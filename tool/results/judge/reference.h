// Judges runs against the original's results for one input. Results stay on disk and are read as streams.
#pragma once

#include "tool/build/falsified.h"
#include "tool/config/check.h"
#include "tool/results/judge/comparison.h"
#include "tool/run/run_files.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <set>

namespace mixtune {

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

/// A result that a run may have changed, and that no check can compare.
struct UnseenChange {
  std::string source;   ///< A file, or "stderr". Empty if there is none.
  std::string obstacle; ///< As a clause.
  std::string remedy;
};

enum class FullDigits : std::uint8_t;
struct ScriptedRuns;
struct ShortNumbers;

class Reference {
public:
  /// `runs` are runs of the original, two or more if numbers that vary are to be found. Their files must
  /// last as long as this object. Throws Error (original_failed) if a check is left with nothing to compare, or if the
  /// original itself fails one.
  Reference(std::span<const Check> checks, std::span<const RunFiles> runs, const CommandRunner &runner,
            std::span<const FalsifiedRun> falsified_runs = {});

  /// One comparison for each check, which includes the files that borrow its tolerance. A result that is missing,
  /// unreadable or past a limit fails; so does a new NaN or infinity anywhere in standard output or error. May be
  /// called from several threads at once.
  [[nodiscard]] std::vector<Comparison> compare(const RunFiles &run) const;

  /// compare() for only the checks that have a `command`.
  [[nodiscard]] std::vector<Comparison> run_commands(const RunFiles &run) const;
  [[nodiscard]] bool has_commands() const;

  /// The original's own comparisons, whose errors are not zero under `at_most`.
  [[nodiscard]] std::vector<Comparison> compare_original() const;

  [[nodiscard]] std::vector<LeftOut> left_out() const;

  /// What stands in a run's folder under the names of the files that are compared though no check names them.
  [[nodiscard]] std::vector<std::filesystem::path> unnamed_files(const RunFiles &run) const;

  /// The files that the program writes, and that the user has waived.
  [[nodiscard]] std::set<std::string> unchecked() const;

  /// A file that cannot be compared and does not keep its bytes. Failing that, if `nothing_moved`, standard error.
  [[nodiscard]] UnseenChange unseen_change(const RunFiles &run, bool nothing_moved) const;

  /// Whether the check would pass a number that has been rounded to zero, as a drift that is measured in fp32 often is.
  [[nodiscard]] bool passes_zero(int check) const;

  /// Whether some check reads numbers from a text.
  [[nodiscard]] bool reads_printed_numbers() const;

  /// See digits.h. `full` is a run of the original that prints every digit that it can.
  [[nodiscard]] FullDigits weigh_full_digits(const RunFiles &full) const;
  void require_digits(const RunFiles &fullest, const ShortNumbers &known) const;

  /// For runs that print every digit, as `full` does. It passes each check that has a `command`.
  [[nodiscard]] Reference with_full_digits(const RunFiles &full) const;

  /// Whether numbers are left out that a scripted clock might show to be results.
  [[nodiscard]] bool leaves_numbers_out() const;

  /// For runs like `scripted->first`: it compares the numbers that repeat only there. Empty if there are none. Throws
  /// as find_repeatable() does.
  [[nodiscard]] std::optional<Reference> with_scripted_clock(const std::optional<ScriptedRuns> &scripted) const;

  /// Whether some check compares all of a text, and so must tell its results from its times.
  [[nodiscard]] bool reads_whole_text() const;

  /// A threshold that zeros would pass, and the like.
  [[nodiscard]] std::vector<Advice> warnings() const;

private:
  struct State;
  explicit Reference(State state);

  std::shared_ptr<const State> state_;
};

/// The warning that mixtune could not see which numbers the clocks reach. `cause` is a clause about the original.
Advice untraced_clocks(const std::string &cause);

/// The file that a check reads. It need not exist.
std::filesystem::path source_path(const Check &check, const RunFiles &run);

/// The seconds that the run spent in the regions marked with mixtune.h, if it marks any.
std::optional<double> recorded_seconds(const RunFiles &run);

} // namespace mixtune
