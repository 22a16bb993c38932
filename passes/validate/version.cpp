#include "passes/validate/version.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>

namespace mixtune::validate {
namespace {

/// For text that the compiler makes, such as a pasted token. Its offsets mean nothing.
constexpr int no_file = -1;

std::string real_path(clang::FileEntryRef file, const clang::SourceManager &sources) {
  llvm::SmallString<256> path(file.getName());
  sources.getFileManager().makeAbsolutePath(path);
  std::error_code unreadable;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path.str().str(), unreadable);
  return unreadable ? path.str().str() : real.string();
}

} // namespace

FileNumbers::FileNumbers(const std::filesystem::path &root, const DeclaredPatch &patch) : patch_(patch) {
  for (int f = 0; f < std::ssize(patch); ++f)
    numbers_.emplace(std::filesystem::weakly_canonical(root / patch[f].path), f);
}

int FileNumbers::number_of(const std::string &real_path) {
  return numbers_.try_emplace(real_path, static_cast<int>(patch_.size() + numbers_.size())).first->second;
}

const DeclaredFile *FileNumbers::declared(int number) const {
  return number >= 0 && number < std::ssize(patch_) ? &patch_[number] : nullptr;
}

int Version::number_of(clang::FileID file) {
  if (file.isInvalid()) return no_file;
  const auto [known, is_new] = numbers_.try_emplace(file, no_file);
  if (is_new)
    if (const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file))
      known->second = files_.number_of(real_path(*entry, sources_));
  return known->second;
}

Version::Traced Version::trace(clang::SourceLocation in_file) {
  const auto [id, unsigned_offset] = sources_.getDecomposedLoc(in_file);
  const int number = number_of(id);
  const int offset = number == no_file ? 0 : static_cast<int>(unsigned_offset);
  const DeclaredFile *file = files_.declared(number);
  if (side_ == Side::original || file == nullptr || file->patched.empty()) return {.position = {number, offset}};
  const auto after = std::ranges::upper_bound(file->kept, offset, {}, &KeptText::patched);
  if (after == file->kept.begin()) return {.position = {number, 0}, .kept = false};
  const KeptText &piece = *std::prev(after);
  const int inside = std::min(offset - piece.patched, piece.size);
  return {.position = {number, piece.original + inside}, .piece = &piece, .kept = inside < piece.size};
}

std::optional<Origin> Version::origin(clang::SourceLocation location) {
  if (location.isInvalid()) return std::nullopt;
  const Traced use = trace(sources_.getFileLoc(location));
  const Traced spelling = location.isFileID() ? use : trace(sources_.getSpellingLoc(location));
  if (!use.kept || !spelling.kept) return std::nullopt;
  return Origin{use.position, spelling.position};
}

Position Version::nearest(clang::SourceLocation location) { return trace(sources_.getFileLoc(location)).position; }

bool Version::is_own(clang::SourceLocation location) {
  const DeclaredFile *file = files_.declared(nearest(location).file);
  return file != nullptr && !file->original.empty();
}

bool Version::is_edited(clang::SourceRange range) {
  const auto differs = [&](clang::SourceLocation first, clang::SourceLocation last) {
    const Traced begin = trace(first);
    const Traced end = trace(last);
    return !begin.kept || !end.kept || begin.piece != end.piece;
  };
  const clang::CharSourceRange used = sources_.getExpansionRange(range);
  if (differs(used.getBegin(), used.getEnd())) return true;
  const clang::SourceLocation first = sources_.getSpellingLoc(range.getBegin());
  const clang::SourceLocation last = sources_.getSpellingLoc(range.getEnd());
  // The range may begin in a macro's body and end in its argument, with unrelated text between the two.
  if (sources_.getFileID(range.getBegin()) == sources_.getFileID(range.getEnd())) return differs(first, last);
  return !trace(first).kept || !trace(last).kept;
}

bool Version::is_written_by_patch(clang::SourceLocation location) {
  if (side_ == Side::original || location.isInvalid()) return false;
  if (location.isFileID()) return !trace(location).kept;
  const clang::FileID expansion = sources_.getFileID(location);
  if (!written_expansions_.contains(expansion)) {
    const bool is_written = is_written_by_patch(sources_.getImmediateExpansionRange(location).getBegin());
    written_expansions_[expansion] = is_written;
  }
  return written_expansions_[expansion] || is_written_by_patch(sources_.getImmediateSpellingLoc(location));
}

bool Version::reads_changed_file() {
  return std::any_of(sources_.fileinfo_begin(), sources_.fileinfo_end(), [&](const auto &entry) {
    const DeclaredFile *file = files_.declared(files_.number_of(real_path(entry.first, sources_)));
    return file != nullptr && !file->patched.empty();
  });
}

} // namespace mixtune::validate
