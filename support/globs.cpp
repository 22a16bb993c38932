#include "support/globs.h"

#include <algorithm>
#include <cstring>
#include <fnmatch.h>
#include <glob.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

std::string escape_for_glob(std::string text) {
  RE2::GlobalReplace(&text, RE2(R"([\\*?[])", RE2::Latin1), R"(\\\0)");
  return text;
}

} // namespace

bool is_glob(std::string_view source) { return source.find_first_of("*?[") != std::string_view::npos; }

bool fits_glob(const std::string &glob, const std::filesystem::path &name) {
  return fnmatch(std::filesystem::path(glob).lexically_normal().c_str(), name.lexically_normal().c_str(),
                 FNM_PATHNAME | FNM_PERIOD) == 0;
}

std::vector<std::string> files_fitting(const std::string &glob, const std::filesystem::path &folder) {
  const std::string prefix = folder / "";
  glob_t found{};
  ::glob((escape_for_glob(prefix) + glob).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < found.gl_pathc; ++i)
    if (std::filesystem::is_regular_file(found.gl_pathv[i])) names.emplace_back(found.gl_pathv[i] + prefix.size());
  globfree(&found);
  std::ranges::sort(names, [](const auto &a, const auto &b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return names;
}

std::string series_of(const std::string &name, const std::set<std::string> &names) {
  // The digit of ".h5" is part of the format's name.
  const bool typed = RE2::PartialMatch(name, R"(\.[A-Za-z][A-Za-z]*\d?$)");
  const std::size_t stem = typed ? name.rfind('.') : name.size();
  std::string glob = escape_for_glob(name.substr(0, stem));
  RE2::GlobalReplace(&glob, RE2(R"(\d(?:[-_.:T]?\d)*)", RE2::Latin1), "[0-9]*");
  glob += escape_for_glob(name.substr(stem));
  return std::ranges::count_if(names, [&](const std::string &each) { return fits_glob(glob, each); }) > 1 ? glob : name;
}

} // namespace mixtune
