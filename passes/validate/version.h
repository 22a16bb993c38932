// One version of a translation unit, original or patched, with each of its locations traced to the original text.
#pragma once

#include "passes/validate/declared/declared_patch.h"

#include <clang/AST/ASTContext.h>
#include <filesystem>
#include <map>

namespace mixtune::validate {

enum class Side : std::uint8_t { original, patched };

/// An offset in a file as it was before the patch.
struct Position {
  int file = 0;
  int offset = 0;

  auto operator<=>(const Position &) const = default;
};

/// Something that the patch changes and did not declare.
struct Difference {
  Position position; ///< In a file of the project.
  std::string effect;
};

/// Where a token is used, and where it is spelled. The two differ in a macro's body.
struct Origin {
  Position use;
  Position spelling;

  auto operator<=>(const Origin &) const = default;
};

/// Numbers the files alike for both versions. Those of the patch come first, in its order.
class FileNumbers {
public:
  FileNumbers(const std::filesystem::path &root, const DeclaredPatch &patch);

  int number_of(const std::string &real_path);

  /// Null for a library's file.
  [[nodiscard]] const DeclaredFile *declared(int number) const;

private:
  const DeclaredPatch &patch_;
  std::map<std::string, int> numbers_;
};

class Version {
public:
  Version(const clang::SourceManager &sources, Side side, FileNumbers &files)
      : sources_(sources), side_(side), files_(files) {}

  /// Nothing for text that the patch wrote.
  std::optional<Origin> origin(clang::SourceLocation location);

  /// The position of the location, or else of the edit that wrote it.
  Position nearest(clang::SourceLocation location);

  /// Whether the location is in a file of the project, and not of a library.
  bool is_own(clang::SourceLocation location);

  /// Whether the patch wrote any text from the range's first token to its last.
  bool is_edited(clang::SourceRange range);

  /// Whether the patch wrote the token, or the name of any macro on the way to it.
  bool is_written_by_patch(clang::SourceLocation location);

  [[nodiscard]] const clang::SourceManager &sources() const { return sources_; }

  /// Whether the translation unit reads a file that the patch changes.
  bool reads_changed_file();

private:
  struct Traced {
    Position position;
    const KeptText *piece = nullptr;
    bool kept = true;
  };

  Traced trace(clang::SourceLocation in_file);
  int number_of(clang::FileID file);

  const clang::SourceManager &sources_;
  Side side_;
  FileNumbers &files_;
  llvm::DenseMap<clang::FileID, int> numbers_;
  llvm::DenseMap<clang::FileID, bool> written_expansions_;
};

} // namespace mixtune::validate
