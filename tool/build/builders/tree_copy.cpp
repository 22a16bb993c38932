#include "tool/build/builders/tree_copy.h"

#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/process/confinement.h"
#include "support/words.h"
#include "tool/build/builders/build_cache.h"
#include "tool/build/compiler/compiler.h"

#include <algorithm>
#include <fmt/format.h>
#include <fnmatch.h>
#include <fstream>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_small_file = 16U << 20U;
/// Where the kernel protects the originals, only so much of large files, and of folders outside, is worth copying.
constexpr std::uintmax_t most_data_in_advance = 256U << 20U;
constexpr std::size_t most_linked_files = 10'000;
constexpr std::uintmax_t most_bytes = std::uintmax_t{4} << 30U;
constexpr std::size_t most_files = 200'000;

std::string first_bytes(const fs::path &file) {
  std::string bytes(4096, ' ');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

bool is_compiled(const fs::path &file) {
  return is_one_of(file.extension().native(), {".o", ".lo", ".a", ".mod"}) || first_bytes(file).starts_with("\177ELF");
}

std::string cache_value(const std::string &cache, const std::string &key) {
  const std::size_t line = cache.find('\n' + key + ":INTERNAL=");
  if (line == std::string::npos) return {};
  const std::size_t begin = cache.find('=', line) + 1;
  return cache.substr(begin, cache.find('\n', begin) - begin);
}

class TreeCopier {
public:
  TreeCopier(const Config &config, fs::path tree) : config_(config), tree_(std::move(tree)) {}

  void copy() {
    // Listed first, so that a tree past the limits is refused before anything is copied.
    list(config_.root, false);
    // By index, since what a link leads to may hold more links.
    for (std::size_t i = 0; i < entries_.size(); ++i) // NOLINT(modernize-loop-convert)
      if (entries_[i].is_symlink()) list_target_of(fs::path(entries_[i]));
    for (const fs::directory_entry &entry : entries_) {
      throw_if_interrupted();
      fs::create_directories(mirrored(tree_, entry.path().parent_path()));
      if (entry.is_symlink())
        copy_link(entry);
      else if (entry.is_directory())
        fs::create_directories(mirrored(tree_, entry));
      else if (!is_large_data(entry))
        copy_file(entry);
    }
    copy_large_data();
    if (protection_.any()) link_surroundings();
    for (const fs::path &folder : cmake_folders_) generate_again(folder);
  }

private:
  [[nodiscard]] bool is_left_out(const fs::directory_entry &entry, bool generated) const {
    const fs::path name = entry.path().filename();
    const std::string relative = entry.path().lexically_relative(config_.folder);
    const auto matches = [&](const std::string &glob) { return fnmatch(glob.c_str(), relative.c_str(), 0) == 0; };
    return is_one_of(name.native(),
                     {".git", ".hg", ".svn", "mixtune-out", ".ninja_log", ".ninja_deps", named_cache_folder}) ||
           is_one_of(name.extension().native(), {".gch", ".pch"}) || is_under(tree_, entry) ||
           (generated && is_one_of(name.native(), {"CMakeFiles", "CMakeCache.txt", "build.ninja"})) ||
           std::ranges::any_of(config_.build.exclude, matches) ||
           access((entry.path() / "trials.sqlite").c_str(), F_OK) == 0 ||
           (!entry.is_symlink() && (entry.is_other() || access(entry.path().c_str(), R_OK) != 0));
  }

  static bool is_large_data(const fs::directory_entry &file) {
    return !file.is_symlink() && file.is_regular_file() && file.file_size() > largest_small_file &&
           !is_compiled(file) && !is_source_file(file);
  }

  [[nodiscard]] Error too_large() const {
    return {Status::usage,
            fmt::format("{} is too large to copy: the limits are {} files and {} GiB", config_.root.string(),
                        most_files, most_bytes >> 30U),
            config_.build.place, R"(list what the build does not need, as in exclude = ["runs"])"};
  }

  void list_file(const fs::directory_entry &entry) {
    entries_.push_back(entry);
    if (!entry.is_symlink() && !is_large_data(entry)) bytes_ += entry.file_size();
    if (entries_.size() > most_files || bytes_ > most_bytes) throw too_large();
  }

  void list(const fs::path &folder, bool generated) {
    entries_.emplace_back(folder);
    if (!generated && fs::exists(folder / "CMakeCache.txt")) {
      generated = true;
      cmake_folders_.push_back(folder);
    }
    for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
      if (is_left_out(entry, generated) || std::ranges::count(outside_, entry.path()) > 0) continue;
      if (entry.is_symlink() || !entry.is_directory())
        list_file(entry);
      else
        list(entry, generated);
    }
  }

  /// Empty for a loop of links.
  static fs::path target_of(const fs::path &link) {
    std::error_code loop;
    const fs::path target = fs::weakly_canonical(link.parent_path() / fs::read_symlink(link), loop);
    return target.has_filename() ? target : target.parent_path();
  }

  [[nodiscard]] bool is_copied(const fs::path &path) const {
    return is_under(path, config_.root) || is_under_any(path, outside_);
  }

  [[nodiscard]] bool holds_project(const fs::path &folder) const {
    return is_under(config_.root, folder) || is_under(tree_, folder);
  }

  /// What lies outside is copied to its own place in the tree, and so stays outside the root, where no patch reaches.
  void list_target_of(const fs::path &link) {
    const fs::path target = target_of(link);
    std::error_code unreadable;
    const fs::file_status status = fs::status(target, unreadable);
    if (target.empty() || is_copied(target) || !is_open_to_writing(nearest_existing(target)) || fs::is_other(status) ||
        is_under_any(target, {"/usr", "/dev", "/proc", "/sys"}) ||
        is_under_any(target, places_used_directly(config_.build)) || is_old_build_folder(target))
      return;
    // A tool finds its parts from where it lies.
    const bool is_tool = fs::is_regular_file(status) && access(target.c_str(), X_OK) == 0;
    if (holds_project(target) || (protection_.any() && is_tool)) return;
    if (fs::is_directory(status) && protection_.any()) {
      const std::optional<std::uintmax_t> size = size_within({target}, most_linked_files, spare_bytes_);
      if (!size) return;
      spare_bytes_ -= *size;
    }
    outside_.push_back(target);
    if (fs::is_regular_file(status)) list_file(fs::directory_entry(target));
    if (fs::is_directory(status)) list(target, false);
  }

  static bool is_old_build_folder(const fs::path &target) {
    std::error_code unreadable;
    return fs::exists(target / "CMakeCache.txt", unreadable);
  }

  void copy_link(const fs::path &link) const {
    const fs::path target = target_of(link);
    if (target.empty()) return;
    if (is_copied(target) || (holds_project(target) && !protection_.any())) {
      if (!is_under(target, config_.root)) fs::create_directories(mirrored(tree_, target.parent_path()));
      fs::create_symlink(mirrored(tree_, target), mirrored(tree_, link));
    } else if (is_old_build_folder(target)) {
      fs::create_directory(mirrored(tree_, link));
    } else {
      fs::create_symlink(target, mirrored(tree_, link));
    }
  }

  /// Smallest first. What is left stays a link only if the kernel keeps it from being written through.
  void copy_large_data() {
    std::vector<fs::directory_entry> files;
    std::ranges::copy_if(entries_, std::back_inserter(files), is_large_data);
    std::ranges::sort(files, {}, [](const fs::directory_entry &file) { return file.file_size(); });
    std::uintmax_t room = protection_.any() ? most_data_in_advance : most_bytes - bytes_;
    for (const fs::directory_entry &file : files) {
      throw_if_interrupted();
      const fs::path copy = mirrored(tree_, file);
      if (!reflink(file, copy)) {
        if (file.file_size() > room) {
          if (!protection_.any() && access(file.path().c_str(), W_OK) == 0) throw too_large();
          fs::create_symlink(file, copy);
          continue;
        }
        room -= file.file_size();
        fs::copy_file(file, copy);
      }
      set_mode_and_date(file, copy);
    }
  }

  /// A linked folder's files may name their neighbours, as in #include "../common.h".
  void link_surroundings() const {
    std::error_code taken;
    for (const fs::path &target : outside_)
      if (!is_under(config_.root, target.parent_path()) && fs::is_directory(target))
        for (const fs::directory_entry &entry : fs::directory_iterator(target.parent_path(), taken))
          fs::create_symlink(entry, mirrored(tree_, entry), taken);
  }

  void copy_file(const fs::directory_entry &file) const {
    const fs::path copy = mirrored(tree_, file);
    if (is_source_file(file) || is_header_file(file) || first_bytes(file).find('\0') != std::string::npos)
      clone_file(file, copy);
    else
      write_file(copy, point_at_copy(read_file(file), config_, tree_));
    set_mode_and_date(file, copy);
  }

  static void set_mode_and_date(const fs::directory_entry &file, const fs::path &copy) {
    fs::permissions(copy, file.status().permissions() | fs::perms::owner_write);
    // An old date makes make rebuild an object that it has a rule for, and still leaves it one that came prebuilt.
    // A date in the future would keep a file's products out of date for ever.
    const fs::file_time_type now = fs::file_time_type::clock::now();
    const fs::file_time_type long_ago = now - std::chrono::years(30);
    fs::last_write_time(copy, is_compiled(file) ? long_ago : std::min(file.last_write_time(), now));
  }

  /// Keeps the user's options. The cache says where it was made, which need not be where it is now.
  void generate_again(const fs::path &folder) const {
    const std::string cache = read_file(folder / "CMakeCache.txt");
    const fs::path old_build = cache_value(cache, "CMAKE_CACHEFILE_DIR");
    const fs::path old_home = cache_value(cache, "CMAKE_HOME_DIRECTORY");
    const fs::path home = fs::weakly_canonical(folder / old_home.lexically_relative(old_build) / "CMakeLists.txt");
    if (old_build.empty() || !is_under(home, config_.root) || !fs::exists(home)) return;
    const fs::path copy = mirrored(tree_, folder);
    const std::string moved = relocate(relocate(cache, old_build, copy), old_home, mirrored(tree_, home.parent_path()));
    write_file(copy / "CMakeCache.txt", point_at_copy(moved, config_, tree_));
    // If this fails and the build needs the folder, the build's own error says so.
    capture({.arguments = {"cmake", "."},
             .directory = copy,
             .environment = build_environment(),
             .confined = Confined::watched});
  }

  const Config &config_;
  fs::path tree_;
  std::vector<fs::directory_entry> entries_;
  std::vector<fs::path> cmake_folders_;
  std::vector<fs::path> outside_; ///< What links lead to outside the root, if it is copied too.
  Protection protection_ = kernel_protection();
  std::uintmax_t bytes_ = 0;
  std::uintmax_t spare_bytes_ = most_data_in_advance; ///< For more folders outside.
};

} // namespace

void copy_tree(const Config &config, const fs::path &tree) { TreeCopier(config, tree).copy(); }

std::string point_at_copy(std::string text, const Config &config, const fs::path &tree) {
  std::string escaped;
  for (const char c : config.root.native()) escaped += c == ' ' ? std::string("\\ ") : std::string(1, c);
  text = relocate(std::move(text), config.root, mirrored(tree, config.root));
  return escaped == config.root ? text : relocate(std::move(text), escaped, mirrored(tree, escaped));
}

} // namespace mixtune
