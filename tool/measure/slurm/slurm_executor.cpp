#include "tool/measure/slurm/slurm_executor.h"

#include "support/files.h"
#include "support/words.h"
#include "tool/measure/slurm/task.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

class SlurmExecutor final : public Executor {
public:
  SlurmExecutor(Project &project, const ConfigOptions &options, InputSet &inputs, const TaskFolder &folder,
                Dispatcher &dispatcher, Notify say)
      : workspace_(project), config_(project.config()), inputs_(inputs), folder_(folder), dispatcher_(dispatcher),
        say_(std::move(say)), common_{.directory = std::filesystem::current_path(), .options = options} {
    common_.options.text = config_.text;
    common_.marked_edits = project.marked_edits();
    common_.wide_edits = project.wide_edits();
    for (const SourceFile &file : project.model().files)
      if (file.editable) common_.source_hashes[file.path] = file.hash;
  }

  [[nodiscard]] std::size_t width() const override { return config_.slurm.in_flight; }

  [[nodiscard]] std::string identity() const override {
    const SlurmConfig &slurm = config_.slurm;
    const char *allocated = std::getenv("SLURM_JOB_PARTITION");
    return fmt::format("slurm {} {} {} {} {} {}", allocated == nullptr ? slurm.partition : allocated, slurm.gpus,
                       slurm.ranks, slurm.cpus, slurm.exclusive, quote_words(slurm.options));
  }

  void run(const Attempts &attempts, const Finished &finished) override {
    Task task = new_task();
    task.cost_to_beat = attempts.cost_to_beat;
    std::vector<std::string> keys;
    for (const Attempt &candidate : attempts.candidates) {
      task.edits = candidate.edits;
      keys.push_back(post(task, attempts.context + candidate.text_hash));
    }
    dispatcher_.run(keys);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      StoredTrial trial = read_task_result(folder_.result_file(keys[i])).trial;
      // No node knows what the others have run, so each text that ran counts.
      if (!trial.fingerprint.empty()) trial.fingerprint = attempts.candidates[i].text_hash;
      finished(i, trial);
    }
  }

  void examine(const std::string &context, Confirmation &confirmation) override {
    Task task = new_task();
    task.patch = confirmation.patch;
    task.patch_folder = confirmation.patch_folder;
    task.opt_in_header = confirmation.opt_in_header;
    task.earlier_tries = confirmation.earlier_tries;
    // Held-out inputs and min_gain are no part of the context.
    std::string facts = context + task.patch + config_.text;
    for (const auto &[input, identity] : task.input_identities) facts += identity;
    const std::string key = post(task, facts);
    dispatcher_.run({key});

    TaskResult result = read_task_result(folder_.result_file(key));
    say_("the finalist ran on " + result.node);
    confirmation.checks = std::move(result.confirmation.checks);
    confirmation.failures = std::move(result.confirmation.failures);
    confirmation.speedup = result.confirmation.speedup;
    confirmation.memory = result.confirmation.memory;
    confirmation.timer = result.confirmation.timer;
    confirmation.refusal = result.confirmation.refusal;
    confirmation.unseen = result.confirmation.unseen;
    confirmation.unsafe = result.confirmation.unsafe;
    confirmation.warnings = result.confirmation.warnings;
    // On this machine, where the original passed them.
    test_finalist(workspace_, confirmation);
  }

private:
  [[nodiscard]] Task new_task() const {
    Task task = common_;
    task.joined = inputs_.joined();
    task.link_flags = workspace_.added_link_flags();
    for (int input = 0; input < inputs_.size(); ++input)
      if (inputs_.has_baseline(input)) task.input_identities[input] = inputs_.baseline(input).identity();
    return task;
  }

  [[nodiscard]] std::string post(const Task &task, const std::string &facts) const {
    std::string key = hash_text(facts);
    publish_file(folder_.task_file(key), encode(task));
    return key;
  }

  Workspace &workspace_;
  const Config &config_;
  InputSet &inputs_;
  const TaskFolder &folder_;
  Dispatcher &dispatcher_;
  Notify say_;
  Task common_;
};

} // namespace

std::unique_ptr<Executor> make_slurm_executor(Project &project, const ConfigOptions &options, InputSet &inputs,
                                              const TaskFolder &folder, Dispatcher &dispatcher, Notify say) {
  return std::make_unique<SlurmExecutor>(project, options, inputs, folder, dispatcher, std::move(say));
}

} // namespace mixtune
