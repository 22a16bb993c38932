// The kept results of one command line. Each is a file that never changes, and is named after the hash of its bytes. It
// gets that name only when it is whole, so commands may share the cache, and may be killed, with no lock.
#pragma once

#include "tool/build/cache/file_states.h"

#include <filesystem>
#include <map>

namespace mixtune {

/// FileState::text for each marked path and its use. Marks sort first, and so does what is likeliest to have changed.
using InputStates = std::map<std::pair<std::string, FileUse>, std::string>;

struct MadeFile {
  std::string path; ///< Marked. The first two of a run are its standard output and error, and have none.
  unsigned mode = 0;
  std::string bytes; ///< Marked if `is_text`.
  bool is_text = false;
};

struct KeptRun {
  double seconds = 0;
  std::vector<MadeFile> files;
};

/// A run in `folder` whose inputs are today as they were then.
std::optional<KeptRun> find_kept_run(const std::filesystem::path &folder, const MovingFolders &moving);

/// Does nothing if the disk is nearly full, or refuses.
void keep_run(const std::filesystem::path &folder, const InputStates &inputs, const KeptRun &run);

} // namespace mixtune
