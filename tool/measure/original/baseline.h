// The original program's behaviour on one input, and the judgement of other builds against it.
#pragma once

#include "tool/build/builders/builder.h"
#include "tool/measure/original/ensemble_runs.h"
#include "tool/measure/original/hidden_results.h"
#include "tool/results/judge/reference.h"

namespace mixtune {

/// How one build fared on one input.
struct Judgement {
  Run run;
  std::vector<Comparison> comparisons; ///< One for each check. Empty if it did not end as the original does.
  std::string failure;                 ///< One line. Empty if it passed.
  UnseenChange unseen;                 ///< Only scrutinize() looks for one.

  [[nodiscard]] bool passed() const { return failure.empty(); }
};

class Baseline {
public:
  /// For an input with a build of its own: gives the program that runs in place of each one that is named here.
  using OwnBuild = std::function<Built(const std::filesystem::path &)>;

  /// Runs the original two or three times, or `runs` times, and then with its clocks and sizes falsified. Throws Error
  /// (original_failed) if it crashes, hangs or gives nothing to compare, or if a result stays hidden.
  Baseline(const Config &config, Runner runner, std::filesystem::path original, int runs = 0, OwnBuild own_build = {},
           const std::vector<MarkedProgram> &marked = {});

  /// For an input that is much like that of `like`, and on which the original must keep within `limits`. Without
  /// `marked` it runs just once, and a scripted clock makes up for not knowing which of its numbers are times.
  Baseline(const Config &config, Runner runner, const Baseline &like, const Limits &limits, OwnBuild own_build,
           const std::vector<MarkedProgram> *marked);

  /// Whether the original passes the checks when it rounds upwards, and finds other bytes in fresh memory.
  bool agrees_with_itself();

  /// Runs `program` under limits that follow from the original's runs, and compares its results. If the input has
  /// `runs`, it also runs on each of `seeds`.
  Judgement judge(const std::filesystem::path &program, const SeedSet &seeds = {});

  /// For a version that is to be handed back or kept. If it passes, this also compares the results that follow the
  /// clock, and looks for a change that no check can compare.
  Judgement scrutinize(const std::filesystem::path &program, const SeedSet &seeds);

  /// judge() without the ensemble.
  Judgement judge_once(const std::filesystem::path &program) {
    return judge_with(runner_, built_for_input(program).program, 1, {});
  }

  /// What judge_once() finds of original().
  [[nodiscard]] const std::vector<Comparison> &own_comparisons() const { return own_comparisons_; }

  /// Runs `program` as often as the original, and makes it original() and those runs(), for times and memory. Results
  /// are still judged against the first. If `program` fails, nothing changes.
  Judgement start_from(const std::filesystem::path &program);

  /// See EnsembleRuns::weigh_noise(). Empty for an input without `runs`.
  std::vector<Advice> weigh_noise() { return ensemble_ ? ensemble_->weigh_noise(runner_) : std::vector<Advice>(); }

  /// The same with another runner for this input, and `slack` times the time. Several may go on at once.
  /// It uses one seed, so it cannot judge an ensemble check.
  [[nodiscard]] Judgement judge_with(Runner &runner, const std::filesystem::path &program, double slack,
                                     const std::map<std::string, std::string> &environment) const;

  /// Runs it under the same limits, `slack` times as loose, and compares nothing.
  Run run(const std::filesystem::path &program, double slack = 1,
          const std::map<std::string, std::string> &environment = {});

  /// The same with every digit printed, and with files that last. Nothing unless it ends as the original does.
  std::optional<RunFiles> run_for_digits(const std::filesystem::path &program, double slack,
                                         std::map<std::string, std::string> environment);

  /// From here on, runs measure `after_cuda_start`, provided that the original still passes when it does so. Its runs
  /// are made again in that way.
  void try_starting_cuda_early();

  [[nodiscard]] bool ended_alike(const Exit &exit) const;

  [[nodiscard]] const std::filesystem::path &original() const { return original_; }
  [[nodiscard]] const std::filesystem::path &scratch() const { return runner_.scratch(); }
  [[nodiscard]] const Input &input() const { return runner_.input(); }
  [[nodiscard]] const Reference &reference() const { return *reference_; }

  [[nodiscard]] const std::vector<FalsifiedRun> &falsified_runs() const { return falsified_runs_; }

  /// The reference's, and what could not be traced.
  [[nodiscard]] std::vector<Advice> warnings() const;

  /// The original's runs. Their files last.
  [[nodiscard]] const std::vector<Run> &runs() const { return runs_; }

  /// The wall time of the fastest of them.
  [[nodiscard]] double seconds() const;

  /// A hash of the input: arguments, environment and the bytes of each file that the original opened.
  [[nodiscard]] const std::string &identity() const { return identity_; }

  /// The files that the original opened.
  [[nodiscard]] const std::set<std::filesystem::path> &opened() const { return opened_; }

  /// The size of the largest file that it wrote.
  [[nodiscard]] std::uintmax_t largest_output() const { return largest_output_; }

private:
  void run_first(const Variables &environment = {});
  void run_again(const Config &config, int runs, const std::vector<MarkedProgram> &marked);
  void tighten_limits();
  [[nodiscard]] Built built_for_input(const std::filesystem::path &program) const;
  [[nodiscard]] Judgement judge_run(const Reference &reference, Runner &runner, Run run) const;
  void run_original(const Variables &environment = {});
  void look_for_hidden_results();
  void trace(const std::vector<MarkedProgram> &marked);

  Runner runner_;
  std::filesystem::path original_;
  std::filesystem::path standard_; ///< What results are judged against. start_from() leaves it as it is.
  OwnBuild own_build_;
  std::vector<Run> runs_;
  std::vector<FalsifiedRun> falsified_runs_;
  std::vector<Advice> warnings_;
  std::optional<Reference> reference_;
  HiddenResults hidden_;
  std::vector<Comparison> own_comparisons_;
  std::optional<EnsembleRuns> ensemble_;
  Limits limits_;
  std::uintmax_t largest_output_ = 0;
  std::string identity_;
  std::set<std::filesystem::path> opened_;
};

/// Runs the checks' commands in the configuration's folder.
CommandRunner command_runner(const Config &config);

} // namespace mixtune
