// Runs the original with its clocks or its sizes falsified, to trace which printed numbers they reach.
#pragma once

#include "tool/results/judge/reference.h"
#include "tool/run/runner.h"

namespace mixtune {

class Falsifier {
public:
  /// `usual` is a run of `program` with nothing falsified. The files of all runs last as long as `runner`.
  Falsifier(Runner &runner, std::filesystem::path program, RunFiles usual, const Limits &limits, int exit_status)
      : runner_(runner), program_(std::move(program)), usual_(std::move(usual)), limits_(limits),
        exit_status_(exit_status) {}

  /// One run, and a second if the program reads a clock.
  void falsify_clocks();
  void run_marked(const MarkedProgram &marked);

  [[nodiscard]] const std::vector<FalsifiedRun> &falsified_runs() const { return falsified_runs_; }

  /// What could not be traced, and why.
  [[nodiscard]] const std::vector<Advice> &warnings() const { return warnings_; }

private:
  [[nodiscard]] bool ended_as_usual(const Run &run) const;
  Run run_with_clock(const std::string &mode);

  Runner &runner_;
  std::filesystem::path program_;
  RunFiles usual_;
  Limits limits_;
  int exit_status_;
  std::vector<FalsifiedRun> falsified_runs_;
  std::vector<Advice> warnings_;
};

} // namespace mixtune
