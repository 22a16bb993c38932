#include "passes/validate/validate.h"

#include "passes/analyze/frontend.h"
#include "passes/analyze/in_order.h"
#include "passes/validate/compare.h"
#include "passes/validate/memory/demands.h"
#include "passes/validate/patched_files.h"

#include <fmt/format.h>

namespace mixtune::validate {
namespace {

class Validator {
public:
  Validator(const AnalysisRequest &request, const DeclaredPatch &patch)
      : request_(request), patch_(patch), declared_files_(request.root, patch), files_(declared_files_) {}

  std::vector<PatchFault> run() && {
    WholeProgram build;
    check({.commands = request_.commands}, build);
    for (const auto [number, configuration] : llvm::enumerate(request_.configurations)) {
      if (!faults_.empty()) break;
      if (configuration.commands.empty()) continue;
      configuration_ = static_cast<int>(number);
      // Only some sources of a configuration were read, and the build's stand in for the rest.
      WholeProgram whole;
      if (!picks_precision(configuration.kind)) whole = inherit(build);
      whole.symbols.continue_in_part();
      check(configuration, whole);
    }
    return std::move(faults_);
  }

private:
  static WholeProgram inherit(WholeProgram build) {
    for (const auto &[name, body] : build.flows.bodies) build.flows.inherited.insert(name);
    return build;
  }

  void check(const Configuration &configuration, WholeProgram &whole) {
    whole_ = &whole;
    is_touched_ = false;
    is_complete_ = true;
    analyze::work_in_order(
        configuration.commands.size(), request_.jobs, [&](std::size_t number, const analyze::AwaitTurn &await_turn) {
          CompileCommand command = configuration.commands[number];
          move_folder(command, root_placeholder, request_.root);
          analyze::report_progress(fmt::format("checking the patch in {}{}",
                                               std::filesystem::path(command.file).filename().string(),
                                               configuration.name.empty() ? "" : " for '" + configuration.name + "'"));
          const analyze::AwaitTurn begin = [&] {
            await_turn();
            command_ = static_cast<int>(number);
          };
          for (const analyze::HostCompiler &host : compilers_.readings(command, configuration.flags))
            if (!compare_reading(command, host, begin)) break;
        });
    if (!is_complete_ || !is_touched_) return;
    command_ = every_command;
    add_faults(broken_demands(whole.flows));
    add_faults(whole.symbols.differences());
    add_faults(whole.identities.differences());
  }

  /// Returns whether a GPU would read the source in another way.
  bool compare_reading(const CompileCommand &command, const analyze::HostCompiler &host,
                       const analyze::AwaitTurn &await_turn) {
    analyze::SourceReader reader;
    reader.on_tree = [&](const analyze::ParsedSource &parsed) {
      FileNumbers own_files = declared_files_;
      if (Version(parsed.ast.getSourceManager(), Side::original, own_files).reads_changed_file())
        return parse_patched(command, host, parsed.ast, await_turn);
      await_turn();
      Version original(parsed.ast.getSourceManager(), Side::original, files_);
      compare({original, original}, parsed.ast, parsed.ast, *whole_);
    };
    // No patch can break what another configuration does not compile anyway.
    if (configuration_ != own_configuration)
      reader.on_error = [&](const analyze::ParseError & /*error*/) {
        await_turn();
        is_complete_ = false;
      };
    return analyze::read_source(request_, command, host, files_of(Side::original, request_.root, patch_), reader);
  }

  void parse_patched(const CompileCommand &command, const analyze::HostCompiler &host,
                     const clang::ASTContext &original_ast, const analyze::AwaitTurn &await_turn) {
    const auto on_tree = [&](const analyze::ParsedSource &parsed) {
      await_turn();
      is_touched_ = true;
      Version original(original_ast.getSourceManager(), Side::original, files_);
      Version patched(parsed.ast.getSourceManager(), Side::patched, files_);
      add_faults(compare({original, patched}, original_ast, parsed.ast, *whole_));
    };
    const auto on_error = [&](const analyze::ParseError &error) {
      await_turn();
      Position position{.file = -1};
      if (error.sources != nullptr) {
        Version patched(*error.sources, Side::patched, files_);
        const auto own = llvm::find_if(error.locations, [&](clang::SourceLocation at) { return patched.is_own(at); });
        if (own != error.locations.end()) position = patched.nearest(*own);
      }
      is_complete_ = false;
      add_fault(position, "stop the program from compiling: " + error.message);
    };
    analyze::read_source(request_, command, host, files_of(Side::patched, request_.root, patch_), {on_tree, on_error});
  }

  void add_faults(const std::vector<Difference> &differences) {
    for (const Difference &difference : differences) add_fault(difference.position, difference.effect);
  }

  void add_fault(Position position, const std::string &effect) {
    PatchFault fault{.configuration = configuration_, .command = command_, .effect = effect};
    if (const DeclaredFile *file = files_.declared(position.file)) {
      fault.path = file->path;
      fault.line = 1 + static_cast<int>(llvm::StringRef(file->original).take_front(position.offset).count('\n'));
    }
    if (reported_.emplace(command_, fault.path, fault.line, effect).second) faults_.push_back(std::move(fault));
  }

  const AnalysisRequest &request_;
  const DeclaredPatch &patch_;
  analyze::HostCompilers compilers_;
  const FileNumbers declared_files_;
  int configuration_ = own_configuration;
  // The rest is for the source whose turn it is.
  FileNumbers files_;
  WholeProgram *whole_ = nullptr;
  int command_ = 0;
  bool is_touched_ = false;
  bool is_complete_ = true; ///< A source that does not compile is missing from the whole.
  std::set<std::tuple<int, std::string, int, std::string>> reported_;
  std::vector<PatchFault> faults_;
};

} // namespace

std::vector<PatchFault> validate_patch(const AnalysisRequest &request, const DeclaredPatch &patch) {
  return Validator(request, patch).run();
}

} // namespace mixtune::validate
