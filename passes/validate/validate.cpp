#include "passes/validate/validate.h"

#include "passes/analyze/frontend.h"
#include "passes/validate/compare.h"
#include "passes/validate/memory/demands.h"
#include "passes/validate/patched_files.h"

namespace mixtune::validate {
namespace {

class Validator {
public:
  Validator(const AnalysisRequest &request, const DeclaredPatch &patch)
      : request_(request), patch_(patch), files_(request.root, patch) {}

  std::vector<PatchFault> run() && {
    analyze::HostCompilers compilers;
    for (; command_ < std::ssize(request_.commands); ++command_)
      for (const analyze::HostCompiler &host : compilers.readings(request_.commands[command_]))
        if (!compare_reading(host)) break;
    // A source that does not compile is missing from the whole.
    if (!compiles_) return std::move(faults_);
    command_ = every_command;
    add_faults(broken_demands(whole_.flows));
    add_faults(whole_.symbols.differences());
    add_faults(whole_.identities.differences());
    return std::move(faults_);
  }

private:
  /// Returns whether a GPU would read the source in another way.
  bool compare_reading(const analyze::HostCompiler &host) {
    const auto compare_with_patched = [&](const clang::ASTContext &ast) {
      Version original(ast.getSourceManager(), Side::original, files_);
      if (original.reads_changed_file())
        parse_patched(host, original, ast);
      else
        compare({original, original}, ast, ast, whole_);
    };
    return analyze::read_source(request_, request_.commands[command_], host,
                                files_of(Side::original, request_.root, patch_), {.on_tree = compare_with_patched});
  }

  void parse_patched(const analyze::HostCompiler &host, Version &original, const clang::ASTContext &original_ast) {
    const auto on_tree = [&](const clang::ASTContext &ast) {
      Version patched(ast.getSourceManager(), Side::patched, files_);
      add_faults(compare({original, patched}, original_ast, ast, whole_));
    };
    const auto on_error = [&](const analyze::ParseError &error) {
      Position position{.file = -1};
      if (error.sources != nullptr) {
        Version patched(*error.sources, Side::patched, files_);
        const auto own = llvm::find_if(error.locations, [&](clang::SourceLocation at) { return patched.is_own(at); });
        if (own != error.locations.end()) position = patched.nearest(*own);
      }
      compiles_ = false;
      add_fault(position, "stop the program from compiling: " + error.message);
    };
    analyze::read_source(request_, request_.commands[command_], host, files_of(Side::patched, request_.root, patch_),
                         {on_tree, on_error});
  }

  void add_faults(const std::vector<Difference> &differences) {
    for (const Difference &difference : differences) add_fault(difference.position, difference.effect);
  }

  void add_fault(Position position, const std::string &effect) {
    PatchFault fault{.command = command_, .effect = effect};
    if (const DeclaredFile *file = files_.declared(position.file)) {
      fault.path = file->path;
      fault.line = 1 + static_cast<int>(llvm::StringRef(file->original).take_front(position.offset).count('\n'));
    }
    if (reported_.emplace(command_, fault.path, fault.line, effect).second) faults_.push_back(std::move(fault));
  }

  const AnalysisRequest &request_;
  const DeclaredPatch &patch_;
  FileNumbers files_;
  WholeProgram whole_;
  int command_ = 0;
  bool compiles_ = true;
  std::set<std::tuple<int, std::string, int, std::string>> reported_;
  std::vector<PatchFault> faults_;
};

} // namespace

std::vector<PatchFault> validate_patch(const AnalysisRequest &request, const DeclaredPatch &patch) {
  return Validator(request, patch).run();
}

} // namespace mixtune::validate
