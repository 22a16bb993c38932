#include "tool/run/run_folder.h"

#include "support/error.h"
#include "support/globs.h"
#include "support/paths.h"
#include "tool/run/named_paths.h"

#include <algorithm>
#include <deque>
#include <fmt/format.h>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_named_files = 100'000;
constexpr std::uintmax_t most_outside_bytes = std::uintmax_t{4} << 30U;
constexpr std::size_t most_small_entries = 2'000;
constexpr std::uintmax_t largest_small_file = 16U << 20U;
constexpr std::uintmax_t most_small_bytes = 64U << 20U;

bool is_hidden(const fs::path &path) { return path.filename().native().starts_with('.'); }

bool is_no_input(const fs::directory_entry &entry) {
  const fs::path &path = entry;
  std::error_code unreadable;
  return (is_hidden(path) && entry.is_directory(unreadable)) || path.extension() == ".o" || path.extension() == ".a" ||
         access(path.c_str(), R_OK) != 0 || path.filename().native().starts_with("mixtune-") ||
         fs::exists(path / "trials.sqlite", unreadable) || path.filename() == "CMakeFiles";
}

bool is_unlikely_input(const fs::path &path) { return is_hidden(path) || is_source_file(path) || is_header_file(path); }

void move_file(const fs::path &from, const fs::path &to) {
  fs::create_directories(to.parent_path());
  fs::rename(from, to);
}

} // namespace

RunFolder::RunFolder(const Config &config, const Input &input, fs::path tree)
    : config_(config), tree_(std::move(tree)), path_(mirrored(tree_, config.folder)), outside_(config, input) {
  add_folder(config.folder);
  for (const std::string &name : input.files) add_named(config.folder / name, input.place);
  if (!input.standard_input.empty()) add_file(config.folder / input.standard_input);

  std::vector<std::string> words = input.args;
  words.insert(words.end(), input.launcher.begin(), input.launcher.end());
  for (const auto &[name, value] : input.env) words.push_back(value);
  for (const std::string &word : words)
    for (const fs::path name : possible_paths(word)) {
      const fs::path named = config.folder / name;
      std::error_code no_path;
      if (name.is_absolute() && !(config.root.has_relative_path() && is_under(name, config.root))) continue;
      // The folder of a file that does not exist yet is needed too: it is where the program will write.
      if (fs::is_directory(named.parent_path(), no_path)) add_folder(named.parent_path());
      if (fs::exists(named, no_path) && !is_under(config.folder, fs::canonical(named))) add_named(named, input.place);
    }
  add_small_files(config.folder);
  if (config.root.has_relative_path()) led_.push_back(config.root);
  add_outside_paths(words);
  reset();
}

std::string RunFolder::translate(const std::string &word) const {
  std::string translated = word;
  for (const fs::path &path : led_) translated = relocate(translated, path, tree_.native() + path.native());
  return translated;
}

void RunFolder::add_outside_paths(const std::vector<std::string> &words) { lead(outside_.add(words)); }

bool RunFolder::take_in_what_was_needed(const std::vector<RefusedWrite> &refused) {
  bool changed = false;
  for (const fs::path &opened : stand_ins_.opened())
    if (const auto copy = copies_.find(opened); copy != copies_.end() && std::exchange(copy->second.stands_in, false)) {
      fs::remove(opened);
      changed = true;
    }
  const std::vector<fs::path> written = outside_.written(refused);
  if (!written.empty()) lead(written);
  return changed || !written.empty();
}

void RunFolder::lead(const std::vector<fs::path> &paths) {
  for (const fs::path &path : paths) {
    const bool is_folder = fs::is_directory(path);
    add_folder(nearest_existing(is_folder ? path : path.parent_path()));
    if (fs::is_regular_file(path)) add_file(path);
    // Old results may fill a folder, and a run that needs one of them fails, so they are no reason to stop.
    const std::vector<fs::path> contents = is_folder ? std::vector{path} : companions_of(path);
    const auto holds_scratch = [&](const fs::path &each) { return is_under(tree_, each); };
    if (std::ranges::none_of(contents, holds_scratch) &&
        size_within(contents, most_named_files / 2, most_outside_bytes))
      for (const fs::path &each : contents) add_named(each, config_.file);
    else if (is_folder)
      add_small_files(path);

    const auto holds = [](const fs::path &folder, const fs::path &each) {
      return each == folder || each.native().starts_with((folder / "").native());
    };
    if (std::ranges::any_of(led_, [&](const fs::path &each) { return holds(each, path); })) continue;
    std::erase_if(led_, [&](const fs::path &each) { return holds(path, each); });
    // A folder that holds the tree comes first, or it would be found again in the paths that have been changed.
    led_.insert(holds_scratch(path) ? led_.begin() : led_.end(), path);
  }
  leave_out_checked_files();
}

// A result that the user's own last run left behind must never pass for a candidate's.
void RunFolder::leave_out_checked_files() {
  for (const Check &check : config_.checks) {
    if (!check.source.empty()) copies_.erase(mirrored(tree_, config_.folder / check.source));
    if (is_glob(check.source))
      std::erase_if(copies_,
                    [&](const auto &copy) { return fits_glob(check.source, copy.first.lexically_relative(path_)); });
  }
}

std::map<fs::path, fs::file_time_type> RunFolder::writable_results() const {
  std::map<fs::path, fs::file_time_type> dates;
  if (config_.build.writable.empty()) return dates;
  std::set<fs::path> files = outside_.named();
  for (const Check &check : config_.checks) {
    files.insert(config_.folder / check.source);
    for (const std::string &name : files_fitting(check.source, config_.folder)) files.insert(config_.folder / name);
  }
  std::error_code gone;
  for (const fs::path &file : files)
    if (fs::is_regular_file(file, gone) && is_under_any(fs::canonical(file, gone), config_.build.writable))
      dates[file.lexically_normal()] = fs::last_write_time(file, gone);
  return dates;
}

void RunFolder::collect_writable_results() const {
  for (const auto &[file, date] : writable_results()) {
    if (writable_before_.contains(file) && writable_before_.at(file) == date) continue;
    fs::create_directories(mirrored(tree_, file.parent_path()));
    clone_file(file, mirrored(tree_, file));
  }
}

void RunFolder::add_file(const fs::path &file) {
  add_folder(file.parent_path());
  auto &[path, copy] = *copies_.emplace(mirrored(tree_, file), Copy{.origin = file}).first;
  if (std::exchange(copy.stands_in, false)) fs::remove(path);
}

void RunFolder::add_folder(const fs::path &folder) {
  fs::path at = "/";
  for (const fs::path &step : folder.relative_path()) {
    at /= step;
    const fs::path copy = mirrored(tree_, at);
    folders_.insert(copy.has_filename() ? copy : copy.parent_path());
  }
}

void RunFolder::add_named(const fs::path &named, const std::string &place) {
  if (fs::is_regular_file(named)) return add_file(named);
  if (!fs::is_directory(named)) return;
  add_folder(named);
  for (const fs::directory_entry &entry :
       fs::recursive_directory_iterator(named, fs::directory_options::skip_permission_denied)) {
    if (entry.is_regular_file()) add_file(entry);
    if (entry.is_directory()) add_folder(entry);
    if (copies_.size() > most_named_files)
      throw Error(Status::usage, fmt::format("{} holds more than {} files", named.string(), most_named_files), place,
                  "name a folder with only what the program reads");
  }
}

// Breadth first and within limits, since the folder may be a home directory.
void RunFolder::add_small_files(const fs::path &top) {
  std::size_t entries = 0;
  std::size_t stand_ins = 0;
  std::uintmax_t bytes = 0;
  std::error_code unreadable;
  for (std::deque<fs::path> folders{top}; !folders.empty() && entries < most_small_entries; folders.pop_front()) {
    std::vector<fs::directory_entry> listed(fs::directory_iterator(folders.front(), unreadable), {});
    std::sort(listed.begin(), listed.end());
    for (const fs::directory_entry &entry : listed) {
      if (is_no_input(entry)) continue;
      const bool wanted = !is_unlikely_input(entry) && ++entries <= most_small_entries;
      if (entry.is_directory(unreadable)) {
        if (!wanted) continue;
        add_folder(entry);
        folders.push_back(entry);
      } else if (!entry.is_regular_file(unreadable)) {
        continue;
      } else if (wanted && entry.file_size() <= std::min(largest_small_file, most_small_bytes - bytes)) {
        bytes += entry.file_size();
        add_file(entry);
      } else if (++stand_ins <= most_small_entries) {
        copies_.emplace(mirrored(tree_, entry), Copy{.origin = entry, .stands_in = true});
      }
    }
  }
}

std::vector<fs::path> RunFolder::results() const {
  std::vector<fs::path> files;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(tree_)) {
    if (!entry.is_symlink() && entry.is_directory()) continue;
    const auto copy = copies_.find(entry.path());
    if (copy == copies_.end() || !entry.is_regular_file() || entry.file_size() != copy->second.size ||
        entry.last_write_time() != copy->second.time)
      files.push_back(entry.path());
  }
  return files;
}

void RunFolder::remove_unwritten(const std::vector<fs::path> &files) const {
  if (files.empty()) return;
  const std::vector<fs::path> changed = results();
  const std::set<fs::path> written(changed.begin(), changed.end());
  for (const fs::path &file : files)
    if (const fs::path path = file.lexically_normal(); copies_.contains(path) && !written.contains(path))
      fs::remove(path);
}

void RunFolder::reset() {
  fs::create_directories(tree_);
  for (const fs::path &file : results()) fs::remove(file);
  std::vector<fs::path> new_folders;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(tree_))
    if (entry.is_directory() && !folders_.contains(entry.path())) new_folders.push_back(entry.path());
  for (const fs::path &folder : new_folders) fs::remove_all(folder);

  for (const fs::path &folder : folders_) fs::create_directories(folder);
  for (auto &[path, copy] : copies_) {
    // One of the user's files that has gone since it was listed is gone for the program too.
    if (fs::exists(path) || !fs::exists(copy.origin)) continue;
    if (!copy.stands_in)
      clone_file(copy.origin, path);
    else if (!stand_ins_.make(path, fs::status(copy.origin).permissions()))
      continue;
    // Dated back, since a write within the clock tick of the copy would leave no other trace.
    fs::last_write_time(path, fs::last_write_time(copy.origin) - std::chrono::seconds(2));
    copy.size = fs::file_size(path);
    copy.time = fs::last_write_time(path);
  }
  writable_before_ = writable_results();
  // A write within the clock tick of the last one would leave the same date.
  if (!writable_before_.empty()) wait_seconds(0.02);
}

void RunFolder::adopt(const fs::path &store) {
  for (const fs::path &file : results()) {
    const fs::path kept = store / file.lexically_relative(tree_);
    move_file(file, kept);
    copies_[file] = {.origin = kept};
  }
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(tree_))
    if (entry.is_directory()) folders_.insert(entry.path());
  reset();
}

fs::path RunFolder::move_results(const fs::path &tree) const {
  for (const fs::path &file : results()) move_file(file, tree / file.lexically_relative(tree_));
  fs::path folder = tree / path_.lexically_relative(tree_);
  fs::create_directories(folder);
  return folder;
}

std::uintmax_t RunFolder::largest_result() const {
  std::uintmax_t largest = 0;
  for (const fs::path &file : results())
    if (fs::is_regular_file(file)) largest = std::max(largest, fs::file_size(file));
  return largest;
}

std::map<fs::path, fs::path> RunFolder::origins() const {
  std::map<fs::path, fs::path> origins;
  for (const auto &[path, copy] : copies_) origins.emplace(path, copy.origin);
  return origins;
}

} // namespace mixtune
