#include "tool/results/read/reader_process.h"

#include "support/error.h"
#include "support/paths.h"
#include "support/process/process.h"
#include "support/process/strays.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace mixtune {

namespace {

constexpr int max_silent_seconds = 120;

} // namespace

ReaderProcess::ReaderProcess(std::string format, const ResultFile &file, const std::filesystem::path &original)
    : name_(file.name) {
  open_result(file);
  std::string program = installation_prefix() / "lib/mixtune/mixtune-read";
  // netCDF takes some relative paths for URLs.
  std::string path = std::filesystem::absolute(file.path);
  std::string original_path = std::filesystem::absolute(original);
  const std::array<char *, 5> arguments{program.data(), format.data(), path.data(), original_path.data(), nullptr};

  std::array<int, 2> ends{-1, -1};
  int failure = pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  start_command([&] {
    if (failure == 0) failure = posix_spawn(&child_, program.c_str(), &actions, nullptr, arguments.data(), environ);
    return failure == 0 ? child_ : 0;
  });
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  pipe_ = ends[0];
  if (failure == 0) return;
  close(pipe_);
  throw Error(Status::usage, fmt::format("{} could not be started ({})", program, std::strerror(failure)), {},
              "it is built and installed with mixtune");
}

ReaderProcess::~ReaderProcess() {
  close(pipe_);
  if (child_ != 0) stop();
}

int ReaderProcess::stop() {
  const pid_t child = std::exchange(child_, 0);
  int status = 0;
  kill(child, SIGKILL);
  finish_command(child, [&] { waitpid(child, &status, 0); });
  return status;
}

Frame ReaderProcess::next(std::string &bytes) {
  char tag = 0;
  std::uint32_t size = 0;
  take(&tag, 1);
  take(reinterpret_cast<char *>(&size), sizeof size);
  bytes.resize(size);
  take(bytes.data(), size);
  if (static_cast<Frame>(tag) != Frame::error) return static_cast<Frame>(tag);
  const std::size_t gap = bytes.find('\0');
  throw Error(Status::original_failed, bytes.substr(0, gap), name_, bytes.substr(gap + 1));
}

void ReaderProcess::take(char *bytes, std::size_t size) {
  while (size > 0) {
    if (ready_.empty()) refill();
    const std::size_t part = ready_.copy(bytes, size);
    ready_.remove_prefix(part);
    bytes += part;
    size -= part;
  }
}

void ReaderProcess::refill() {
  pollfd waiting{.fd = pipe_, .events = POLLIN};
  for (int seconds = 0; poll(&waiting, 1, 1000) <= 0; ++seconds) {
    throw_if_interrupted();
    if (seconds == max_silent_seconds)
      throw Error(Status::original_failed,
                  fmt::format("is damaged: its library gave nothing for {} s", max_silent_seconds), name_);
  }
  const ssize_t size = read(pipe_, buffer_.data(), buffer_.size());
  throw_if_interrupted();
  if (size > 0) {
    ready_ = {buffer_.data(), static_cast<std::size_t>(size)};
    return;
  }
  const int status = stop();
  constexpr int loader_failed = 127;
  if (WIFEXITED(status) && WEXITSTATUS(status) == loader_failed)
    throw Error(Status::usage, "mixtune-read cannot load its libraries", {},
                "install the HDF5, netCDF and Expat libraries that mixtune was built with");
  throw Error(Status::original_failed,
              fmt::format("is damaged: its library {} on it", WIFSIGNALED(status) ? "crashed" : "gave up"), name_);
}

} // namespace mixtune
