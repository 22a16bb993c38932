// The mixtune executable, used as a user would, on programs/waves.c. Scripts may leave notes in the folder $MARKS.
#pragma once

#include "tests/tool/user_folder.h"

#include <nlohmann/json.hpp>

namespace mixtune {

class Commands : public UserFolder {
protected:
  const Scratch temporary;
  const std::string may_leave_marks = "\nwritable = ['" + scratch.path().string() + "']\n"; ///< A line for [build].

  Commands() { write("waves.c", read_file(MIXTUNE_SOURCE_DIR "/tests/tool/programs/waves.c")); }

  Captured mixtune(const std::string &arguments) const {
    return capture({.arguments = shell_command("exec '" MIXTUNE_BIN_DIR "/mixtune' " + arguments),
                    .directory = top,
                    .environment = {{"TMPDIR", temporary.path()}, {"MARKS", scratch.path()}}});
  }

  /// The exit status and standard error.
  std::string refusal(const std::string &arguments) const {
    const Captured run = mixtune(arguments);
    EXPECT_EQ(run.output, "");
    return "status " + std::to_string(run.exit.code) + ": " + run.errors;
  }

  void configure_waves(const std::string &more = "",
                       const std::string &build = "sources = ['waves.c']\nflags = ['-O3']") {
    write("mixtune.toml", "[build]\n" + build + R"(
      [[input]]
      args = ["0"]
      [[check]]
      rel = 1e-4
      ignore = ['^time']
      [time]
      pattern = '^time (\S+)'
    )" + more);
  }

  /// Builds through a script that runs `hook` before it compiles a candidate.
  void configure_hook(const std::string &hook) {
    write("hooked-cc", "#!/bin/sh\ncase \"$*\" in *waves.c*) if grep -q 'static float' waves.c; then " + hook +
                           "; fi;; esac\nexec cc \"$@\"\n");
    shell("chmod +x hooked-cc");
    configure_waves("", "sources = ['waves.c']\nflags = ['-O3']\ncompiler = './hooked-cc'" + may_leave_marks);
  }

  nlohmann::json tune(const std::string &options = "") {
    const Captured run = mixtune("tune " + options);
    EXPECT_EQ(run.exit.code, 0) << run.errors;
    summary = run.output;
    log = run.errors;
    return read_results();
  }

  nlohmann::json read_results() {
    patch = read_file(top / "mixtune-out/tuned.patch");
    return nlohmann::json::parse(read_file(top / "mixtune-out/report.json"));
  }

  /// Runs a shell script in which `mixtune` is a command, behind the words of `prefix`.
  Captured script(const std::string &text, std::vector<std::string> prefix = {}) const {
    for (const std::string &word : shell_command(text)) prefix.push_back(word);
    return capture({.arguments = prefix,
                    .directory = top,
                    .environment = {{"TMPDIR", temporary.path()},
                                    {"MARKS", scratch.path()},
                                    {"PATH", MIXTUNE_BIN_DIR ":" + std::string(std::getenv("PATH"))}},
                    .limits = {.seconds = 400}},
                   true);
  }

  /// Starts each run through a script that has the program as $1, and that first runs `hook`.
  void configure_launcher(const std::string &hook, const std::string &more = "") {
    write("launch", hook + "\nexec \"$@\"\n");
    configure_waves(more, "sources = ['waves.c']\nflags = ['-O3']" + may_leave_marks);
    shell(R"(sed -i 's/^ *args = ."0".$/&\nlauncher = ["sh", "launch"]/' mixtune.toml)");
  }

  std::string summary;
  std::string log;
  std::string patch;
};

inline const auto narrows_wave = testing::HasSubstr("+static float wave");
inline const auto narrows_level = testing::HasSubstr("+static float level");

/// A shell condition, for a launcher: whether the program is a candidate. The original says that it takes 16, or
/// 592 with its sizes inflated.
inline const std::string is_candidate = R"(! "$1" 0 | grep -qE 'time 0.0000(16|592)')";

/// A C expression that overwrites the variable, and is true if that is a float. A sizeof would keep its value.
inline std::string is_narrow(const std::string &variable) {
  return "(" + variable + " = 0.1, snprintf(0, 0, \"%.12g\", " + variable + ") > 3)";
}

} // namespace mixtune
