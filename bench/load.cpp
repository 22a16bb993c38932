// load_bench [NO_OPS GAINS]: confirms a patch that changes nothing, and one that gains 1.5x, while another load comes
// and goes on every core. It needs an otherwise quiet machine, and exits with 1 if the confirmations were misled.
#include "passes/rewrite/rewrite.h"
#include "support/error.h"
#include "support/files.h"
#include "support/stopwatch.h"
#include "tool/measure/confirm/confirm.h"
#include "tool/measure/timing/statistics.h"

#include <csignal>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <thread>
#include <unistd.h>

namespace mixtune {
namespace {

/// Streams through memory and sleeps in turn, for spells of 0.05 to 4 s. All that call it keep the same schedule.
[[noreturn]] void come_and_go(const Stopwatch &clock) {
  std::mt19937_64 random(1);
  const auto spell = [&] { return 0.05 * std::pow(80, std::uniform_real_distribution()(random)); };
  std::vector<char> memory(32U << 20U);
  for (double until = 0;;) {
    for (until += spell(); clock.seconds() < until;)
      std::ranges::copy(memory.begin() + 64, memory.end(), memory.begin());
    until += spell();
    std::this_thread::sleep_for(std::chrono::duration<double>(until - clock.seconds()));
  }
}

/// The load is made of processes, since threads would count as mixtune's own work. They end with this one.
void start_load(int cores) {
  const Stopwatch clock;
  for (int core = 0; core < cores; ++core) {
    const pid_t child = fork();
    if (child < 0) throw Error(Status::usage, "cannot start the load");
    if (child > 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    come_and_go(clock);
  }
}

class Bench {
public:
  Bench() { inputs_.run_originals(); }

  /// Puts a patch that gives the program this many passes through the confirmation that `tune` uses, and prints a row.
  Confirmation confirm(std::string_view name, const std::string &passes) {
    const std::vector<std::string> sources{read_file(config_.folder / "sweep.c")};
    ChangedFile change{FileId(0), "sweep.c", sources[0]};
    const std::string usual = "passes = 18";
    change.text.replace(change.text.find(usual), usual.size(), "passes = " + passes);
    Confirmation confirmation{.patch = make_patch(sources, std::span(&change, 1)), .patch_folder = config_.folder};
    const Stopwatch clock;
    if (build_finalist(workspace_, confirmation)) examine_finalist(workspace_, inputs_, confirmation);
    if (!confirmation.speedup) throw Error(Status::original_failed, confirmation.refusal);
    const Speedup &speedup = *confirmation.speedup;
    const TimingConditions &conditions = speedup.conditions;
    fmt::print("| {} | {} | {:.3f} | {:.3f} to {:.3f} | {} | {} | {:.0f}% | {:.3f} | {:.0f}% | {:.1f} |\n", name,
               confirmation.refusal.empty() ? "yes" : "no", speedup.interval.median, speedup.interval.low,
               speedup.interval.high, speedup.pairs, conditions.set_aside, 100 * conditions.others.value_or(NAN),
               conditions.control.median, 100 * ((conditions.widened_for_load * conditions.widened_for_control) - 1),
               clock.seconds());
    std::fflush(stdout);
    return confirmation;
  }

private:
  const Config config_ = load_config({.file = MIXTUNE_SOURCE_DIR "/bench/programs/sweep.toml"});
  Workspace workspace_{config_};
  InputSet inputs_{workspace_};
};

bool run(int no_ops, int gains) {
  const Stopwatch clock;
  Bench bench;
  fmt::print(
      "| Patch | Confirmed | Speedup | Interval | Pairs | Set aside | Other work | Control | Widened by | Seconds |\n"
      "|---|---|---|---|---|---|---|---|---|---|\n");
  std::vector<double> idle_figures(5);
  bool was_idle = true;
  for (double &figure : idle_figures) {
    const Speedup speedup = *bench.confirm("1.5x, idle", "12").speedup;
    figure = speedup.interval.median;
    was_idle &= speedup.conditions.widened_for_load == 1;
  }
  const double idle = median(idle_figures);

  start_load(read_core_times().cores > 0 ? read_core_times().cores
                                         : static_cast<int>(std::thread::hardware_concurrency()));
  int false_gains = 0;
  for (int i = 0; i < no_ops; ++i) false_gains += bench.confirm("nothing", "9 + 9").refusal.empty() ? 1 : 0;
  int held = 0;
  int declined = 0;
  for (int i = 0; i < gains; ++i) {
    const Confirmation confirmation = bench.confirm("1.5x", "12");
    const SpeedupInterval &interval = confirmation.speedup->interval;
    if (!confirmation.refusal.empty())
      ++declined;
    else if (interval.low <= idle && idle <= interval.high)
      ++held;
  }
  fmt::print("\n{} of {} patches that change nothing were confirmed.\n"
             "Of {} true gains, {} held the idle figure of {:.3f}x, {} were declined, and {} missed it.\n"
             "It took {:.0f} s.\n",
             false_gains, no_ops, gains, held, idle, declined, gains - held - declined, clock.seconds());
  if (!was_idle) fmt::print("The machine was busy before the load began, so the idle figure is in doubt.\n");
  return was_idle && false_gains == 0 && 10 * (held + declined) >= 9 * gains;
}

} // namespace
} // namespace mixtune

int main(int argc, char **argv) {
  using namespace mixtune;
  try {
    if (argc != 1 && argc != 3) throw Error(Status::usage, "usage: load_bench [NO_OPS GAINS]");
    return run(argc == 3 ? std::atoi(argv[1]) : 20, argc == 3 ? std::atoi(argv[2]) : 10) ? 0 : 1;
  } catch (const Error &error) {
    fmt::print(stderr, "{}", error.message());
    return 2;
  }
}
