// Rewrites a composed program with random vectors, and checks each patched program against the original.
#pragma once

#include "tests/generator/compose.h"

#include <optional>

namespace mixtune::generator {

/// What a run of a program leaves behind.
struct Behaviour {
  std::string fault; ///< Why it did not build or did not end well; empty if it did.
  std::string printed;
  std::map<std::string, std::string> written;
};

/// The first difference that rounding does not explain, or nothing. A printed word with an exponent is a real, which
/// may differ in its fifth digit. All other words, and the bytes of files, must be the same.
std::optional<std::string> find_difference(const Behaviour &original, const Behaviour &patched);

struct Failure {
  std::string cause;
  std::string patch; ///< Empty if the fault came before there was one.
};

struct Trial {
  int vectors = 0;
  int patches = 0; ///< Those that were built: not empty, and not the same as an earlier one.
  int variables = 0;
  int pinned = 0;
  std::optional<Failure> failure;
};

/// Stops at the first vector that fails.
Trial run_trial(const Program &program, unsigned seed);

/// Builds the program as it is under the sanitizers, and runs it.
Behaviour run_sanitized(const Program &program);

/// Writes the sources, the patch, and a script `replay` that runs the program without the patch and with it.
void keep_failure(const Program &program, const Failure &failure, const std::filesystem::path &folder);

} // namespace mixtune::generator
