// Judges a build on one input: against the wide build, against the recorded errors, and against stored outputs.
#pragma once

#include "tool/commands/check/findings.h"
#include "tool/commands/check/guard.h"
#include "tool/commands/check/record.h"
#include "tool/measure/original/baseline.h"

namespace mixtune {

/// What a record demands. With no `max_growth` and no `outputs`, nothing.
struct Demands {
  std::optional<double> max_growth;
  std::vector<double> errors;    ///< For each check.
  std::vector<RunFiles> outputs; ///< Stored runs.
};

/// Throws Error (usage) if the options ask for something that was not recorded for this input.
Demands find_demands(const GuardOptions &options, const Config &config, const std::filesystem::path &folder,
                     const std::optional<Record> &record, int input);

class InputGuard {
public:
  /// Runs the wide program.
  InputGuard(const Config &config, int input, Demands demands, const std::filesystem::path &scratch,
             const std::filesystem::path &wide, Baseline::OwnBuild own_build, const std::vector<MarkedProgram> &marked);

  std::vector<GuardCase> judge(const std::filesystem::path &program);

  /// A result that the program judged last may have changed, and that no check can compare.
  [[nodiscard]] const UnseenChange &unseen() const { return unseen_; }

  [[nodiscard]] const Baseline &baseline() const { return baseline_; }

private:
  [[nodiscard]] GuardCase make_case(GuardCase::Kind kind, const Comparison &comparison) const;
  [[nodiscard]] Comparison growth(Comparison comparison) const;

  const Config &config_;
  int input_;
  Demands demands_;
  Baseline baseline_;
  std::optional<Reference> stored_;
  UnseenChange unseen_;
};

} // namespace mixtune
