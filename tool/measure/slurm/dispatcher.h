// Has Slurm run the tasks of a folder. Slurm schedules them; this only submits, waits, and submits again what is lost.
#pragma once

#include "support/error.h"
#include "tool/config/config.h"
#include "tool/measure/slurm/task_folder.h"

#include <functional>
#include <memory>

namespace mixtune {

/// Receives a line for the user. It may be called from several threads.
using Notify = std::function<void(const std::string &)>;

class Dispatcher {
public:
  /// Cancels what is still queued or running.
  virtual ~Dispatcher() = default;

  /// Returns when each of these tasks has a result. Throws Error if Slurm refuses one, or keeps losing it.
  virtual void run(const std::vector<std::string> &keys) = 0;
};

/// Job steps inside an allocation, and job arrays otherwise. Throws Error if Slurm would not take a job.
std::unique_ptr<Dispatcher> make_dispatcher(const SlurmConfig &config, const TaskFolder &folder, const Notify &say);

std::unique_ptr<Dispatcher> make_job_arrays(const SlurmConfig &config, const TaskFolder &folder, const Notify &say);
std::unique_ptr<Dispatcher> make_job_steps(const SlurmConfig &config, const TaskFolder &folder, const Notify &say);

/// The options for one task that sbatch and srun share. The user's own come last, so that they win.
std::vector<std::string> task_options(const SlurmConfig &config, std::vector<std::string> first);

/// Says that a task ended without a result for the `losses`th time, or throws Error if that is too often.
void report_loss(int losses, const std::filesystem::path &log, const SlurmConfig &config, const Notify &say);

} // namespace mixtune
