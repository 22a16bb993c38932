#include "tool/commands/worker.h"

#include "support/error.h"
#include "support/files.h"
#include "tool/measure/confirm/neighbours.h"
#include "tool/measure/slurm/task.h"
#include "tool/measure/slurm/task_folder.h"
#include "tool/measure/trial_runner.h"

#include <algorithm>
#include <csignal>
#include <sys/utsname.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// Slurm signals a job's processes one by one, so a candidate can die of a cancellation before this process hears.
constexpr double signal_lag = 2;

void require_same_sources(const Task &task, const Config &config) {
  for (const auto &[path, hash] : task.source_hashes)
    if (hash_text(read_file(config.root / path)) != hash)
      throw Error(Status::usage, "has changed since the search began", path);
}

void require_same_inputs(const Task &task, InputSet &inputs) {
  for (const auto &[input, identity] : task.input_identities)
    if (inputs.has_baseline(input) && inputs.baseline(input).identity() != identity)
      throw Error(Status::usage, "a file of this input has changed since the search began",
                  inputs.baseline(input).input().place);
}

StoredTrial try_candidate(const Task &task, Workspace &workspace, InputSet &inputs) {
  const Built built = workspace.builder().build(0, task.edits);
  if (std::optional<StoredTrial> known = trial_without_a_run(built, workspace.builder().original())) return *known;
  const Timer timer(workspace.config(), inputs.baseline(0));
  StoredTrial result =
      TrialRunner(workspace.config().search, inputs, timer, true).run(built.program, task.cost_to_beat);
  result.fingerprint = built.fingerprint;
  return result;
}

Confirmation confirm_patch(const Task &task, Workspace &workspace, InputSet &inputs) {
  Confirmation confirmation{.patch = task.patch,
                            .patch_folder = task.patch_folder,
                            .opt_in_header = task.opt_in_header,
                            .earlier_tries = task.earlier_tries};
  if (!build_finalist(workspace, confirmation)) return confirmation;
  inputs.run_originals();
  examine_finalist(workspace, inputs, confirmation);
  return confirmation;
}

std::string node_name() {
  if (const char *name = std::getenv("SLURMD_NODENAME")) return name;
  utsname system{};
  uname(&system);
  return system.nodename;
}

} // namespace

void run_task(const fs::path &file) {
  // A job that was suspended has lost its times, and its candidate would seem to hang.
  interrupt_on(SIGCONT);
  const TaskFolder folder(fs::absolute(file).parent_path());
  const Task task = read_task(file);
  fs::current_path(task.directory);
  const Config config = load_config(task.options);
  require_same_sources(task, config);
  Workspace workspace(config);
  workspace.link_also(task.link_flags);
  workspace.set_marked_edits(task.marked_edits);
  workspace.set_wide_edits(task.wide_edits);
  workspace.builder().original();
  InputSet inputs(workspace);
  for (const int input : task.joined.held_out) inputs.join(input);
  for (const std::uint32_t seed : task.joined.neighbours) inputs.join(draw_neighbour(workspace, seed));

  TaskResult result{.node = node_name()};
  if (task.patch.empty())
    result.trial = try_candidate(task, workspace, inputs);
  else
    result.confirmation = confirm_patch(task, workspace, inputs);
  const TrialStatus status = result.trial.trial.status;
  const bool ran_to_its_end =
      task.patch.empty() ? status == TrialStatus::passed || status == TrialStatus::inaccurate
                         : !result.confirmation.checks.empty() && result.confirmation.failures.empty() &&
                               (result.confirmation.speedup || config.search.objective == ObjectiveKind::model) &&
                               result.confirmation.warnings.empty() && !result.confirmation.unsafe;
  wait_seconds(ran_to_its_end ? 0 : signal_lag);
  require_same_sources(task, config);
  require_same_inputs(task, inputs);
  publish_file(folder.result_file(file.stem()), encode(result));
}

} // namespace mixtune
