#include "tool/build/builders/staged_copies.h"

#include "support/files.h"
#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/words.h"
#include "tool/build/builders/tree_copy.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

using Twins = std::vector<fs::path>;

bool is_code(const fs::path &file) {
  return is_source_file(file) || is_header_file(file) ||
         is_one_of(file.extension().native(), {".inc", ".def", ".tcc", ".txx", ".icc"});
}

/// Each set of files with equal bytes that has a source or a header in it, as in StagedCopies.
std::vector<Twins> find_twins(const fs::path &tree) {
  std::map<std::uintmax_t, Twins> by_size;
  for (const fs::directory_entry &entry :
       fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied))
    if (!entry.is_symlink() && entry.is_regular_file() && access(entry.path().c_str(), R_OK) == 0)
      by_size[entry.file_size()].push_back(entry);
  std::map<std::string, Twins> by_hash;
  for (const auto &[size, files] : by_size)
    if (size > 0 && files.size() > 1 && std::ranges::any_of(files, is_code))
      for (const fs::path &file : files)
        by_hash[hash_text(read_file(file))].push_back("/" / file.lexically_relative(tree));
  std::vector<Twins> all;
  for (auto &[hash, files] : by_hash)
    if (files.size() > 1 && std::ranges::any_of(files, is_code)) all.push_back(std::move(files));
  return all;
}

/// The user's own files of which the build may have read a copy.
std::vector<fs::path> find_suspects(const Config &config, const fs::path &tree, const std::vector<Twins> &all,
                                    const std::set<fs::path> &read) {
  std::vector<fs::path> suspects;
  for (const Twins &twins : all)
    for (const fs::path &file : twins) {
      const auto is_read_copy = [&](const fs::path &other) {
        return other != file && read.contains(mirrored(tree, other));
      };
      if (is_under(file, config.root) && std::ranges::any_of(twins, is_read_copy) &&
          are_alike(file, mirrored(tree, file)))
        suspects.push_back(file);
    }
  return suspects;
}

/// The user's own builds may have left copies. The oldest file becomes the newest, so that make copies it again.
std::map<std::string, fs::path> mark_suspects(std::vector<fs::path> suspects, const fs::path &tree) {
  std::ranges::sort(suspects, {}, [](const fs::path &file) { return std::pair(fs::last_write_time(file), file); });
  std::map<std::string, fs::path> by_hash;
  fs::file_time_type date = fs::file_time_type::clock::now();
  for (const fs::path &file : suspects) {
    const std::string text = fmt::format("{}\n/* {} */\n", read_file(file), hash_text(file.native()));
    write_file(mirrored(tree, file), text);
    fs::last_write_time(mirrored(tree, file), date -= std::chrono::microseconds(1));
    by_hash[hash_text(text)] = file;
  }
  return by_hash;
}

} // namespace

StagedCopies find_staged_copies(const Config &config, const fs::path &tree,
                                const std::function<std::set<fs::path>()> &files_read, const fs::path &probe_tree,
                                const std::function<void()> &build) {
  const std::vector<Twins> all = find_twins(tree);
  if (all.empty()) return {};
  const std::vector<fs::path> suspects = find_suspects(config, tree, all, files_read());
  if (suspects.empty()) return {};
  copy_tree(config, probe_tree);
  const std::map<std::string, fs::path> marked = mark_suspects(suspects, probe_tree);
  build();
  StagedCopies copies;
  for (const Twins &twins : all)
    for (const fs::path &file : twins) {
      if (!fs::is_regular_file(mirrored(probe_tree, file))) continue;
      const auto origin = marked.find(hash_text(read_file(mirrored(probe_tree, file))));
      if (origin != marked.end() && origin->second != file) copies[file] = origin->second;
    }
  remove_tree(probe_tree);
  return copies;
}

void link_to_origins(const StagedCopies &copies, const fs::path &tree) {
  for (const auto &[copy, origin] : copies) {
    if (!are_alike(mirrored(tree, copy), mirrored(tree, origin))) continue;
    fs::remove(mirrored(tree, copy));
    fs::create_symlink(mirrored(tree, origin), mirrored(tree, copy));
  }
}

void refresh_copies(const StagedCopies &copies, const fs::path &tree) {
  for (const auto &[copy, origin] : copies)
    if (fs::exists(mirrored(tree, copy)) && !are_alike(mirrored(tree, copy), mirrored(tree, origin)))
      clone_file(mirrored(tree, origin), mirrored(tree, copy));
}

fs::path find_stale_copy(const StagedCopies &copies, const fs::path &tree) {
  for (const auto &[copy, origin] : copies)
    if (!are_alike(mirrored(tree, copy), mirrored(tree, origin))) return copy;
  return {};
}

bool are_alike(const fs::path &first, const fs::path &second) {
  std::error_code missing;
  return fs::is_regular_file(first, missing) && fs::is_regular_file(second, missing) &&
         fs::file_size(first) == fs::file_size(second) && read_file(first) == read_file(second);
}

} // namespace mixtune
