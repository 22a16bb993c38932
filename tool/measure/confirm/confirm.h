// The final check of a finalist: the patch file itself, on a clean copy, on every input, timed afresh,
// under the sanitizers, and against the project's tests.
#pragma once

#include "tool/build/project.h"
#include "tool/measure/original/input_set.h"
#include "tool/measure/timing/speedup.h"

namespace mixtune {

struct Confirmation {
  Vector vector;
  std::string patch;
  std::filesystem::path patch_folder;
  std::vector<std::string> files; ///< Those that it changes or adds, from Config::root.
  std::string opt_in_header;      ///< Set if the patch is off by default: the file in which the macro turns it on.
  int earlier_tries = 0;          ///< The finalists of this search that were timed before it.
  std::filesystem::path program;  ///< Lasts until the next confirmation.
  std::vector<CheckResult> checks;
  std::map<int, Judgement> failures; ///< By input.
  std::optional<Speedup> speedup;
  std::optional<PeakMemory> memory;
  std::string timer;
  std::string refusal;               ///< Why it is not handed back, as a clause. Empty if it is confirmed.
  UnseenChange unseen;               ///< A result that it may change, and that no check can compare.
  bool unsafe = false;               ///< It passed the checks, and was refused for another fault than its speed.
  std::vector<std::string> warnings; ///< What to tell the user if it is handed back.
};

/// The vector's patch, built. It is refused already if it does not build, or if it is empty and for the default build.
Confirmation prepare_finalist(Project &project, const Vector &vector);

/// Builds the patch on a clean copy. Returns false, with a refusal, if that fails.
bool build_finalist(Workspace &workspace, Confirmation &confirmation);

/// Checks the built program on every input, measures what the objective asks for, and runs it under the sanitizers.
void examine_finalist(Workspace &workspace, InputSet &inputs, Confirmation &confirmation);

/// Refuses a finalist that has passed so far if its patch fails the project's own tests.
void test_finalist(Workspace &workspace, Confirmation &confirmation);

} // namespace mixtune
