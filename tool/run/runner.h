// Runs builds of the program on one input, in a scratch folder that looks like the user's own.
#pragma once

#include "support/process/process.h"
#include "tool/config/seeds.h"
#include "tool/run/run_files.h"
#include "tool/run/run_folder.h"

namespace mixtune {

/// Names the program in which runtime/cuda_start.c acts.
constexpr std::string_view cuda_program_variable = "MIXTUNE_CUDA_PROGRAM";

struct Run {
  Exit exit;
  RunFiles files;
  std::optional<double> after_cuda_start; ///< Seconds from when the CUDA context was ready until the program ended.
};

class Runner {
public:
  /// `scratch` is a folder for this runner alone. `config` must outlive it.
  Runner(const Config &config, Input input, std::filesystem::path scratch);

  /// Every run starts from the same files. What it leaves lasts until the next run. One that was refused a
  /// write ends with Ending::refused_write, since a result may be missing.
  Run run(const std::filesystem::path &program, const Limits &limits,
          const std::map<std::string, std::string> &environment = {}, std::uint32_t seed = single_run_seed);

  /// Runs a shell command in the run folder, to make the input's files.
  Captured prepare(const std::string &command, const Limits &limits);

  /// A value for LD_PRELOAD that adds one of mixtune's libraries to what a run with this environment would load.
  [[nodiscard]] std::string preloading(std::string_view library,
                                       const std::map<std::string, std::string> &environment = {}) const;

  /// Moves the results of the latest run to where they last as long as the runner.
  Run keep(Run run);

  /// Whether later runs open the CUDA context before `main`, and so measure `after_cuda_start`.
  void start_cuda_early(bool early) { starts_cuda_ = early; }

  /// From now on, runs may not even change what `writable` lists.
  void keep_to_scratch() { scratch_only_ = true; }

  void set_arguments(std::vector<std::string> args);

  [[nodiscard]] const Input &input() const { return input_; }
  [[nodiscard]] const std::filesystem::path &scratch() const { return scratch_; }
  [[nodiscard]] RunFolder &folder() { return folder_; }

private:
  Run run_once(const std::filesystem::path &program, const Limits &limits,
               const std::map<std::string, std::string> &environment, std::uint32_t seed);

  const Config &config_;
  Input input_;
  std::filesystem::path scratch_;
  RunFolder folder_;
  Confined confined_ = Confined::watched;
  int kept_ = 0;
  bool starts_cuda_ = false;
  bool scratch_only_ = false;
};

/// The end of its standard error, or else of its standard output.
std::string last_words(const RunFiles &run);

/// The input as a user would type it, for messages and reports.
std::string describe(const Input &input);

} // namespace mixtune
