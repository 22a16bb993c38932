// One trial or confirmation, as a file for another machine to carry out, and the file that it answers with.
#pragma once

#include "tool/measure/executor.h"

namespace mixtune {

struct Task {
  std::filesystem::path directory; ///< What the paths in `options` start from.
  ConfigOptions options;           ///< With the configuration's text, so that the file may be edited meanwhile.
  JoinedInputs joined;
  std::vector<std::string> link_flags; ///< As Workspace::link_also() takes them.
  std::map<Falsified, Edits> marked_edits;
  Edits wide_edits;

  /// What the search started from. A task that finds something else gives no result.
  std::map<std::string, std::string> source_hashes;
  std::map<int, std::string> input_identities;

  /// Of a trial.
  Edits edits;
  double cost_to_beat = 1;

  /// Of a confirmation.
  std::string patch;
  std::filesystem::path patch_folder;
  std::string opt_in_header;
  int earlier_tries = 0;
};

struct TaskResult {
  std::string node;
  StoredTrial trial;
  Confirmation confirmation; ///< Only what examine_finalist() fills in.
};

/// The files are CBOR, which unlike JSON can hold source text in any encoding.
std::string encode(const Task &task);
std::string encode(const TaskResult &result);

/// Both throw Error.
Task read_task(const std::filesystem::path &file);
TaskResult read_task_result(const std::filesystem::path &file);

} // namespace mixtune
