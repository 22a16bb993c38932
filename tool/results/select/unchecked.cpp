#include "tool/results/select/unchecked.h"

#include "support/globs.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/results/read/source.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {

namespace fs = std::filesystem;

std::set<std::string> unchecked_files(std::span<const Check> checks, const RunFiles &run) {
  std::set<std::string> files;
  for (const std::string &name : run.written) {
    const fs::path path = (run.folder / name).lexically_normal();
    // The source of a check by command may be a folder.
    const auto reads = [&](const Check &check) {
      return is_under(path, (source_path(check, run) / "").lexically_normal().parent_path()) ||
             (is_glob(check.source) && fits_glob(check.source, name));
    };
    if (fs::is_regular_file(path) && !fs::is_empty(path) && !is_from_header(name) &&
        std::ranges::none_of(checks, reads))
      files.insert(name);
  }
  return files;
}

bool is_unmoved(const Comparison &comparison) {
  return comparison.passed && comparison.compared > 0 && !comparison.worst;
}

bool is_waived(std::span<const Check> checks, const std::string &file) {
  const auto fits = [&](const std::string &glob) {
    return fits_glob(glob, file) || fits_glob(glob, fs::path(file).filename()) ||
           is_under(file, (fs::path(glob) / "").lexically_normal().parent_path());
  };
  return std::ranges::all_of(checks, [](const Check &check) { return check.source == "stdout"; }) ||
         std::ranges::any_of(checks, [&](const Check &check) { return std::ranges::any_of(check.ignore_files, fits); });
}

Error blind_check(const Check &check, const UnseenChange &unseen) {
  return {Status::original_failed,
          fmt::format("the new formats may change {}, and {}, so their error there is unknown", unseen.source,
                      unseen.obstacle),
          check.place, fmt::format("{}; {}", unseen.remedy, how_to_waive(check, unseen.source))};
}

std::string how_to_waive(const Check &check, const std::string &source) {
  if (check.place.empty())
    return fmt::format("if {} does not matter, add --ignore-file {}", source, quote_words({&source, 1}));
  return fmt::format(R"(if {0} does not matter, give the [[check]] ignore_files = ["{0}"])", source);
}

std::string list_files(const std::set<std::string> &files) {
  if (files.size() > 2) return fmt::format("{} and {} more files", *files.begin(), files.size() - 1);
  return files.size() == 1 ? *files.begin() : *files.begin() + " and " + *files.rbegin();
}

std::string not_checked(const std::set<std::string> &files) {
  return fmt::format("{} {} NOT CHECKED", list_files(files), files.size() == 1 ? "is" : "are");
}

std::string how_to_check(const Check &check, const std::string &source) {
  if (check.place.empty()) return fmt::format("to compare {}, add --result {}", source, quote_words({&source, 1}));
  return fmt::format(R"(to compare {0}, give a [[check]] source = "{0}")", source);
}

} // namespace mixtune
