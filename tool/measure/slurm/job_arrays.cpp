// Tasks as job arrays. The file NAME.array lists the keys of the job called NAME, and is written before the job is
// submitted. So the queue alone says which tasks are under way, also to a mixtune that has just been started again.
#include "support/files.h"
#include "support/stopwatch.h"
#include "support/words.h"
#include "tool/measure/slurm/commands.h"
#include "tool/measure/slurm/dispatcher.h"

#include <algorithm>
#include <fmt/format.h>
#include <random>
#include <re2/re2.h>
#include <span>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// The controller is asked soon after a submission, and then ever less often. The folder is cheaper to ask.
constexpr double shortest_poll = 2;
constexpr double longest_poll = 60;
constexpr double polls_of_folder = 10;

/// How long the controller may stay silent, as when it restarts.
constexpr double longest_silence = 900;

/// How long a result may take to show on another machine after its job has left the queue.
constexpr double file_system_lag = 1;

struct QueuedTask {
  std::string state;
  std::string reason;
};

/// By key.
using Queue = std::map<std::string, QueuedTask>;

/// The name of the limit on a user's queued jobs that sbatch gave as its reason, if it gave one.
std::string submit_limit(const Captured &run) {
  std::string limit;
  RE2::PartialMatch(run.errors, R"((\w*(?:Max|Grp)SubmitJob\w*))", &limit);
  return limit;
}

class JobArrays final : public Dispatcher {
public:
  JobArrays(const SlurmConfig &config, const TaskFolder &folder, Notify say)
      : config_(config), folder_(folder), say_(std::move(say)) {
    read_limits();
    const std::size_t found = jobs_.empty() ? 0 : wait_for_queue().size();
    if (found > 0)
      say_(fmt::format("picking up {} task{} that Slurm still has", found, found == 1 ? "" : "s"));
    else if (const Captured run = sbatch({"--test-only", "--wrap=true"});
             !run.exit.succeeded() && !went_unanswered(run))
      throw refusal(run);
  }

  JobArrays(const JobArrays &) = delete;
  JobArrays &operator=(const JobArrays &) = delete;

  ~JobArrays() override {
    for (const auto &[name, keys] : jobs_)
      if (unconfirmed_.contains(name) ||
          !std::ranges::all_of(keys, [&](const std::string &key) { return collected_.contains(key); }))
        cancel(name);
  }

  void run(const std::vector<std::string> &keys) override {
    std::map<std::string, int> losses;
    for (double poll = shortest_poll; !unfinished(keys).empty(); poll = std::min(1.5 * poll, longest_poll)) {
      const std::vector<std::string> idle = idle_tasks(keys);
      for (const std::string &key : idle)
        if (accepted_.erase(key) > 0) report_loss(++losses[key], logs_[key], config_, say_);
      if (submit(idle)) poll = shortest_poll;
      for (const Stopwatch clock; clock.seconds() < poll && !unfinished(keys).empty();)
        wait_seconds(poll / polls_of_folder);
    }
    collected_.insert(keys.begin(), keys.end());
    silence_.reset();
  }

private:
  /// scontrol and scancel take one cluster at a time. An empty name stands for the local one.
  [[nodiscard]] std::vector<std::string> each_cluster() const {
    std::vector<std::string> names;
    std::istringstream list(clusters_);
    for (std::string name; std::getline(list, name, ',');) names.push_back(name);
    return names.empty() ? std::vector<std::string>{""} : names;
  }

  static std::vector<std::string> aimed_at(const std::string &clusters, std::vector<std::string> words) {
    if (!clusters.empty()) words.insert(words.begin() + 1, "--clusters=" + clusters);
    return words;
  }

  void cancel(const std::string &name) const {
    try {
      for (const std::string &cluster : each_cluster())
        ask_slurm({.arguments = aimed_at(cluster, {"scancel", "--me", "--name=" + name}),
                   .limits = {.seconds = 60},
                   .despite_interrupt = true});
    } catch (const Error &) {
      say_(fmt::format("cannot run scancel, so the job {} may go on", name));
    }
  }

  void read_limits() {
    for (const std::string &cluster : each_cluster()) {
      const Captured shown =
          ask_slurm({.arguments = aimed_at(cluster == "all" ? "" : cluster, {"scontrol", "show", "config"})});
      std::size_t size = 0;
      if (!RE2::PartialMatch(shown.output, R"(MaxArraySize\s*=\s*(\d+))", &size))
        throw Error(Status::usage, "Slurm does not answer:" + excerpt(shown.errors), {}, "see whether 'sinfo' works");
      array_size_ = std::min(array_size_, size);
      if (RE2::PartialMatch(shown.output, R"(max_array_tasks=(\d+))", &size)) array_size_ = std::min(array_size_, size);
    }
  }

  static std::map<std::string, std::vector<std::string>> earlier_jobs(const TaskFolder &folder) {
    std::map<std::string, std::vector<std::string>> jobs;
    for (const fs::directory_entry &entry : fs::directory_iterator(folder.path()))
      if (entry.path().extension() == ".array") jobs[entry.path().stem()] = split_words(read_file(entry));
    return jobs;
  }

  [[nodiscard]] std::vector<std::string> unfinished(std::vector<std::string> keys) const {
    const std::set<std::string> finished = folder_.finished();
    std::erase_if(keys, [&](const std::string &key) { return finished.contains(key); });
    return keys;
  }

  /// Those with no result that Slurm does not have either.
  std::vector<std::string> idle_tasks(const std::vector<std::string> &keys) {
    const Queue queue = wait_for_queue();
    std::vector<std::string> idle;
    for (const std::string &key : unfinished(keys)) {
      if (!queue.contains(key)) {
        idle.push_back(key);
        continue;
      }
      accepted_.insert(key);
      const auto &[state, reason] = queue.at(key);
      if (state == "PENDING" && reason != "None" && reasons_.insert(reason).second)
        say_(fmt::format("a task waits in the queue ({})", reason));
    }
    if (std::ranges::any_of(idle, [&](const std::string &key) { return accepted_.contains(key); }))
      wait_seconds(file_system_lag);
    return unfinished(idle);
  }

  Queue wait_for_queue() {
    for (const Stopwatch clock;; wait_seconds(std::clamp(clock.seconds(), shortest_poll, longest_poll))) {
      const Captured listed = ask_slurm({.arguments = aimed_at(clusters_, {"squeue", "--me", "--all", "--noheader",
                                                                           "--array", "--format=%j %K %T %r"})});
      if (listed.exit.succeeded()) return parse_queue(listed.output);
      bear_silence(clock, listed);
    }
  }

  void bear_silence(const Stopwatch &silence, const Captured &run) {
    if (silence.seconds() > longest_silence)
      throw Error(Status::usage, "Slurm no longer answers:" + excerpt(run.errors), {}, "finished trials are kept");
    if (reasons_.insert(run.errors).second) say_("waiting for Slurm to answer" + excerpt(run.errors, 1));
  }

  Queue parse_queue(const std::string &listing) {
    const RE2 form(R"((\S+) (\S+) (\S+) (.*))");
    Queue queue;
    has_jobs_ = false;
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);) {
      std::string name;
      std::string index;
      QueuedTask task;
      if (!RE2::FullMatch(line, form, &name, &index, &task.state, &task.reason) || !jobs_.contains(name)) continue;
      has_jobs_ = true;
      // A job on a dead node can stay in this state for long.
      if (task.state == "COMPLETING") continue;
      const std::size_t place = std::strtoul(index.c_str(), nullptr, 10);
      if (place >= jobs_[name].size()) continue;
      queue[jobs_[name][place]] = task;
      logs_[jobs_[name][place]] = log_of(name, place);
    }
    return queue;
  }

  [[nodiscard]] fs::path log_of(const std::string &job, std::size_t index) const {
    return folder_.path() / fmt::format("{}-{}.log", job, index);
  }

  /// Returns whether Slurm took any. Those that it did not take stay idle, and are submitted after the next look at
  /// the queue. A site that forbids arrays has a limit of 0, and gets one plain job for each task.
  bool submit(std::span<const std::string> keys) {
    bool took_any = false;
    for (std::size_t size = std::max<std::size_t>(array_size_, 1); !keys.empty() && size > 0;) {
      const auto part = keys.first(std::min(size, keys.size()));
      const std::string name = fmt::format("mixtune-{:08x}", std::random_device()());
      const Captured run = submit_job(name, part);
      if (went_unanswered(run)) {
        unconfirmed_.insert(name);
        if (!silence_) silence_.emplace();
        bear_silence(*silence_, run);
        return took_any;
      }
      silence_.reset();
      if (!run.exit.succeeded()) {
        jobs_.erase(name);
        fs::remove(folder_.path() / (name + ".array"));
        bear_submit_limit(run, part.size());
        size = part.size() / 2;
        continue;
      }
      say_(fmt::format("submitted job {} with {} task{}", run.output.substr(0, run.output.find_first_of(";\n")),
                       part.size(), part.size() == 1 ? "" : "s"));
      accepted_.insert(part.begin(), part.end());
      keys = keys.subspan(part.size());
      took_any = has_jobs_ = true;
    }
    return took_any;
  }

  /// Throws unless a smaller array may fit, or one of mixtune's own jobs will make room.
  void bear_submit_limit(const Captured &run, std::size_t tasks) {
    const std::string limit = submit_limit(run);
    if (limit.empty() || (tasks == 1 && !has_jobs_)) throw refusal(run);
    if (reasons_.insert(limit).second)
      say_(fmt::format("Slurm limits your queued jobs ({}), so tasks are submitted as room appears; 'in_flight' under "
                       "[slurm] asks for {} at a time",
                       limit, config_.in_flight));
  }

  Captured submit_job(const std::string &name, std::span<const std::string> keys) {
    publish_file(folder_.path() / (name + ".array"), quote_words(keys));
    jobs_[name] = {keys.begin(), keys.end()};
    for (std::size_t i = 0; i < keys.size(); ++i) logs_[keys[i]] = log_of(name, i);

    const std::string script = fmt::format(R"(set -- {}; shift "${{SLURM_ARRAY_TASK_ID:-0}}"; exec {} "$1.task")",
                                           quote_words(keys), quote_words(task_command()));
    std::vector<std::string> words{"--job-name=" + name, "--wrap=" + script,
                                   fmt::format("--output={}-{}.log", name, array_size_ > 0 ? "%a" : "0")};
    if (array_size_ > 0) words.push_back(fmt::format("--array=0-{}", keys.size() - 1));
    return sbatch(words);
  }

  [[nodiscard]] std::vector<std::string> request() const {
    // Slurm holds back a job that it requeues itself for two minutes.
    std::vector<std::string> words{"sbatch", "--parsable", "--no-requeue", fmt::format("--ntasks={}", config_.ranks),
                                   fmt::format("--cpus-per-task={}", config_.cpus)};
    if (config_.exclusive) words.emplace_back("--exclusive");
    if (!config_.partition.empty()) words.push_back("--partition=" + config_.partition);
    if (!config_.account.empty()) words.push_back("--account=" + config_.account);
    return task_options(config_, aimed_at(clusters_, words));
  }

  [[nodiscard]] Captured sbatch(const std::vector<std::string> &more) const {
    std::vector<std::string> words = request();
    words.insert(words.end(), more.begin(), more.end());
    return ask_slurm({.arguments = words, .directory = folder_.path()});
  }

  [[nodiscard]] Error refusal(const Captured &run) const {
    return {Status::usage, "Slurm refuses the job:" + excerpt(run.errors), config_.place,
            submit_limit(run).empty()
                ? "[slurm] sets the request, which was: " + quote_words(request())
                : "other jobs fill your limit, so that not even 'in_flight = 1' would fit; run this again when one has "
                  "ended, or inside an allocation; finished trials are kept"};
  }

  const SlurmConfig &config_;
  const TaskFolder &folder_;
  Notify say_;
  std::string clusters_ = chosen_clusters(config_.options);
  std::size_t array_size_ = SIZE_MAX;
  std::map<std::string, std::vector<std::string>> jobs_ = earlier_jobs(folder_); ///< The keys of each, by its name.
  std::map<std::string, fs::path> logs_;                                         ///< Of each task's latest try.
  std::set<std::string> collected_ = folder_.finished();
  std::set<std::string> accepted_;    ///< The keys whose latest try is known to have reached the queue.
  std::set<std::string> unconfirmed_; ///< The jobs that sbatch got no answer for, which may yet turn up.
  std::optional<Stopwatch> silence_;  ///< Since sbatch stopped getting answers.
  bool has_jobs_ = false;             ///< Whether the queue held any of mixtune's, when last seen.
  std::set<std::string> reasons_;     ///< For waiting, each of which is said once.
};

} // namespace

std::unique_ptr<Dispatcher> make_job_arrays(const SlurmConfig &config, const TaskFolder &folder, const Notify &say) {
  return std::make_unique<JobArrays>(config, folder, say);
}

} // namespace mixtune
