// Runs a program, unless the cache has what it made from the same command line, environment and files.
#pragma once

#include "tool/build/cache/kept_runs.h"

#include <set>

namespace mixtune {

struct CachedRun {
  std::filesystem::path cache;
  MovingFolders moving;
  Launch launch;
  std::string key;              ///< What the caller knows to matter of the arguments, with its paths marked.
  std::set<std::string> in_key; ///< Files that the key stands for.
  bool is_compiler = false;     ///< Its result may hold the date, and nothing is printed unless it succeeds.
};

struct RunOutcome {
  int status = 0; ///< As from waitpid.
  double seconds_saved = 0;
};

/// The program may change only the moving folders, or else nothing is kept.
RunOutcome run_cached(CachedRun run);

} // namespace mixtune
