// What a program could have learnt of a file, in a form that is the same in every copy of the project.
#pragma once

#include "tool/build/cache/tracer.h"

#include <optional>

namespace mixtune {

/// The scratch folders whose paths differ from one run to the next.
class MovingFolders {
public:
  explicit MovingFolders(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  /// `text` with a mark in place of each folder's path, and the reverse.
  [[nodiscard]] std::string marked(std::string text) const;
  [[nodiscard]] std::string unmarked(std::string text) const;

  /// Whether a mark can be told from the rest of these bytes, and a path in them may change its length.
  static bool can_mark(std::string_view bytes);

  [[nodiscard]] bool are_named_in(std::string_view bytes) const;
  [[nodiscard]] bool hold(const std::string &path) const;
  [[nodiscard]] bool lie_under(const std::string &path) const;

private:
  std::vector<std::string> folders_;
};

struct FileState {
  std::string text;            ///< Equal for two states in which the use gives the same.
  bool names_the_date = false; ///< It is a text with __DATE__, __TIME__ or __TIMESTAMP__.
  bool is_unsettled = false;   ///< It is judged by its dates, and those are too recent to show another change.
};

/// A file counts by its content. One that is large and lies outside the folders, as a compiler does, counts by its
/// inode, its size and the time of its last change, which no program can set.
FileState file_state(const std::string &path, FileUse use, const MovingFolders &folders);

/// Empty if the file cannot be read.
std::optional<std::string> bytes_of(const std::string &path);

bool names_the_date(std::string_view text);

/// By their names alone. A folder holds itself.
bool holds(std::string_view folder, std::string_view path);

} // namespace mixtune
