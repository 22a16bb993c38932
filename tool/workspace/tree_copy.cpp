#include "tool/workspace/tree_copy.h"

#include "passes/model/error.h"
#include "passes/model/files.h"
#include "tool/system/paths.h"
#include "tool/system/process.h"
#include "tool/system/words.h"
#include "tool/workspace/compiler.h"

#include <algorithm>
#include <fmt/format.h>
#include <fnmatch.h>
#include <fstream>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_copied_data = 16U << 20U;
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
    for (const fs::directory_entry &entry : entries_) {
      throw_if_interrupted();
      if (entry.is_symlink())
        copy_link(entry);
      else if (entry.is_directory())
        fs::create_directories(mirrored(tree_, entry));
      else
        copy_file(entry);
    }
    for (const fs::path &folder : cmake_folders_) generate_again(folder);
  }

private:
  [[nodiscard]] bool is_left_out(const fs::directory_entry &entry, bool generated) const {
    const fs::path name = entry.path().filename();
    const std::string relative = entry.path().lexically_relative(config_.folder);
    const auto matches = [&](const std::string &glob) { return fnmatch(glob.c_str(), relative.c_str(), 0) == 0; };
    return is_one_of(name.native(), {".git", ".hg", ".svn", "mixtune-out", ".ninja_log", ".ninja_deps"}) ||
           is_one_of(name.extension().native(), {".gch", ".pch"}) || is_under(tree_, entry) ||
           (generated && is_one_of(name.native(), {"CMakeFiles", "CMakeCache.txt", "build.ninja"})) ||
           std::ranges::any_of(config_.build.exclude, matches) ||
           access((entry.path() / "trials.sqlite").c_str(), F_OK) == 0 ||
           (!entry.is_symlink() && (entry.is_other() || access(entry.path().c_str(), R_OK) != 0));
  }

  /// Large data is linked rather than copied. A build replaces its large products, so they are not.
  static bool is_large_data(const fs::directory_entry &file) {
    return file.file_size() > largest_copied_data && !is_compiled(file) && !is_source_file(file);
  }

  void list(const fs::path &folder, bool generated) {
    entries_.emplace_back(folder);
    if (!generated && fs::exists(folder / "CMakeCache.txt")) {
      generated = true;
      cmake_folders_.push_back(folder);
    }
    for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
      if (is_left_out(entry, generated)) continue;
      if (!entry.is_symlink() && entry.is_directory()) {
        list(entry, generated);
        continue;
      }
      entries_.push_back(entry);
      if (!entry.is_symlink() && !is_large_data(entry)) bytes_ += entry.file_size();
      if (entries_.size() > most_files || bytes_ > most_bytes)
        throw Error(Status::usage,
                    fmt::format("{} is too large to copy: the limits are {} files and {} GiB", config_.root.string(),
                                most_files, most_bytes >> 30U),
                    config_.build.place, R"(list what the build does not need, as in exclude = ["runs"])");
    }
  }

  void copy_link(const fs::path &link) const {
    std::error_code loop;
    const fs::path target = fs::weakly_canonical(link.parent_path() / fs::read_symlink(link), loop);
    if (loop) return;
    const bool inside = is_under(target, config_.root);
    // A link to a build folder elsewhere would let the build write there.
    if (!inside && fs::exists(target / "CMakeCache.txt", loop))
      fs::create_directory(mirrored(tree_, link));
    else
      fs::create_symlink(inside ? mirrored(tree_, target) : target, mirrored(tree_, link));
  }

  void copy_file(const fs::directory_entry &file) const {
    const fs::path copy = mirrored(tree_, file);
    if (is_large_data(file)) return fs::create_symlink(file, copy);
    if (is_source_file(file) || is_header_file(file) || first_bytes(file).find('\0') != std::string::npos)
      fs::copy_file(file, copy);
    else
      write_file(copy, point_at_copy(read_file(file), config_, tree_));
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
    run_process({.arguments = {"cmake", "."}, .directory = copy, .environment = build_environment()});
  }

  const Config &config_;
  fs::path tree_;
  std::vector<fs::directory_entry> entries_;
  std::vector<fs::path> cmake_folders_;
  std::uintmax_t bytes_ = 0;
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
