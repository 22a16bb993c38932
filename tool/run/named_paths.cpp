#include "tool/run/named_paths.h"

#include "support/paths.h"
#include "support/process/shared_folders.h"

namespace mixtune {

namespace fs = std::filesystem;

std::vector<std::string> possible_paths(const std::string &word) {
  std::vector<std::string> paths{word};
  if (word.find('=') != std::string::npos) paths.push_back(word.substr(word.find('=') + 1));
  if (word.size() > 2 && word.starts_with('-')) paths.push_back(word.substr(2));
  std::erase(paths, "");
  return paths;
}

std::vector<fs::path> absolute_paths_in(const std::string &word) {
  std::error_code no_path;
  std::vector<fs::path> paths;
  for (const fs::path whole : possible_paths(word))
    if (whole.is_absolute() && fs::exists(whole.parent_path(), no_path)) paths.push_back(whole);
  if (paths.empty())
    for (std::size_t at = 0, end = 0; at < word.size(); at = end + 1) {
      // A path in quotes runs to the closing one.
      const bool quoted = at > 0 && word[at] == '/' && (word[at - 1] == '"' || word[at - 1] == '\'');
      end = std::min(word.size(), quoted ? word.find(word[at - 1], at) : word.find_first_of(" \t\n,:;=<>|&()'\"", at));
      for (const fs::path piece : possible_paths(word.substr(at, end - at)))
        if (piece.is_absolute()) paths.push_back(piece);
    }
  for (fs::path &path : paths)
    if (!path.has_filename()) path = path.parent_path();
  std::erase_if(paths, [](const fs::path &path) {
    return !nearest_existing(path).has_relative_path() ||
           (is_under_any(path, {"/dev", "/proc", "/sys"}) && shared_entry(path).empty());
  });
  return paths;
}

bool is_companion(const fs::path &file, const fs::path &named) {
  const std::string name = named.filename();
  const std::string start = name.substr(0, name.find_first_of(".%*?[{:", name.starts_with('.') ? 1 : 0));
  if (file.parent_path() != named.parent_path() || !file.filename().native().starts_with(start)) return false;
  // "p.csv" goes with "p_1.csv" and not with "photos", but anything may follow a bare prefix or a wildcard.
  return name[start.size()] != '.' ||
         std::isalpha(static_cast<unsigned char>(file.filename().c_str()[start.size()])) == 0;
}

std::vector<fs::path> companions_of(const fs::path &named) {
  std::vector<fs::path> companions;
  std::error_code no_folder;
  for (const fs::directory_entry &entry : fs::directory_iterator(named.parent_path(), no_folder))
    if (is_companion(entry, named)) companions.push_back(entry);
  return companions;
}

} // namespace mixtune
