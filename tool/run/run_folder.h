// The scratch copy of the files that a program may open, put back as it was before each run.
#pragma once

#include "tool/run/outside_paths.h"
#include "tool/run/stand_ins.h"

#include <set>

namespace mixtune {

/// Holds copies, never links, so that a program that writes to one of its inputs cannot reach the user's file. It
/// takes what the input names, and small files from the configuration's folder for programs with built-in names.
class RunFolder {
public:
  /// `config` must outlive it. `tree` stands for "/".
  RunFolder(const Config &config, const Input &input, std::filesystem::path tree);

  /// Where the program runs: the copy of Config::folder.
  [[nodiscard]] const std::filesystem::path &path() const { return path_; }

  /// An argument or a variable's value, with the absolute paths that are led here pointing at their copies.
  [[nodiscard]] std::string translate(const std::string &word) const;

  /// Takes in the absolute paths outside the project that more words name.
  void add_outside_paths(const std::vector<std::string> &words);
  [[nodiscard]] const std::set<std::filesystem::path> &outside_paths() const { return outside_.named(); }

  /// After a run, takes in the files whose stand-ins it opened, and the named paths that its `refused` writes were
  /// meant for. If there are any, this returns true, and the run must be made again.
  bool take_in_what_was_needed(const std::vector<RefusedWrite> &refused);

  /// Copies here what has changed since reset() of the `writable` files that the input or a check names.
  void collect_writable_results() const;

  /// Removes those of these files that are copies which the run has not written. reset() brings them back.
  void remove_unwritten(const std::vector<std::filesystem::path> &files) const;

  /// Undoes what a run did.
  void reset();

  /// Takes all that the folder holds now as the state that reset() brings back. `store` receives what is new.
  void adopt(const std::filesystem::path &store);

  /// Moves the files that a run made or changed into another tree, and returns that tree's copy of path().
  [[nodiscard]] std::filesystem::path move_results(const std::filesystem::path &tree) const;

  /// The size of the largest file that a run made or changed.
  [[nodiscard]] std::uintmax_t largest_result() const;

  /// The file that each copy was made from.
  [[nodiscard]] std::map<std::filesystem::path, std::filesystem::path> origins() const;

private:
  struct Copy {
    std::filesystem::path origin;
    bool stands_in = false;
    std::uintmax_t size = 0;
    std::filesystem::file_time_type time;
  };

  void lead(const std::vector<std::filesystem::path> &paths);
  void leave_out_checked_files();
  [[nodiscard]] std::map<std::filesystem::path, std::filesystem::file_time_type> writable_results() const;
  void add_file(const std::filesystem::path &file);
  void add_folder(const std::filesystem::path &folder);
  void add_named(const std::filesystem::path &named, const std::string &place);
  void add_small_files(const std::filesystem::path &top);
  [[nodiscard]] std::vector<std::filesystem::path> results() const;

  const Config &config_;
  std::filesystem::path tree_;
  std::filesystem::path path_;
  OutsidePaths outside_;
  StandIns stand_ins_;
  std::vector<std::filesystem::path> led_; ///< The root and the outside paths. None lies under another.
  std::map<std::filesystem::path, std::filesystem::file_time_type> writable_before_;
  std::map<std::filesystem::path, Copy> copies_;
  std::set<std::filesystem::path> folders_;
};

} // namespace mixtune
