// The folder in which the results of compilers and of the analyzer last from one command to the next. Only those two
// are ever reused, so the user's own build always runs, and decides what is compiled. tool/build/cache decides what
// still holds.
#pragma once

#include "support/process/process.h"
#include "tool/config/config.h"

#include <cstdint>
#include <functional>

namespace mixtune {

/// The cache's name in a folder that MIXTUNE_CACHE names.
constexpr std::string_view named_cache_folder = "mixtune-cache";

struct CachedBuild {
  Captured run;
  double seconds_saved = 0; ///< What the compilations that were reused had taken.
};

class BuildCache {
public:
  /// One that keeps nothing.
  BuildCache() = default;
  explicit BuildCache(const Config &config);

  /// As capture(), for a command that compiles in `tree`, which is a scratch folder that stands for "/".
  [[nodiscard]] CachedBuild build(Command command, const std::filesystem::path &tree, bool merge = true) const;

  /// As capture(), for a program that is given files in the scratch folder `requests`, and may read a `tree`. What it
  /// prints may name both, and must not depend on their paths in any other way.
  [[nodiscard]] Captured run(const Command &command, const std::filesystem::path &requests,
                             const std::filesystem::path &tree) const;

  /// Drops what was used longest ago, until the rest fits.
  void trim(std::uintmax_t most_bytes = std::uintmax_t{1} << 30U) const;

private:
  [[nodiscard]] bool is_ready_for(const std::vector<std::filesystem::path> &moving) const;

  std::filesystem::path folder_;
};

/// For included_files(). It is empty if there is no `tree`.
std::function<Captured(const Command &)> through_cache(const BuildCache &cache, const std::filesystem::path &tree);

} // namespace mixtune
