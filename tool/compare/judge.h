// One check, prepared on the original's runs for one input.
#pragma once

#include "tool/compare/survey.h"

namespace mixtune {

class Judge {
public:
  Judge(const Check &check, std::span<const RunFiles> runs, std::span<const FalsifiedRun> probes, CommandRunner runner);

  /// A result that cannot be read fails. One run tells an ensemble check nothing, so that compares no number here.
  [[nodiscard]] Comparison compare(const RunFiles &run) const;

  [[nodiscard]] const CheckSource &source() const { return source_; }
  [[nodiscard]] const Survey &findings() const { return survey_; }

private:
  /// A bound on matched numbers needs no original, so a run may print more or fewer of them.
  [[nodiscard]] bool is_bound_alone() const;

  [[nodiscard]] Comparison by_command(const RunFiles &run) const;
  [[nodiscard]] Comparison by_command(const ResultFile &original, const ResultFile &file) const;
  [[nodiscard]] Comparison by_bound(const RunFiles &run) const;
  [[nodiscard]] Comparison by_difference(const RunFiles &run) const;

  CheckSource source_;
  RunFiles original_;
  CommandRunner runner_;
  Survey survey_;
};

/// Fails a comparison for a reason that no error measures.
void reject(Comparison &comparison, std::string reason);

} // namespace mixtune
