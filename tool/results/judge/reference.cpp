#include "tool/results/judge/reference.h"

#include "support/error.h"
#include "tool/results/judge/non_finite.h"
#include "tool/results/judge/unnamed_files.h"
#include "tool/results/select/digits.h"
#include "tool/results/select/left_out.h"
#include "tool/results/select/unchecked.h"

#include <algorithm>

namespace mixtune {

/// A text that is searched for new NaNs and infinities, and the check that fails if it has one.
struct NonFiniteWatch {
  std::string source;
  std::size_t check = 0;
  std::vector<NonFinite> original; ///< For each of its files.
  std::set<std::string> timed;
};

namespace {

/// The texts of a source: those that its check reads, or else standard output or error.
std::vector<ResultFile> texts_of(const std::string &source, const Judge &judge, const RunFiles &run) {
  return judge.source().check.source == source ? judge.source().text_files(run) : source_files({.source = source}, run);
}

std::vector<NonFiniteWatch> choose_watches(std::span<const Judge> judges, const RunFiles &original,
                                           std::span<const FalsifiedRun> falsified_runs) {
  std::vector<std::string> sources{"stdout", "stderr"};
  for (const Judge &judge : judges)
    if (const Check &check = judge.source().check;
        check.command.empty() && std::ranges::count(sources, check.source) == 0)
      sources.push_back(check.source);

  std::vector<NonFiniteWatch> watches;
  for (const std::string &source : sources) {
    const auto reader =
        std::ranges::find(judges, source, [](const Judge &judge) { return judge.source().check.source; });
    NonFiniteWatch watch{source, reader != judges.end() ? static_cast<std::size_t>(reader - judges.begin()) : 0};
    const std::vector<ResultFile> files = texts_of(source, judges[watch.check], original);
    if (!std::ranges::all_of(files, is_readable)) continue;
    if (!falsified_runs.empty() && falsified_runs[0].what == Falsified::lagging_clock) {
      const std::vector<ResultFile> usual = texts_of(source, judges[watch.check], falsified_runs[0].usual);
      const std::vector<ResultFile> lagging = texts_of(source, judges[watch.check], falsified_runs[0].falsified);
      for (std::size_t i = 0; i < usual.size() && i < lagging.size(); ++i)
        if (is_readable(usual[i]) && is_readable(lagging[i]) && !same_bytes(usual[i], lagging[i]))
          watch.timed.merge(find_timed_places(usual[i], lagging[i]));
    }
    for (const ResultFile &file : files) watch.original.push_back(count_non_finite(file, watch.timed));
    watches.push_back(std::move(watch));
  }
  return watches;
}

/// Runs `step` for one judge. Where that refuses a file which no check names, the user may also waive the file.
template <class Step> auto offering_waiver(const Judge &judge, Step step) {
  try {
    return step();
  } catch (const Error &error) {
    const Check &check = judge.source().check;
    if (!check.implied) throw;
    throw Error(error.status(), error.what(), error.place(), error.hint() + "; " + how_to_waive(check, check.source));
  }
}

bool reads_printed(const Judge &judge) { return judge.reads_numbers() && judge.source().is_text(); }

} // namespace

struct Reference::State {
  std::vector<Check> checks;
  std::vector<RunFiles> runs;
  std::vector<FalsifiedRun> falsified_runs;
  RunFiles expected;                ///< The original's run of the kind that is to be judged.
  std::vector<Judge> judges;        ///< One for each check, and then those of the files that no check names.
  int lender = 0;                   ///< The check whose tolerance those files have.
  std::vector<UnseenChange> opaque; ///< The files that can have no judge.
  std::vector<NonFiniteWatch> watches;
  bool runs_commands = true;
};

Reference::Reference(State state) : state_(std::make_shared<const State>(std::move(state))) {}

Reference::Reference(std::span<const Check> checks, std::span<const RunFiles> runs, const CommandRunner &runner,
                     std::span<const FalsifiedRun> falsified_runs) {
  if (checks.empty()) throw Error(Status::usage, "there is no check", {}, "give --rel, or add a [[check]]");
  State state{.checks = {checks.begin(), checks.end()},
              .runs = {runs.begin(), runs.end()},
              .falsified_runs = {falsified_runs.begin(), falsified_runs.end()},
              .expected = runs[0]};
  for (const Check &check : checks) state.judges.emplace_back(check, runs, falsified_runs, runner);
  state.watches = choose_watches(state.judges, runs[0], falsified_runs);
  UnnamedFiles unnamed = find_unnamed_files(checks, runs, falsified_runs);
  std::ranges::move(unnamed.judges, std::back_inserter(state.judges));
  state.lender = unnamed.lender;
  state.opaque = std::move(unnamed.opaque);
  state_ = std::make_shared<const State>(std::move(state));
}

std::vector<Comparison> Reference::compare(const RunFiles &run) const {
  std::vector<Comparison> comparisons;
  for (const Judge &judge : state_->judges) {
    const Check &check = judge.source().check;
    if (check.implied) {
      add_borrower(comparisons[state_->lender], judge.compare(run));
      continue;
    }
    comparisons.push_back(check.command.empty() || state_->runs_commands ? judge.compare(run) : Comparison());
    comparisons.back().check = static_cast<int>(comparisons.size()) - 1;
  }
  for (const NonFiniteWatch &watch : state_->watches) {
    const std::vector<ResultFile> files = texts_of(watch.source, state_->judges[watch.check], run);
    for (std::size_t i = 0; i < files.size() && comparisons[watch.check].passed; ++i) {
      if (!is_readable(files[i])) continue;
      if (NonFinite found = count_non_finite(files[i], watch.timed, watch.original[i]); !found.first_excess.empty())
        reject(comparisons[watch.check], std::move(found.first_excess));
    }
  }
  return comparisons;
}

std::vector<Comparison> Reference::run_commands(const RunFiles &run) const {
  std::vector<Comparison> comparisons;
  for (int check = 0; check < std::ssize(state_->checks); ++check)
    if (!state_->checks[check].command.empty())
      comparisons.emplace_back(state_->judges[check].compare(run)).check = check;
  return comparisons;
}

bool Reference::has_commands() const {
  return std::ranges::any_of(state_->checks, [](const Check &check) { return !check.command.empty(); });
}

std::vector<LeftOut> Reference::left_out() const {
  std::vector<LeftOut> all;
  for (int j = 0; j < std::ssize(state_->judges); ++j)
    for (const LeftOut &entry : state_->judges[j].findings().left_out)
      all.emplace_back(entry).check = j < std::ssize(state_->checks) ? j : state_->lender;
  return all;
}

std::vector<std::filesystem::path> Reference::unnamed_files(const RunFiles &run) const {
  std::vector<std::filesystem::path> files;
  const auto add = [&](const std::string &source) {
    for (const ResultFile &file : source_files({.source = source}, run)) files.push_back(file.path);
  };
  for (const Judge &judge : state_->judges)
    if (judge.source().check.implied) add(judge.source().check.source);
  for (const UnseenChange &file : state_->opaque) add(file.source);
  return files;
}

std::set<std::string> Reference::unchecked() const {
  std::set<std::string> files = unchecked_files(state_->checks, state_->runs[0]);
  std::erase_if(files, [&](const std::string &file) { return !is_waived(state_->checks, file); });
  return files;
}

UnseenChange Reference::unseen_change(const RunFiles &run, bool nothing_moved) const {
  for (const UnseenChange &file : state_->opaque)
    if (!keeps_bytes(file.source, state_->expected, run)) return file;
  const std::vector<Check> &checks = state_->checks;
  if (!nothing_moved || is_waived(checks, "stderr") || std::ranges::count(checks, "stderr", &Check::source) > 0 ||
      !changes_standard_error(state_->runs, state_->falsified_runs, state_->expected, run))
    return {};
  return {"stderr", "they change none of the numbers that are compared", how_to_check(checks[0], "stderr")};
}

bool Reference::passes_zero(int check) const {
  // Where no real number is compared, all rests on the program's own test, which an error of zero passes.
  const bool by_verdict = std::ranges::all_of(
      state_->judges, [](const Judge &judge) { return judge.findings().reals == 0 && !judge.source().check.ensemble; });
  return by_verdict || state_->checks[check].at_most || state_->judges[check].findings().zero_passes ||
         (check == state_->lender && std::ranges::any_of(state_->judges, [](const Judge &judge) {
            return judge.source().check.implied && judge.findings().zero_passes;
          }));
}

bool Reference::reads_printed_numbers() const { return std::ranges::any_of(state_->judges, reads_printed); }

FullDigits Reference::weigh_full_digits(const RunFiles &full) const {
  FullDigits worth = FullDigits::needless;
  for (const Judge &judge : state_->judges)
    if (reads_printed(judge))
      worth = std::max(worth, mixtune::weigh_full_digits(judge.source(), judge.findings(), state_->runs[0], full));
  return worth;
}

void Reference::require_digits(const RunFiles &fullest, const ShortNumbers &known) const {
  for (const Judge &judge : state_->judges)
    if (reads_printed(judge))
      offering_waiver(
          judge, [&] { mixtune::require_digits(judge.source(), judge.findings(), state_->runs[0], fullest, known); });
}

Reference Reference::with_full_digits(const RunFiles &full) const {
  State state = *state_;
  state.expected = full;
  state.runs_commands = false;
  for (Judge &judge : state.judges) {
    if (reads_printed(judge) && !judge.source().has_same_bytes(state.runs[0], full)) judge.expect(full);
    if (judge.source().check.at_most) judge.require_pass(full);
  }
  return Reference(std::move(state));
}

bool Reference::leaves_numbers_out() const {
  return std::ranges::any_of(state_->judges, [](const Judge &judge) { return !judge.findings().skipped.empty(); });
}

std::optional<Reference> Reference::with_scripted_clock(const std::optional<ScriptedRuns> &scripted) const {
  State state = *state_;
  state.runs_commands = false;
  state.watches.clear();
  bool any = false;
  for (Judge &judge : state.judges) {
    NumberSet repeatable;
    if (!judge.findings().skipped.empty())
      repeatable = offering_waiver(
          judge, [&] { return find_repeatable(judge.source(), judge.findings(), state.runs, scripted); });
    any |= !repeatable.empty();
    if (!repeatable.empty()) judge.expect(scripted->first);
    judge.compare_only(std::move(repeatable));
  }
  return any ? std::optional(Reference(std::move(state))) : std::nullopt;
}

std::vector<Comparison> Reference::compare_original() const { return compare(state_->expected); }

bool Reference::reads_whole_text() const {
  return std::ranges::any_of(
      state_->judges, [](const Judge &judge) { return judge.source().is_whole_text() && judge.reads_numbers(); });
}

Advice untraced_clocks(const std::string &cause) {
  return {"mixtune could not trace which numbers are times or speeds, because " + cause +
              ". Only those that varied between runs are left out; leave out any other with 'ignore'",
          {},
          "untraced clocks"};
}

std::vector<Advice> Reference::warnings() const {
  std::vector<Advice> all;
  for (const Judge &judge : state_->judges)
    all.insert(all.end(), judge.findings().warnings.begin(), judge.findings().warnings.end());
  return all;
}

} // namespace mixtune
