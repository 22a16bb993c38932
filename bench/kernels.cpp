// kernels_bench FOLDER KERNELS PROGRAMS SEEDS STRATEGY...: compares strategies on programs of many kernels.
//
// mixtune analyses, profiles and rewrites each program, and every error and time comes from a build of the rewritten
// text. The kernels share nothing, so each version of a kernel is built and run only once, and is remembered in FOLDER.
#include "bench/kernel_program.h"
#include "ga/search.h"
#include "support/error.h"
#include "support/files.h"
#include "support/stopwatch.h"
#include "tool/measure/original/input_set.h"
#include "tool/measure/profile/weigh.h"

#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <fmt/ranges.h>
#include <numeric>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr int most_candidates = 40;
constexpr int most_emulated = 80;

/// A remembered time is the least of many, so each trial gets the noise of a few fresh runs.
constexpr double trial_noise = 0.03;

/// Without fused operations, a build gives the bits of mixtune's emulator, and so can stand for it.
const std::vector<std::string> kernel_flags{"-O3", "-march=native", "-ffp-contract=off"};

/// Prints the least time of a kernel over that of `unit`, which takes out the drift of the machine.
constexpr std::string_view timing_code = R"(
static double seconds(void (*kernel)(int)) {
  struct timespec start, end;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  kernel(4);
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  return end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec);
}
static void measure(void (*kernel)(int)) {
  double own = 1e9, other = 1e9;
  for (int i = 0; i < 15; i++) other = fmin(other, seconds(unit)), own = fmin(own, seconds(kernel));
  fprintf(stderr, "%.17e %g\n", last, own / other);
}
)";

struct KernelRun {
  double result = 0;
  double time = 0;
};

/// Builds and runs the versions of kernels that have no file in `folder` yet.
std::vector<KernelRun> run_kernels(const std::vector<std::string> &texts, const fs::path &folder) {
  const auto renamed = [](std::string text, const std::string &name) {
    const std::size_t start = text.find("kernel_");
    return text.replace(start, text.find('(', start) - start, name);
  };
  std::vector<fs::path> missing;
  std::string code = "#include <math.h>\n#include <stdio.h>\n#include <time.h>\nstatic volatile double last;\n"
                     "#define printf(form, value) (last = (value))\n" +
                     renamed(kernel_text(0), "unit") + std::string(timing_code);
  std::string calls;
  for (const std::string &text : texts) {
    if (fs::exists(folder / hash_text(text))) continue;
    code += renamed(text, fmt::format("version_{}", missing.size()));
    calls += fmt::format("measure(version_{});\n", missing.size());
    missing.push_back(folder / hash_text(text));
  }
  if (!missing.empty()) {
    write_file(folder / "versions.c", code + "int main(void) {\n" + calls + "}\n");
    const std::string line = fmt::format("gcc {} versions.c -lm && ./a.out", fmt::join(kernel_flags, " "));
    const Captured run = capture({.arguments = shell_command(line), .directory = folder});
    if (!run.exit.succeeded()) throw Error(Status::original_failed, "the kernels do not run: " + run.errors);
    std::istringstream lines(run.errors);
    for (std::string each; const fs::path &file : missing)
      if (std::getline(lines, each)) write_file(file, each);
  }
  std::vector<KernelRun> runs;
  for (const std::string &text : texts) {
    const std::string line = read_file(folder / hash_text(text));
    runs.push_back({std::stod(line), std::stod(line.substr(line.find(' ')))});
  }
  return runs;
}

/// The check is the relative error of all the kernels' results, in the norm `l2`.
class BuiltKernels : public Evaluator {
public:
  BuiltKernels(const Project &project, std::vector<int> rounds, fs::path folder)
      : project_(project), rounds_(std::move(rounds)), folder_(std::move(folder)), units_(rounds_.size()) {
    const Model &model = project.model();
    std::map<int, int> by_line;
    for (const Function &function : model.functions)
      if (function.name != "main") by_line[function.last_line] = 0;
    for (int k = 0; auto &[line, kernel] : by_line) kernel = k++;
    for (const Variable &variable : model.variables)
      if (const auto found = by_line.lower_bound(variable.place.line); found != by_line.end())
        units_[found->second].push_back(variable.unit);
    original_ = runs_of(original_vector(model));
    choose_informed();
  }

  double threshold = 1;
  double informed_time = 1;
  int builds = 0;
  int emulations = 0;

  void restart(unsigned seed) {
    builds = emulations = 0;
    random_.seed(seed);
  }

  double time(const Vector &vector) { return total_time(runs_of(vector)) / total_time(original_); }

  std::vector<Trial> evaluate(const Batch &batch) override {
    std::vector<Trial> trials;
    for (const Vector &vector : batch.candidates) {
      ++builds;
      trials.push_back(judge(vector));
      trials.back().cost = time(vector) * std::lognormal_distribution<double>(0, trial_noise)(random_);
      trials.back().cost_noise = trial_noise;
    }
    return trials;
  }

  [[nodiscard]] int emulation_width() const override { return 2; }

  std::vector<Trial> emulate(std::span<const Vector> candidates, Phase /*phase*/) override {
    std::vector<Trial> trials;
    for (const Vector &vector : candidates.first(std::min<std::size_t>(candidates.size(), most_emulated - emulations)))
      trials.push_back(judge(vector));
    emulations += static_cast<int>(trials.size());
    return trials;
  }

  /// The lines that differ from the original's. No edit of these kernels adds one.
  int patch_size(const Vector &vector) override {
    const std::vector<std::string> before = texts_of(original_vector(project_.model()));
    const std::vector<std::string> after = texts_of(vector);
    int lines = 0;
    for (std::size_t k = 0; k < after.size(); ++k) {
      std::istringstream text(after[k]);
      for (std::string line; std::getline(text, line);) lines += before[k].find(line) == std::string::npos ? 1 : 0;
    }
    return lines;
  }

private:
  /// By kernel.
  std::vector<std::string> texts_of(const Vector &vector) {
    std::vector<std::string> texts;
    std::vector<std::string> rewritten;
    for (std::size_t k = 0; k < units_.size(); ++k) {
      Vector formats;
      for (const UnitId unit : units_[k]) formats.push_back(vector[unit]);
      std::string &text = texts_[{k, formats}];
      if (text.empty() && rewritten.empty()) {
        const Edits edits = project_.edits(vector);
        boost::iter_split(rewritten, edits.empty() ? project_.sources().front() : edits.begin()->second,
                          boost::first_finder(kernel_mark));
      }
      if (text.empty()) text = rewritten.at(k + 1);
      texts.push_back(text);
    }
    return texts;
  }

  std::vector<KernelRun> runs_of(const Vector &vector) { return run_kernels(texts_of(vector), folder_); }

  [[nodiscard]] double total_time(const std::vector<KernelRun> &runs) const {
    double total = 0;
    for (std::size_t k = 0; k < runs.size(); ++k) total += rounds_[k] * runs[k].time;
    return total;
  }

  [[nodiscard]] double squared_error(const std::vector<KernelRun> &runs, std::size_t kernel) const {
    double norm = 0;
    for (const KernelRun &run : original_) norm += run.result * run.result;
    return std::pow(runs[kernel].result - original_[kernel].result, 2) / norm;
  }

  Trial judge(const Vector &vector) {
    const std::vector<KernelRun> runs = runs_of(vector);
    double square = 0;
    for (std::size_t k = 0; k < runs.size(); ++k) square += squared_error(runs, k);
    const double error = std::sqrt(square) / threshold;
    return {.status = error <= 1 ? TrialStatus::passed : TrialStatus::inaccurate, .error = error, .errors = {error}};
  }

  /// The yardstick has measured each kernel's hot loop in float, and takes those first that save most for their error.
  /// The threshold is half the error of the kernels that do not need double.
  void choose_informed() {
    const Model &model = project_.model();
    Vector narrow = uniform_vector(model, Format::fp32);
    for (const Variable &variable : model.variables)
      if (variable.name == "total") narrow[variable.unit] = Format::fp64;
    const std::vector<KernelRun> runs = runs_of(narrow);
    const std::vector<std::string> texts = texts_of(narrow);
    std::multimap<double, std::pair<double, double>> by_price;
    double sound = 0;
    for (std::size_t k = 0; k < runs.size(); ++k) {
      const double square = squared_error(runs, k);
      const double saved = rounds_[k] * (original_[k].time - runs[k].time) / total_time(original_);
      if (saved > 0) by_price.emplace(square / saved, std::pair(square, saved));
      if (std::stoi(texts[k].substr(texts[k].find("kernel_") + 7)) % 6 != 5) sound += square;
    }
    threshold = std::sqrt(sound) / 2;
    double left = threshold * threshold;
    for (const auto &[price, kernel] : by_price)
      if (kernel.first <= left) {
        left -= kernel.first;
        informed_time -= kernel.second;
      }
  }

  const Project &project_;
  std::vector<int> rounds_;
  fs::path folder_;
  std::vector<std::vector<UnitId>> units_; ///< By kernel.
  std::map<std::pair<std::size_t, Vector>, std::string> texts_;
  std::vector<KernelRun> original_;
  std::mt19937 random_;
};

struct Score {
  std::vector<double> shares;
  double builds = 0;
  double emulations = 0;
};

void compare_on(const KernelProgram &program, const fs::path &top, int seeds, std::map<std::string, Score> &scores) {
  const fs::path folder = top / hash_text(program.text);
  fs::create_directories(folder);
  fs::create_directories(top / "versions");
  write_file(folder / "kernels.c", program.text);
  write_file(folder / "mixtune.toml",
             fmt::format("[build]\nsources = ['kernels.c']\ncompiler = 'gcc'\nflags = ['{}']\n[[check]]\nrel = 1e-6\n"
                         "norm = 'l2'\n",
                         fmt::join(kernel_flags, "', '")));
  const Config config = load_config({.file = folder / "mixtune.toml"});
  Project project(config, {}, Patches::only_built);
  InputSet inputs(project);
  inputs.run_originals();
  TrialStore store(folder / "store");
  const Weights weights = weigh(project, inputs.baseline(0), store, "bench", false).weights;
  const Hardware hardware = load_hardware("cpu");
  BuiltKernels kernels(project, program.rounds, top / "versions");
  fmt::print(stderr, "{}: threshold {:.2g}, informed speedup {:.2f}\n", folder.string(), kernels.threshold,
             1 / kernels.informed_time);
  for (auto &[strategy, score] : scores)
    for (int seed = 1; seed <= seeds; ++seed) {
      kernels.restart(seed);
      const Stopwatch clock;
      const SearchResult result = search({project.model(), weights, hardware}, kernels,
                                         {.strategy = strategy,
                                          .seed = static_cast<std::uint64_t>(seed),
                                          .max_candidates = most_candidates,
                                          .tolerance = kernels.threshold});
      const double time = result.finalists.empty() ? 1 : kernels.time(result.trials[result.finalists.front()].vector);
      score.shares.push_back((1 - time) / (1 - kernels.informed_time));
      score.builds += kernels.builds;
      score.emulations += kernels.emulations;
      fmt::print(stderr, "{}, seed {}: {:.0f}% from {} candidates and {} emulated, in {:.1f} s\n", strategy, seed,
                 100 * score.shares.back(), kernels.builds, kernels.emulations, clock.seconds());
    }
}

void compare_strategies(const std::vector<std::string> &arguments) {
  if (arguments.size() < 5)
    throw Error(Status::usage, "usage: kernels_bench FOLDER KERNELS PROGRAMS SEEDS STRATEGY...");
  const auto count_at = [&](std::size_t i) {
    int count = 0;
    if (!(std::istringstream(arguments[i]) >> count) || count < 1)
      throw Error(Status::usage, fmt::format("'{}' is no positive whole number", arguments[i]));
    return count;
  };
  std::map<std::string, Score> scores;
  for (const std::string &strategy : std::span(arguments).subspan(4)) scores[strategy];
  // Programs overlap in their kernels, and so share builds.
  for (int p = 0; p < count_at(2); ++p)
    compare_on(kernel_program(24 * p, count_at(1), p + 1), fs::absolute(arguments[0]), count_at(3), scores);
  fmt::print("| Strategy | Share of the informed gain | Least | Candidates | Emulated |\n|---|---|---|---|---|\n");
  for (const auto &[strategy, score] : scores) {
    const auto count = static_cast<double>(score.shares.size());
    fmt::print("| {} | {:.0f}% | {:.0f}% | {:.0f} | {:.0f} |\n", strategy,
               100 * std::accumulate(score.shares.begin(), score.shares.end(), 0.0) / count,
               100 * std::ranges::min(score.shares), score.builds / count, score.emulations / count);
  }
}

} // namespace
} // namespace mixtune

int main(int argc, char **argv) {
  try {
    mixtune::compare_strategies({argv + 1, argv + argc});
  } catch (const mixtune::Error &error) {
    fmt::print(stderr, "{}", error.message());
    return 2;
  }
}
