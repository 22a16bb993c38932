#include "tool/measure/slurm/dispatcher.h"

#include "support/files.h"
#include "support/words.h"

#include <fmt/format.h>

namespace mixtune {

std::unique_ptr<Dispatcher> make_dispatcher(const SlurmConfig &config, const TaskFolder &folder, const Notify &say) {
  return std::getenv("SLURM_JOB_ID") == nullptr ? make_job_arrays(config, folder, say)
                                                : make_job_steps(config, folder, say);
}

std::vector<std::string> task_options(const SlurmConfig &config, std::vector<std::string> first) {
  first.insert(first.end(), {"--nodes=1", "--export=ALL"});
  if (!config.time.empty()) first.push_back("--time=" + config.time);
  if (!config.gpus.empty()) first.push_back("--gpus=" + config.gpus);
  first.insert(first.end(), config.options.begin(), config.options.end());
  return first;
}

void report_loss(int losses, const std::filesystem::path &log, const SlurmConfig &config, const Notify &say) {
  const bool logged = std::filesystem::exists(log);
  const std::string text = logged ? read_file(log) : "";
  if (losses <= config.retries)
    return say(fmt::format("a task ended without a result, and is tried again{}", excerpt(text, 1)));
  throw Error(Status::usage,
              fmt::format("a task ended without a result {} time{}{}", losses, losses == 1 ? "" : "s", excerpt(text)),
              logged ? log.string() : "",
              logged ? "check 'time' under [slurm], and that the nodes have mixtune, the project and its compiler; "
                       "finished trials are kept"
                     : "it left no log: the output folder must be on a file system that the nodes share");
}

} // namespace mixtune
