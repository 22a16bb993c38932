#include "tool/commands/calibrate/calibrate.h"

#include "ga/predict/hardware.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process/process.h"
#include "support/process/scratch.h"
#include "support/words.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <sstream>

namespace mixtune {
namespace {

constexpr std::string_view calibration_source =
#include "calibration.inc"
    ;

/// The first fits in any first-level cache, and is the base for the others.
constexpr std::array<int, 6> working_sets{16 << 10, 256 << 10, 2 << 20, 8 << 20, 32 << 20, 256 << 20};

/// Nanoseconds, by the name of what was timed.
using Timings = std::map<std::string, double>;

Timings run_calibration(const std::string &compiler, bool vectorized) {
  const Scratch scratch;
  write_file(scratch.path() / "calibration.c", calibration_source);
  const std::string program = scratch.path() / "calibration";
  std::vector<std::string> build{compiler,         "-xc", program + ".c", "-O3",  "-march=native", "-fno-math-errno",
                                 "-funroll-loops", "-lm", "-o",           program};
  if (!vectorized) build.insert(build.end(), {"-fno-tree-vectorize", "-fno-tree-slp-vectorize"});
  if (const Captured built = capture({.arguments = build, .directory = "."}, true); !built.exit.succeeded())
    throw Error(Status::usage,
                fmt::format("cannot build the calibration program: '{}' {}{}{}", compiler, describe(built.exit),
                            built.output.empty() ? "" : "\n", built.output),
                {}, "name gcc or Clang with --compiler");

  std::vector<std::string> arguments{program};
  if (vectorized)
    for (const int bytes : working_sets) arguments.push_back(std::to_string(bytes));
  const Captured ran = capture({.arguments = arguments, .directory = scratch.path()});
  if (!ran.exit.succeeded()) throw Error(Status::usage, "the calibration program " + describe(ran.exit));
  Timings timings;
  std::istringstream lines(ran.output);
  for (std::string name; lines >> name;) lines >> timings[name];
  return timings;
}

FormatCosts in_cycles(const Timings &timings, const std::string &name) {
  return {timings.at(name + "_fp32") / timings.at("cycle"), timings.at(name + "_fp64") / timings.at("cycle")};
}

OperationCosts operation_costs(const Timings &timings) {
  const FormatCosts add = in_cycles(timings, "add");
  return {.add = add,
          .multiply = in_cycles(timings, "multiply"),
          .divide = in_cycles(timings, "divide"),
          .sqrt = in_cycles(timings, "sqrt"),
          .access = in_cycles(timings, "access"),
          .cast = std::max(0.0, (timings.at("two_casts_and_add") / timings.at("cycle")) - add.fp64) / 2};
}

Hardware measure(const std::string &compiler) {
  const Timings scalar = run_calibration(compiler, false);
  const Timings vector = run_calibration(compiler, true);
  Hardware hardware{.name = "calibrated",
                    .gigahertz = 1 / scalar.at("cycle"),
                    .scalar = operation_costs(scalar),
                    .vector = operation_costs(vector),
                    .math = in_cycles(scalar, "math"),
                    .iteration = scalar.at("iteration") / scalar.at("cycle"),
                    .add_latency = scalar.at("add_latency") / scalar.at("cycle"),
                    .fused = scalar.contains("fused")};
  // A scalar access is one instruction in either format, so a difference comes from the layout of the loop.
  FormatCosts &access = hardware.scalar.access;
  access.fp32 = access.fp64 = std::min(access.fp32, access.fp64);
  // A larger working set is never cheaper, so a dip is noise.
  double cycles = 0;
  for (const int bytes : working_sets) {
    const double extra = vector.at(std::to_string(bytes)) - vector.at(std::to_string(working_sets.front()));
    cycles = std::max(cycles, extra / vector.at("cycle"));
    hardware.memory.push_back({static_cast<double>(bytes), cycles});
  }
  return hardware;
}

} // namespace

std::string calibrate(const CalibrateOptions &options) {
  std::string text = to_toml(measure(options.compiler));
  if (options.out.empty()) return text;
  write_file(options.out, text);
  return fmt::format("wrote {}\nnext: {}\n", options.out,
                     quote_words(std::vector<std::string>{"mixtune", "tune", "--hardware", options.out}));
}

} // namespace mixtune
