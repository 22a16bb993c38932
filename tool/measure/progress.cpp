#include "tool/measure/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace mixtune {
namespace {

constexpr const char *clear_line = "\r\033[K";

bool is_terminal() {
  const char *name = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (name == nullptr || std::string_view(name) != "dumb");
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string minutes(double seconds) {
  const int whole = static_cast<int>(std::max(0.0, seconds));
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

// A log that cannot be written must not end a search.
void put(const std::string &text) { std::fputs(text.c_str(), stderr); }

} // namespace

Progress::Progress() : live_(is_terminal()) {
  if (!live_) return;
  ticker_ = std::jthread([this](const std::stop_token &stop) {
    std::unique_lock lock(mutex_);
    while (!ticks_.wait_for(lock, stop, std::chrono::milliseconds(500), [&] { return stop.stop_requested(); })) draw();
  });
}

Progress::~Progress() {
  ticker_ = {};
  if (live_) put(clear_line);
}

void Progress::draw() const {
  if (!live_) return;
  std::string line = fmt::format("[{}] {}{}", minutes(clock_.seconds()), phase_, standing_);
  if (deadline_) line += fmt::format(", at most {} left", minutes(*deadline_ - clock_.seconds()));
  put(clear_line + line.substr(0, terminal_width() - 1));
}

void Progress::phase(const std::string &name) {
  log(name);
  const std::lock_guard lock(mutex_);
  phase_ = name;
  deadline_.reset();
  draw();
}

void Progress::say(const std::string &line) {
  const std::lock_guard lock(mutex_);
  put(live_ ? clear_line + line + "\n" : fmt::format("[{}] {}\n", minutes(clock_.seconds()), line));
  draw();
}

void Progress::log(const std::string &line) {
  if (!live_) say(line);
}

void Progress::standing(int candidates, std::optional<double> best_speedup) {
  const std::lock_guard lock(mutex_);
  standing_ = fmt::format(": {} candidate{}", candidates, candidates == 1 ? "" : "s");
  if (best_speedup) standing_ += fmt::format(", best so far {:.2f}x", *best_speedup);
  draw();
}

void Progress::time_left(double seconds) {
  const std::lock_guard lock(mutex_);
  deadline_ = clock_.seconds() + seconds;
}

} // namespace mixtune
