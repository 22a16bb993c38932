// Everything that a search found, as plain data. Every report is made from this.
#pragma once

#include "passes/model/model.h"
#include "passes/model/opt_in.h"
#include "tool/config/config.h"
#include "tool/measure/merged_formats.h"
#include "tool/results/judge/comparison.h"

#include <map>
#include <set>

namespace mixtune {

/// The original's time over the candidate's, measured.
struct SpeedupInterval {
  double median = 1;
  double low = 1;
  double high = 1;
};

/// What else may have moved the times of a confirmation.
struct TimingConditions {
  SpeedupInterval control; ///< The original's time over that of a second build of it.
  int control_rounds = 0;
  std::optional<double> others; ///< The share of the cores' time that went to other work, if that could be measured.
  double waiting = 0;           ///< The share of the runs' time that they waited for a core.
  int set_aside = 0;            ///< Pairs of runs that other work disturbed, and that the speedup does not rest on.
  /// The factors by which each end of the speedup's interval was moved outwards.
  double widened_for_control = 1;
  double widened_for_load = 1;
};

/// Resident bytes, measured.
struct PeakMemory {
  double original = 0;
  double tuned = 0;
};

/// One check on one input.
struct CheckResult {
  int input = 0;
  bool holdout = false; ///< Still held out at the end.
  Comparison comparison;
};

struct InputSummary {
  std::string description; ///< Its arguments, say.
  bool holdout = false;    ///< As configured.
  bool joined = false;     ///< It was held out, failed every finalist, and joined the search.
};

/// What the profile and the search learned about a unit.
struct UnitFindings {
  int group = 0;
  double time_share = 0;          ///< Of the modelled time, 0 to 1.
  std::optional<double> smallest; ///< The smallest magnitude that is not zero, if the profile saw one.
  std::optional<double> largest;
  /// Why it narrowed or stayed. It completes "'x' stays fp64: ...". A unit's pin is shown in its place.
  std::string evidence;
  bool for_accuracy = false; ///< It stays wide because narrowing it costs accuracy, not because it earns no time.
  bool computed_narrow =
      false; ///< It is stored as fp64, but every value that it gets is computed in a narrower format.
  std::optional<double> lost_in_fp16; ///< The share of its values out of range, if that kept it from fp16.
  std::optional<double> fp16_scale;   ///< A power of two that would make them fit.
};

/// Values pass from one unit to another.
struct UnitFlow {
  UnitId from;
  UnitId to;
  double weight = 0;
};

/// One distinct candidate that was built and run.
struct TrialSummary {
  Vector vector;
  std::string phase;
  double at_seconds = 0; ///< When it finished, from the start of the search.
  bool passed = false;
  std::string failure;                ///< Why it did not pass, in one line.
  std::optional<double> excess;       ///< Its largest error as a multiple of the threshold, if it ran to its end.
  std::optional<double> speedup;      ///< As measured during the search, if it was timed.
  std::optional<double> predicted;    ///< The cost model's speedup.
  std::optional<double> memory_ratio; ///< Its peak over the original's, when memory is the objective.
};

struct SearchSummary {
  std::string strategy;
  std::string hardware;
  std::uint64_t seed = 0;
  int proposed = 0;
  int filtered = 0;
  int executed = 0;
  int emulated = 0;
  std::string not_emulated; ///< Why the error budget is missing or incomplete, as a clause.
  int filter_probes = 0;    ///< Filtered candidates that were run all the same.
  int filter_misses = 0;    ///< Those of them that beat the best so far.
  double seconds = 0;
  double external_seconds = 0;   ///< The part of them that went to compilers and programs.
  std::string stopped;           ///< Why it ended: "converged", "budget", ...
  std::optional<double> ceiling; ///< The cost model's most hopeful prediction. It is no bound.
};

/// The winner on inputs drawn near the given ones.
struct NeighbourSummary {
  int passed = 0;
  int runs = 0;
  double low = 0; ///< The lower confidence bound of the pass rate.
  double confidence = 0.95;
};

/// A hazard that the patch accepts.
struct Risk {
  std::string kind;
  std::vector<std::string> variables; ///< Ids.
  std::string file;
  int line = 0;
  std::string text;
  std::string remedy;
};

/// A pin that holds much of the time.
struct CostlyPin {
  std::string variable; ///< An id.
  std::string file;
  int line = 0;
  std::string reason;
  double predicted = 1; ///< The cost model's speedup without the pin, over that with it. No error was measured.
  std::string remedy;
  double time_share = 0; ///< Of the variables that it holds.
  std::string paste;     ///< The line of mixtune.toml that lifts it, or else the command that explains it.
};

/// The error of an emulated run that narrowed only these units.
struct ErrorShare {
  std::vector<UnitId> units;
  bool in_patch = false;        ///< If not, at least one of them stayed wide.
  std::vector<double> by_check; ///< As ratios to the thresholds. Empty if the program did not run to its end.
};

/// The error as a power of the input's size.
struct ErrorGrowth {
  std::string measure; ///< What stands for the size: "argument 1", "-DNX", "the original's time in seconds".
  double smallest = 0; ///< Of the sizes tried.
  double largest = 0;
  double exponent = 0;
  std::optional<double> limit; ///< Where it would exceed its threshold, by extrapolation. Empty if it hardly grows.
};

/// The values of one of an input's numbers between which a patch was seen to hold, with the others left as given.
struct HeldRange {
  int input = 0;
  std::string number; ///< "argument 2", "deck.in:7 (dt)", "-DNX"
  double value = 0;   ///< As given.
  double from = 0;
  double to = 0;
  std::optional<double> fails_at; ///< The nearest value at which it failed.
};

/// Something that a patch does beyond giving numbers other formats.
struct ArithmeticChange {
  std::string kind; ///< As `[search] transform` names it.
  std::string file;
  int line = 0;
  std::string text; ///< It completes "the patch ...".
};

/// How far the evidence for a patch reaches.
struct Reach {
  int inputs = 0;
  bool profiled = false; ///< If not, no hazard but the instruments was looked for, and no statement was counted.
  int changed_statements = 0;
  int statements_run = 0; ///< Those of them that the first input ran.
  std::optional<ErrorGrowth> growth;
  std::vector<std::string> unrun; ///< "file:line" of code whose formats change, and that the first input did not run.
  int cleared_hazards = 0;        ///< Those that the patch narrows because it held where they were pushed.
};

struct Outcome {
  Model model;
  std::vector<std::string> sources; ///< As read_sources() gives them.
  Vector vector;                    ///< The original vector if nothing changes.
  std::string patch;                ///< Empty if it is unchanged, or if the float build needs none.
  std::string reason;               ///< Why it is unchanged. It completes "unchanged: ...".

  std::optional<BuildVariant> float_build; ///< Set if the tuned program is the project's own float build.
  std::string other_way;                   ///< What became of the way that was not taken, as a sentence.

  MergedFormats merged;  ///< The checks compare with the program as it was before these changes.
  int ensemble_runs = 0; ///< The fewest on any input, or 0 without an ensemble check.

  std::string objective = "time";
  bool widened = false;                    ///< The search widened, and the checks compare with the wide program.
  std::optional<double> predicted_speedup; ///< Set exactly when there is a patch whose speed was not measured.
  std::optional<PeakMemory> memory;

  SpeedupInterval speedup;
  double confidence = 0.95;    ///< Of that interval.
  int timed_pairs = 0;         ///< The fresh, interleaved runs that it rests on.
  double original_seconds = 0; ///< Medians, or 0 if not measured.
  double tuned_seconds = 0;
  std::string timer;                          ///< What was timed: "whole run", "the program's own timer", ...
  std::optional<TimingConditions> conditions; ///< Also set if it is unchanged because of what the timing showed.

  std::vector<InputSummary> inputs;
  std::vector<CheckResult> checks; ///< Of what is handed back: the original against itself if it is unchanged.
  std::optional<NeighbourSummary> neighbours;
  std::vector<LeftOut> left_out;
  std::set<std::string> unchecked; ///< Files that the program writes, and that the user has waived.
  std::vector<Advice> warnings;
  std::vector<Risk> risks;    ///< Worst first.
  std::optional<Reach> reach; ///< Empty without a patch.
  std::vector<HeldRange> holds_for;
  std::string not_stretched;           ///< Why some or all of the inputs' numbers have no range, as a sentence.
  std::string larger_input;            ///< What a larger input gains, as a sentence, if that is clearly more.
  std::map<std::string, Shift> shifts; ///< Of the search's frames, by the id of each unit's first variable.
  std::vector<ArithmeticChange> transformations;
  std::optional<SpeedupInterval> speedup_in_double; ///< Of those alone, in the original formats.
  std::vector<CostlyPin> costly_pins;
  std::vector<ErrorShare> error_budget;

  SearchSummary search;
  std::vector<UnitFindings> units; ///< One for each of the model's units, or empty.
  std::vector<UnitFlow> flows;
  std::vector<TrialSummary> trials; ///< In the order in which they ran.

  std::string program; ///< The executable's name, or else the file that has main().
  std::string build;   ///< The compiler and flags, or the build command.
  /// What names this project to another mixtune command, quoted for a shell: empty for ./mixtune.toml, or
  /// "--config FILE", or "SOURCE... -- FLAGS".
  std::string project_arguments;
  std::string check_arguments; ///< Likewise, the thresholds, results and input that the command line gave.
  std::string switch_macro;    ///< Empty for a plain patch.
  std::map<std::string, std::string> remarks; ///< By id: the patch's comments on variables that stay wide.

  [[nodiscard]] bool is_tuned() const { return !patch.empty() || float_build; }
  [[nodiscard]] bool is_opt_in() const { return !patch.empty() && needs_opt_in(model, vector); }
  /// How the user must build to get the tuned program, unless that is as they do today.
  [[nodiscard]] std::optional<BuildVariant> build_with() const {
    return is_opt_in() ? BuildVariant{.flags = {std::string(opt_in_flag)}} : float_build;
  }
};

} // namespace mixtune
