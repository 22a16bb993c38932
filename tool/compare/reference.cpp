#include "tool/compare/reference.h"

#include "passes/model/error.h"
#include "tool/compare/judge.h"
#include "tool/compare/non_finite.h"
#include "tool/compare/unchecked.h"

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
                                           std::span<const FalsifiedRun> probes) {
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
    if (!probes.empty() && probes[0].what == Falsified::lagging_clock) {
      const std::vector<ResultFile> usual = texts_of(source, judges[watch.check], probes[0].usual);
      const std::vector<ResultFile> lagging = texts_of(source, judges[watch.check], probes[0].falsified);
      for (std::size_t i = 0; i < usual.size() && i < lagging.size(); ++i)
        if (is_readable(usual[i]) && is_readable(lagging[i]) && !same_bytes(usual[i], lagging[i]))
          watch.timed.merge(find_timed_places(usual[i], lagging[i]));
    }
    for (const ResultFile &file : files) watch.original.push_back(count_non_finite(file, watch.timed));
    watches.push_back(std::move(watch));
  }
  return watches;
}

} // namespace

struct Reference::State {
  std::vector<Check> checks;
  std::vector<RunFiles> runs;
  std::vector<FalsifiedRun> probes;
  std::vector<Judge> judges;
  std::vector<NonFiniteWatch> watches;
};

Reference::Reference(std::span<const Check> checks, std::span<const RunFiles> runs, const CommandRunner &runner,
                     std::span<const FalsifiedRun> probes) {
  if (checks.empty()) throw Error(Status::usage, "there is no check", {}, "give --rel, or add a [[check]]");
  State state{.checks = {checks.begin(), checks.end()},
              .runs = {runs.begin(), runs.end()},
              .probes = {probes.begin(), probes.end()}};
  for (const Check &check : checks) state.judges.emplace_back(check, runs, probes, runner);
  state.watches = choose_watches(state.judges, runs[0], probes);
  state_ = std::make_shared<const State>(std::move(state));
}

std::vector<Comparison> Reference::compare(const RunFiles &run) const {
  std::vector<Comparison> comparisons;
  for (const Judge &judge : state_->judges) {
    comparisons.push_back(judge.compare(run));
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

std::vector<LeftOut> Reference::left_out() const {
  std::vector<LeftOut> all;
  for (int check = 0; check < std::ssize(state_->judges); ++check)
    for (const LeftOut &entry : state_->judges[check].findings().left_out) all.emplace_back(entry).check = check;
  return all;
}

std::set<std::string> Reference::unchecked() const { return unchecked_files(state_->checks, state_->runs[0]); }

std::string Reference::unseen_change(const RunFiles &run) const {
  return find_unseen_change(state_->checks, state_->runs, run, state_->probes);
}

bool Reference::reads_whole_text() const {
  return std::ranges::any_of(state_->judges, [](const Judge &judge) {
    return judge.source().is_whole_text() && judge.source().check.command.empty() && !judge.source().check.ensemble;
  });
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
