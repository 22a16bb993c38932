// Where the project's macros are defined and used, in whichever branch.
#pragma once

#include "passes/analyze/configurations/branches.h"

namespace mixtune::analyze {

/// Some text that another configuration has, or gives another meaning.
struct Passage {
  FileId file; ///< `none` for a file that the model lacks.
  Words text;
  std::vector<Words> bodies; ///< Of macros that it uses, as that configuration defines them.
};

class MacroTable {
public:
  /// It covers the files that the index has now.
  MacroTable(const Index &index, Branches &branches);

  /// In any branch.
  [[nodiscard]] llvm::ArrayRef<Words> bodies(llvm::StringRef name) const;

  /// The lines of the build's code that use the macro, directly or through other macros.
  [[nodiscard]] std::vector<Passage> uses(llvm::StringRef name) const;

private:
  struct Macro {
    std::vector<Words> bodies;
    std::vector<Passage> uses;
    std::set<llvm::StringRef> users;
  };

  void add_uses(FileId id, const LexedFile &file, const std::vector<Range> &skipped);

  llvm::StringMap<Macro> macros_;
};

} // namespace mixtune::analyze
