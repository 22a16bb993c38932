// Decides which of one command's changes to files go ahead, and remembers those that it refuses.
#pragma once

#include "support/process/process.h"
#include "support/process/shared_folders.h"
#include "support/process/write_calls.h"

namespace mixtune {

class WriteJudge {
public:
  /// Takes the WritablePlaces that are open now.
  WriteJudge();

  /// The errno with which the change is to fail, or 0.
  int judge(const FileChange &change);

  /// Once the command has ended. With a `tree`, it gets the results that are left in shared folders.
  WatchedWrites conclude(const std::filesystem::path &tree);

private:
  bool allows_in_shared_folder(const FileChange &change, std::filesystem::file_status status);
  int refuse(const FileChange &change, bool exists);

  std::vector<std::filesystem::path> scratch_;
  std::vector<std::filesystem::path> writable_;
  SharedEntries made_;
  std::set<std::filesystem::path> shared_memory_;
  WatchedWrites seen_;
  Descriptor openings_;                             ///< inotify's, for the files in `for_update_`.
  std::map<int, std::filesystem::path> for_update_; ///< Refused only an open for both reading and writing.
  std::set<std::filesystem::path> for_writing_;     ///< Refused anything else.
};

} // namespace mixtune
