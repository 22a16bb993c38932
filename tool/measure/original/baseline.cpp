#include "tool/measure/original/baseline.h"

#include "support/error.h"
#include "support/machine.h"
#include "support/process/refused_writes.h"
#include "support/words.h"
#include "tool/measure/original/check_command.h"
#include "tool/measure/original/falsified_runs.h"
#include "tool/results/select/unchecked.h"
#include "tool/run/input_identity.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t mebibyte = 1U << 20U;

Limits original_limits(const Config &config, const Input &input) {
  const double by_default = input.production ? 3600 : std::max(10.0, config.search.budget.value_or(300));
  const auto memory = machine_memory();
  return {.seconds = input.timeout.value_or(by_default), .memory = memory / 10 * 9, .output = 4096 * mebibyte};
}

std::string hint_for(const Exit &exit) {
  switch (exit.ending) {
  case Ending::exited:
    return "check its arguments (--args, or 'args' under [[input]]); list files that it opens in 'files'; if that "
           "status is normal, set 'exit_status'";
  case Ending::signalled: return "check its arguments, and list the files that it opens in 'files' under [[input]]";
  case Ending::not_started: return "check 'launcher' and 'program'";
  case Ending::time_limit:
    return "tune on an input that takes seconds; if it does need this long, raise 'timeout' under [[input]]";
  case Ending::task_limit:
  case Ending::memory_limit: return "tune on a smaller input";
  case Ending::output_limit: return "a run may write 4 GiB to a file; tune on a smaller input";
  case Ending::refused_write: return how_to_allow(exit.writes.refused);
  }
  return {};
}

/// With every digit, a number may take several times its usual room.
Limits with_room_for_digits(Limits limits) {
  limits.output *= 4;
  return limits;
}

/// Lets these comparisons stand for their checks, where the judgement's own have passed.
void add_comparisons(std::span<const Comparison> more, Judgement &judgement) {
  if (judgement.comparisons.empty()) return;
  for (const Comparison &comparison : more)
    if (Comparison &own = judgement.comparisons[comparison.check]; own.passed) own = comparison;
  const auto failed = std::ranges::find(judgement.comparisons, false, &Comparison::passed);
  if (failed != judgement.comparisons.end()) judgement.failure = failed->reason;
}

} // namespace

Baseline::Baseline(const Config &config, Runner runner, fs::path original, int runs, OwnBuild own_build,
                   const std::vector<MarkedProgram> &marked)
    : runner_(std::move(runner)), original_(std::move(original)), standard_(original_),
      own_build_(std::move(own_build)), limits_(original_limits(config, input())) {
  run_first();
  run_again(config, runs, marked);
}

Baseline::Baseline(const Config &config, Runner runner, const Baseline &like, const Limits &limits, OwnBuild own_build,
                   const std::vector<MarkedProgram> *marked)
    : runner_(std::move(runner)), original_(like.standard_), standard_(original_), own_build_(std::move(own_build)),
      limits_(limits) {
  if (marked != nullptr) {
    run_first();
    run_again(config, 2, *marked);
    return;
  }
  Viewpoint viewpoint{like.hidden_.digits ? like.hidden_.digits->digits : "", like.reference().leaves_numbers_out(),
                      like.reference()};
  run_first(viewpoint.environment(runner_, built_for_input(original_).program));
  tighten_limits();
  viewpoint.reference = reference_.emplace(config.checks, std::span(&runs_[0].files, 1), command_runner(config));
  own_comparisons_ = reference_->compare_original();
  hidden_.digits = std::move(viewpoint);
}

void Baseline::run_first(const Variables &environment) {
  if (const Built built = built_for_input(original_); !built.succeeded())
    throw Error(Status::original_failed, "the program does not build for this input:" + excerpt(built.log),
                input().place);
  InputWatcher watcher(runner_);
  run_original(environment);
  identity_ = watcher.identity();
  opened_ = watcher.opened();
}

void Baseline::run_again(const Config &config, int runs, const std::vector<MarkedProgram> &marked) {
  // A third run finds more of the numbers that vary, and is made where it is cheap.
  while (std::ssize(runs_) < (runs == 0 ? (seconds() < 1 ? 3 : 2) : runs)) run_original();

  std::vector<RunFiles> files;
  files.reserve(runs_.size());
  for (const Run &run : runs_) files.push_back(run.files);
  if (input().runs > 0) ensemble_.emplace(config, input(), built_for_input(original_).program, files[0], limits_);
  tighten_limits();
  trace(marked);
  reference_.emplace(config.checks, files, command_runner(config), falsified_runs_);
  look_for_hidden_results();
}

void Baseline::tighten_limits() {
  std::uint64_t memory = 0;
  double slowest = 0;
  for (const Run &run : runs_) {
    memory = std::max(memory, run.exit.peak_memory);
    slowest = std::max(slowest, run.exit.seconds);
  }
  // MPI sizes its shared memory as files, so it needs a higher floor.
  const std::uint64_t output_floor = (input().launcher.empty() ? 64 : 1024) * mebibyte;
  limits_.seconds = 2 + (5 * slowest);
  // The peak is that of one process, and with a limit on tasks they all count.
  if (limits_.tasks == 0) limits_.memory = std::min(limits_.memory, (512 * mebibyte) + (3 * memory));
  const std::uint64_t output = output_floor + (4 * largest_output_);
  // A stretched input comes with a limit that suits the free disk.
  limits_.output = limits_.tasks == 0 ? output : std::min(limits_.output, output);
}

bool Baseline::agrees_with_itself() {
  const fs::path program = built_for_input(standard_).program;
  return judge_with(runner_, program, 1,
                    {{"LD_PRELOAD", runner_.preloading("upward-rounding")},
                     {"MIXTUNE_ROUNDED_PROGRAM", program},
                     {"MALLOC_PERTURB_", "65"}})
      .passed();
}

void Baseline::look_for_hidden_results() {
  const fs::path program = built_for_input(original_).program;
  hidden_ = find_hidden_results(runner_, program, *reference_, runs_[0].files, [&](const Variables &environment) {
    const Run run = runner_.run(program, with_room_for_digits(limits_), environment);
    return ended_alike(run.exit) ? std::optional(runner_.keep(run).files) : std::nullopt;
  });
  own_comparisons_ = (hidden_.digits ? hidden_.digits->reference : *reference_).compare_original();
}

void Baseline::trace(const std::vector<MarkedProgram> &marked) {
  Falsifier falsifier(runner_, built_for_input(original_).program, runs_[0].files, limits_, input().exit_status);
  falsifier.falsify_clocks();
  for (const MarkedProgram &each : marked)
    if (const Built built = built_for_input(each.program); built.succeeded())
      falsifier.run_marked({each.what, built.program, built_for_input(each.unmarked).program});
  falsified_runs_ = falsifier.falsified_runs();
  warnings_ = falsifier.warnings();
}

std::vector<Advice> Baseline::warnings() const {
  std::vector<Advice> all = reference_->warnings();
  // Where checks pick their numbers, nothing rests on the tracing.
  if (reference_->reads_whole_text()) all.insert(all.end(), warnings_.begin(), warnings_.end());
  return all;
}

Built Baseline::built_for_input(const fs::path &program) const {
  return own_build_ ? own_build_(program) : Built{program};
}

void Baseline::run_original(const Variables &environment) {
  const Run run = runner_.run(built_for_input(original_).program, limits_, environment);
  if (!ended_alike(run.exit)) {
    throw Error(Status::original_failed,
                fmt::format("the original program {}{} (input: {}){}", describe(run.exit),
                            runs_.empty() ? "" : ", though it had worked before",
                            describe(with_seed(input(), single_run_seed)), excerpt(last_words(run.files), 5)),
                input().place, hint_for(run.exit));
  }
  largest_output_ = std::max(
      {largest_output_, fs::file_size(run.files.out), fs::file_size(run.files.err), runner_.folder().largest_result()});
  runs_.push_back(runner_.keep(run));
}

Run Baseline::run(const fs::path &program, double slack, const std::map<std::string, std::string> &environment) {
  Limits limits = limits_;
  limits.seconds *= slack;
  return runner_.run(built_for_input(program).program, limits, environment);
}

std::optional<RunFiles> Baseline::run_for_digits(const fs::path &program, double slack, Variables environment) {
  Limits limits = with_room_for_digits(limits_);
  limits.seconds *= slack;
  const Run run = runner_.run(program, limits, with_full_digits(runner_, program, "files", std::move(environment)));
  return ended_alike(run.exit) ? std::optional(runner_.keep(run).files) : std::nullopt;
}

Judgement Baseline::start_from(const fs::path &program) {
  Judgement judgement = judge_once(program);
  if (!judgement.passed()) return judgement;
  for (Run &each : runs_) each = runner_.keep(run(program));
  original_ = program;
  own_comparisons_ = judgement.comparisons;
  return judgement;
}

void Baseline::try_starting_cuda_early() {
  runner_.start_cuda_early(true);
  std::vector<Run> again = runs_;
  for (Run &run : again) {
    const Judgement judgement = judge_run(*reference_, runner_, this->run(original_));
    if (!judgement.passed() || !judgement.run.after_cuda_start) {
      runner_.start_cuda_early(false);
      return;
    }
    run = runner_.keep(judgement.run);
  }
  runs_ = std::move(again);
}

bool Baseline::ended_alike(const Exit &exit) const {
  return exit.ending == Ending::exited && exit.code == input().exit_status;
}

Judgement Baseline::judge(const fs::path &program, const SeedSet &seeds) {
  const Built built = built_for_input(program);
  if (!built.succeeded()) return {.failure = "it does not build for this input:" + excerpt(built.log, 1)};
  // The single run comes last, so that its files are the ones that remain.
  const EnsembleResult statistics =
      ensemble_ ? ensemble_->compare(runner_, built.program, limits_, seeds) : EnsembleResult();
  if (!statistics.failure.empty()) return {.failure = statistics.failure};
  Judgement judgement = judge_once(program);
  add_comparisons(statistics.comparisons, judgement);
  return judgement;
}

Judgement Baseline::scrutinize(const fs::path &program, const SeedSet &seeds) {
  Judgement judgement = judge(program, seeds);
  if (!judgement.passed()) return judgement;
  judgement.unseen = (hidden_.digits ? hidden_.digits->reference : *reference_)
                         .unseen_change(judgement.run.files, std::ranges::all_of(judgement.comparisons, is_unmoved));
  if (!hidden_.clock) return judgement;
  const fs::path built = built_for_input(program).program;
  const Judgement scripted =
      judge_run(hidden_.clock->reference, runner_,
                runner_.run(built, with_room_for_digits(limits_), hidden_.clock->environment(runner_, built)));
  if (scripted.comparisons.empty()) return {.failure = "with the same clock as the original, " + scripted.failure};
  for (Comparison comparison : scripted.comparisons) {
    if (excess(comparison) <= excess(judgement.comparisons[comparison.check])) continue;
    if (!comparison.passed) comparison.reason += ", when both read the same clock";
    add_comparisons({&comparison, 1}, judgement);
  }
  return judgement;
}

Judgement Baseline::judge_with(Runner &runner, const fs::path &program, double slack,
                               const std::map<std::string, std::string> &environment) const {
  Limits limits = limits_;
  limits.seconds *= slack;
  if (!hidden_.digits) return judge_run(*reference_, runner, runner.run(program, limits, environment));
  // The user's own judge gets the result as the program prints it.
  std::vector<Comparison> by_commands;
  if (reference_->has_commands()) {
    const Run plain = runner.run(program, limits, environment);
    if (!ended_alike(plain.exit)) return judge_run(*reference_, runner, plain);
    by_commands = reference_->run_commands(plain.files);
  }
  Judgement judgement = judge_run(
      hidden_.digits->reference, runner,
      runner.run(program, with_room_for_digits(limits), hidden_.digits->environment(runner, program, environment)));
  add_comparisons(by_commands, judgement);
  return judgement;
}

Judgement Baseline::judge_run(const Reference &reference, Runner &runner, Run run) const {
  Judgement judgement{.run = std::move(run)};
  if (!ended_alike(judgement.run.exit)) {
    judgement.failure = "it " + describe(judgement.run.exit);
    return judgement;
  }
  // The results of the user's own earlier runs were copied along with the inputs.
  runner.folder().remove_unwritten(reference.unnamed_files(judgement.run.files));
  judgement.comparisons = reference.compare(judgement.run.files);
  add_comparisons({}, judgement);
  return judgement;
}

double Baseline::seconds() const {
  return std::ranges::min(runs_, {}, [](const Run &run) { return run.exit.seconds; }).exit.seconds;
}

CommandRunner command_runner(const Config &config) {
  return [config](const std::string &command) {
    const Captured run = run_check_command(config, command, {.seconds = 600, .output = 256 * mebibyte});
    return CommandResult{.status = run.exit.ending == Ending::exited ? run.exit.code : 128,
                         .output =
                             run.output.substr(run.output.size() - std::min<std::size_t>(run.output.size(), 2000))};
  };
}

} // namespace mixtune
