// The tables that all reports share, worked out from an outcome.
#pragma once

#include "tool/measure/outcome.h"

namespace mixtune {

struct VariableRow {
  const Variable *variable = nullptr;
  std::string file;
  Format original = Format::fp64;
  Format format = Format::fp64;
  const Pin *pin = nullptr;
  UnitFindings findings;

  [[nodiscard]] bool changed() const { return format != original; }

  /// The pin's reason, or else the search's evidence.
  [[nodiscard]] const std::string &why() const { return pin != nullptr ? pin->reason : findings.evidence; }
};

/// Every variable in the order of the source, and each statement whose compute format is set. A unit that is in no
/// group gets one of its own.
std::vector<VariableRow> variable_rows(const Outcome &outcome);

/// For each trial, whether no other is both faster and more accurate.
std::vector<bool> find_front(std::span<const TrialSummary> trials);

/// How many variables and statements the vector changes.
std::size_t count_changes(const Model &model, const Vector &vector);

/// The executable, or the file that has main(). For an outcome that has neither, the file of the hottest variable.
std::string program_name(const Outcome &outcome);

/// "input 1 (900 300), held out"
std::string describe_input(const Outcome &outcome, const CheckResult &result);

/// Its flags, or its command.
std::string describe(const BuildVariant &variant);

/// "1.94x faster (95% interval 1.88x to 2.01x)", or why nothing changes.
std::string describe_verdict(const Outcome &outcome);

/// How far an unchanged outcome was from a patch: the best trial that passed, and the nearest that failed.
std::vector<std::string> describe_miss(const Outcome &outcome);

/// "tuned", "unchanged", or "tuned, but out.csv is NOT CHECKED".
std::string describe_outcome(const Outcome &outcome);

/// "0.41 s before and 0.21 s after ...": what the speedup rests on. Empty if it is unchanged.
std::string describe_timing(const Outcome &outcome);

/// "30 of 30 neighbouring inputs passed ...". Empty if none were drawn.
std::string describe_neighbours(const Outcome &outcome);

/// "only one input was tried", and the other sentences on how far the evidence reaches. Empty if it is unchanged.
std::vector<std::string> describe_reach(const Outcome &outcome);

/// "swarm.c:10: a product in 'r3' reaches 8e+36, and fp32 ends at 3e38"
std::string describe(const Risk &risk);
std::string describe(const CostlyPin &pin);

/// "'Elapsed time' at stdout:12 (wall-clock time)"
std::string describe(const LeftOut &entry);

/// The warnings, and the numbers left out, without the repeats that several inputs give.
std::vector<Advice> distinct_warnings(std::span<const Advice> warnings);
std::vector<LeftOut> distinct_left_out(std::span<const LeftOut> left_out);

} // namespace mixtune
