// Parses a program with Clang: to build its model, or to hand each syntax tree to the validator.
#pragma once

#include "passes/analyze/host_compiler.h"
#include "passes/model/stored/json.h"

#include <clang/AST/ASTContext.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace mixtune::analyze {

/// Throws Error, with Clang's diagnostics as its cause, if a source does not parse.
Model analyze_program(const AnalysisRequest &request);

struct ParseError {
  std::string message;
  const clang::SourceManager *sources = nullptr;
  std::vector<clang::SourceLocation> locations; ///< The error's, and then those of its notes.
};

/// One of the two is called, while the source's tree exists.
struct SourceReader {
  std::function<void(const clang::ASTContext &)> on_tree;
  std::function<void(const ParseError &)> on_error; ///< Gets the first error. If it is not set, that throws Error.
};

/// Parses one source in `files` just as analyze_program() would. Returns whether it tests __CUDA_ARCH__.
bool read_source(const AnalysisRequest &request, const CompileCommand &command, const HostCompiler &host,
                 llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files, const SourceReader &reader);

} // namespace mixtune::analyze
