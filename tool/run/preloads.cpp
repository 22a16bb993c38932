#include "tool/run/preloads.h"

#include <fstream>

namespace mixtune {

Variables with_false_clock(const Runner &runner, const std::filesystem::path &program, const std::string &mode,
                           Variables environment) {
  environment["LD_PRELOAD"] = runner.preloading("false-clock", environment);
  environment.insert({{"MIXTUNE_CLOCK", mode},
                      {"MIXTUNE_CLOCK_PROGRAM", program},
                      {"MIXTUNE_CLOCK_FOLDER", runner.scratch().parent_path()},
                      {"MIXTUNE_CLOCK_NOTES", clock_notes(runner)}});
  if (!runner.input().launcher.empty() && std::ifstream(program).peek() != '#')
    environment["MIXTUNE_CLOCK_LAUNCHED"] = "1";
  return environment;
}

std::filesystem::path clock_notes(const Runner &runner) { return runner.scratch() / "clock-notes"; }

Variables with_full_digits(const Runner &runner, const std::filesystem::path &program, const std::string &reach,
                           Variables environment) {
  if (reach.empty()) return environment;
  environment["LD_PRELOAD"] = runner.preloading("full-digits", environment);
  environment.insert({{"MIXTUNE_DIGITS", reach},
                      {"MIXTUNE_DIGITS_PROGRAM", program},
                      {"MIXTUNE_DIGITS_FOLDER", std::filesystem::canonical(runner.scratch().parent_path()) / ""}});
  return environment;
}

} // namespace mixtune
