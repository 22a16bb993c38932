#include "tool/build/builders/outside.h"

#include "support/error.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/process/scratch.h"
#include "support/words.h"
#include "tool/build/compiler/symbols.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// A compiler takes these on a link line too.
bool is_fortran(const fs::path &file) {
  return is_one_of(file.extension().native(), {".f", ".for", ".ftn", ".f90", ".f95", ".f03", ".f08", ".F", ".FOR",
                                               ".FTN", ".fpp", ".F90", ".F95", ".F03", ".F08"});
}

bool is_assembly(const fs::path &file) { return is_one_of(file.extension().native(), {".s", ".S", ".sx"}); }

/// By name. A pin that cannot be lifted takes the place of one that can.
class SeenList {
public:
  void add(const SeenOutside &seen) {
    const auto [entry, is_new] = entries_.emplace(seen.name, seen);
    if (!is_new && seen.kind == PinKind::necessary && entry->second.kind != seen.kind) entry->second = seen;
  }

  [[nodiscard]] std::vector<SeenOutside> entries() const {
    std::vector<SeenOutside> all;
    all.reserve(entries_.size());
    for (const auto &[name, seen] : entries_) all.push_back(seen);
    return all;
  }

private:
  std::map<std::string, SeenOutside> entries_;
};

class OutsideFinder {
public:
  OutsideFinder(const Config &config, fs::path root, const BuildSteps &steps)
      : config_(config), root_(std::move(root)), steps_(steps) {
    for (std::size_t i = 0; i < steps.commands.size(); ++i) {
      const fs::path source = fs::weakly_canonical(steps.commands[i].file);
      const fs::path product = steps.objects[i].empty() ? source : steps.objects[i];
      analysed_sources_[source] = made_by_[product] = &steps.commands[i];
      analysed_products_.insert(product);
      if (std::ranges::count(steps.program.inputs, product) == 0) untraced_[product] = source;
    }
    for (const Compilation &other : steps.not_analysed) made_by_.emplace(other.product, &other.command);
  }

  Outside find() && {
    for (const std::string &file : config_.build.interface)
      files_.add({file, fmt::format("'interface' lists {}", file), PinKind::interface});
    add_other_compilations();
    add_foreign_objects();
    for (const LinkTarget &other : steps_.other_programs) add_other_program(other);
    for (const fs::path &library : steps_.libraries) add_exports(library);
    return {files_.entries(), symbols_.entries(), {warnings_.begin(), warnings_.end()}};
  }

private:
  [[nodiscard]] std::string shown(const fs::path &file) const {
    const fs::path real = fs::weakly_canonical(file);
    return is_under(real, root_) ? real.lexically_relative(root_) : real.filename();
  }

  void cannot_see(const fs::path &file, const std::string &cause) {
    warnings_.insert(fmt::format("cannot tell what {} uses of the program, so list that in 'interface' or 'keep': {}",
                                 shown(file), cause));
  }

  /// A build often compiles a source once for each target, or with and without -fPIC. The analysis covers each
  /// compilation that reads the same text.
  [[nodiscard]] bool means_the_same(const CompileCommand &command) const {
    const auto analysed = analysed_sources_.find(fs::weakly_canonical(command.file));
    if (analysed == analysed_sources_.end()) return false;
    return *analysed->second == command ||
           preprocessed_project_text(*analysed->second, root_) == preprocessed_project_text(command, root_);
  }

  void add_other_compilations() {
    struct Reading {
      bool covered = false;
      std::vector<fs::path> files;
      std::string failure;
    };
    std::vector<Reading> readings(steps_.not_analysed.size());
    parallel_for(readings.size(), config_.jobs, [&](std::size_t i) {
      const CompileCommand &command = steps_.not_analysed[i].command;
      try {
        readings[i].covered = means_the_same(command);
        if (!readings[i].covered) readings[i].files = included_files(command);
      } catch (const Error &error) {
        readings[i] = {.files = {command.file}, .failure = error.what()};
      }
    });
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const Compilation &other = steps_.not_analysed[i];
      if (!readings[i].failure.empty()) cannot_see(other.command.file, readings[i].failure);
      if (readings[i].covered) analysed_products_.insert(other.product);
      add_files(other, readings[i].files);
    }
  }

  void add_files(const Compilation &other, const std::vector<fs::path> &files) {
    const std::string source = shown(other.command.file);
    const std::string reader =
        analysed_sources_.contains(fs::weakly_canonical(other.command.file))
            ? fmt::format("the build compiles {} a second time, with flags that change its meaning", source)
            : fmt::format("another target of the build compiles {}", source);
    for (const fs::path &named : files) {
      const fs::path real = fs::weakly_canonical(other.command.directory / named);
      if (!is_under(real, root_)) continue;
      const std::string file = shown(real);
      files_.add({file, file == source ? reader : fmt::format("{}, and that includes {}", reader, file),
                  other.in_program ? PinKind::necessary : PinKind::interface});
    }
  }

  /// An input of a link. One that is a source, or that the build has deleted again, is compiled here.
  const std::vector<ObjectSymbols> &symbols_of(const fs::path &input, const LinkTarget &target) {
    const auto [known, is_new] = read_.try_emplace(input);
    if (!is_new) return known->second;
    std::optional<CompileCommand> command;
    if (made_by_.contains(input)) {
      command = *made_by_.at(input);
    } else if (is_fortran(input) || is_assembly(input)) {
      command = {.directory = target.directory, .arguments = target.linker};
      command->arguments.insert(command->arguments.end(), {"-c", input});
      if (is_fortran(input)) command->arguments.insert(command->arguments.end(), {"-J", scratch_.path()});
    }
    try {
      const fs::path object = scratch_.path() / "compiled.o";
      if (holds_symbols(input)) return known->second = read_symbols(input);
      if (!command) return known->second;
      const Captured compiled = run_compiler(*command, {"-w", "-o", object});
      if (compiled.exit.succeeded()) return known->second = read_symbols(object);
      cannot_see(input, "it does not compile by itself:" + excerpt(compiled.output, 1));
    } catch (const Error &error) {
      cannot_see(input, error.what());
    }
    return known->second;
  }

  /// Builds also copy, move and merge their objects, which leaves only their names to go by.
  [[nodiscard]] bool is_analysed(const fs::path &input, const ObjectSymbols &object) const {
    if (steps_.library_contents.contains(input))
      for (const fs::path &member : steps_.library_contents.at(input))
        if (member.filename() == object.name && analysed_products_.contains(member)) return true;
    std::set<std::string> other_sources = object.sources;
    for (const auto &[product, source] : untraced_) {
      if (product.filename() == object.name) return true;
      other_sources.erase(source.filename());
    }
    return !object.sources.empty() && other_sources.empty();
  }

  /// Calls `visit(symbol, verb, file)` for the symbols of all that the target links and the analysis does not cover.
  template <class Visit> void for_each_foreign_symbol(const LinkTarget &target, const Visit &visit) {
    for (const fs::path &input : target.inputs) {
      if (analysed_products_.contains(input) || std::ranges::count(steps_.libraries, input) > 0) continue;
      const std::string file = shown(made_by_.contains(input) ? fs::path(made_by_.at(input)->file) : input);
      for (const ObjectSymbols &object : symbols_of(input, target)) {
        if (is_analysed(input, object)) continue;
        for (const std::string &symbol : object.undefined) visit(symbol, "uses", file);
        for (const std::string &symbol : object.defined) visit(symbol, "defines", file);
      }
    }
  }

  void add_foreign_objects() {
    if (steps_.program.linker.empty())
      warnings_.insert("the step that links the program was not seen, so what objects from other languages and other "
                       "targets use of it is unknown; list that in 'interface' or 'keep'");
    for_each_foreign_symbol(steps_.program, [&](const std::string &symbol, const char *verb, const std::string &file) {
      symbols_.add({symbol, fmt::format("{} {} it, and is not analysed", file, verb), PinKind::necessary});
    });
  }

  /// Two programs may use one name for different things, so only the symbols of the objects that they share count.
  void add_other_program(const LinkTarget &other) {
    std::set<std::string> shared;
    for (const fs::path &product : analysed_products_) {
      if (std::ranges::count(other.inputs, product) == 0 && !untraced_.contains(product)) continue;
      for (const ObjectSymbols &object : symbols_of(product, other))
        for (const std::set<std::string> *names : {&object.defined, &object.undefined})
          shared.insert(names->begin(), names->end());
    }
    if (shared.empty()) return;
    for_each_foreign_symbol(other, [&](const std::string &symbol, const char *verb, const std::string &file) {
      if (shared.contains(symbol))
        symbols_.add({symbol, fmt::format("{} {} it, in another target of the build", file, verb), PinKind::interface});
    });
  }

  void add_exports(const fs::path &library) {
    const std::string reason = fmt::format("the shared library {} exports it", shown(library));
    for (const ObjectSymbols &object : symbols_of(library, steps_.program))
      for (const std::string &symbol : object.defined) symbols_.add({symbol, reason, PinKind::interface});
  }

  const Config &config_;
  fs::path root_;
  const BuildSteps &steps_;
  Scratch scratch_;
  std::map<fs::path, const CompileCommand *> analysed_sources_;
  std::map<fs::path, const CompileCommand *> made_by_; ///< By product.
  std::set<fs::path> analysed_products_;
  std::map<fs::path, fs::path> untraced_; ///< Analysed products that the link does not name, and their sources.
  std::map<fs::path, std::vector<ObjectSymbols>> read_;
  SeenList files_;
  SeenList symbols_;
  std::set<std::string> warnings_;
};

} // namespace

Outside find_outside(const Config &config, const fs::path &root, const BuildSteps &steps) {
  return OutsideFinder(config, root, steps).find();
}

} // namespace mixtune
