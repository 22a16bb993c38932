#include "tool/measure/timing/timer.h"

#include "support/error.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fstream>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// Half a unit in the number's last printed place.
double rounding_of(const std::string &number) {
  std::string unit = number;
  const std::size_t end = std::min(unit.find_first_not_of("+-.0123456789"), unit.size());
  std::replace_if(unit.begin(), unit.begin() + end, [](char c) { return c >= '0' && c <= '9'; }, '0');
  unit[unit.find_last_of('0', end - 1)] = '1';
  return std::strtod(unit.c_str(), nullptr) / 2;
}

/// The sum of the numbers that the pattern finds, line by line.
std::optional<Reading> read_printed(const std::filesystem::path &file, const RE2 &pattern) {
  std::optional<Reading> sum;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.ends_with('\r')) line.pop_back();
    std::array<re2::StringPiece, 2> groups;
    const int group = pattern.NumberOfCapturingGroups();
    if (!pattern.Match(line, 0, line.size(), RE2::UNANCHORED, groups.data(), group + 1)) continue;
    std::string number(groups[group].data(), groups[group].size());
    number.erase(0, number.find_first_of(".0123456789"));
    char *end = nullptr;
    const double value = std::strtod(number.c_str(), &end);
    if (end == number.c_str() || !std::isfinite(value)) continue;
    const Reading before = sum.value_or(Reading{});
    sum = {before.seconds + value, std::hypot(before.resolution, rounding_of(number))};
  }
  return sum;
}

/// A program that sleeps, waits for a disk or runs on several threads has a wall time unlike its processor time.
bool only_computes(const Run &run) {
  constexpr long waits_of_starting_up = 10;
  return run.exit.waits <= waits_of_starting_up && run.exit.processor_seconds <= 1.02 * run.exit.seconds &&
         run.exit.processor_seconds >= 0.2 * run.exit.seconds && run.exit.threads == 1;
}

} // namespace

Timer::Timer(const Config &config, const Baseline &baseline)
    : only_computes_(std::ranges::all_of(baseline.runs(), only_computes)) {
  const Run &first = baseline.runs().front();
  if (!config.time_pattern.empty())
    adopt_pattern(config, first);
  else if (recorded_seconds(first.files).value_or(0) > 0)
    kind_ = Kind::region;
  if (is_whole_run() && first.after_cuda_start) kind_ = Kind::after_cuda_start;

  constexpr double shortest_reliable = 0.02;
  if (is_whole_run() && baseline.seconds() < shortest_reliable)
    warnings_.push_back({fmt::format("the timed input runs for only {:.1f} ms, so starting the program may hide a "
                                     "gain; give it 0.1 s of work or more",
                                     baseline.seconds() * 1e3)});
}

void Timer::adopt_pattern(const Config &config, const Run &first) {
  kind_ = Kind::pattern;
  pattern_ = config.time_pattern;
  const std::optional<Reading> reading = read(first);
  if (!reading)
    throw Error(Status::original_failed, "the pattern finds no number in what the original program prints",
                config.time_place, R"(it must match within one line, as in pattern = 'Elapsed\s*=\s*(\S+)')");
  if (reading->resolution > 0.05 * reading->seconds) {
    kind_ = Kind::whole_run;
    warnings_.push_back({fmt::format("the program's own timer reads {}, with too few digits to compare, so whole runs "
                                     "are timed",
                                     reading->seconds)});
    return;
  }
  // A timer that shows more than the run took, on all its threads, counts in milliseconds or less.
  const double longest = 1.5 * std::max(first.exit.seconds, first.exit.processor_seconds);
  while (reading->seconds * seconds_per_unit_ > longest) seconds_per_unit_ /= 1000;
}

std::optional<Reading> Timer::read(const Run &run) const {
  if (kind_ == Kind::whole_run) return Reading{run.exit.seconds};
  if (kind_ == Kind::after_cuda_start)
    return run.after_cuda_start ? std::optional(Reading{*run.after_cuda_start}) : std::nullopt;
  if (kind_ == Kind::region) {
    const std::optional<double> seconds = recorded_seconds(run.files);
    return seconds.value_or(0) > 0 ? std::optional(Reading{*seconds}) : std::nullopt;
  }
  const RE2 pattern(pattern_, RE2::Latin1);
  std::optional<Reading> printed = read_printed(run.files.out, pattern);
  if (!printed) printed = read_printed(run.files.err, pattern);
  if (!printed) return std::nullopt;
  // A printed zero stands for some time below the resolution.
  return Reading{std::max(printed->seconds, printed->resolution) * seconds_per_unit_,
                 printed->resolution * seconds_per_unit_};
}

std::optional<double> Timer::rank_time(const Run &run) const {
  if (is_whole_run() && only_computes_ && run.exit.processor_seconds > 0) return run.exit.processor_seconds;
  const std::optional<Reading> reading = read(run);
  return reading ? std::optional(reading->seconds) : std::nullopt;
}

std::string Timer::name() const {
  if (kind_ == Kind::pattern) return "the program's own timer";
  if (kind_ == Kind::after_cuda_start) return "whole run after the CUDA context's start";
  return kind_ == Kind::region ? "the marked region" : "whole run";
}

double fastest_run(const Timer &timer, const Baseline &baseline) {
  double fastest = INFINITY;
  for (const Run &run : baseline.runs()) fastest = std::min(fastest, timer.rank_time(run).value_or(INFINITY));
  return fastest;
}

void validate_time_pattern(const Config &config) {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  const RE2 pattern(config.time_pattern, options);
  if (!pattern.ok())
    throw Error(Status::usage, "'pattern' is not a regular expression: " + pattern.error(), config.time_place);
  if (pattern.NumberOfCapturingGroups() > 1)
    throw Error(Status::usage, "'pattern' must have one group, around the time", config.time_place,
                "write the others as (?:...)");
}

} // namespace mixtune
