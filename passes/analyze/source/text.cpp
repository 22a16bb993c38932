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
  const fs::path relative = path.lexically_relative(index_.root);
  const bool inside = *relative.begin() != "..";
  if (!inside && id != sources_.getMainFileID()) return none;

  const auto [known, is_new] = index_.files.try_emplace(path.native(), index_.facts.files.size());
  if (is_new) {
    // Clang's copy of a CUDA source may differ in its blanks. A header that a patch adds is not on disk.
    const std::string text = fs::exists(path) ? read_file(path) : sources_.getBufferData(id).str();
    index_.tests_device |= llvm::StringRef(text).contains("__CUDA_ARCH__");
    const fs::path own = index_.sources / relative;
    index_.facts.files.push_back({.path = relative.string(),
                                  .hash = hash_text(text),
                                  .editable = inside && fs::is_regular_file(own) && read_file(own) == text});
  }
  return known->second;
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
  if (number == none || !index_.facts.files[number].editable || frozen_.contains(start)) return std::nullopt;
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
