#include "tool/build/builders/build_log.h"

#include "tool/build/compiler/fingerprint.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <set>
#include <tuple>
#include <utility>

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using Step = CompilerStep;
using Files = std::set<fs::path>;

bool has_name(const Execution &execution, const RE2 &pattern) {
  return !execution.arguments.empty() && RE2::FullMatch(fs::path(execution.arguments[0]).filename().native(), pattern);
}

/// The files that -lNAME can stand for.
std::vector<fs::path> find_library(const Step &link, const std::string &name) {
  const std::vector<std::string> files =
      name.starts_with(':') ? std::vector{name.substr(1)} : std::vector{"lib" + name + ".so", "lib" + name + ".a"};
  std::vector<fs::path> found;
  for (const std::string &folder : link.arguments.libraries)
    for (const std::string &file : files)
      if (folder.starts_with("-L")) found.push_back(link.locate(fs::path(folder.substr(2)) / file));
  return found;
}

/// In the order of the command.
std::vector<fs::path> inputs_of_link(const Step &link) {
  static const RE2 passed_on(R"(,([^-,][^,]*\.[ao])\b)");
  std::vector<fs::path> inputs;
  inputs.reserve(link.arguments.sources.size() + link.arguments.libraries.size());
  for (const std::string &source : link.arguments.sources) inputs.push_back(link.locate(source));
  for (const std::string &word : link.arguments.libraries) {
    if (word.starts_with('/')) inputs.push_back(link.locate(word));
    if (word.starts_with("-l")) std::ranges::copy(find_library(link, word.substr(2)), std::back_inserter(inputs));
    re2::StringPiece rest(word);
    for (std::string file; word.starts_with("-Wl,") && RE2::FindAndConsume(&rest, passed_on, &file);)
      inputs.push_back(link.locate(file));
  }
  return inputs;
}

/// What each archive and shared library is made of.
std::map<fs::path, Files> library_contents(const std::vector<Execution> &executions, const std::vector<Step> &steps) {
  const RE2 archivers(R"((.*-)?ar(-[0-9.]+)?)");
  std::map<fs::path, Files> contents;
  for (const Execution &execution : executions) {
    if (!has_name(execution, archivers)) continue;
    Files *members = nullptr;
    for (const std::string &word : execution.arguments) {
      const fs::path file = fs::weakly_canonical(execution.directory / word);
      if (members != nullptr) members->insert(file);
      if (members == nullptr && word.ends_with(".a")) members = &contents[file];
    }
  }
  for (const Step &step : steps)
    if (step.arguments.links && step.makes_library())
      for (const fs::path &input : inputs_of_link(step)) contents[step.output()].insert(input);
  return contents;
}

LinkTarget target_of(const Step &link, const std::map<fs::path, Files> &contents) {
  LinkTarget target{.directory = link.directory, .linker = link.arguments.flags};
  target.linker.insert(target.linker.begin(), link.compiler);
  std::vector<fs::path> waiting = inputs_of_link(link);
  Files seen;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    if (!seen.insert(waiting[i]).second) continue;
    target.inputs.push_back(waiting[i]);
    if (const auto library = contents.find(waiting[i]); library != contents.end())
      waiting.insert(waiting.end(), library->second.begin(), library->second.end());
  }
  return target;
}

/// Configuration steps compile little programs to test the compiler.
bool is_compiler_test(const fs::path &source) {
  return !fs::exists(source) || source.filename().native().find("CompilerId") != std::string::npos ||
         source.filename().native().find("CompilerABI") != std::string::npos;
}

/// The link of what a script starts: an executable of the script's own name, as libtool makes, or else the only one.
const Step *find_wrapped_link(const std::vector<Step> &steps, const fs::path &script) {
  std::map<fs::path, const Step *> links;
  for (const Step &step : steps)
    if (step.arguments.links && !step.makes_library() && fs::is_regular_file(step.output()) &&
        std::ranges::none_of(step.arguments.sources,
                             [&](const auto &source) { return is_compiler_test(step.locate(source)); }))
      links[step.output()] = &step;
  for (const auto &[output, step] : links)
    if (output.filename() == script.filename()) return step;
  return links.size() == 1 ? links.begin()->second : nullptr;
}

/// Builds often copy or move the program after they link it.
const Step *find_link(const std::vector<Step> &steps, const fs::path &program) {
  const Step *best = nullptr;
  int best_rank = 1;
  const std::string wanted = fingerprint(program);
  for (const Step &step : steps) {
    if (!step.arguments.links || step.makes_library()) continue;
    const fs::path output = step.output();
    const bool copied = !wanted.empty() && fs::is_regular_file(output) && fingerprint(output) == wanted;
    const bool moved = !fs::exists(output) && output.filename() == program.filename();
    const int rank = output == fs::weakly_canonical(program) ? 3 : (copied ? 2 : static_cast<int>(moved));
    if (rank < best_rank) continue;
    best = &step;
    best_rank = rank;
  }
  return best;
}

/// Whose a compilation is. A source may be compiled for several programs, with different flags.
enum class Owner : std::uint8_t { program, unknown, other_program };

Owner owner_of(const Step &step, const fs::path &product, const Step *link, const Files &ours, const Files &others) {
  if (link == nullptr) return Owner::unknown;
  if (step.arguments.links && !step.makes_library()) {
    if (step.output() == link->output()) return Owner::program;
    // A compilation database does not always say where the result goes.
    if (!step.arguments.output.empty()) return Owner::other_program;
  }
  if (ours.contains(product)) return Owner::program;
  return others.contains(product) ? Owner::other_program : Owner::unknown;
}

/// What is surely the program's is analysed, and so is what cannot be traced to any program. Each source only once.
void sort_compilations(const std::vector<Step> &steps, const Step *link, BuildSteps &result) {
  const Files ours(result.program.inputs.begin(), result.program.inputs.end());
  Files others;
  for (const LinkTarget &other : result.other_programs) others.insert(other.inputs.begin(), other.inputs.end());
  const std::vector<fs::path> named = link == nullptr ? std::vector<fs::path>() : inputs_of_link(*link);

  Files analysed;
  Files through_wrapper;
  for (const Owner owner : {Owner::program, Owner::unknown, Owner::other_program})
    for (const Step &step : steps)
      for (const std::string &source : step.arguments.sources) {
        const fs::path product = step.arguments.links ? step.locate(source) : step.output(source);
        if (owner_of(step, product, link, ours, others) != owner || is_compiler_test(step.locate(source))) continue;
        Arguments arguments = step.arguments;
        const Arguments wrapper = wrapper_arguments(step.compiler, step.directory);
        arguments.flags.insert(arguments.flags.end(), wrapper.flags.begin(), wrapper.flags.end());
        // The compiler that a wrapper starts is seen too.
        if (!wrapper.flags.empty())
          through_wrapper.insert(step.output(source));
        else if (through_wrapper.contains(step.output(source)))
          continue;
        CompileCommand command = compile_command(step.compiler, arguments, source, step.directory);
        if (owner == Owner::other_program || !analysed.insert(step.locate(source)).second) {
          result.not_analysed.push_back({std::move(command), product, owner == Owner::program});
          continue;
        }
        if (std::ranges::count(named, product) == 0) result.in_library.insert(result.commands.size());
        if (step.is_joined) result.joined.push_back(command);
        result.commands.push_back(std::move(command));
        result.objects.push_back(step.arguments.links ? fs::path() : product);
      }
}

/// A parallel build starts its steps in another order each time, and the analysis would never be the same twice.
void put_in_link_order(BuildSteps &steps) {
  std::map<fs::path, std::size_t> positions;
  for (const fs::path &input : steps.program.inputs) positions.emplace(input, positions.size());
  std::vector<std::tuple<std::size_t, std::string, std::size_t>> order;
  order.reserve(steps.commands.size());
  for (std::size_t i = 0; i < steps.commands.size(); ++i) {
    const std::string &source = steps.commands[i].file;
    const auto linked = positions.find(steps.objects[i].empty() ? fs::weakly_canonical(source) : steps.objects[i]);
    order.emplace_back(linked == positions.end() ? positions.size() : linked->second, source, i);
  }
  std::ranges::sort(order);
  const std::vector<CompileCommand> commands = std::exchange(steps.commands, {});
  const std::vector<fs::path> objects = std::exchange(steps.objects, {});
  const std::set<std::size_t> in_library = std::exchange(steps.in_library, {});
  for (const auto &[position, source, i] : order) {
    if (in_library.contains(i)) steps.in_library.insert(steps.commands.size());
    steps.commands.push_back(commands[i]);
    steps.objects.push_back(objects[i]);
  }
  std::ranges::stable_sort(steps.not_analysed, {}, &Compilation::product);
  std::ranges::stable_sort(steps.other_programs, {}, &LinkTarget::inputs);
  std::ranges::sort(steps.libraries);
}

/// A library that no -L leads to may still call the program, or define one of its symbols.
void add_installed_libraries(const Step &link, LinkTarget &target) {
  const auto exists = [](const fs::path &file) { return fs::exists(file); };
  for (const std::string &word : link.arguments.libraries) {
    if (!word.starts_with("-l") || std::ranges::any_of(find_library(link, word.substr(2)), exists)) continue;
    for (const char *extension : {".so", ".a"}) {
      const std::string answer = run_compiler({.directory = link.directory, .arguments = {link.compiler}},
                                              {fmt::format("-print-file-name=lib{}{}", word.substr(2), extension)})
                                     .output;
      if (!answer.starts_with('/')) continue;
      target.inputs.push_back(link.locate(answer.substr(0, answer.find('\n'))));
      break;
    }
  }
}

} // namespace

LinkTarget link_target(const std::string &compiler, const Arguments &arguments, const fs::path &directory) {
  const Step link{compiler, directory, arguments};
  LinkTarget target = target_of(link, {});
  add_installed_libraries(link, target);
  return target;
}

BuildSteps steps_for_program(const std::vector<Execution> &compiles, const std::vector<Execution> &links,
                             const fs::path &program) {
  const CompilerSteps seen = find_compiler_steps(links);
  const std::vector<Step> &link_steps = seen.steps;
  const Step *link = find_link(link_steps, program);
  const bool is_wrapped = link == nullptr && fingerprint(program).empty();
  if (is_wrapped) link = find_wrapped_link(link_steps, program);
  BuildSteps result{.link = {.directory = link == nullptr ? program.parent_path() : link->directory},
                    .precompiled = seen.precompiled,
                    .library_contents = library_contents(links, link_steps)};
  for (const Step &step : link_steps) {
    if (!step.arguments.links) continue;
    if (step.makes_library() && fs::exists(step.output())) result.libraries.push_back(step.output());
    if (link != nullptr && !step.makes_library() && step.output() != link->output())
      result.other_programs.push_back(target_of(step, result.library_contents));
  }
  if (link != nullptr) {
    result.program = target_of(*link, result.library_contents);
    add_installed_libraries(*link, result.program);
    if (is_wrapped) result.wrapped = link->output();
  }
  sort_compilations(&compiles == &links ? link_steps : find_compiler_steps(compiles).steps, link, result);
  put_in_link_order(result);

  if (link != nullptr)
    for (const std::string &word : link->arguments.libraries)
      if (!word.starts_with('/') || std::ranges::count(result.objects, link->locate(word)) == 0)
        result.link.arguments.push_back(word);
  return result;
}

} // namespace mixtune
