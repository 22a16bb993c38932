#include "passes/analyze/analyze.h"

#include "passes/analyze/collect.h"
#include "passes/analyze/configurations/explore.h"
#include "passes/analyze/frontend.h"
#include "passes/analyze/in_order.h"
#include "passes/analyze/link/link.h"
#include "passes/analyze/remembered_disk.h"
#include "passes/model/stored/verify.h"
#include "support/error.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

/// The facts of the build's own sources.
class BuildReader {
public:
  BuildReader(const AnalysisRequest &request, HostCompilers &compilers, std::set<std::string> own_routines)
      : index{.root = std::filesystem::weakly_canonical(request.root),
              .sources = request.sources,
              .libraries = {request.libraries, std::move(own_routines)},
              .compares_versions = request.others.has_value()},
        branches(index), request_(request), compilers_(compilers) {
    index.facts.interface_files = request.interface_files;
    index.facts.outside_symbols = request.outside_symbols;
    index.facts.has_cuda = llvm::any_of(request.commands, is_cuda);
    index.facts.clock = index.facts.slots.add({.kind = SlotKind::count});
    work_in_order(request.commands.size(), request.jobs,
                  [&](std::size_t source, const AwaitTurn &await_turn) { read(source, await_turn); });
  }

  Index index;
  Branches branches;

private:
  void read(std::size_t source, const AwaitTurn &await_turn) {
    const CompileCommand &command = request_.commands[source];
    if (command.arguments.empty()) throw Error(Status::usage, "its compile command is empty", command.file);
    report_progress(fmt::format("reading source {} of {}, {}", source + 1, request_.commands.size(),
                                std::filesystem::path(command.file).filename().string()));
    const std::vector<HostCompiler> readings = compilers_.readings(command);
    parse(source, readings.front(), await_turn);
    if (index.tests_device)
      for (const HostCompiler &device : llvm::drop_begin(readings)) parse_device(source, device);
  }

  /// Either side of a CUDA source holds all of its functions. They differ only where __CUDA_ARCH__ is tested.
  void parse(std::size_t source, const HostCompiler &host, const AwaitTurn &await_turn) {
    const auto on_tree = [&](const ParsedSource &parsed) {
      await_turn();
      parsed.text.move_to(index);
      collect_facts(index, parsed.ast, parsed.text, parsed.macros);
      if (request_.others) branches.add({source}, parsed);
    };
    read_source(request_, request_.commands[source], host, remembered_disk(), {on_tree});
  }

  /// A branch that one side takes is not skipped.
  void parse_device(std::size_t source, const HostCompiler &host) {
    std::vector<SourceFile> &files = index.facts.files;
    std::vector<std::vector<Range>> on_host;
    on_host.reserve(files.size());
    for (SourceFile &file : files) on_host.push_back(std::exchange(file.skipped, {}));
    parse(source, host, [] {});
    for (std::size_t known = 0; known < on_host.size(); ++known) {
      const FileId f(known);
      const std::vector<Range> on_device = std::exchange(files[f].skipped, {});
      if (!index.entered.contains(f)) files[f].skipped = on_host[f];
      for (const Range &first : on_host[f])
        for (const Range &second : on_device)
          if (const Range both{f, std::max(first.begin, second.begin), std::min(first.end, second.end)};
              both.begin < both.end)
            files[f].skipped.push_back(both);
    }
  }

  const AnalysisRequest &request_;
  HostCompilers &compilers_;
};

Facts gather_facts(const AnalysisRequest &request, std::vector<Configuration> &configurations) {
  HostCompilers compilers;
  std::optional<BuildReader> build(std::in_place, request, compilers, std::set<std::string>());
  // An earlier file may have taken for a library's routine what a later one defines.
  if (std::set<std::string> own = build->index.own_routines; !own.empty())
    build.emplace(request, compilers, std::move(own));
  for (const std::string &warning : compilers.warnings()) fmt::print(stderr, "mixtune: warning: {}\n", warning);
  if (request.others) configurations = explore_configurations(request, compilers, build->index, build->branches);
  return std::move(build->index.facts);
}

/// Linking knows no configurations, so its pins are told by their places. They stay as firm as they are, since it has
/// left the ties of such a unit unmade.
void name_configurations_of_pins(Model &model, const std::vector<OtherText> &texts) {
  for (Unit &unit : model.units) {
    if (!unit.pin || !unit.pin->configuration.empty()) continue;
    const Place &place = unit.pin->place;
    const auto text = llvm::find_if(texts, [&](const OtherText &each) {
      return each.file == place.file && each.first_line <= place.line && place.line <= each.last_line;
    });
    if (text == texts.end()) continue;
    const PinKind kind = unit.pin->kind;
    unit.pin = in_configuration(*unit.pin, text->configuration);
    unit.pin->kind = kind;
  }
}

} // namespace

Model analyze_program(const AnalysisRequest &request) {
  std::vector<Configuration> configurations;
  Facts facts = gather_facts(request, configurations);
  report_progress("tying the variables of all sources together");
  const std::vector<OtherText> other_texts = std::move(facts.other_texts);
  Model model = link(std::move(facts));
  name_configurations_of_pins(model, other_texts);
  verify(model, "the analyzer's output");
  report_progress("writing the model");
  // A saved model names no scratch folder.
  model.commands = request.commands;
  for (CompileCommand &command : model.commands) move_folder(command, request.root, ".");
  model.configurations = std::move(configurations);
  for (Configuration &configuration : model.configurations)
    for (CompileCommand &command : configuration.commands) move_folder(command, request.root, root_placeholder);
  return model;
}

} // namespace mixtune::analyze
