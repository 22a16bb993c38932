#include "tool/build/analyzer_watch.h"

#include "passes/model/stored/json.h"
#include "support/error.h"
#include "support/machine.h"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <fmt/format.h>
#include <fstream>
#include <mutex>
#include <unistd.h>

namespace mixtune {

std::uint64_t analyzer_memory_limit() { return std::min(std::uint64_t{16} << 30, machine_memory() / 4 * 3); }

AnalyzerWatch::AnalyzerWatch(const std::filesystem::path &scratch, Command &command) : steps_(scratch / "steps") {
  command.environment[analyzer_progress_variable] = steps_;
  command.limits.memory = analyzer_memory_limit();
  reporter_ = std::jthread([this](const std::stop_token &stop) {
    std::mutex mutex;
    std::condition_variable_any ticks;
    std::unique_lock lock(mutex);
    const char *clear_line = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
    while (!ticks.wait_for(lock, stop, std::chrono::seconds(20), [&] { return stop.stop_requested(); }))
      std::fputs(fmt::format("{}mixtune: {}\n", clear_line, step()).c_str(), stderr);
  });
}

std::string AnalyzerWatch::step() const {
  std::string last = "starting the analyzer";
  std::ifstream lines(steps_);
  for (std::string line; std::getline(lines, line);) last = line;
  return last;
}

void AnalyzerWatch::require_memory_sufficed(const Exit &exit) const {
  const auto gibibytes = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1U << 30); };
  const char *hint =
      "lower 'jobs', or list the configurations that need not keep working under 'ignore_configurations'";
  if (exit.ending == Ending::memory_limit)
    throw Error(Status::usage,
                fmt::format("the analysis passed its memory limit of {:.0f} GiB while {}",
                            gibibytes(analyzer_memory_limit()), step()),
                {}, hint);
  if (exit.ending == Ending::signalled && exit.code == SIGKILL)
    throw Error(
        Status::usage,
        fmt::format(
            "the analyzer was killed at {:.1f} GiB while {}, as happens when a machine or a job has no more memory",
            gibibytes(exit.peak_memory), step()),
        {}, hint);
}

} // namespace mixtune
