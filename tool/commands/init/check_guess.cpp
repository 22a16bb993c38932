#include "tool/commands/init/check_guess.h"

#include "support/error.h"
#include "support/files.h"
#include "support/globs.h"
#include "support/text.h"
#include "support/words.h"
#include "tool/commands/init/line_pattern.h"
#include "tool/commands/init/tolerance_guess.h"
#include "tool/config/config_file.h"
#include "tool/results/select/unchecked.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

constexpr std::size_t max_sources = 8;

constexpr std::string_view formula = "# Each number must keep |new - old| <= abs + rel * |old|.\n";

/// Throws Error unless the original passes the checks, whatever its clocks say.
void try_out(const std::string &tables, const FirstRuns &runs) {
  const Config config = parse_config("[build]\nsources = [\"a.c\"]\n" + tables, "mixtune.toml");
  const Reference reference(config.checks, runs.usual, {}, runs.falsified_runs);
  for (const Comparison &comparison :
       reference.compare(runs.falsified_runs.empty() ? runs.usual[1] : runs.falsified_runs[0].falsified))
    if (!comparison.passed) throw Error(Status::original_failed, "the original itself varies: " + comparison.reason);
}

/// The search for them is costly, so it takes a word of a verdict, or no other result.
bool may_test_itself(const FirstRuns &runs, bool writes_results) {
  static const RE2 verdict(R"((?i)pass|valid|verif|succe|correct|\bok\b)", RE2::Latin1);
  if (RE2::PartialMatch(read_file(runs.usual[0].out), verdict)) return true;
  try {
    CheckSource source({.rel = 0}, runs.usual[0]);
    return !writes_results && source.check.source == "stdout" && summarise(source, runs).series.empty();
  } catch (const Error &) {
    return false;
  }
}

/// Gives each test the series that has its number, if only one does. Returns the tests that are left.
std::vector<const SelfTest *> match_tests(const std::vector<SelfTest> &tests, std::vector<Series> &all) {
  std::vector<const SelfTest *> left;
  for (const SelfTest &test : tests) {
    const auto has_value = [&](const Series &series) {
      return !series.name.empty() && std::abs(series.largest - test.value) <= 1e-2 * test.value;
    };
    if (test.runs_once && test.bound > 0 && std::ranges::count_if(all, has_value) == 1)
      std::ranges::find_if(all, has_value)->test = &test;
    else
      left.push_back(&test);
  }
  return left;
}

std::string remark_on(const SelfTest &test) {
  const std::string expression = printable(test.expression);
  const std::string start = fmt::format("# At {}, the program tests {}", printable(test.place), expression);
  if (test.bound == 0) return start + ". A candidate must reach the same verdict.\n";
  return fmt::format(
      "{0}, which is {1:.3g}, against {2:.6g}. A candidate must reach the same verdict.\n"
      "# The search finds more if it sees that number. With mixtune.h, put MIXTUNE_RECORD(\"tested\", {3});\n"
      "# before the test, and check source = \"recorded\" with at_most = {2:.6g}.\n",
      start, test.value, test.bound, expression);
}

/// For output in which nothing else can be compared. The exit status always counts.
std::string verdict_tables(const std::vector<SelfTest> &tests) {
  std::string tables;
  std::string commands;
  for (const SelfTest &test : tests) {
    tables += remark_on(test);
    const std::string command = fmt::format("{}grep -qF -e {} {{candidate}}", test.words_mean_failure ? "! " : "",
                                            quote_words(std::vector{test.words}));
    if (!test.words.empty() && commands.find(command) == std::string::npos)
      commands += (commands.empty() ? "" : " && ") + command;
  }
  return tables + "[[check]]\ncommand = " +
         (commands.empty() ? "\"test -f {candidate}\"   # the verdict is the exit status, which always counts"
                           : toml_string(commands)) +
         "\n";
}

std::string tables_for(const Check &given, const FirstRuns &runs, const std::vector<SelfTest> &tests) {
  CheckSource source(given, runs.usual[0]);
  ResultSummary summary = summarise(source, runs);
  std::string remarks;
  if (source.check.source == "stdout")
    for (const SelfTest *test : match_tests(tests, summary.series)) remarks += remark_on(*test);
  std::string tables = guess_tolerances(given, source, summary, runs.usual[0]);
  try {
    try_out(tables, runs);
  } catch (const Error &) {
    tables = guess_tolerances(given, source, {.integers = summary.integers}, runs.usual[0]);
    try_out(tables, runs);
  }
  return remarks + tables;
}

/// The longest time that the program prints, if it is in seconds and covers much of the run. If another one can be
/// that of a different phase, either may be the set-up, so both are only offered.
std::string time_table(const FirstRuns &runs) {
  CheckSource source({.source = "stdout", .rel = 0}, runs.usual[0]);
  std::vector<Sighting> timers = summarise(source, runs).timers;
  std::erase_if(timers, [&](const Sighting &timer) {
    return timer.value > runs.seconds || timer.value < 0.1 * runs.busy_seconds;
  });
  if (timers.empty() || recorded_seconds(runs.usual[0])) return {};
  std::ranges::stable_sort(timers, std::greater(), &Sighting::value);
  const Sighting &longest = timers.front();
  const std::string pattern = pattern_for(source, runs.usual[0], longest, 1, runs.falsified_runs);
  if (pattern.empty()) return {};
  const bool has_phases = timers.size() > 1 && longest.value + timers[1].value < 1.1 * runs.busy_seconds &&
                          longest.value < 0.85 * runs.busy_seconds;
  const std::string_view off = has_phases || longest.value < 0.5 * runs.busy_seconds ? "# " : "";
  std::string table =
      fmt::format("\n# The program's own timer, to use in place of the whole run. It read {} in a run of {:.3g} s.\n"
                  "{}[time]\n{}pattern = {}\n",
                  longest.text, runs.seconds, off, off, toml_expression(pattern));
  if (const std::string other = has_phases ? pattern_for(source, runs.usual[0], timers[1], 1, runs.falsified_runs) : "";
      !other.empty())
    table += fmt::format("# Or this one, which read {}. Choose the phase that takes the time in real runs.\n"
                         "# pattern = {}\n",
                         timers[1].text, toml_expression(other));
  return table;
}

/// The files that the original writes. One whose name changes from run to run is a log, as a rule.
std::vector<std::string> written_sources(const Check &given, const FirstRuns &runs) {
  const std::set<std::string> files = unchecked_files({&given, 1}, runs.usual[0]);
  const std::set<std::string> later =
      unchecked_files({&given, 1}, runs.falsified_runs.empty() ? runs.usual[1] : runs.falsified_runs[0].falsified);
  std::vector<std::string> sources;
  for (const std::string &file : files)
    if (later.contains(file) && !is_waived({&given, 1}, file) && sources.size() < max_sources &&
        std::ranges::none_of(sources, [&](const std::string &glob) { return fits_glob(glob, file); }))
      sources.push_back(series_of(file, files));
  return sources;
}

} // namespace

std::string plain_checks(const std::vector<Check> &given) {
  std::string tables(formula);
  for (const Check &check : given) tables += (&check == given.data() ? "" : "\n") + plain_table(check);
  if (given[0].source.empty())
    tables += "# source = \"result.dat\"            # a file that it writes, in place of standard output\n";
  return tables + "# pattern = 'Energy\\s*=\\s*(\\S+)'   # only these numbers\n";
}

std::string guess_checks(FirstRuns &runs, const std::vector<Check> &given) {
  std::vector<Check> wanted = given;
  if (given[0].source.empty())
    for (const std::string &source : written_sources(given[0], runs)) wanted.emplace_back(given[0]).source = source;

  const bool looks = given[0].source.empty() && may_test_itself(runs, wanted.size() > given.size());
  const std::vector<SelfTest> tests = looks ? runs.look_for_self_tests() : std::vector<SelfTest>();

  std::string tables;
  std::string passed_over;
  std::exception_ptr first_error;
  for (const Check &check : wanted) {
    try {
      const std::string more = tables_for(check, runs, tests);
      tables += (tables.empty() ? "" : "\n") + more;
    } catch (const Error &error) {
      if (!given[0].source.empty()) throw;
      if (check.source.empty() && !tests.empty()) tables += verdict_tables(tests);
      if (!first_error) first_error = std::current_exception();
      passed_over +=
          fmt::format("\n# {} is not checked{}: {}\n", check.source.empty() ? "stdout" : printable(check.source),
                      check.source.empty() && !tests.empty() ? " beyond its verdict" : "", printable(error.what()));
    }
  }
  if (tables.empty()) std::rethrow_exception(first_error);
  const bool reads_stdout = given[0].source.empty() && !passed_over.starts_with("\n# stdout");
  return std::string(formula) + tables + passed_over + (reads_stdout ? time_table(runs) : "");
}

} // namespace mixtune
