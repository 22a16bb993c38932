// The folder on the shared file system through which mixtune and its tasks talk.
//
// A task is the file KEY.task, and is finished when KEY.result exists. A key is a hash of all that the result depends
// on, so a result serves whichever mixtune asks for it next, and running a task twice does no harm.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace mixtune {

class TaskFolder {
public:
  /// Makes the folder if it is missing.
  explicit TaskFolder(const std::filesystem::path &path);

  [[nodiscard]] const std::filesystem::path &path() const { return path_; }
  [[nodiscard]] std::filesystem::path task_file(const std::string &key) const { return path_ / (key + ".task"); }
  [[nodiscard]] std::filesystem::path result_file(const std::string &key) const { return path_ / (key + ".result"); }

  /// The keys that have a result.
  [[nodiscard]] std::set<std::string> finished() const;

private:
  std::filesystem::path path_;
};

/// The command that runs a task, less the task's file.
std::vector<std::string> task_command();

/// Readers see either no file or the whole of it, whenever the writer dies.
void publish_file(const std::filesystem::path &file, std::string_view bytes);

} // namespace mixtune
