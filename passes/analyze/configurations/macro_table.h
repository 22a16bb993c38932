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

struct MacroUse {
  FileId file;
  const Word *name;
};

class MacroTable {
public:
  /// It covers the files that the index has now.
  MacroTable(const Index &index, Branches &branches);

  /// In any branch.
  [[nodiscard]] llvm::ArrayRef<Words> bodies(llvm::StringRef name) const;

  /// Whether a patch may change the definition that the build uses.
  [[nodiscard]] bool is_edited(llvm::StringRef name) const;

  /// Where code in any branch uses the macro, directly or through other macros.
  [[nodiscard]] std::vector<MacroUse> uses(llvm::StringRef name) const;

private:
  struct Macro {
    std::vector<Words> bodies;
    std::vector<MacroUse> uses;
    std::set<llvm::StringRef> users;
    bool is_edited = false;
  };

  void add_uses(FileId id, const LexedFile &file);

  llvm::StringMap<Macro> macros_;
};

} // namespace mixtune::analyze
