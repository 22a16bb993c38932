#include "tool/results/judge/unnamed_files.h"

#include "support/globs.h"
#include "tool/results/select/unchecked.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {

namespace {

/// Empty if no check has a tolerance for single numbers.
std::optional<int> lending_check(std::span<const Check> checks) {
  const auto fitness = [](const Check &check) {
    return std::tuple(!check.ensemble && (check.rel || check.abs), check.rel > 0.0, check.source.empty());
  };
  const auto best = std::ranges::max_element(checks, {}, fitness);
  return std::get<0>(fitness(*best)) ? std::optional<int>(best - checks.begin()) : std::nullopt;
}

Check implied_check(const Check &lender, const std::string &source) {
  return {.source = source,
          .ignore = lender.ignore,
          .rel = lender.rel,
          .abs = lender.abs,
          .norm = lender.norm,
          .quantities = lender.quantities,
          .exact_integers = lender.exact_integers,
          .decimal = lender.decimal,
          .thousands = lender.thousands,
          .place = lender.place,
          .implied = true};
}

/// Numbered files share a glob, unless it would also fit a file that is checked or waived.
std::vector<std::string> unnamed_sources(std::span<const Check> checks, std::span<const RunFiles> runs,
                                         std::span<const FalsifiedRun> falsified_runs) {
  std::set<std::string> files = unchecked_files(checks, runs[0]);
  std::erase_if(files, [&](const std::string &file) { return is_waived(checks, file); });
  // A name with a time stamp differs in the next run or under a false clock, and is then found by the glob of its
  // series.
  std::set<std::string> namesakes;
  for (const RunFiles &run : runs) namesakes.insert(run.written.begin(), run.written.end());
  for (const FalsifiedRun &pair : falsified_runs)
    namesakes.insert(pair.falsified.written.begin(), pair.falsified.written.end());
  std::vector<std::string> sources;
  while (!files.empty()) {
    std::string &source = sources.emplace_back(series_of(*files.begin(), namesakes));
    const auto fits = [&](const std::string &name) { return name == source || fits_glob(source, name); };
    if (std::ranges::any_of(runs[0].written, [&](const auto &name) { return fits(name) && !files.contains(name); }))
      source = *files.begin();
    std::erase_if(files, fits);
  }
  return sources;
}

/// Launchers and libraries write there as they please, so it counts only if it has real numbers that repeat.
std::optional<Judge> judge_of_standard_error(const Check &lender, std::span<const RunFiles> runs,
                                             std::span<const FalsifiedRun> falsified_runs) {
  try {
    const Judge judge(implied_check(lender, "stderr"), runs, falsified_runs, {});
    return judge.findings().reals > 0 ? std::optional(judge) : std::nullopt;
  } catch (const Error &) {
    return std::nullopt;
  }
}

} // namespace

UnnamedFiles find_unnamed_files(std::span<const Check> checks, std::span<const RunFiles> runs,
                                std::span<const FalsifiedRun> falsified_runs) {
  const std::optional<int> lender = lending_check(checks);
  UnnamedFiles files{.lender = lender.value_or(0)};
  for (const std::string &source : unnamed_sources(checks, runs, falsified_runs)) {
    const std::string remedy = how_to_check(checks[0], source);
    try {
      if (lender)
        files.judges.emplace_back(implied_check(checks[*lender], source), runs, falsified_runs, CommandRunner());
      else
        files.opaque.push_back({source, "no check has a tolerance for it", remedy});
    } catch (const Error &error) {
      if (error.status() != Status::original_failed) throw;
      files.opaque.push_back({source, fmt::format("mixtune cannot compare it ({}: {})", error.place(), error.what()),
                              error.hint().empty() ? remedy : remedy + ", and " + error.hint()});
    }
  }
  if (lender && !is_waived(checks, "stderr") && std::ranges::count(checks, "stderr", &Check::source) == 0)
    if (std::optional<Judge> judge = judge_of_standard_error(checks[*lender], runs, falsified_runs))
      files.judges.push_back(std::move(*judge));
  return files;
}

void add_borrower(Comparison &lender, Comparison borrower) {
  borrower.check = lender.check;
  if (!borrower.passed)
    borrower.reason += fmt::format(" (no check names this file, so it has the tolerance of check {})", lender.check);
  if (excess(borrower) > excess(lender)) std::swap(lender, borrower);
  lender.compared += borrower.compared;
  lender.failed += borrower.failed;
}

bool keeps_bytes(const std::string &source, const RunFiles &original, const RunFiles &run) {
  return std::ranges::equal(source_files({.source = source}, original), source_files({.source = source}, run),
                            [](const ResultFile &one, const ResultFile &other) {
                              return is_readable(one) && is_readable(other) && same_bytes(one, other);
                            });
}

bool changes_standard_error(std::span<const RunFiles> runs, std::span<const FalsifiedRun> falsified_runs,
                            const RunFiles &expected, const RunFiles &run) {
  try {
    Judge exact({.source = "stderr", .rel = 0, .decimal = '.', .implied = true}, runs, falsified_runs, {});
    exact.expect(expected);
    return exact.compare(expected).passed && !exact.compare(run).passed;
  } catch (const Error &) {
    return false;
  }
}

} // namespace mixtune
