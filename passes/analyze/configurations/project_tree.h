// The project's sources and headers, whether the build reads them or not.
#pragma once

#include "passes/analyze/configurations/lexed_file.h"
#include "passes/analyze/source/index.h"

namespace mixtune::analyze {

/// A source that the build leaves out, though it includes a header that a patch may change.
struct UnbuiltSource {
  std::string name; ///< Its path, or a glob for its folder if the build has nothing there.
  std::filesystem::path path;
  std::vector<std::filesystem::path> headers; ///< Those of the project that it includes, and the build does not.
  CompileCommand command;                     ///< That of the nearest source of the build.
  std::set<FileId> built_headers;
};

class ProjectTree {
public:
  ProjectTree(const AnalysisRequest &request, const Index &index) : request_(request), index_(index) {}

  std::vector<UnbuiltSource> unbuilt_sources();

  /// The project's headers that these lines of `file` lead to, directly or not.
  std::set<std::filesystem::path> headers_behind(const std::vector<Include> &includes,
                                                 const std::filesystem::path &file, const CompileCommand &command);

private:
  void list_files();
  const std::vector<Include> &includes_in(const std::filesystem::path &file);
  [[nodiscard]] CompileCommand borrow_command(const std::filesystem::path &source) const;
  void add_missing_folders(UnbuiltSource &source);

  const AnalysisRequest &request_;
  const Index &index_;
  std::set<std::filesystem::path> sources_;
  std::multimap<std::string, std::filesystem::path> others_; ///< By their last part.
  std::map<std::filesystem::path, std::vector<Include>> includes_;
};

} // namespace mixtune::analyze
