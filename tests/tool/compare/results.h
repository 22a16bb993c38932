// Makes runs out of strings, so that a test of a comparison is a line or two.
#pragma once

#include "support/process/process.h"
#include "support/process/scratch.h"
#include "tests/tool/user_folder.h"
#include "tool/results/judge/reference.h"
#include "tool/results/read/readable.h"

#include <gmock/gmock.h>

namespace mixtune {

template <class T> std::string bytes(const std::vector<T> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}

class Results : public testing::Test {
protected:
  /// A run that wrote `text` to the check's source.
  RunFiles run(const std::string &text, const Check &check = {}) {
    const std::filesystem::path folder = scratch.path() / ("it's run " + std::to_string(runs_++));
    std::filesystem::create_directory(folder);
    const RunFiles files{folder / "out", folder / "err", folder};
    write_file(files.out, "");
    write_file(files.err, "");
    write_file(source_path(check, files), text);
    return files;
  }

  Reference reference(const Check &check, const std::string &first, const std::string &second) {
    validate(check);
    require_readable(check);
    return {std::vector{check}, std::vector{run(first, check), run(second, check)}, [](const std::string &command) {
              const Captured done = capture({.arguments = shell_command(command), .directory = "/"}, true);
              return CommandResult{done.exit.code, done.output};
            }};
  }

  Comparison compare(const Check &check, const std::string &original, const std::string &candidate) {
    return reference(check, original, original).compare(run(candidate, check)).at(0);
  }

  /// The status and message of the error that the original's runs cause.
  std::string refusal(const Check &check, const std::string &first, const std::string &second) {
    return error_of([&] { reference(check, first, second); });
  }

  Scratch scratch;
  const Check tight{.rel = 1e-6};

private:
  int runs_ = 0;
};

} // namespace mixtune
