// One check, prepared on the original's runs for one input.
#pragma once

#include "tool/results/select/survey.h"

namespace mixtune {

class Judge {
public:
  Judge(const Check &check, std::span<const RunFiles> runs, std::span<const FalsifiedRun> falsified_runs,
        CommandRunner runner);

  /// A result that cannot be read fails. One run tells an ensemble check nothing, so that compares no number here.
  [[nodiscard]] Comparison compare(const RunFiles &run) const;

  /// From now on, the numbers are to be those of this run of the original, which lines up with the first.
  void expect(const RunFiles &run) { expected_ = run; }

  /// From now on, only these numbers are compared.
  void compare_only(NumberSet numbers) { only_ = std::move(numbers); }

  /// Whether it judges the numbers of single runs itself.
  [[nodiscard]] bool reads_numbers() const { return source_.check.command.empty() && !source_.check.ensemble; }

  /// Throws Error (original_failed) if this run of the original fails the check.
  void require_pass(const RunFiles &original) const;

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
  std::optional<RunFiles> expected_;
  std::optional<NumberSet> only_;
  CommandRunner runner_;
  Survey survey_;
};

/// Fails a comparison for a reason that no error measures.
void reject(Comparison &comparison, std::string reason);

} // namespace mixtune
