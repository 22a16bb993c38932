#include "passes/analyze/source/text.h"

#include "support/files.h"

#include <clang/AST/Decl.h>
#include <clang/Lex/Lexer.h>

namespace mixtune::analyze {

namespace fs = std::filesystem;
using clang::SourceLocation;

llvm::StringRef top_namespace(const clang::Decl *decl) {
  llvm::StringRef name;
  for (const clang::DeclContext *context = decl->getDeclContext(); context != nullptr; context = context->getParent())
    if (const auto *space = dyn_cast<clang::NamespaceDecl>(context)) name = space->getName();
  return name;
}

FileId SourceText::file(clang::FileID id) {
  if (id.isInvalid()) return none;
  if (const auto known = files_.find(id); known != files_.end()) return known->second;
  return files_[id] = add_file(id);
}

FileId SourceText::add_file(clang::FileID id) {
  const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(id);
  if (!entry || sources_.isInSystemHeader(sources_.getLocForStartOfFile(id))) return none;
  llvm::SmallString<256> absolute = entry->getName();
  sources_.getFileManager().makeAbsolutePath(absolute);
  const fs::path path = fs::weakly_canonical(absolute.str().str());
  if (*path.lexically_relative(index_->root).begin() == ".." && id != sources_.getMainFileID()) return none;
  // Clang's copy of a CUDA source may differ in its blanks. A header that a patch adds is not on disk.
  return index_->add_file(path, [&] { return fs::exists(path) ? read_file(path) : sources_.getBufferData(id).str(); });
}

void SourceText::move_to(Index &shared) {
  const Index &own = *std::exchange(index_, &shared);
  std::vector<llvm::StringRef> paths(own.files.size());
  for (const auto &entry : own.files) paths[entry.second] = entry.first();
  std::vector<FileId> numbers;
  for (const FileId id : own.facts.files.ids()) {
    const auto [known, is_new] = shared.files.try_emplace(paths[id], shared.facts.files.size());
    if (is_new) shared.facts.files.push_back(own.facts.files[id]);
    shared.facts.files[known->second].editable &= own.facts.files[id].editable;
    numbers.push_back(known->second);
  }
  for (auto &[id, number] : files_)
    if (number != none) number = numbers[number];
  for (auto &[range, tokens] : skipped_branches_) {
    range.file = numbers[range.file];
    std::vector<Range> &known = shared.facts.files[range.file].skipped;
    if (shared.configuration.empty() && !llvm::is_contained(known, range)) known.push_back(range);
  }
  shared.entered.clear();
  for (const FileId id : own.entered) shared.entered.insert(numbers[id]);
  shared.measured.clear();
  shared.tests_device |= own.tests_device;
  shared.gpu = own.gpu;
  shared.overrode = own.overrode;
}

SourceLocation SourceText::start_of(FileId file) const {
  clang::FileID first;
  for (const auto &[id, number] : files_)
    if (number == file && (first.isInvalid() || id < first)) first = id;
  return sources_.getLocForStartOfFile(first);
}

bool SourceText::is_project(SourceLocation location) {
  return location.isValid() && file(sources_.getFileID(sources_.getExpansionLoc(location))) != none;
}

bool SourceText::is_project(const clang::Decl *decl) {
  // Eigen is often copied into a project, but it is still a library.
  return is_project(decl->getLocation()) && top_namespace(decl) != "Eigen";
}

Place SourceText::place(SourceLocation location) {
  if (location.isInvalid()) return {};
  const auto [id, offset] = sources_.getDecomposedExpansionLoc(location);
  if (file(id) == none) return {};
  return {file(id), static_cast<int>(sources_.getLineNumber(id, offset)),
          static_cast<int>(sources_.getColumnNumber(id, offset))};
}

std::optional<Located> SourceText::bytes(SourceLocation start, unsigned length) {
  const auto [id, offset] = sources_.getDecomposedLoc(start);
  const FileId number = file(id);
  if (number == none || !index_->facts.files[number].editable || frozen_.contains(start)) return std::nullopt;
  return Located{.range = {number, static_cast<int>(offset), static_cast<int>(offset + length)},
                 .start = start,
                 .text = sources_.getBufferData(id).substr(offset, length).str()};
}

bool SourceText::is_whole_macro(SourceLocation location) const {
  const clang::CharSourceRange use = sources_.getImmediateExpansionRange(location);
  const unsigned length = clang::Lexer::MeasureTokenLength(sources_.getSpellingLoc(location), sources_, language_);
  return use.getBegin() == use.getEnd() && sources_.isAtStartOfImmediateMacroExpansion(location) &&
         sources_.isAtEndOfImmediateMacroExpansion(location.getLocWithOffset(static_cast<int>(length)));
}

std::optional<Located> SourceText::token(SourceLocation location) {
  if (location.isInvalid()) return std::nullopt;
  bool shared = false;
  bool argument = false;
  while (location.isMacroID()) {
    if (sources_.isMacroArgExpansion(location)) {
      argument = true;
      location = sources_.getImmediateSpellingLoc(location);
    } else if (is_whole_macro(location) || forwarded_.contains(sources_.getImmediateSpellingLoc(location))) {
      location = sources_.getImmediateExpansionRange(location).getBegin();
    } else {
      shared = true;
      location = sources_.getImmediateSpellingLoc(location);
    }
  }
  std::optional<Located> found = bytes(location, clang::Lexer::MeasureTokenLength(location, sources_, language_));
  if (found) {
    found->shared = shared;
    found->argument = argument;
  }
  return found;
}

std::optional<Located> SourceText::range(clang::SourceRange tokens) {
  if (tokens.isInvalid()) return std::nullopt;
  if (tokens.getBegin() == tokens.getEnd()) return token(tokens.getBegin());
  const clang::CharSourceRange chars =
      clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(tokens), sources_, language_);
  if (chars.isInvalid()) return std::nullopt;
  std::optional<Located> found =
      bytes(chars.getBegin(), sources_.getFileOffset(chars.getEnd()) - sources_.getFileOffset(chars.getBegin()));
  if (found) found->argument = chars.getBegin() != sources_.getExpansionLoc(tokens.getBegin());
  return found;
}

void SourceText::note_constant_macro(SourceLocation literal, clang::SourceRange use) {
  const SourceLocation digits = sources_.getSpellingLoc(literal);
  const clang::SourceRange written(sources_.getSpellingLoc(use.getBegin()), sources_.getSpellingLoc(use.getEnd()));
  if (written.getBegin() < digits && digits < written.getEnd() &&
      sources_.isWrittenInSameFile(written.getBegin(), written.getEnd()))
    constant_macros_[digits] = written;
  else
    freeze(literal);
}

std::optional<Located> SourceText::constant_macro(SourceLocation literal) {
  const std::optional<Located> digits = token(literal);
  const auto use = digits ? constant_macros_.find(digits->start) : constant_macros_.end();
  std::optional<Located> whole = use == constant_macros_.end() ? std::nullopt : range(use->second);
  if (!whole) return std::nullopt;
  whole->shared = digits->shared;
  whole->argument = digits->argument;
  return whole;
}

llvm::StringRef SourceText::library_macro(clang::SourceRange tokens) {
  const auto outermost = [&](SourceLocation at) {
    llvm::StringRef found;
    for (; at.isMacroID(); at = sources_.getImmediateMacroCallerLoc(at))
      if (!sources_.isMacroArgExpansion(at) && file(sources_.getFileID(sources_.getSpellingLoc(at))) == none)
        found = clang::Lexer::getImmediateMacroName(at, sources_, language_);
    return found;
  };
  const llvm::StringRef first = outermost(tokens.getBegin());
  return first == outermost(tokens.getEnd()) ? first : "";
}

std::optional<Located> SourceText::next_token(SourceLocation location) {
  const std::optional<clang::Token> next =
      clang::Lexer::findNextToken(sources_.getExpansionRange(location).getEnd(), sources_, language_);
  return next ? bytes(next->getLocation(), next->getLength()) : std::nullopt;
}

} // namespace mixtune::analyze
