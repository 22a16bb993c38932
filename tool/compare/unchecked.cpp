#include "tool/compare/unchecked.h"

#include "tool/compare/globs.h"
#include "tool/compare/judge.h"
#include "tool/system/paths.h"
#include "tool/system/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {

namespace {

namespace fs = std::filesystem;

/// Text is read as a check would read it, so that a log's timings do not count. Other files go by their bytes.
bool results_differ(const std::string &source, std::span<const RunFiles> originals, const RunFiles &run,
                    std::span<const FalsifiedRun> probes) {
  const Check exact{.source = source, .rel = 0, .decimal = '.'};
  try {
    return !Judge(exact, originals, probes, {}).compare(run).passed;
  } catch (const Error &) {
    const auto file = [&](const RunFiles &each) { return ResultFile{source_path(exact, each), source}; };
    const auto is_as_first = [&](const RunFiles &each) {
      return is_readable(file(each)) && same_bytes(file(originals[0]), file(each));
    };
    return source != "stderr" && std::ranges::all_of(originals, is_as_first) && !is_as_first(run);
  }
}

} // namespace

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

std::string find_unseen_change(std::span<const Check> checks, std::span<const RunFiles> originals, const RunFiles &run,
                               std::span<const FalsifiedRun> probes) {
  if (!std::ranges::all_of(checks, [](const Check &check) { return check.source.empty(); })) return {};
  for (const std::string &file : unchecked_files(checks, originals[0]))
    if (results_differ(file, originals, run, probes)) return file;
  return results_differ("stderr", originals, run, probes) ? "stderr" : "";
}

Error blind_check(const Check &check, const std::string &unseen) {
  return {Status::original_failed,
          fmt::format("the new formats change {}, which no check reads, and none of the numbers that are compared, so "
                      "their error is unknown",
                      unseen),
          check.place,
          fmt::format("{}; if it does not matter, {}", how_to_check(check, unseen),
                      check.place.empty() ? "add --result stdout" : R"(write source = "stdout")")};
}

std::string list_files(const std::set<std::string> &files) {
  if (files.size() > 2) return fmt::format("{} and {} more files", *files.begin(), files.size() - 1);
  return files.size() == 1 ? *files.begin() : *files.begin() + " and " + *files.rbegin();
}

std::string not_checked(const std::set<std::string> &files) {
  return fmt::format("{} {} NOT CHECKED", list_files(files), files.size() == 1 ? "is" : "are");
}

std::string unchecked_warning(const Check &check, const std::set<std::string> &files) {
  return fmt::format("the program writes {}, which no check reads, so the error there is unknown; {}",
                     list_files(files), how_to_check(check, series_of(*files.begin(), files)));
}

std::string how_to_check(const Check &check, const std::string &source) {
  if (check.place.empty()) return fmt::format("to compare {}, add --result {}", source, quote_words({&source, 1}));
  return fmt::format(R"(to compare {0}, give a [[check]] source = "{0}")", source);
}

} // namespace mixtune
