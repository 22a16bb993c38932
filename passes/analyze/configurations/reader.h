// Parses sources in other configurations, and adds those that can be rewritten to the facts.
#pragma once

#include "passes/analyze/configurations/branches.h"
#include "passes/analyze/in_order.h"

namespace mixtune::analyze {

/// A source of the build, of a configuration that the user names, or one that nothing builds.
struct OtherSource {
  CompileCommand command;
  std::string group; ///< The name of its configuration, without any switches. Empty for the build's.
};

/// A configuration, with what reading it has shown so far.
struct Trial {
  Configuration configuration;
  std::string group;
  Switches switches;
  bool ignored = false;
  bool needs_mpi = false; ///< Some source is only read with MPI's wrapper.
  int narrowed = 0;
  int retyped = 0;
  std::map<std::size_t, std::string> failures; ///< By each source that was tried: why it failed, or nothing.
  std::set<FileId> broken_headers;

  [[nodiscard]] bool changes_precision() const { return narrowed + retyped > 0; }
};

/// A build with MPI also changes its compiler, to the wrapper that knows where mpi.h is. False if there is none.
bool use_mpi_wrapper(CompileCommand &command);

struct ReadingJob {
  Trial *trial;
  std::size_t source;
};

class OtherReader {
public:
  OtherReader(const AnalysisRequest &request, HostCompilers &compilers, Index &index, Branches &branches)
      : request_(request), compilers_(compilers), index_(index), branches_(branches) {}

  void read(const std::vector<ReadingJob> &jobs, const std::vector<OtherSource> &sources);

  [[nodiscard]] std::size_t count() const { return count_; }

private:
  std::string parse(const ReadingJob &job, const CompileCommand &command, const AwaitTurn &await_turn);
  std::string take_in(const ReadingJob &job, const ParsedSource &parsed);
  std::string describe_error(Trial &trial, const ParseError &error);

  const AnalysisRequest &request_;
  HostCompilers &compilers_;
  Index &index_;
  Branches &branches_;
  std::size_t count_ = 0;
};

} // namespace mixtune::analyze
