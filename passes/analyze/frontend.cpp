#include "passes/analyze/frontend.h"

#include "passes/analyze/file_system.h"
#include "passes/analyze/nvcc.h"
#include "passes/llvm_versions.h"
#include "support/error.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>

namespace mixtune::analyze {
namespace {

namespace fs = std::filesystem;

/// Prints errors, except for two that g++ and nvcc do not raise. In C++, Clang takes no two variable-length array types
/// to be the same. It keeps the declaration and its initialiser, which is all that the walk needs. And it refuses some
/// deduction guides in the headers that Thrust includes.
class Diagnostics : public clang::TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &info) override {
    if (level != clang::DiagnosticsEngine::Note)
      tolerated_ = is_about_array_bounds(info) || refuses_one_sided_guide(info.getID());
    if (tolerated_) return;
    TextDiagnosticPrinter::HandleDiagnostic(level, info);
    if (getNumErrors() != 1) return;
    if (level >= clang::DiagnosticsEngine::Error) {
      llvm::SmallString<128> message;
      info.FormatDiagnostic(message);
      first_error_.message = message.str();
    }
    if (info.getLocation().isValid()) first_error_.locations.push_back(info.getLocation());
  }

  [[nodiscard]] const ParseError &first_error() const { return first_error_; }

private:
  static bool is_about_array_bounds(const clang::Diagnostic &info) {
    if (info.getID() != clang::diag::err_init_conversion_failed &&
        info.getID() != clang::diag::err_typecheck_convert_incompatible)
      return false;
    int variable_types = 0;
    for (unsigned i = 0; i < info.getNumArgs(); ++i) {
      if (info.getArgKind(i) != clang::DiagnosticsEngine::ak_qualtype) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): how Clang stores a type in a diagnostic
      const auto type = clang::QualType::getFromOpaquePtr(reinterpret_cast<void *>(info.getRawArg(i)));
      variable_types += type->isVariablyModifiedType() ? 1 : 0;
    }
    return variable_types >= 2;
  }

  bool tolerated_ = false;
  ParseError first_error_;
};

class Consumer : public clang::ASTConsumer {
public:
  Consumer(clang::CompilerInstance &compiler, const HostCompiler &host, Index &index, const SourceReader &reader)
      : preprocessor_(compiler.getPreprocessor()), reader_(reader),
        text_(index, compiler.getSourceManager(), compiler.getLangOpts()) {
    watch_preprocessor(preprocessor_, host, index, text_, macros_);
  }

  void HandleTranslationUnit(clang::ASTContext &ast) override {
    if (ast.getDiagnostics().getClient()->getNumErrors() == 0) reader_.on_tree({ast, preprocessor_, text_, macros_});
  }

private:
  clang::Preprocessor &preprocessor_;
  const SourceReader &reader_;
  SourceText text_;
  std::vector<TypeMacroUse> macros_;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(const HostCompiler &host, Index &index, const SourceReader &reader, const Diagnostics &diagnostics,
         bool &reported)
      : host_(host), index_(index), reader_(reader), diagnostics_(diagnostics), reported_(reported) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.setVerboseOutputStream(llvm::nulls());
    return std::make_unique<Consumer>(compiler, host_, index_, reader_);
  }

  void EndSourceFileAction() override {
    if (diagnostics_.getNumErrors() == 0 || !reader_.on_error) return;
    ParseError error = diagnostics_.first_error();
    error.sources = &getCompilerInstance().getSourceManager();
    reader_.on_error(error);
    reported_ = true;
  }

private:
  const HostCompiler &host_;
  Index &index_;
  const SourceReader &reader_;
  const Diagnostics &diagnostics_;
  bool &reported_;
};

} // namespace

bool read_source(const AnalysisRequest &request, const CompileCommand &command, const HostCompiler &host,
                 llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk, const SourceReader &reader) {
  std::vector<std::string> arguments{request.clang,       "-fsyntax-only", "-ferror-limit=0",
                                     "-DMIXTUNE_ANALYZE", "-resource-dir", request.clang_resources};
  llvm::append_range(arguments, host.flags);
  // Some of Clang's warnings are errors by default, where gcc only warns.
  arguments.emplace_back("-Wno-everything");
  if (is_cuda(command)) {
    arguments.insert(arguments.end(), {"-xcuda", host.gpu == 0 ? "--cuda-host-only" : "--cuda-device-only",
                                       "--cuda-gpu-arch=" + clang_gpu_name(host.gpu), "-nocudalib", "-idirafter",
                                       missing_headers, "-include", "mixtune-nvcc.h"});
    // Given a toolkit newer than it knows, Clang would launch kernels as CUDA 9 did.
    arguments.insert(arguments.end(), {"-Xclang", "-target-sdk-version=12.5"});
    // Since CUDA 13.2, a header that Clang includes takes this macro from one that it leaves out.
    arguments.emplace_back("-D_NV_RSQRT_SPECIFIER=");
  }
  arguments.push_back(command.file);
  Index index{.root = fs::weakly_canonical(request.root),
              .sources = request.sources,
              .libraries = {request.libraries, {}},
              .gpu = host.gpu};

  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(
      clang::FileSystemOptions(), make_file_system(std::move(disk), command.directory, is_cuda(command)));
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  Diagnostics diagnostics(stream, default_diagnostic_options());
  bool reported = false;
  clang::tooling::ToolInvocation invocation(
      std::move(arguments), std::make_unique<Action>(host, index, reader, diagnostics, reported), files.get());
  invocation.setDiagnosticConsumer(&diagnostics);
  if ((invocation.run() && diagnostics.getNumErrors() == 0) || reported) return index.tests_device;

  constexpr std::size_t most_shown = 4000;
  const llvm::StringRef shown = llvm::StringRef(messages).take_front(most_shown).rsplit('\n').first;
  throw Error(Status::original_failed, "Clang cannot parse it:\n" + shown.str(), command.file,
              "mixtune needs every source of the program to parse with Clang " CLANG_VERSION_MAJOR_STRING
              ", under the flags of the build");
}

} // namespace mixtune::analyze
