#include "tool/build/compiler/added_flags.h"

#include "support/paths.h"

#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

/// Empty for a flag that is neither -D nor -U.
std::string macro_set_by(const std::string &flag) {
  return flag.starts_with("-D") || flag.starts_with("-U") ? flag.substr(2, flag.find('=') - 2) : "";
}

} // namespace

std::vector<std::string> join_macro_flags(const std::vector<std::string> &flags) {
  std::vector<std::string> joined;
  for (const std::string &flag : flags)
    if (!joined.empty() && (joined.back() == "-D" || joined.back() == "-U"))
      joined.back() += flag;
    else
      joined.push_back(flag);
  return joined;
}

std::vector<std::string> with_flags(const std::vector<std::string> &words, const std::vector<std::string> &flags) {
  std::vector<std::string> result = join_macro_flags(words);
  const std::vector<std::string> added = join_macro_flags(flags);
  std::erase_if(result, [&](const std::string &word) {
    return !macro_set_by(word).empty() && std::ranges::count(added, macro_set_by(word), macro_set_by) > 0;
  });
  result.insert(result.end(), added.begin(), added.end());
  return result;
}

// runtime/build_recorder.c reads the variable.
std::map<std::string, std::string> with_added_flags(std::map<std::string, std::string> environment,
                                                    const BuildConfig &build, const std::filesystem::path &folder) {
  if (build.added_flags.empty()) return environment;
  const char *others = std::getenv("LD_PRELOAD");
  environment.emplace("LD_PRELOAD", fmt::format("{}:{}", others == nullptr ? "" : others,
                                                preloadable("build-recorder", folder).string()));
  environment["MIXTUNE_ADDED_FLAGS"] =
      fmt::format("{}\n\n{}\n", fmt::join(build.added_to, "\n"), fmt::join(build.added_flags, "\n"));
  // The cache would answer before the compiler is started, and so before it gets the flags.
  environment["CCACHE_DISABLE"] = "1";
  return environment;
}

} // namespace mixtune
