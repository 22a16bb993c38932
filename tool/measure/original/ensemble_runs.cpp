#include "tool/measure/original/ensemble_runs.h"

#include "support/error.h"
#include "support/words.h"

#include <algorithm>
#include <ctime>
#include <fmt/format.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// It is well above the rate that the advised number of runs aims at, so that the advice is seldom refused in turn.
constexpr double most_false_fail_rate = 0.2;

void wait_for_next_second() {
  for (const std::time_t now = std::time(nullptr); std::time(nullptr) == now;) wait_seconds(0.01);
}

/// What a user needs to repeat the run.
std::string describe_seed(const Input &input, std::uint32_t seed) {
  const Input seeded = with_seed(input, seed);
  std::vector<std::string> words;
  for (const auto &[name, value] : seeded.env)
    if (value != input.env.at(name)) words.push_back(name + "=" + value);
  if (seeded.launcher != input.launcher) words.insert(words.end(), seeded.launcher.begin(), seeded.launcher.end());
  words.insert(words.end(), seeded.args.begin(), seeded.args.end());
  return quote_words(words);
}

bool never_varies(const Sample &sample) { return std::ranges::count(sample, sample[0]) == std::ssize(sample); }

/// As after a seed from a clock that counts minutes.
bool mostly_repeats(Sample sample) { return 2 * std::ranges::unique(sample).size() > sample.size(); }

} // namespace

EnsembleRuns::EnsembleRuns(const Config &config, const Input &input, fs::path original, const RunFiles &first,
                           const Limits &limits)
    : original_(std::move(original)), original_limits_(limits) {
  for (int check = 0; check < std::ssize(config.checks); ++check) {
    if (!config.checks[check].ensemble) continue;
    indices_.push_back(check);
    checks_.emplace_back(config.checks[check], first, input.runs);
  }
}

EnsembleRuns::Samples EnsembleRuns::sample(Runner &runner, const fs::path &program, const Limits &limits,
                                           const SeedSet &seeds) const {
  const Input &input = runner.input();
  const bool is_unseeded = seeds_itself(input);
  const std::vector<std::uint32_t> list = draw_seeds(seeds, input.runs);
  Samples samples{.by_check = std::vector<Sample>(checks_.size())};
  std::vector<std::vector<double>> previous;
  bool one_a_second = false;
  std::time_t previous_end = 0;
  for (std::size_t done = 0; done < list.size();) {
    const auto failed = [&](const std::string &cause) {
      const std::string which = is_unseeded ? "" : fmt::format(" ({})", describe_seed(input, list[done]));
      return Samples{.failure = fmt::format("in run {} of {}{}, {}", done + 1, list.size(), which, cause)};
    };
    if (one_a_second && std::time(nullptr) == previous_end) wait_for_next_second();
    const Run run = runner.run(program, limits, {}, list[done]);
    previous_end = std::time(nullptr);
    if (run.exit.ending != Ending::exited || run.exit.code != input.exit_status)
      return failed("it " + describe(run.exit));
    std::vector<std::vector<double>> values;
    try {
      for (const EnsembleCheck &check : checks_) values.push_back(check.read(run.files));
    } catch (const Error &unreadable) {
      if (unreadable.status() != Status::original_failed) throw;
      return failed(fmt::format("{}: {}", unreadable.place(), unreadable.what()));
    }
    // With srand(time(NULL)), the runs of one second are copies, which would pass for evidence.
    if (is_unseeded && !one_a_second && values == previous) {
      one_a_second = true;
      continue;
    }
    for (std::size_t check = 0; check < checks_.size(); ++check) samples.by_check[check].push_back(values[check]);
    samples.slowest = std::max(samples.slowest, run.exit.seconds);
    previous = std::move(values);
    ++done;
  }
  return samples;
}

const EnsembleRuns::Samples &EnsembleRuns::original_on(Runner &runner, const SeedSet &seeds) {
  if (sampled_ == seeds) return originals_;
  const Input &input = runner.input();
  Samples samples = sample(runner, original_, original_limits_, seeds);
  if (!samples.failure.empty())
    throw Error(Status::original_failed, "the original program fails " + samples.failure, input.place,
                "every run must end normally, and give the same count of finite numbers");
  if (std::ranges::all_of(samples.by_check, never_varies))
    throw Error(
        Status::original_failed,
        fmt::format("all {} runs of the original give the same numbers, so they count as one", input.runs), input.place,
        seeds_itself(input) ? "put {seed} or {perturb:NUMBER} where the program takes it, in 'args' or 'env'"
                            : "see that the program uses what varies; print more digits, or raise 'perturbation'");
  if (seeds_itself(input) && std::ranges::all_of(samples.by_check, mostly_repeats))
    throw Error(Status::original_failed,
                "most runs of the original give the same numbers as the one before, so they are not independent",
                input.place, "put {seed} where the program takes its seed, in 'args' or 'env'");
  sampled_ = seeds;
  return originals_ = std::move(samples);
}

EnsembleResult EnsembleRuns::compare(Runner &runner, const fs::path &program, Limits limits, const SeedSet &seeds) {
  const Samples &originals = original_on(runner, seeds);
  limits.seconds += 5 * originals.slowest;
  const Samples samples = sample(runner, program, limits, seeds);
  if (!samples.failure.empty()) return {.failure = samples.failure};
  EnsembleResult result;
  for (std::size_t check = 0; check < checks_.size(); ++check) {
    result.comparisons.push_back(checks_[check].compare(originals.by_check[check], samples.by_check[check]));
    result.comparisons.back().check = indices_[check];
  }
  return result;
}

std::vector<Advice> EnsembleRuns::weigh_noise(Runner &runner) {
  const Input &input = runner.input();
  const Samples &originals = original_on(runner, {});
  std::vector<Advice> warnings;
  for (std::size_t check = 0; check < checks_.size(); ++check) {
    const Outlook outlook = checks_[check].outlook(originals.by_check[check]);
    if (outlook.false_fail_rate <= most_false_fail_rate) continue;
    const std::string &place = checks_[check].check().place;
    const std::string shortage =
        fmt::format("{} runs are too few for the noise in {}: an unchanged program would {} fail, "
                    "and needs {}",
                    input.runs, outlook.noisiest, outlook.false_fail_rate > 0.5 ? "usually" : "often",
                    describe_runs(outlook.runs_needed));
    if (seeds_itself(input))
      throw Error(
          Status::original_failed, shortage, place,
          fmt::format("raise 'runs' at {}, allow more, or give the program its seed with {{seed}}", input.place));
    warnings.push_back({fmt::format("{}: if narrowing sends a run on another path, as it does in a chaotic program, {}",
                                    place, shortage)});
  }
  return warnings;
}

int fewest_runs(const Config &config) { return std::ranges::min(config.inputs, {}, &Input::runs).runs; }

} // namespace mixtune
