// Measures this machine into a hardware profile, with a small C program that the user's compiler builds.
#pragma once

#include <string>

namespace mixtune {

struct CalibrateOptions {
  std::string compiler = "cc";
  std::string out; ///< Empty for standard output.
};

/// Returns what to print. Throws Error if the compiler cannot build the program.
std::string calibrate(const CalibrateOptions &options);

} // namespace mixtune
