// Writes the files of the output folder, and never over something of the user's.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace mixtune {

/// Keeps the hash of each file that it writes in a hidden file, to know an edited file from its own next time.
class OutputFolder {
public:
  /// Makes the folder if it is missing.
  explicit OutputFolder(std::filesystem::path path);

  /// An edited file of that name is first renamed, as from precision.toml to precision.edited-1.toml.
  void write(const std::string &name, const std::string &text);

  /// An edited file of that name stays as it is.
  void restore(const std::string &name, const std::string &text);

  /// A line for each edited file that was met.
  [[nodiscard]] const std::string &notes() const { return notes_; }

private:
  [[nodiscard]] bool is_edited(const std::string &name, const std::string &text) const;

  std::filesystem::path path_;
  std::map<std::string, std::string> hashes_;
  std::string notes_;
};

} // namespace mixtune
