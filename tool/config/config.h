// What the user asks for: mixtune.toml, or the same things given on the command line.
#pragma once

#include "ga/predict/objective.h"
#include "passes/model/format.h"
#include "passes/model/library.h"
#include "passes/model/transforms.h"
#include "tool/config/check.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace mixtune {

/// Another configuration of the project, as it differs from [build]: by `flags`, or by a `command` of its own.
struct BuildVariant {
  std::vector<std::string> flags;
  std::string command;
  std::string program; ///< Empty if it is that of [build].
  std::string place;
};

/// Either one compile line (`sources`) or the project's own build (`command`). Paths are as the user wrote them.
struct BuildConfig {
  std::vector<std::string> sources;
  std::string compiler;
  std::vector<std::string> flags;

  std::string command;
  std::string program;
  std::string compile_commands;
  std::vector<std::string> exclude; ///< Globs for what the copy of the tree leaves out.

  /// Globs for the files whose declarations keep their types. load_config() makes them paths from Config::root.
  std::vector<std::string> interface;
  std::vector<std::string> libraries; ///< Files that describe libraries.
  std::string test;                   ///< A shell command: the project's own tests.

  /// What builds and runs may change. load_config() makes them absolute and free of links.
  std::vector<std::filesystem::path> writable;

  std::optional<BuildVariant> single; ///< The project's own float build.
  std::vector<BuildVariant> also;     ///< Configurations that a patch must keep working.

  std::vector<std::string> ignore_configurations;

  /// For a build by `command`: flags that each of `added_to`, which are compilers' file names, gets unasked.
  std::vector<std::string> added_flags;
  std::vector<std::string> added_to;

  std::string interface_place;
  std::string test_place;
  std::string place; ///< "mixtune.toml:3", for messages. Empty without a file.
};

struct Input {
  std::vector<std::string> args;
  std::string standard_input; ///< A file.
  std::map<std::string, std::string> env;
  std::vector<std::string> launcher;
  std::vector<std::string> files; ///< Files and folders that the program opens without being told their names.
  bool holdout = false;
  bool production = false;        ///< Held out, and the one that the final timing uses.
  int exit_status = 0;            ///< The original's.
  std::optional<double> timeout;  ///< Seconds that the original may take.
  std::vector<std::string> flags; ///< These three change [build] for this input alone.
  std::string command;
  std::string program;
  int runs = 0;               ///< The size of an ensemble, or 0. With one, its words may take seeds: see seeds.h.
  double perturbation = 1e-4; ///< Large enough to give runs in fp32 a few thousand different starts.
  /// Set by load_config() if that makes its build differ from Config::build, which becomes the first input's.
  std::optional<BuildConfig> build;
  std::string place;
};

/// An argument of a neighbour input: fixed text, or a number drawn from a range.
struct VaryingArgument {
  std::string text;
  double low = 0;
  double high = 0;
  enum class Kind : std::uint8_t { text, integer, real } kind = Kind::text;
};

/// How inputs may vary around one of the given ones.
struct ConfidenceConfig {
  int input = 0;
  int samples = 30;
  std::vector<VaryingArgument> args;
  std::vector<std::string> files; ///< Whose real numbers get relative `noise`.
  double noise = 0;
  std::string generator;
  std::string place;
};

struct SearchConfig {
  std::vector<std::string> keep; ///< Globs over ids, as are `only` and `unpin`.
  std::vector<std::string> only;
  std::vector<std::string> unpin;
  std::vector<Format> formats{Format::fp64, Format::fp32};
  std::set<Transform> transform{Transform::sums, Transform::math, Transform::scale, Transform::offset,
                                Transform::refine};
  std::string strategy = "ga";
  std::string hardware;
  std::optional<double> budget;  ///< Seconds.
  std::optional<double> stretch; ///< Seconds for stretched inputs. If empty, they follow from the rest of the tuning.
  std::optional<int> max_candidates;
  int max_emulated = 80;
  std::uint64_t seed = 1;
  double min_gain = 1.03;
  ObjectiveKind objective = ObjectiveKind::time;
  double max_slowdown = 1.25; ///< For the objective `memory`.
  bool widen = false;
  bool float_build = true; ///< Whether the search may start from the project's own float build.
  std::string place;
};

/// What each task asks of Slurm. Empty text leaves the choice to the cluster.
struct SlurmConfig {
  std::string partition;
  std::string account;
  std::string time;
  std::string gpus;
  int ranks = 1;
  int cpus = 1; ///< For each rank.
  bool exclusive = true;
  int in_flight = 8;
  int retries = 3;
  std::vector<std::string> options;
  std::string place;
};

struct Config {
  std::string file;             ///< As the user named it. Empty in the form with no file.
  std::string text;             ///< The file's.
  std::filesystem::path folder; ///< What relative paths start from. Absolute and free of links, as is `root`.
  std::filesystem::path root;   ///< The tree that may be edited. `folder`, unless sources lie outside that.
  BuildConfig build;
  std::vector<Library> libraries; ///< What the files of BuildConfig::libraries say.
  std::vector<Input> inputs;      ///< Never empty. The first is timed, and is not held out.
  std::vector<Check> checks;
  std::string checks_text; ///< The tables without their comments, to tell whether stored trials still hold.
  std::string time_pattern;
  std::string time_place;
  SearchConfig search;
  std::optional<ConfidenceConfig> confidence;
  SlurmConfig slurm;
  int jobs = 1;
};

/// What the command line says about the project. It overrides the file.
struct ConfigOptions {
  std::string file;
  std::optional<std::string> text; ///< Stands for what the file holds now.
  std::vector<std::string> sources;
  std::vector<std::string> flags; ///< After "--".
  std::optional<double> rel;
  std::optional<double> abs;
  std::vector<std::string> results; ///< Sources to compare. Each gets a copy of the one check.
  std::vector<std::string> ignore_files;
  std::optional<std::string> args;
  std::optional<std::string> compiler;
  std::optional<std::string> formats;
  std::optional<std::string> strategy;
  std::optional<std::string> hardware;
  std::optional<std::string> budget;
  std::optional<int> max_candidates;
  std::optional<std::uint64_t> seed;
  std::optional<int> jobs;
  std::optional<std::string> objective;
  std::optional<double> max_slowdown;
  bool widen = false;
};

/// Reads the file or takes the sources, applies the options, and checks that the named files exist. Throws Error.
Config load_config(const ConfigOptions &options);

/// `checks` with --rel, --abs and --result applied. Throws Error unless all are then valid.
std::vector<Check> override_checks(const ConfigOptions &options, std::vector<Check> checks);

/// Names each source that is an absolute path from `folder` instead, so that it is found in a run folder.
void make_sources_relative(std::vector<Check> &checks, const std::filesystem::path &folder);

/// An entry of `writable` as BuildConfig has it. It may start from `folder`, or from "~".
std::filesystem::path writable_place(const std::filesystem::path &name, const std::filesystem::path &folder);

/// The places of `writable` for which no copy stands in. "/" is not one, since it only turns confinement off.
std::vector<std::filesystem::path> places_used_directly(const BuildConfig &build);

/// The words of --args. Throws Error for one that only a shell would understand.
std::vector<std::string> program_arguments(const std::string &text);

/// Whether `sources` holds CUDA. A build command does not say so until it has run.
bool lists_cuda(const BuildConfig &build);

/// Throws Error unless there is a check. `analyze` and `apply` need none.
void require_checks(const Config &config);

} // namespace mixtune
