#include "support/process/load.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <fstream>
#include <numeric>
#include <sched.h>
#include <sstream>
#include <sys/resource.h>
#include <unistd.h>

namespace mixtune {
namespace {

std::set<int> allowed_cores() {
  std::set<int> cores;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &mask)) cores.insert(core);
  return cores;
}

/// A sandbox may show zeros, or the cores of another machine. Real counters keep up with the clock, and have seen
/// mixtune's own work.
bool are_plausible(const CoreTimes &before, const CoreTimes &after) {
  const double slack = 2 * counter_step() * after.cores;
  const double expected = (after.clock - before.clock) * after.cores;
  const double total = after.total - before.total;
  return after.cores > 0 && total > 0 && std::abs(total - expected) <= slack + (expected / 4) &&
         after.busy - before.busy + slack >= (after.own - before.own) / 2;
}

} // namespace

double counter_step() { return 1 / static_cast<double>(sysconf(_SC_CLK_TCK)); }

CoreTimes parse_core_times(std::istream &stat, const std::set<int> &allowed) {
  CoreTimes times;
  for (std::string line; std::getline(stat, line) && line.starts_with("cpu");) {
    std::istringstream fields(line.substr(3));
    if (int core = 0; line.starts_with("cpu ") || !(fields >> core) || !allowed.contains(core)) continue;
    // user, nice, system, idle, iowait, irq, softirq and steal. The guests' times that follow are part of the first
    // two.
    std::array<double, 8> ticks{};
    for (double &count : ticks) fields >> count;
    const double all = std::accumulate(ticks.begin(), ticks.end(), 0.0);
    times.total += all * counter_step();
    times.busy += (all - ticks[3] - ticks[4]) * counter_step();
    ++times.cores;
  }
  // A container that numbers its cores anew does not say which are which.
  return times.cores == std::ssize(allowed) ? times : CoreTimes{};
}

CoreTimes read_core_times() {
  std::ifstream stat("/proc/stat");
  CoreTimes times = parse_core_times(stat, allowed_cores());
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    times.own += processor_seconds(usage);
  }
  times.clock = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  return times;
}

Load load_between(const CoreTimes &before, const CoreTimes &after, std::span<const Exit> runs) {
  double wall = 0;
  double active = 0;
  double waited_alone = 0;
  double waited_in_company = 0;
  for (const Exit &run : runs) {
    wall += run.seconds;
    active += run.processor_seconds + run.queued_seconds;
    (run.main_thread_seconds >= 0.9 * run.processor_seconds ? waited_alone : waited_in_company) += run.queued_seconds;
  }
  Load load;
  double others = 0;
  // A launcher such as srun only waits while a daemon runs the program, whose work would pass for that of others.
  if (are_plausible(before, after) && active >= 0.2 * wall) {
    others = std::max(0.0, after.busy - before.busy - (after.own - before.own));
    load.others = std::min(1.0, others / ((after.clock - before.clock) * after.cores));
  }
  // Threads also wait for each other, so their waiting counts only as far as other work explains it.
  if (wall > 0) load.waiting = std::min(1.0, (waited_alone + std::min(waited_in_company, others)) / wall);
  return load;
}

} // namespace mixtune
