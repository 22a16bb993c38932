#include "tool/commands/init/first_runs.h"

#include "support/error.h"
#include "support/files.h"
#include "support/process/refused_writes.h"
#include "support/words.h"
#include "tool/measure/original/falsified_runs.h"
#include "tool/run/preloads.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

constexpr double slow_run = 5;
constexpr Limits first_limits{.seconds = 60, .output = max_result_bytes};

/// A program that refuses its arguments ends sooner than this.
constexpr double shortest_work = 0.05;

} // namespace

FirstRuns::FirstRuns(const Config &config)
    : workspace_(config), runner_(config, config.inputs[0], workspace_.new_folder("input")) {
  const std::filesystem::path program = workspace_.builder().original().program;
  fmt::print(stderr, "running the program a few times, to see what it prints and writes\n");
  for (int i = 0; i < 2; ++i) {
    const Run run = runner_.keep(runner_.run(program, first_limits));
    const bool worked = run.exit.processor_seconds > shortest_work && std::filesystem::is_empty(run.files.err);
    if (usual.empty()) {
      seconds = run.exit.seconds;
      busy_seconds = std::min(seconds, run.exit.processor_seconds);
      exit_status = worked ? run.exit.code : 0;
      if (seconds > slow_run && run.exit.ending == Ending::exited)
        fmt::print(
            stderr,
            "one run took {:.0f} s; 'init' makes about 15 and 'tune' about 100, so a smaller input would save much time\n",
            seconds);
    }
    if (const std::vector<RefusedWrite> &refused = run.exit.writes.refused; !refused.empty())
      throw Error(Status::original_failed, fmt::format("the program {}; {}", describe(refused), how_to_allow(refused)));
    if (run.exit.ending != Ending::exited || run.exit.code != exit_status)
      throw Error(Status::original_failed, fmt::format("the program {} (input: {}){}", describe(run.exit),
                                                       describe(runner_.input()), excerpt(last_words(run.files), 5)));
    usual.push_back(run.files);
  }

  limits_ = first_limits;
  limits_.seconds = 2 + (5 * seconds);
  Falsifier falsifier(runner_, program, usual[0], limits_, exit_status);
  falsifier.falsify_clocks();
  falsified_runs = falsifier.falsified_runs();
  const auto run_in_full = [&](Variables more) {
    const Run run = runner_.run(program, limits_, with_full_digits(runner_, program, "files", std::move(more)));
    return run.exit.ending == Ending::exited ? std::optional(runner_.keep(run).files) : std::nullopt;
  };
  with_all_digits = run_in_full({});
  rounded_upwards =
      run_in_full({{"LD_PRELOAD", runner_.preloading("upward-rounding")}, {"MIXTUNE_ROUNDED_PROGRAM", program}});
}

std::vector<SelfTest> FirstRuns::look_for_self_tests() {
  fmt::print(stderr, "looking for the program's own tests of its result\n");
  return find_self_tests(workspace_.config(), runner_, limits_, exit_status);
}

} // namespace mixtune
