#include "support/paths.h"

#include "support/descriptor.h"
#include "support/error.h"
#include "support/words.h"

#include <algorithm>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

bool continues_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '.';
}

/// Whether an absolute path can begin at `at`: at the start of a word, or straight after an option such as -I.
bool starts_path(std::string_view text, std::size_t at) {
  std::size_t word = at;
  while (word > 0 && (continues_name(text[word - 1]) || text[word - 1] == '/')) --word;
  return word == at || (text[word] == '-' && text.find('/', word) == at);
}

} // namespace

bool is_under(const fs::path &path, const fs::path &folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool is_under_any(const fs::path &path, const std::vector<fs::path> &folders) {
  return std::ranges::any_of(folders, [&](const fs::path &folder) { return is_under(path, folder); });
}

fs::path nearest_existing(fs::path path) {
  std::error_code unreadable;
  while (path.has_relative_path() && !fs::exists(path, unreadable)) path = path.parent_path();
  return path;
}

fs::path common_ancestor(fs::path first, const fs::path &second) {
  while (first.has_relative_path() && !is_under(second, first)) first = first.parent_path();
  return first;
}

fs::path mirrored(const fs::path &tree, const fs::path &path) {
  return path.has_relative_path() ? tree / path.lexically_normal().relative_path() : tree;
}

std::string relocate(std::string text, const fs::path &from, const fs::path &to) {
  const std::string &old_name = from.native();
  std::size_t at = 0;
  while ((at = text.find(old_name, at)) != std::string::npos) {
    const std::size_t end = at + old_name.size();
    const bool whole = starts_path(text, at) && (end == text.size() || !continues_name(text[end]));
    if (whole) text.replace(at, old_name.size(), to.native());
    at = whole ? at + to.native().size() : end;
  }
  return text;
}

bool reflink(const fs::path &from, const fs::path &to) {
  const Descriptor source(open(from.c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor copy(open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!copy.is_open()) return false;
  const bool shares = ioctl(copy.get(), FICLONE, source.get()) == 0;
  if (shares)
    fs::permissions(to, fs::status(from).permissions());
  else
    fs::remove(to);
  return shares;
}

void clone_file(const fs::path &from, const fs::path &to) {
  fs::remove(to);
  if (!reflink(from, to)) fs::copy_file(from, to);
}

std::optional<std::uintmax_t> size_within(const std::vector<fs::path> &paths, std::size_t most_files,
                                          std::uintmax_t most_bytes) {
  std::size_t files = 0;
  std::uintmax_t bytes = 0;
  std::error_code unreadable;
  const auto fits = [&](const fs::directory_entry &entry) {
    if (entry.is_regular_file(unreadable)) bytes += entry.file_size();
    return ++files <= most_files && bytes <= most_bytes;
  };
  for (const fs::path &path : paths)
    if (!fits(fs::directory_entry(path, unreadable)) ||
        !std::ranges::all_of(
            fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied, unreadable), fits))
      return std::nullopt;
  return bytes;
}

bool is_open_to_writing(const fs::path &path) {
  constexpr fs::perms writing = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  return access(path.c_str(), W_OK) == 0 && (fs::status(path).permissions() & writing) != fs::perms::none;
}

fs::path repository_top(const fs::path &folder) {
  std::error_code unreadable;
  for (fs::path above = folder;; above = above.parent_path()) {
    if (fs::exists(above / ".git", unreadable)) return above;
    if (!above.has_relative_path()) return {};
  }
}

fs::path installation_prefix() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

fs::path preloadable(std::string_view name, const fs::path &folder) {
  fs::path library = installation_prefix() / "lib/mixtune" / ("libmixtune-" + std::string(name) + ".so");
  if (!fs::exists(library))
    throw Error(Status::usage, "this part of mixtune is missing", library, "build or install mixtune again");
  const auto has_separator = [](const fs::path &path) {
    return path.native().find_first_of(" :") != std::string::npos;
  };
  if (!has_separator(library)) return library;
  fs::path link = folder / library.filename();
  if (has_separator(link))
    throw Error(Status::usage, "no library can be preloaded from a path with a space or a colon", folder,
                "set TMPDIR to a folder without them");
  fs::create_directories(folder);
  if (!fs::exists(link)) fs::create_symlink(library, link);
  return link;
}

bool is_source_file(const fs::path &path) {
  return is_one_of(path.extension().native(), {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu"});
}

bool is_header_file(const fs::path &path) {
  return is_one_of(path.extension().native(), {".h", ".hh", ".hpp", ".hxx", ".H", ".inl", ".ipp", ".tpp", ".cuh"});
}

} // namespace mixtune
