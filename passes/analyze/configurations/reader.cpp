#include "passes/analyze/configurations/reader.h"

#include "passes/analyze/collect.h"
#include "passes/analyze/remembered_disk.h"
#include "passes/analyze/walk/configurations/survey.h"
#include "passes/model/plain_flags.h"
#include "support/error.h"

#include <fmt/format.h>
#include <llvm/Support/Program.h>

namespace mixtune::analyze {
namespace {

constexpr const char *lacks_mpi = "'mpi.h' file not found";

} // namespace

bool use_mpi_wrapper(CompileCommand &command) {
  const char *wrapper = is_c(command) ? "mpicc" : "mpicxx";
  if (!llvm::sys::findProgramByName(wrapper)) return false;
  command.arguments.front() = wrapper;
  return true;
}

void OtherReader::read(const std::vector<ReadingJob> &jobs, const std::vector<OtherSource> &sources) {
  work_in_order(jobs.size(), request_.jobs, [&](std::size_t item, const AwaitTurn &await_turn) {
    const ReadingJob &job = jobs[item];
    CompileCommand command = sources[job.source].command;
    report_progress(fmt::format("reading {} for the configuration '{}', after {} such readings",
                                std::filesystem::path(command.file).filename().string(), job.trial->configuration.name,
                                count_ + item));
    std::string failure = parse(job, command, await_turn);
    const bool needs_mpi = failure == lacks_mpi && use_mpi_wrapper(command);
    if (needs_mpi) failure = parse(job, command, await_turn);
    await_turn();
    job.trial->needs_mpi |= needs_mpi;
    if (failure.empty()) {
      job.trial->configuration.commands.push_back(std::move(command));
      job.trial->configuration.files.emplace_back(index_.entered.begin(), index_.entered.end());
    }
    job.trial->failures[job.source] = std::move(failure);
  });
  count_ += jobs.size();
  index_.configuration.clear();
}

/// Returns why it failed, or nothing.
std::string OtherReader::parse(const ReadingJob &job, const CompileCommand &command, const AwaitTurn &await_turn) {
  std::string failure;
  const auto on_tree = [&](const ParsedSource &parsed) {
    await_turn();
    failure = take_in(job, parsed);
  };
  const auto on_error = [&](const ParseError &error) {
    if (error.message == lacks_mpi) return void(failure = lacks_mpi);
    await_turn();
    failure = describe_error(*job.trial, error);
  };
  try {
    for (const HostCompiler &host : compilers_.readings(command, job.trial->configuration.flags))
      if (!read_source(request_, command, host, remembered_disk(), {on_tree, on_error}) || !failure.empty()) break;
  } catch (const Error &error) {
    failure = llvm::StringRef(error.what()).split('\n').first.rtrim(':');
  }
  return failure;
}

std::string OtherReader::take_in(const ReadingJob &job, const ParsedSource &parsed) {
  Trial &trial = *job.trial;
  index_.configuration = trial.configuration.name;
  parsed.text.move_to(index_);
  const Survey found = survey(index_, parsed.ast, parsed.text);
  trial.configuration.overrides |= index_.overrode;
  trial.narrowed += found.narrowed;
  trial.retyped += found.retyped;
  if (trial.changes_precision()) return "";
  if (!found.undeclared.empty()) return fmt::format("nothing declares {}()", found.undeclared);
  collect_facts(index_, parsed.ast, parsed.text, parsed.macros);
  branches_.add({job.source, trial.switches}, parsed);
  return "";
}

/// If the error lies in a header, it notes that no source with that header need be tried.
std::string OtherReader::describe_error(Trial &trial, const ParseError &error) {
  if (error.sources == nullptr || error.locations.empty()) return error.message;
  const clang::SourceManager &sources = *error.sources;
  for (clang::FileID id = sources.getFileID(sources.getExpansionLoc(error.locations.front()));
       id.isValid() && id != sources.getMainFileID(); id = sources.getFileID(sources.getIncludeLoc(id))) {
    const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(id);
    if (!entry) continue;
    llvm::SmallString<256> path = entry->getName();
    sources.getFileManager().makeAbsolutePath(path);
    const auto known = index_.files.find(std::filesystem::weakly_canonical(path.str().str()).native());
    if (known == index_.files.end()) continue;
    trial.broken_headers.insert(known->second);
    break;
  }
  return error.message;
}

} // namespace mixtune::analyze
