// A program with its emulator, and with the patched programs that are to give the same bits.
#pragma once

#include "passes/profile/exactness.h"
#include "passes/profile/profile.h"
#include "passes/rewrite/moved_places.h"
#include "tests/passes/program.h"

namespace mixtune {

class Emulated : public TestProgram {
public:
  /// `start` is the format that the emulator is built with throughout, if it is not built from the original.
  Emulated(const Files &files, const std::vector<std::string> &flags, const std::string &compiler = "g++",
           std::optional<Format> start = std::nullopt)
      : TestProgram(files, flags, compiler), files_(files), flags_(flags), compiler_(compiler) {
    const Vector vector = start ? uniform_vector(model, *start) : original_vector(model);
    const std::vector<ChangedFile> changes = rewrite(model, sources, vector);
    plan_.emplace(model, EmulatedVersion{vector, MovedPlaces(sources, changes), true});
    write_file(root() / "plan", plan_->text(root() / "emulated"));
    build("emulated", changes, clang_command(), {});
    exactness_.emplace(*plan_, read_file(root() / "plan" MIXTUNE_MATCHES_SUFFIX), static_weights(model));
  }

  [[nodiscard]] const Exactness &exactness() const { return *exactness_; }

  [[nodiscard]] std::string emulate(const Vector &vector) const {
    write_file(root() / "table", plan_->table(resolve(model, vector)));
    return run("emulated", {root() / "emulated/a.out"}, {});
  }

  /// What the patch prints when the user's compiler builds it.
  [[nodiscard]] std::string run_patch(const Vector &vector) const {
    build("patched", rewrite(model, sources, vector), {compiler_, "-ffp-contract=off"}, {});
    return run("patched", {root() / "patched/a.out"}, {});
  }

  /// The same when it is built as `tune` builds it for its proof.
  [[nodiscard]] std::string run_counterpart(const Vector &vector) const {
    build("patched", rewrite(model, sources, vector), clang_command(), {{MIXTUNE_COUNTERPART_VARIABLE, "1"}});
    return run("patched", {root() / "patched/a.out"}, {});
  }

private:
  using Environment = std::map<std::string, std::string>;

  static std::filesystem::path prefix() { return std::filesystem::path(MIXTUNE_BIN_DIR).parent_path(); }

  [[nodiscard]] std::vector<std::string> clang_command() const {
    std::vector<std::string> command = emulation_flags(prefix() / profile_plugin_path);
    command.insert(command.begin(), {MIXTUNE_CLANG, "--driver-mode=" + compiler_, "-fverify-intermediate-code"});
    return command;
  }

  void build(const std::string &folder, const std::vector<ChangedFile> &changes, std::vector<std::string> command,
             const Environment &environment) const {
    Files files = files_;
    for (const ChangedFile &change : changes) files[change.path] = change.text;
    std::filesystem::create_directory(root() / folder);
    for (const auto &[name, text] : files) {
      write_file(root() / folder / name, text);
      if (!name.ends_with(".h")) command.push_back(name);
    }
    command.insert(command.end(), flags_.begin(), flags_.end());
    command.insert(command.end(), {prefix() / profile_runtime_path, "-lm"});
    (void)run(folder, command, environment);
  }

  [[nodiscard]] std::string run(const std::string &folder, const std::vector<std::string> &arguments,
                                Environment environment) const {
    environment.insert({{MIXTUNE_PLAN_VARIABLE, root() / "plan"}, {MIXTUNE_TABLE_VARIABLE, root() / "table"}});
    const Captured result = capture({.arguments = arguments, .directory = root() / folder, .environment = environment});
    if (!result.exit.succeeded())
      throw std::runtime_error(arguments.front() + " " + describe(result.exit) + ": " + result.errors);
    return result.output;
  }

  Files files_;
  std::vector<std::string> flags_;
  std::string compiler_;
  std::optional<EmulationPlan> plan_;
  std::optional<Exactness> exactness_;
};

} // namespace mixtune
