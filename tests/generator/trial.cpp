#include "tests/generator/trial.h"

#include "passes/dataflow/frames/frames.h"
#include "tests/passes/patch_faults.h"

#include <cmath>
#include <fmt/format.h>
#include <iterator>
#include <set>
#include <sstream>

namespace mixtune::generator {
namespace {

namespace fs = std::filesystem;

/// Idioms keep their numbers between 1 and 2 and never cancel, so fp32 stays far within this.
constexpr double tolerance = 1e-4;

enum class Sanitizers : std::uint8_t { off, on };

std::vector<std::string> cuda_command(const Program &program, Sanitizers sanitizers) {
  std::vector<std::string> command{MIXTUNE_CUDA_HOST "/nvcc"};
  if (sanitizers == Sanitizers::on) command.insert(command.end(), {"-Xcompiler", "-fsanitize=address"});
  for (const auto &[name, text] : program.files)
    if (!name.ends_with(".h")) command.push_back(name);
  command.insert(command.end(), program.flags.begin(), program.flags.end());
  return command;
}

std::vector<std::string> build_command(const Program &program, Sanitizers sanitizers) {
  if (program.compiler == "nvcc") return cuda_command(program, sanitizers);
  std::vector<std::string> command{program.compiler, "-O0", "-fuse-ld=" MIXTUNE_QUICK_LINKER};
  // C only warns of these, even where the run happens to go well.
  if (program.compiler == "gcc")
    command.insert(command.end(), {"-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"});
  if (sanitizers == Sanitizers::on)
    command.insert(command.end(), {"-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
  for (const auto &[name, text] : program.files)
    if (!name.ends_with(".h")) command.push_back(name);
  command.insert(command.end(), program.flags.begin(), program.flags.end());
  command.insert(command.end(), {"-pthread", "-lm"});
  return command;
}

Behaviour build_and_run(const Program &program, Sanitizers sanitizers) {
  const Scratch scratch;
  const fs::path &folder = scratch.path();
  for (const auto &[name, text] : program.files) write_file(folder / name, text);
  const Captured build = capture({.arguments = build_command(program, sanitizers), .directory = folder});
  if (!build.exit.succeeded()) return {.fault = "does not build:\n" + build.errors};

  fs::create_directory(folder / "run");
  const Captured run = capture({.arguments = {folder / "a.out"},
                                .directory = folder / "run",
                                .environment = {{"UBSAN_OPTIONS", "print_stacktrace=1"}},
                                .limits = {.seconds = 60, .output = 1 << 24}});
  if (!run.exit.succeeded()) return {.fault = describe(run.exit) + ":\n" + run.errors};
  Behaviour behaviour{.printed = run.output};
  for (const fs::path &file : fs::directory_iterator(folder / "run"))
    behaviour.written[file.filename()] = read_file(file);
  return behaviour;
}

bool words_agree(const std::string &expected, const std::string &found) {
  if (expected == found) return true;
  if (expected.find("e+") == std::string::npos && expected.find("e-") == std::string::npos) return false;
  const double number = std::strtod(expected.c_str(), nullptr);
  return std::abs(std::strtod(found.c_str(), nullptr) - number) < tolerance * std::abs(number);
}

bool lines_agree(const std::string &expected, const std::string &found) {
  using Words = std::istream_iterator<std::string>;
  std::istringstream left(expected);
  std::istringstream right(found);
  return std::equal(Words(left), Words(), Words(right), Words(), words_agree);
}

Program with_changes(Program program, const std::vector<ChangedFile> &changes) {
  for (const ChangedFile &change : changes) program.files[change.path] = change.text;
  return program;
}

/// A patch with a switch must behave exactly as the plain one, and with its macro defined exactly as the original.
std::optional<std::string> find_switch_fault(Program switchable, const Behaviour &plain, const Behaviour &original) {
  for (const Behaviour *expected : {&plain, &original}) {
    const Behaviour found = build_and_run(switchable, Sanitizers::off);
    if (!found.fault.empty() || found.printed != expected->printed || found.written != expected->written)
      return fmt::format("with its switch {}, the patched program {}", expected == &plain ? "on" : "off",
                         find_difference(*expected, found).value_or("rounds in another way"));
    switchable.flags.emplace_back("-DWIDE");
  }
  return std::nullopt;
}

/// A program must mean the same whatever the shifts, so these are drawn blindly.
void install_random_frames(Model &model, unsigned seed) {
  std::mt19937 random(seed);
  const Statements statements(model);
  const Shift shift = seed % 2 == 0 ? Shift{.exponent = 4} : Shift{.offset = 0.75};
  Shifts shifts;
  for (const UnitId unit : model.units.ids())
    if (statements.can_shift(unit) && random() % 3 != 0) shifts[unit] = shift;
  FramedProgram framed;
  while ((framed = make_frames(statements, shifts)).refused != none) shifts.erase(framed.refused);
  install_frames(model, std::move(framed));
}

void try_vectors(const Program &program, unsigned seed, Trial &trial) {
  // The sanitizers would double the cost of the original, so it gets them only to explain a failure.
  const Behaviour original = build_and_run(program, Sanitizers::off);
  if (!original.fault.empty()) throw std::runtime_error("the original " + original.fault);
  TestProgram analysed(program.files, program.flags, program.compiler);
  for (const Variable &variable : analysed.model.variables) {
    ++trial.variables;
    trial.pinned += analysed.model.units[variable.unit].pin.has_value();
  }
  const int count = vector_count(2);
  std::set<std::string> seen{""};
  while (trial.vectors < count) {
    Vector vector = random_vector(analysed.model, (seed * 1000) + trial.vectors++, false);
    if (trial.vectors == count) {
      install_random_frames(analysed.model, seed);
      for (const LoopChange &change : find_loop_changes(analysed.model)) vector[change.gene] = Format::fp32;
    }
    const std::vector<ChangedFile> changes = rewrite(analysed.model, analysed.sources, vector);
    const std::string patch = make_patch(analysed.sources, changes);
    if (!seen.insert(patch).second) continue;
    ++trial.patches;
    const Behaviour patched = run_sanitized(with_changes(program, changes));
    if (const std::optional<std::string> difference = find_difference(original, patched)) {
      const std::string fault = run_sanitized(program).fault;
      trial.failure = {fault.empty() ? "the patched program " + *difference : "the original " + fault, patch};
      return;
    }
    if (const std::string faults = patch_faults(analysed, changes); !faults.empty()) {
      trial.failure = {"the validator refuses a patch that runs well: " + faults, patch};
      return;
    }
    if (trial.patches > 1) continue;
    const std::vector<ChangedFile> switchable =
        rewrite(analysed.model, analysed.sources, vector, {.switch_macro = "WIDE"});
    if (const std::optional<std::string> fault =
            find_switch_fault(with_changes(program, switchable), patched, original)) {
      trial.failure = {*fault, make_patch(analysed.sources, switchable)};
      return;
    }
  }
}

} // namespace

std::optional<std::string> find_difference(const Behaviour &original, const Behaviour &patched) {
  if (!patched.fault.empty()) return patched.fault;
  std::istringstream expected(original.printed);
  std::istringstream found(patched.printed);
  while (expected || found) {
    std::string before;
    std::string after;
    std::getline(expected, before);
    std::getline(found, after);
    if (!lines_agree(before, after)) return "prints '" + after + "' in place of '" + before + "'";
  }
  for (const auto &[name, bytes] : original.written)
    if (!patched.written.contains(name) || patched.written.at(name) != bytes) return "writes other bytes to " + name;
  if (patched.written.size() != original.written.size()) return "writes more files";
  return std::nullopt;
}

Trial run_trial(const Program &program, unsigned seed) {
  Trial trial;
  try {
    try_vectors(program, seed, trial);
  } catch (const std::exception &error) {
    trial.failure = {.cause = error.what()};
  }
  return trial;
}

Behaviour run_sanitized(const Program &program) { return build_and_run(program, Sanitizers::on); }

void keep_failure(const Program &program, const Failure &failure, const fs::path &folder) {
  fs::remove_all(folder);
  fs::create_directories(folder);
  for (const auto &[name, text] : program.files) write_file(folder / name, text);
  write_file(folder / "failing.patch", failure.patch);
  write_file(folder / "cause.txt", failure.cause + "\n");
  std::string run;
  for (const std::string &word : build_command(program, Sanitizers::on)) run += word + " ";
  run += "-g && ./a.out";
  write_file(folder / "replay", "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n" + run + " > original.txt\n" +
                                    "mkdir -p patched && cp *.c* *.h patched && cd patched\n" +
                                    "patch -p1 < ../failing.patch && " + run + " | diff ../original.txt -\n");
  fs::permissions(folder / "replay", fs::perms::owner_exec, fs::perm_options::add);
}

} // namespace mixtune::generator
