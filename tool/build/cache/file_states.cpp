#include "tool/build/cache/file_states.h"

#include "support/descriptor.h"
#include "support/files.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <fmt/format.h>
#include <set>
#include <sys/stat.h>

namespace mixtune {
namespace {

constexpr char mark_sign = '\1';
constexpr off_t largest_hashed_outside = 1 << 20;

/// The coarsest dates that a file system has.
constexpr std::time_t settling_seconds = 2;

std::string mark_of(std::size_t folder) { return {mark_sign, static_cast<char>('0' + folder)}; }

std::size_t position_of(std::string_view part, std::string_view text, std::size_t from = 0) {
  const void *found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string::npos : static_cast<const char *>(found) - text.data();
}

bool has_part(std::string_view text, std::string_view part) { return position_of(part, text) != std::string::npos; }

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = position_of(from, text, done)) != std::string::npos; done = at + from.size())
    result.append(text, done, at - done).append(to);
  if (done == 0) return text;
  return result.append(text, done);
}

/// CMake's unity builds include their sources by absolute paths. A path anywhere else may be the program's data.
std::string with_marked_includes(std::string text, const MovingFolders &folders) {
  constexpr std::string_view include = "#include \"/";
  for (std::size_t at = 0; (at = position_of(include, text, at)) != std::string::npos; ++at) {
    const std::size_t length = text.find('\n', at) - at;
    if (at == 0 || text[at - 1] == '\n') text.replace(at, length, folders.marked(text.substr(at, length)));
  }
  return text;
}

std::string names_in(const std::string &folder) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const std::filesystem::directory_entry &entry : std::filesystem::directory_iterator(folder, unreadable))
    names.insert(entry.path().filename().native() + (entry.is_symlink(unreadable) ? "@" : "") +
                 (entry.is_directory(unreadable) ? "/" : ""));
  std::string all = unreadable.message();
  for (const std::string &name : names) all += name + '\0';
  return hash_text(all);
}

} // namespace

std::string MovingFolders::marked(std::string text) const {
  for (std::size_t i = 0; i < folders_.size(); ++i) text = replaced(std::move(text), folders_[i], mark_of(i));
  return text;
}

std::string MovingFolders::unmarked(std::string text) const {
  for (std::size_t i = 0; i < folders_.size(); ++i) text = replaced(std::move(text), mark_of(i), folders_[i]);
  return text;
}

bool MovingFolders::can_mark(std::string_view bytes) {
  return bytes.find('\0') == std::string::npos && bytes.find(mark_sign) == std::string::npos;
}

bool MovingFolders::are_named_in(std::string_view bytes) const {
  return std::ranges::any_of(folders_, [&](const std::string &folder) { return has_part(bytes, folder); });
}

bool MovingFolders::hold(const std::string &path) const {
  return std::ranges::any_of(folders_, [&](const std::string &folder) { return holds(folder, path); });
}

bool MovingFolders::lie_under(const std::string &path) const {
  return std::ranges::any_of(folders_, [&](const std::string &folder) { return holds(path, folder); });
}

FileState file_state(const std::string &path, FileUse use, const MovingFolders &folders) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {"none"};
  FileState state;
  if (S_ISLNK(status.st_mode)) {
    std::error_code gone;
    state.text = folders.marked(std::filesystem::read_symlink(path, gone)) + ' ';
    if (stat(path.c_str(), &status) != 0) return state;
  }
  state.text += fmt::format("{:o} ", status.st_mode & (S_IFMT | S_IRUSR | S_IXUSR));
  if (use == FileUse::list) state.text += names_in(path);
  if (!S_ISREG(status.st_mode)) return state;
  if (use == FileUse::look) {
    // In a copy of the project, many files grow with the length of its path.
    state.text += folders.hold(path) && status.st_size > 0 ? "" : std::to_string(status.st_size);
  } else if (status.st_size > largest_hashed_outside && !folders.hold(path)) {
    state.text +=
        fmt::format("{} {} {}.{}", status.st_size, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    state.is_unsettled = std::time(nullptr) <= status.st_ctim.tv_sec + settling_seconds;
  } else if (std::optional<std::string> bytes = bytes_of(path)) {
    const bool is_text = MovingFolders::can_mark(*bytes);
    state.names_the_date = is_text && names_the_date(*bytes);
    state.text += hash_text(is_text && folders.hold(path) ? with_marked_includes(std::move(*bytes), folders) : *bytes);
  }
  return state;
}

std::optional<std::string> bytes_of(const std::string &path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return std::nullopt;
  std::string bytes(status.st_size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t size = read(file.get(), bytes.data() + done, bytes.size() - done);
    if (size <= 0) return std::nullopt;
    done += size;
  }
  return bytes;
}

bool names_the_date(std::string_view text) {
  return has_part(text, "__DATE__") || has_part(text, "__TIME__") || has_part(text, "__TIMESTAMP__");
}

bool holds(std::string_view folder, std::string_view path) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

} // namespace mixtune
