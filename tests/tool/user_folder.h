// A user's project in a temporary folder, for tests of the tool.
#pragma once

#include "support/error.h"
#include "support/files.h"
#include "support/process/process.h"
#include "support/process/scratch.h"
#include "tool/config/config.h"

#include <gmock/gmock.h>

namespace mixtune {

class UserFolder : public testing::Test {
protected:
  /// The name has a space, so that every test also tries one.
  const Scratch scratch;
  const std::filesystem::path top = scratch.path() / "my project";

  void write(const std::string &name, std::string_view text) const {
    std::filesystem::create_directories((top / name).parent_path());
    write_file(top / name, text);
  }

  [[nodiscard]] Config configure(std::string_view text, const std::string &name = "mixtune.toml") const {
    write(name, text);
    return load_config({.file = top / name, .jobs = 2});
  }

  /// What the shell command prints. It must succeed.
  std::string shell(const std::string &command) const {
    const Captured run = capture({.arguments = shell_command(command), .directory = top}, true);
    EXPECT_TRUE(run.exit.succeeded()) << command << "\n" << run.output;
    return run.output;
  }

  /// Every file's name, date and contents, apart from mixtune's results.
  [[nodiscard]] std::string snapshot() const {
    return shell("find . -name mixtune-out -prune -o -type f -printf '%p %T@ ' -exec cksum {} ';' | sort");
  }
};

/// The message of the Error that `action` throws, after its status.
template <class Action> std::string error_of(Action action) {
  try {
    action();
  } catch (const Error &error) {
    return std::to_string(static_cast<int>(error.status())) + " " + error.message();
  }
  return "no error";
}

} // namespace mixtune
