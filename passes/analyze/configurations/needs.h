// Finds the text that a patch could break in another configuration, and so what has to be read.
#pragma once

#include "passes/analyze/configurations/mentions.h"
#include "passes/analyze/configurations/project_tree.h"
#include "passes/analyze/configurations/reader.h"

namespace mixtune::analyze {

struct Need {
  Passage passage;
  std::size_t source = 0;
  std::vector<Switches> ways; ///< Each may give the passage its other meaning. With none, nothing was found that does.
  int arm = -1;               ///< The passage as an arm of its file, if it is one.
  std::filesystem::path path; ///< Of a file that the model lacks.
};

class NeedFinder {
public:
  /// It adds to `sources` those that nothing builds.
  NeedFinder(const AnalysisRequest &request, const Index &index, Branches &branches, std::vector<OtherSource> &sources);

  /// Those that the readings since the last call have brought to light.
  std::vector<Need> take();

  std::vector<Mention> mentions(const Need &need) { return mentions_.all(need.passage, files_of(need.source)); }

private:
  const std::set<FileId> &files_of(std::size_t source);
  void add_if_it_matters(Need need);
  bool is_built(const std::filesystem::path &file);
  bool knows_the_build(const std::filesystem::path &file, const CompileCommand &command);
  void add_use(const MacroUse &use, Words body, std::size_t source, std::vector<Switches> ways);
  void add_unbuilt_sources();
  void add_asserts_and_pragmas();
  void add_arm(const SkippedArm &skipped);
  bool add_macro_uses(const SkippedArm &skipped, const MacroText &macro, const std::vector<Switches> &ways);
  std::vector<Switches> ways_to(const SkippedArm &skipped);
  std::optional<std::size_t> first_source(FileId file, const std::function<bool(const SourceTraits &)> &fits);

  const Index &index_;
  Branches &branches_;
  std::vector<OtherSource> &sources_;
  ProjectTree tree_;
  MacroTable macros_;
  Mentions mentions_;
  std::map<FileId, std::vector<std::size_t>> readers_; ///< The build's sources that read each file.
  std::map<std::string, Switches> definers_;         ///< By macro: what selects the first skipped arm that defines it.
  std::map<std::size_t, std::set<FileId>> included_; ///< By unbuilt source: the headers of the build that it names.
  std::map<std::filesystem::path, bool> knowing_;
  std::map<FileId, std::vector<std::pair<Words, Switches>>> outer_arms_; ///< Those that the build itself skips.
  bool is_first_round_ = true;
  std::vector<Need> needs_;
};

} // namespace mixtune::analyze
