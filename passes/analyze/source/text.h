// Finds the text behind a piece of the AST, through macros, and says whether it may be edited.
#pragma once

#include "passes/analyze/source/index.h"

#include <clang/AST/DeclBase.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace mixtune::analyze {

/// Editable text.
struct Located {
  Range range;
  clang::SourceLocation start;
  std::string text;
  bool shared = false;   ///< In a macro's body, so that an edit reaches every expansion.
  bool argument = false; ///< In a macro's argument, which the body may use more than once.

  [[nodiscard]] bool is_plain() const { return !shared && !argument; }
};

class SourceText {
public:
  SourceText(Index &index, const clang::SourceManager &sources, const clang::LangOptions &language)
      : index_(&index), sources_(sources), language_(language) {}

  /// Sources are parsed side by side, each with an index of its own. This adds what that has to the program's index,
  /// which serves from then on.
  void move_to(Index &shared);

  /// The file's number in the model, or `none` for a library's header.
  FileId file(clang::FileID id);
  /// Where this translation unit first reads the file.
  [[nodiscard]] clang::SourceLocation start_of(FileId file) const;
  bool is_project(clang::SourceLocation location);
  bool is_project(const clang::Decl *decl);
  Place place(clang::SourceLocation location);

  /// One token. A macro that expands to just that token stands for it, so that the edit lands where the macro is used.
  std::optional<Located> token(clang::SourceLocation location);

  /// From the start of the first token to the end of the last.
  std::optional<Located> range(clang::SourceRange tokens);

  /// `length` bytes from a location in a file.
  std::optional<Located> bytes(clang::SourceLocation start, unsigned length);

  /// The token after the one at `location`, or after the macro expansion that holds it.
  std::optional<Located> next_token(clang::SourceLocation location);

  /// The name of the library's macro that these tokens come from, also behind macros of the program. Empty if none.
  llvm::StringRef library_macro(clang::SourceRange tokens);

  [[nodiscard]] Libraries &libraries() const { return index_->libraries; }

  /// Marks a token that a macro pastes or turns into a string.
  void freeze(clang::SourceLocation location) { frozen_.insert(sources_.getSpellingLoc(location)); }

  /// Marks the name that a macro's body calls as one for which the macro's own name stands.
  void note_forwarder(clang::SourceLocation name) { forwarded_.insert(name); }

  /// Marks a literal as one that is edited only together with the macro's `use` that has it as its argument.
  void note_constant_macro(clang::SourceLocation literal, clang::SourceRange use);

  /// That use, for such a literal.
  std::optional<Located> constant_macro(clang::SourceLocation literal);

  /// The #if branches of the project's files that this translation unit does not take.
  std::vector<std::pair<Range, clang::SourceRange>> &skipped_branches() { return skipped_branches_; }

  /// Each place where the parser met this name in the project's files, other than as a member.
  std::vector<clang::SourceLocation> &occurrences(const clang::IdentifierInfo *name) { return occurrences_[name]; }

private:
  FileId add_file(clang::FileID id);
  [[nodiscard]] bool is_whole_macro(clang::SourceLocation location) const;

  Index *index_;
  const clang::SourceManager &sources_;
  const clang::LangOptions &language_;
  llvm::DenseMap<clang::FileID, FileId> files_;
  llvm::DenseSet<clang::SourceLocation> frozen_;
  llvm::DenseSet<clang::SourceLocation> forwarded_;
  llvm::DenseMap<clang::SourceLocation, clang::SourceRange> constant_macros_;
  llvm::DenseMap<const clang::IdentifierInfo *, std::vector<clang::SourceLocation>> occurrences_;
  std::vector<std::pair<Range, clang::SourceRange>> skipped_branches_;
};

/// The name of the outermost namespace around a declaration.
llvm::StringRef top_namespace(const clang::Decl *decl);

} // namespace mixtune::analyze
