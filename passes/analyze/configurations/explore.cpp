#include "passes/analyze/configurations/explore.h"

#include "passes/analyze/configurations/merge.h"
#include "passes/analyze/configurations/needs.h"
#include "passes/analyze/configurations/unread_pins.h"

#include <deque>
#include <fmt/format.h>
#include <fnmatch.h>
#include <llvm/ADT/StringExtras.h>

namespace mixtune::analyze {
namespace {

/// What is left after this many readings is pinned, as if it did not parse.
std::size_t most_readings(std::size_t sources) { return 200 + (2 * sources); }

class Explorer {
public:
  Explorer(const AnalysisRequest &request, HostCompilers &compilers, Index &index, Branches &branches)
      : request_(request), index_(index), branches_(branches), reader_(request, compilers, index, branches),
        pins_(index) {
    for (const CompileCommand &command : request.commands) sources_.push_back({command});
  }

  std::vector<Configuration> run() && {
    VersionMerger merger(index_.facts);
    built_files_ = FileId(index_.facts.files.size());
    read_named();
    limit_ = reader_.count() + most_readings(request_.commands.size());
    NeedFinder finder(request_, index_, branches_, sources_);
    for (;;) {
      llvm::append_range(needs_, finder.take());
      const std::vector<ReadingJob> jobs = plan();
      if (jobs.empty()) break;
      reader_.read(jobs, sources_);
    }
    for (const Unmet &unmet : unmet_)
      if (!is_taken(unmet.need)) pin(unmet, finder.mentions(unmet.need));
    merger.merge();
    for (const std::string &glob : request_.others->ignored)
      if (!used_globs_.contains(glob))
        fmt::print(stderr, "mixtune: warning: '{}' in 'ignore_configurations' matches no configuration\n", glob);
    return configurations();
  }

private:
  struct Unmet {
    Need need;
    Trial *trial;
    std::string cause;
  };

  bool is_ignored(const std::string &name) {
    bool ignored = false;
    for (const std::string &glob : request_.others->ignored)
      if (glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0) {
        used_globs_.insert(glob);
        ignored = true;
      }
    return ignored;
  }

  Trial &trial_for(const std::string &group, const Switches &switches) {
    const auto [known, is_new] = by_name_.try_emplace({group, switches});
    if (!is_new) return *known->second;
    Trial &trial = *(known->second = &trials_.emplace_back(Trial{.group = group, .switches = switches}));
    for (const auto &[macro, flag] : switches) trial.configuration.flags.push_back(flag);
    std::vector<std::string> parts = trial.configuration.flags;
    if (!group.empty()) parts.insert(parts.begin(), group);
    trial.configuration.name = llvm::join(parts, " ");
    trial.configuration.overrides = !group.empty();
    parts.push_back(trial.configuration.name);
    for (const std::string &part : parts) trial.ignored |= is_ignored(part);
    return trial;
  }

  void read_named() {
    std::vector<ReadingJob> jobs;
    for (const Configuration &named : request_.others->named)
      for (CompileCommand command : named.commands.empty() ? request_.commands : named.commands) {
        llvm::append_range(command.arguments, named.flags);
        jobs.push_back({&trial_for(named.name, {}), sources_.size()});
        sources_.push_back({std::move(command), named.name});
      }
    reader_.read(jobs, sources_);
    for (const ReadingJob &job : jobs)
      if (const std::string &failure = job.trial->failures[job.source];
          !failure.empty() && job.trial->configuration.failure.empty())
        job.trial->configuration.failure = failure;
  }

  [[nodiscard]] bool is_taken(const Need &need) const {
    return need.arm >= 0 && branches_.is_taken(need.passage.file, need.arm);
  }

  /// The validator passes over a source that does not parse. That is right if it is broken there anyway, but not if it
  /// lacks a header that another machine has. A float build is analysed by itself when it is tuned.
  [[nodiscard]] std::optional<std::string> outcome_if_only_validated(const Need &need, const Trial &trial) const {
    if (const auto tried = trial.failures.find(need.source); tried != trial.failures.end())
      return tried->second.ends_with("' file not found") ? tried->second : "";
    if (trial.retyped == 0 || need.arm < 0 || reader_.count() >= limit_) return "";
    return std::nullopt;
  }

  /// Why this way does not meet the need: empty if it does, and nothing if that takes a reading to tell.
  std::optional<std::string> outcome(const Need &need, const Trial &trial) {
    if (trial.ignored || is_taken(need)) return "";
    if (trial.changes_precision()) return outcome_if_only_validated(need, trial);
    if (const auto tried = trial.failures.find(need.source); tried != trial.failures.end())
      return tried->second.empty() && need.arm >= 0 ? "these flags do not select the branch" : tried->second;
    const std::set<FileId> &files = branches_.traits(need.source).files;
    if (llvm::any_of(trial.broken_headers, [&](FileId header) { return files.contains(header); }))
      for (const auto &[source, failure] : trial.failures)
        if (!failure.empty()) return failure;
    return std::nullopt;
  }

  /// The next readings. A configuration gets one at first, which often shows that no more are of use.
  std::vector<ReadingJob> plan() {
    std::vector<ReadingJob> jobs;
    std::map<const Trial *, std::set<std::size_t>> planned;
    std::vector<Need> open;
    for (Need &need : needs_) {
      Trial *trial = nullptr;
      std::optional<std::string> cause = is_taken(need) ? "" : "no flags were found that select it";
      for (const Switches &way : need.ways) {
        trial = &trial_for(sources_[need.source].group, way);
        cause = outcome(need, *trial);
        if (!cause || cause->empty()) break;
      }
      if (!cause && reader_.count() >= limit_)
        cause = fmt::format("mixtune reads no more than {} sources for other configurations", limit_);
      if (cause) {
        if (!cause->empty()) unmet_.push_back({std::move(need), trial, *cause});
        continue;
      }
      std::set<std::size_t> &sources = planned[trial];
      if ((sources.empty() || !trial->failures.empty()) && reader_.count() + jobs.size() < limit_ &&
          sources.insert(need.source).second)
        jobs.push_back({trial, need.source});
      open.push_back(std::move(need));
    }
    needs_ = std::move(open);
    return jobs;
  }

  /// A branch that no flags select is named by its condition.
  Trial &trial_of(const Unmet &unmet) {
    if (unmet.trial != nullptr) return *unmet.trial;
    std::string name =
        "an #if in " + (unmet.need.passage.file == none ? unmet.need.path.filename().string()
                                                        : index_.facts.files[unmet.need.passage.file].path);
    return trial_for(name, {});
  }

  void pin(const Unmet &unmet, const std::vector<Mention> &found) {
    const Need &need = unmet.need;
    Trial &trial = trial_of(unmet);
    if (found.empty() || trial.ignored) return;
    if (trial.configuration.failure.empty() && !trial.changes_precision()) trial.configuration.failure = unmet.cause;
    pins_.add(need, found, trial.configuration.name, unmet.cause);
  }

  /// No source was walked in it, so all must be validated in it.
  void add_every_source(Trial &trial) {
    std::vector<CompileCommand> &commands = trial.configuration.commands;
    commands.clear();
    std::set<FileId> own_files;
    for (const std::vector<FileId> &files : std::exchange(trial.configuration.files, {}))
      own_files.insert(files.begin(), files.end());
    std::erase_if(own_files, [&](FileId file) { return file < built_files_; });
    for (const auto [number, source] : llvm::enumerate(sources_)) {
      const auto plain = by_name_.find({source.group, {}});
      const bool is_read = plain != by_name_.end() && !plain->second->changes_precision() &&
                           plain->second->failures.contains(number) && plain->second->failures[number].empty();
      if (source.group != trial.group && (!trial.group.empty() || !is_read)) continue;
      commands.push_back(source.command);
      if (trial.needs_mpi) use_mpi_wrapper(commands.back());
      std::set<FileId> files = branches_.traits(number).files;
      files.insert(own_files.begin(), own_files.end());
      // A named configuration's sources were not read in any other way.
      if (branches_.traits(number).files.empty())
        llvm::copy(index_.facts.files.ids(), std::inserter(files, files.end()));
      trial.configuration.files.emplace_back(files.begin(), files.end());
    }
  }

  /// Such as `-DSINGLE -D_WIN32`, where `-DSINGLE` is the switch.
  [[nodiscard]] bool adds_to_precision_switch(const Trial &trial) const {
    return trial.changes_precision() && llvm::any_of(trials_, [&](const Trial &other) {
             return other.changes_precision() && other.group == trial.group &&
                    other.switches.size() < trial.switches.size() &&
                    std::ranges::includes(trial.switches, other.switches);
           });
  }

  /// The switch that narrows most comes first.
  std::vector<Configuration> configurations() {
    std::vector<Trial *> order;
    order.reserve(trials_.size());
    for (Trial &trial : trials_)
      if (!adds_to_precision_switch(trial)) order.push_back(&trial);
    std::ranges::stable_sort(order, std::greater(), &Trial::narrowed);
    std::vector<Configuration> all;
    for (Trial *trial : order) {
      Configuration &configuration = trial->configuration;
      if (trial->changes_precision()) {
        configuration.kind = trial->retyped == 0 ? ConfigurationKind::float_build : ConfigurationKind::other_precision;
        add_every_source(*trial);
      } else if (!configuration.failure.empty()) {
        configuration.kind = ConfigurationKind::unreadable;
      }
      if (!configuration.commands.empty() || !configuration.failure.empty()) all.push_back(configuration);
    }
    return all;
  }

  const AnalysisRequest &request_;
  Index &index_;
  Branches &branches_;
  OtherReader reader_;
  FileId built_files_; ///< The first that only other configurations read.
  std::size_t limit_ = 0;
  std::vector<OtherSource> sources_;
  std::deque<Trial> trials_;
  std::map<std::pair<std::string, Switches>, Trial *> by_name_;
  std::vector<Need> needs_;
  std::vector<Unmet> unmet_;
  UnreadPins pins_;
  std::set<std::string> used_globs_;
};

} // namespace

std::vector<Configuration> explore_configurations(const AnalysisRequest &request, HostCompilers &compilers,
                                                  Index &index, Branches &branches) {
  return Explorer(request, compilers, index, branches).run();
}

} // namespace mixtune::analyze
