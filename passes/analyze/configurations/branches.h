// Keeps track of which #if branches some reading of a source has taken, and of how to reach the others.
#pragma once

#include "passes/analyze/configurations/conditions.h"
#include "passes/analyze/frontend.h"

#include <memory>

namespace mixtune::analyze {

/// One parse of a source.
struct Reading {
  std::size_t source = 0; ///< Those of the build come first.
  Switches switches;
};

/// An arm that a reading came to, and skipped.
struct SkippedArm {
  FileId file;
  int arm = 0;
  Reading reading;
  std::optional<Switches> change; ///< What selects it, beside the reading's own switches.
};

/// What a source reads as it is built.
struct SourceTraits {
  std::set<FileId> files;
  std::set<Range> measured; ///< As in Index.
  bool has_asserts = true;
  bool has_openmp = false;
};

class Branches {
public:
  explicit Branches(Index &index) : index_(index) {}

  /// Call it after the walk, if there is one.
  void add(const Reading &reading, const ParsedSource &parsed);

  /// Those that have been found since the last call.
  std::vector<SkippedArm> take_skipped() { return std::exchange(skipped_, {}); }

  [[nodiscard]] bool is_taken(FileId file, int arm) const { return taken_.contains({file, arm}); }

  /// Empty for a source that has not been read without switches.
  const SourceTraits &traits(std::size_t source) { return traits_[source]; }

  const LexedFile &lexed(const std::filesystem::path &path);
  const LexedFile &lexed(FileId file) { return lexed(index_.root / index_.facts.files[file].path); }

private:
  void add_file(FileId id, const Reading &reading, const ParsedSource &parsed);

  Index &index_;
  std::map<std::string, std::unique_ptr<LexedFile>> lexed_;
  std::map<FileId, FileId> first_readers_;
  std::set<std::pair<FileId, int>> taken_;
  std::set<std::pair<FileId, int>> listed_;
  std::vector<SkippedArm> skipped_;
  std::map<std::size_t, SourceTraits> traits_;
};

} // namespace mixtune::analyze
