#include "tool/build/builders/twin_libraries.h"

#include "passes/model/resolve.h"
#include "support/files.h"
#include "support/words.h"
#include "tool/build/compiler/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

bool has_word(const std::string &text, const std::string &word) {
  return RE2::PartialMatch(text, RE2("(?:^|[^\\w])" + RE2::QuoteMeta(word) + "(?:$|[^\\w])", RE2::Latin1));
}

/// Those of the symbols that the program's libraries and these flags lack. Objects on the link line may miss the rest
/// of the program, so only what the linker says of these names counts.
std::set<std::string> missing_symbols(const Recipe &recipe, const fs::path &folder, std::set<std::string> symbols,
                                      const std::vector<std::string> &flags) {
  std::string text;
  std::string calls;
  for (const std::string &symbol : symbols) {
    text += fmt::format("void twin_{0}(void) __asm__(\"{0}\");\n", symbol);
    calls += fmt::format("twin_{}();\n", symbol);
  }
  write_file(folder / "twins.c", fmt::format("{}int main(void) {{\n{}return 0;\n}}\n", text, calls));
  CompileCommand link{.directory = recipe.link.directory.empty() ? folder.string() : recipe.link.directory,
                      .arguments = recipe.linker};
  link.arguments.insert(link.arguments.end(), {"-w", folder / "twins.c", "-o", folder / "twins"});
  link.arguments.insert(link.arguments.end(), recipe.link.arguments.begin(), recipe.link.arguments.end());
  const Captured linked = run_compiler(link, flags);
  if (linked.exit.succeeded()) return {};
  if (std::ranges::none_of(flags, [&](const std::string &flag) { return has_word(linked.output, flag); }))
    std::erase_if(symbols, [&](const std::string &symbol) { return !has_word(linked.output, symbol); });
  return symbols;
}

/// The pairs whose library the program links now, by a flag or by a file's name; or else the last one.
std::vector<Spelling> linked_pairs(const Recipe &recipe, const RoutineCall &call, Format format) {
  const std::string line = quote_words(recipe.link.arguments);
  std::vector<Spelling> pairs = call.link;
  std::erase_if(pairs, [&](const Spelling &pair) {
    return !has_word(line, pair.in(format)) && !has_word(line, "lib" + pair.in(format).substr(2));
  });
  if (pairs.empty() && !call.link.empty()) pairs.push_back(call.link.back());
  return pairs;
}

Format other_than(Format format) { return format == Format::fp64 ? Format::fp32 : Format::fp64; }

/// "Makefile:3", if a build file in the configuration's folder, or the configuration itself, names the library.
std::string line_naming(const Config &config, const std::string &flag) {
  for (const fs::path &file : {fs::path(config.file).filename(), fs::path("GNUmakefile"), fs::path("Makefile"),
                               fs::path("makefile"), fs::path("CMakeLists.txt"), fs::path("meson.build")}) {
    if (!fs::is_regular_file(config.folder / file)) continue;
    std::istringstream lines(read_file(config.folder / file));
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number)
      if (!line.starts_with('#') &&
          (has_word(line, flag) || (file == "CMakeLists.txt" && has_word(line, flag.substr(2)))))
        return fmt::format("{}:{}", file.string(), number);
  }
  return {};
}

} // namespace

std::vector<TwinFlag> find_twin_flags(const Recipe &recipe, const fs::path &folder, Model &model) {
  const auto original = [&](const RoutineCall &call) { return model.nodes[call.node].original; };
  const auto twin = [&](const RoutineCall &call) { return call.symbol.in(other_than(original(call))); };
  std::set<std::string> wanted;
  for (const RoutineCall &call : model.routine_calls) {
    const std::optional<Pin> &pin = model.units[model.nodes[call.node].unit].pin;
    if (call.linked && (!pin || pin->is_liftable())) wanted.insert(twin(call));
  }
  if (wanted.empty() || recipe.linker.empty()) return {};
  const std::set<std::string> missing = missing_symbols(recipe, folder, wanted, {});

  std::vector<TwinFlag> needed;
  std::map<std::vector<std::string>, std::set<std::string>> missing_with{{{}, missing}};
  for (const RoutineCall &call : model.routine_calls) {
    if (!missing.contains(twin(call))) continue;
    const Node &node = model.nodes[call.node];
    const std::vector<Spelling> pairs = linked_pairs(recipe, call, node.original);
    std::vector<std::string> flags;
    flags.reserve(pairs.size());
    for (const Spelling &pair : pairs) flags.push_back(pair.in(other_than(node.original)));
    if (!missing_with.contains(flags)) missing_with[flags] = missing_symbols(recipe, folder, missing, flags);
    if (!missing_with[flags].contains(twin(call))) {
      for (const Spelling &pair : pairs)
        needed.push_back({node.unit, pair.in(other_than(node.original)), pair.in(node.original), twin(call)});
      continue;
    }
    model.units[node.unit].pin = {
        fmt::format("its call would need {}(), which the build's libraries lack{}", twin(call),
                    flags.empty() ? "" : fmt::format(", also with {}", fmt::join(flags, " "))),
        node.place, PinKind::necessary,
        fmt::format("install or link the {} version of {}", traits(other_than(node.original)).type, call.library)};
  }
  return needed;
}

// gcc and Clang both look for the linker in COMPILER_PATH, whatever build system runs them. Some builds of gcc have an
// ld in a folder that comes earlier. But gcc first looks for real-ld in all its folders, and passes their list to it.
std::map<std::string, std::string> environment_for_linking(const std::vector<std::string> &flags,
                                                           const fs::path &folder) {
  std::map<std::string, std::string> environment = build_environment();
  if (flags.empty()) return environment;
  const auto write_linker = [&](const std::string &name, const std::string &choice) {
    write_file(folder / name, fmt::format(R"(#!/bin/sh
{}
case " $* " in *" -r "*) exec "$linker" "$@";; esac
exec "$linker" "$@" --as-needed {}
)",
                                          choice, quote_words(flags)));
    fs::permissions(folder / name, fs::perms::owner_exec, fs::perm_options::add);
  };
  for (const std::string name : {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"}) write_linker(name, "linker=" + name);
  write_linker("real-ld", R"(name=ld
case $COLLECT_GCC_OPTIONS in *"'-fuse-ld="*) name=ld.${COLLECT_GCC_OPTIONS##*"'-fuse-ld="};; esac
linker=$(PATH=$COMPILER_PATH:$PATH; command -v "${name%%"'"*}"))");
  const char *others = std::getenv("COMPILER_PATH");
  environment["COMPILER_PATH"] = folder.string() + (others == nullptr || *others == 0 ? "" : std::string(":") + others);
  return environment;
}

std::vector<std::string> describe_twin_flags(const Config &config, const Model &model, std::span<const TwinFlag> flags,
                                             const Vector &vector) {
  const Vector units = resolve(model, vector).units;
  std::set<std::string> told;
  std::vector<std::string> sentences;
  for (const TwinFlag &each : flags) {
    if (units[each.unit] == model.units[each.unit].original || !told.insert(each.flag).second) continue;
    const std::string line = line_naming(config, each.beside);
    sentences.push_back(fmt::format("the patch calls {}(), so the link needs {}: add it beside {}{}", each.routine,
                                    each.flag, each.beside, line.empty() ? "" : " at " + line));
  }
  return sentences;
}

} // namespace mixtune
