// What `tune` is doing, on standard error: one live line on a terminal, and plain lines anywhere else.
#pragma once

#include "support/stopwatch.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace mixtune {

class Progress {
public:
  Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  void phase(const std::string &name);

  /// A line that stays.
  void say(const std::string &line);

  /// A line for logs. On a terminal the live line shows enough.
  void log(const std::string &line);

  void standing(int candidates, std::optional<double> best_speedup);

  /// Counts down from now, until the next phase.
  void time_left(double seconds);

private:
  void draw() const;

  bool live_;
  Stopwatch clock_;
  std::string phase_;
  std::string standing_;
  std::optional<double> deadline_;
  std::mutex mutex_;
  std::condition_variable_any ticks_;
  std::jthread ticker_;
};

} // namespace mixtune
