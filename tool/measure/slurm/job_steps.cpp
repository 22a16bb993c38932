// Tasks as steps of the allocation that mixtune runs in. srun waits for a free node, and ends when its step does.
//
// If mixtune is itself in a step, as in the shell of `srun --pty`, that step holds the processors for which srun would
// wait. Tasks then overlap it, and since Slurm no longer keeps them apart, each is sent to a node of its own.
#include "support/parallel.h"
#include "support/words.h"
#include "tool/measure/slurm/commands.h"
#include "tool/measure/slurm/dispatcher.h"

#include <array>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// Those that say how much of a node a step gets, and that may be left from the job's request or from an outer step.
constexpr std::array<std::string_view, 8> step_shapes{
    "SRUN_CPUS_PER_TASK=", "SLURM_CPUS_PER_TASK=", "SLURM_TRES_PER_TASK=", "SLURM_CPU_BIND",
    "SLURM_EXACT=",        "SLURM_EXCLUSIVE=",     "SLURM_OVERCOMMIT=",    "SLURM_OVERLAP="};

/// By these, an mpirun in a step takes it for an allocation. Open MPI's reads the first, and then finds room for one
/// rank. MPICH's reads the others, and then starts a step of its own, which waits for ever.
constexpr std::array signs_of_allocation{"SLURM_JOBID", "SLURM_NODELIST", "SLURM_JOB_NODELIST", "HYDRA_BOOTSTRAP",
                                         "I_MPI_HYDRA_BOOTSTRAP"};

/// Higher ids are those of a batch script and of salloc's own shell, which hold no processors.
bool holds_processors(const char *step_id) {
  constexpr unsigned long long last_ordinary_step = 0xfffffff0;
  return step_id != nullptr && std::strtoull(step_id, nullptr, 10) <= last_ordinary_step;
}

class JobSteps final : public Dispatcher {
public:
  JobSteps(const SlurmConfig &config, const TaskFolder &folder, Notify say)
      : config_(config), folder_(folder), say_(std::move(say)) {
    ask_slurm({.arguments = {"srun", "--version"}});
    say_("candidates run as steps of job " + job_);
    if (holds_processors(std::getenv("SLURM_STEP_ID")))
      overlap_own_step();
    else
      mention_other_steps();
  }

  void run(const std::vector<std::string> &keys) override {
    if (!nodes_.empty()) return run_on_each_node(keys);
    parallel_for(keys.size(), config_.in_flight, [&](std::size_t i) {
      for (int tries = 0; !folder_.finished().contains(keys[i]); ++tries) {
        if (tries > 0) report_loss(tries, log_of(keys[i]), config_, say_);
        run_step(keys[i]);
      }
    });
  }

private:
  void overlap_own_step() {
    const Captured listed = ask_slurm({.arguments = {"scontrol", "show", "hostnames"}});
    nodes_ = split_words(listed.output);
    if (!listed.exit.succeeded() || nodes_.empty())
      throw Error(Status::usage, "cannot list the nodes of job " + job_ + excerpt(listed.errors), {},
                  "start mixtune with salloc or sbatch, and not under srun");
    say_(fmt::format("mixtune is itself in a step, so tasks overlap it, one at a time on {}",
                     nodes_.size() == 1 ? nodes_.front() : fmt::format("each of {} nodes", nodes_.size())));
    // The original runs here, in this step.
    for (const char *name : signs_of_allocation) unsetenv(name);
  }

  void mention_other_steps() const {
    const Captured listed =
        ask_slurm({.arguments = {"squeue", "--steps", "--jobs=" + job_, "--noheader", "--format=%i"}});
    for (const std::string &step : split_words(listed.output))
      if (RE2::FullMatch(step, R"(.*\.\d+)"))
        say_(fmt::format("step {} is running already, and tasks wait for the processors that it holds", step));
  }

  void run_on_each_node(std::vector<std::string> keys) {
    std::map<std::string, int> losses;
    const auto drop_finished = [&] {
      const std::set<std::string> finished = folder_.finished();
      std::erase_if(keys, [&](const std::string &key) { return finished.contains(key); });
    };
    for (drop_finished(); !keys.empty(); drop_finished()) {
      const std::size_t width = std::min({keys.size(), nodes_.size(), static_cast<std::size_t>(config_.in_flight)});
      std::vector<std::string> lost(width);
      std::atomic<std::size_t> next{0};
      parallel_for(width, width, [&](std::size_t node) {
        for (std::size_t i = 0; lost[node].empty() && (i = next++) < keys.size();) {
          run_step(keys[i], nodes_[node]);
          if (!folder_.finished().contains(keys[i])) lost[node] = keys[i];
        }
      });
      // A node that lost a task may be dead, so it goes to the end of the list.
      for (std::size_t node = width; node-- > 0;) {
        if (lost[node].empty()) continue;
        report_loss(++losses[lost[node]], log_of(lost[node]), config_, say_);
        std::rotate(nodes_.begin() + node, nodes_.begin() + node + 1, nodes_.end());
      }
    }
  }

  [[nodiscard]] std::filesystem::path log_of(const std::string &key) const { return folder_.path() / (key + ".log"); }

  /// With no `node`, Slurm chooses one.
  void run_step(const std::string &key, const std::string &node = {}) const {
    std::vector<std::string> words{"srun", "--job-name=mixtune", "--ntasks=1", "--quiet"};
    // With no count of processors, a step takes all that the job has on a node, so it is timed alone.
    if (!node.empty())
      words.insert(words.end(), {"--overlap", "--nodelist=" + node});
    else if (!config_.exclusive)
      words.insert(words.end(), {"--exact", fmt::format("--cpus-per-task={}", config_.ranks * config_.cpus)});
    words = task_options(config_, words);
    words.emplace_back("env");
    for (const char *name : signs_of_allocation) words.insert(words.end(), {"-u", name});
    // Programs take their number of threads from it, so a task sees what the original saw.
    if (const char *cpus = std::getenv("SLURM_CPUS_PER_TASK"); cpus != nullptr && (config_.exclusive || !node.empty()))
      words.push_back(fmt::format("SLURM_CPUS_PER_TASK={}", cpus));
    // An srun that is stopped after it has got its step, and before the step's task has started, leaves a step that
    // holds its processors until the job ends, and that scancel cannot remove. So the task says when it has started.
    words.insert(words.end(), {"/bin/sh", "-c", R"(echo "started on $SLURMD_NODENAME"; exec "$@")", "sh"});
    for (const std::string &word : task_command()) words.push_back(word);
    words.push_back(folder_.task_file(key));
    run_process({.arguments = without_variables(step_shapes, words),
                 .output = log_of(key),
                 .errors = log_of(key),
                 .grace = 10,
                 .waits_for_output = true});
  }

  const SlurmConfig &config_;
  const TaskFolder &folder_;
  Notify say_;
  std::string job_ = std::getenv("SLURM_JOB_ID");
  std::vector<std::string> nodes_; ///< Empty unless mixtune is in a step.
};

} // namespace

std::unique_ptr<Dispatcher> make_job_steps(const SlurmConfig &config, const TaskFolder &folder, const Notify &say) {
  return std::make_unique<JobSteps>(config, folder, say);
}

} // namespace mixtune
