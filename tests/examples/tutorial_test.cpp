// Types each command of docs/tutorial.md, and compares what it prints with the page.
#include "tests/tool/commands.h"

#include <cmath>
#include <regex>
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

/// Whether two lines have the same words, and the same results to a fifth. Times, ranges and round-off may differ.
bool reads_like(const std::string &printed, const std::string &shown) {
  static const std::regex number(R"(\d+(\.\d+)?(e[-+]\d+)?)");
  static const std::regex result(R"(\d+\.\d{6,}|\d(\.\d+)?e-\d+)");
  const auto are_near = [](const std::smatch &one, const std::smatch &other) {
    return std::abs(std::stod(one.str()) - std::stod(other.str())) <= (std::stod(other.str()) / 5) + 1e-10;
  };
  using Numbers = std::sregex_iterator;
  return std::regex_replace(printed, number, "#") == std::regex_replace(shown, number, "#") &&
         std::equal(Numbers(printed.begin(), printed.end(), result), Numbers(),
                    Numbers(shown.begin(), shown.end(), result), Numbers(), are_near);
}

using Tutorial = Commands;

TEST_F(Tutorial, ItsCommandsRunAndPrintWhatItShows) {
  // `tune` predicts its times here, so that the test does not depend on a clock.
  const std::string start = "MIXTUNE='" MIXTUNE_SOURCE_DIR R"('
    export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test EMAIL=test@example.invalid
    mixtune() { if [ "$1" = tune ]; then command mixtune "$@" --objective model; else command mixtune "$@"; fi; }
    [ ! -d plate ] || cd plate
  )";
  const std::regex prediction(R"(predicted \S+ as fast on \w+(.*); not measured)");
  const std::vector<Step> steps = read_steps();
  ASSERT_GE(steps.size(), 10);
  for (const Step &step : steps) {
    const Captured run = script(start + step.command);
    const bool fails =
        std::ranges::any_of(step.shown, [](const std::string &line) { return line.starts_with("FAILED"); });
    ASSERT_EQ(run.exit.code, fails ? 1 : 0) << step.command << "\n" << run.output;
    std::istringstream output(std::regex_replace(run.output, prediction, "1x faster (95% interval 1x to 1x)$1"));
    for (const std::string &shown : step.shown) {
      bool is_found = shown == "...";
      for (std::string line; !is_found && std::getline(output, line);) is_found = reads_like(line, shown);
      ASSERT_TRUE(is_found) << shown << "\nis not where the page has it, in the output of " << step.command << ":\n"
                            << run.output;
    }
  }
}

} // namespace
} // namespace mixtune
