#include "tool/build/builders/build_cache.h"

#include "support/paths.h"
#include "support/process/refused_writes.h"
#include "support/process/scratch.h"
#include "tool/build/compiler/executions.h"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <re2/re2.h>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

fs::path caching_program() { return installation_prefix() / "lib/mixtune/mixtune-cached"; }

/// Programs escape other characters when they write a path, and it would not be found again.
bool is_plain(const fs::path &folder) {
  static const RE2 plain(R"([-\w./+@%]+)");
  return RE2::FullMatch(folder.native(), plain);
}

/// A warning names the command itself, and not what is put before it.
Captured capture_behind(const std::vector<std::string> &prefix, const Command &command, bool merge) {
  Command longer = command;
  longer.arguments.insert(longer.arguments.begin(), prefix.begin(), prefix.end());
  Captured captured = capture_quietly(std::move(longer), merge);
  warn_of_refusals(command, captured.exit.writes.refused);
  return captured;
}

bool is_hash(const fs::path &name) {
  static const RE2 hash(R"([0-9a-f]{32})");
  return RE2::FullMatch(name.native(), hash);
}

} // namespace

BuildCache::BuildCache(const Config &config) {
  const char *variable = std::getenv("MIXTUNE_CACHE");
  const std::string named = variable == nullptr ? "" : variable;
  if (named == "off") return;
  std::error_code unreachable;
  folder_ = fs::weakly_canonical(
      named.empty() ? config.folder / "mixtune-out/cache" : fs::absolute(named) / named_cache_folder, unreachable);
}

bool BuildCache::is_ready_for(const std::vector<fs::path> &moving) const {
  if (folder_.empty() || folder_.native().find('\n') != std::string::npos || !std::ranges::all_of(moving, is_plain) ||
      !fs::exists(caching_program()) || !is_open_to_writing(nearest_existing(folder_)))
    return false;
  std::error_code refused;
  if (fs::create_directories(folder_, refused)) {
    std::ofstream(folder_ / ".gitignore") << "*\n";
    std::ofstream(folder_ / "CACHEDIR.TAG")
        << "Signature: 8a477f597d28d172789f06886806bc55\n"
           "# mixtune keeps compiled objects here. They may be removed at any time.\n";
  }
  return !refused;
}

CachedBuild BuildCache::build(Command command, const fs::path &tree, bool merge) const {
  if (!is_ready_for({tree})) return {capture(command, merge)};
  const Scratch notes;
  const WritablePlaces open(WritablePlaces::Owner::mixtune, {folder_});
  if (!command.environment.contains("LD_PRELOAD"))
    command.environment["LD_PRELOAD"] = preloading_recorder(notes.path());
  command.environment["MIXTUNE_CACHE_SETTING"] = fmt::format(
      "{}\n{}\n{}\n{}", caching_program().native(), folder_.native(), tree.native(), (notes.path() / "saved").native());
  // The recorder sees only what a program starts.
  CachedBuild built{capture_behind(shell_command(R"(exec "$0" "$@")"), command, merge)};
  std::ifstream savings(notes.path() / "saved");
  for (double seconds = 0; savings >> seconds;) built.seconds_saved += seconds;
  return built;
}

Captured BuildCache::run(const Command &command, const fs::path &requests, const fs::path &tree) const {
  std::vector<fs::path> moving{requests};
  if (!tree.empty()) moving.push_back(tree);
  if (!is_ready_for(moving)) return capture(command);
  const WritablePlaces open(WritablePlaces::Owner::mixtune, {folder_});
  std::vector<std::string> prefix{caching_program(), "run", folder_};
  prefix.insert(prefix.end(), moving.begin(), moving.end());
  prefix.emplace_back("--");
  Captured captured = capture_behind(prefix, command, false);
  trim();
  return captured;
}

void BuildCache::trim(std::uintmax_t most_bytes) const {
  struct Kept {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path file;
  };
  std::vector<Kept> all;
  // Other commands add and remove files meanwhile.
  std::error_code gone;
  const fs::directory_iterator end;
  for (fs::directory_iterator key(folder_, gone); key != end; key.increment(gone)) {
    if (!is_hash(key->path().filename()) || key->is_symlink(gone)) continue;
    for (fs::directory_iterator run(key->path(), gone); run != end; run.increment(gone))
      if (const std::uintmax_t bytes = run->file_size(gone); !gone && is_hash(run->path().stem()))
        all.push_back({run->last_write_time(gone), bytes, run->path()});
  }
  std::ranges::sort(all, std::greater(), &Kept::used);
  std::uintmax_t total = 0;
  for (const Kept &kept : all) {
    if (total += kept.bytes; total <= most_bytes) continue;
    unlink(kept.file.c_str());
    rmdir(kept.file.parent_path().c_str());
  }
}

std::function<Captured(const Command &)> through_cache(const BuildCache &cache, const fs::path &tree) {
  if (tree.empty()) return {};
  return [cache, tree](const Command &command) { return cache.build(command, tree, false).run; };
}

} // namespace mixtune
