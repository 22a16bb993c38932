// Runs mixtune-read on one file, and takes its frames from a pipe.
#pragma once

#include "tool/results/read/lines.h"
#include "tool/results/reader/frames.h"

#include <sys/types.h>

namespace mixtune {

class ReaderProcess {
public:
  ReaderProcess(std::string format, const ResultFile &file, const std::filesystem::path &original);
  ReaderProcess(const ReaderProcess &) = delete;
  ReaderProcess &operator=(const ReaderProcess &) = delete;
  ~ReaderProcess();

  /// Throws Error (original_failed) if the reader reports one, crashes or hangs.
  Frame next(std::string &bytes);

private:
  void take(char *bytes, std::size_t size);
  void refill();

  /// Ends the reader if it still runs, and gives its wait status.
  int stop();

  std::string name_;
  pid_t child_ = 0;
  int pipe_ = -1;
  std::string buffer_ = std::string(std::size_t{1} << 16, '\0');
  std::string_view ready_;
};

} // namespace mixtune
