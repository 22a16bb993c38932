// Types each command of docs/tutorial.md, and compares what it prints with the page.
#include "tests/tool/commands.h"

#include <sstream>

namespace mixtune {
namespace {

struct Step {
  std::string command;
  std::vector<std::string> shown;
};

std::vector<Step> read_steps() {
  std::vector<Step> steps;
  std::istringstream page(read_file(MIXTUNE_SOURCE_DIR "/docs/tutorial.md"));
  bool in_console = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```"))
      in_console = line == "```console";
    else if (in_console && line.starts_with("$ "))
      steps.push_back({line.substr(2)});
    else if (in_console)
      steps.back().shown.push_back(line);
  }
  return steps;
}

using Tutorial = Commands;

TEST_F(Tutorial, ItsCommandsRunAndPrintWhatItShows) {
  // `tune` predicts its times here, so that the test does not depend on a clock.
  const std::string start = "MIXTUNE='" MIXTUNE_SOURCE_DIR R"('
    export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test EMAIL=test@example.invalid
    mixtune() { if [ "$1" = tune ]; then command mixtune "$@" --objective model; else command mixtune "$@"; fi; }
    [ ! -d plate ] || cd plate
  )";
  const std::vector<Step> steps = read_steps();
  ASSERT_GE(steps.size(), 10);
  for (const Step &step : steps) {
    const Captured run = script(start + step.command);
    const bool fails =
        std::ranges::any_of(step.shown, [](const std::string &line) { return line.starts_with("FAILED"); });
    ASSERT_EQ(run.exit.code, fails ? 1 : 0) << step.command << "\n" << run.output;
    // Figures differ between machines, and so does what `tune` says around them.
    for (const std::string &line : step.shown) {
      if (line.find_first_of("0123456789") != std::string::npos || line == "...") continue;
      if (step.command.starts_with("mixtune tune") && !line.starts_with("Next: ")) continue;
      EXPECT_THAT(run.output, testing::HasSubstr(line)) << step.command;
    }
  }
}

} // namespace
} // namespace mixtune
