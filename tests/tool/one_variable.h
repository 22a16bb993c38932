// `mixtune check` on a small program in which the variable `narrowed` alone becomes a float.
#pragma once

#include "tests/tool/commands.h"

namespace mixtune {

class OneVariable : public Commands {
protected:
  /// The status and all that is said. `narrowed` is 1 + 1e-8, which is 1 as a float, and main() ends with `ending`.
  std::string checked(const std::string &ending, const std::string &options = "--rel 1e-10",
                      const std::string &flags = "") {
    write("a.cpp", R"(#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <sys/random.h>
#include <sys/time.h>
int main(int argc, char **argv) {
  double narrowed = 1 + 1e-8 * (argc > 0);
)" + ending + "\n}\n");
    write("v.toml", "format = 1\n[variables]\n'a.cpp::main::narrowed' = { original = 'fp64', format = 'fp32' }\n");
    const std::string sources = exists(top / "mixtune.toml") ? "" : " a.cpp -- -O1 " + flags;
    const Captured run = mixtune("check --vector v.toml " + options + sources);
    return "status " + std::to_string(run.exit.code) + "\n" + run.output + run.errors;
  }

  void configure_checks(const std::string &checks) {
    write("mixtune.toml", "[build]\nsources = ['a.cpp']\nflags = ['-O1']\n" + checks);
  }

  static auto says(int status, const std::string &text = "") {
    return testing::AllOf(testing::StartsWith("status " + std::to_string(status)), testing::HasSubstr(text));
  }
};

} // namespace mixtune
