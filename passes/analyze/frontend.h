// Parses one source with Clang, as the user's compiler would read it.
#pragma once

#include "passes/analyze/host_compiler.h"
#include "passes/analyze/source/preprocessor.h"
#include "passes/model/stored/json.h"

#include <clang/AST/ASTContext.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace mixtune::analyze {

struct ParsedSource {
  clang::ASTContext &ast;
  clang::Preprocessor &preprocessor;
  SourceText &text; ///< It has an index of its own.
  const std::vector<TypeMacroUse> &macros;
};

struct ParseError {
  std::string message;
  const clang::SourceManager *sources = nullptr;
  std::vector<clang::SourceLocation> locations; ///< The error's, and then those of its notes.
};

/// One of the two is called, while the source's tree exists.
struct SourceReader {
  std::function<void(const ParsedSource &)> on_tree;
  std::function<void(const ParseError &)> on_error; ///< Gets the first error. If it is not set, that throws Error.
};

/// Returns whether the source tests __CUDA_ARCH__. Several threads may call this at once.
bool read_source(const AnalysisRequest &request, const CompileCommand &command, const HostCompiler &host,
                 llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk, const SourceReader &reader);

} // namespace mixtune::analyze
