#include "tool/measure/original/falsified_runs.h"

#include "support/files.h"
#include "tool/run/preloads.h"

namespace mixtune {

bool Falsifier::ended_as_usual(const Run &run) const {
  return run.exit.ending == Ending::exited && run.exit.code == exit_status_;
}

Run Falsifier::run_with_clock(const std::string &mode) {
  write_file(clock_notes(runner_), "");
  return runner_.run(program_, limits_, with_false_clock(runner_, program_, mode));
}

void Falsifier::falsify_clocks() {
  const Run lagging = run_with_clock("lagging");
  const std::string notes = read_file(clock_notes(runner_));
  if (notes.empty() || !ended_as_usual(lagging)) {
    warnings_.push_back(untraced_clocks(notes.empty() ? "it does not load mixtune's clock, as a static program cannot"
                                                      : "with a slower clock it " + describe(lagging.exit)));
    return;
  }
  falsified_runs_.push_back({Falsified::lagging_clock, usual_, runner_.keep(lagging).files});
  if (notes.find('R') == std::string::npos) return;
  // A program may well stop at a limit on wall time, so a failure here means nothing.
  if (const Run racing = run_with_clock("racing"); ended_as_usual(racing))
    falsified_runs_.push_back({Falsified::racing_clock, usual_, runner_.keep(racing).files});
}

void Falsifier::run_marked(const MarkedProgram &marked) {
  RunFiles usual = usual_;
  if (marked.unmarked != program_) {
    const Run unmarked = runner_.run(marked.unmarked, limits_);
    if (!ended_as_usual(unmarked)) return;
    usual = runner_.keep(unmarked).files;
  }
  if (const Run run = runner_.run(marked.program, limits_); ended_as_usual(run))
    falsified_runs_.push_back({marked.what, usual, runner_.keep(run).files});
}

} // namespace mixtune
