// No vector may change what a generated program means. docs/development.md lists the environment variables.
#include "tests/generator/trial.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <iostream>
#include <set>
#include <sstream>

namespace mixtune::generator {
namespace {

Composer read_composer() { return Composer(MIXTUNE_SOURCE_DIR "/tests/generator/programs"); }

unsigned setting(const char *name, unsigned usual) {
  const char *text = std::getenv(name);
  return text != nullptr ? std::stoul(text) : usual;
}

/// Names in an idiom and its lines of output start with its name, so a cause usually names the idiom where the fault
/// showed. If it names none, all are suspects.
std::vector<std::string> suspects(const Program &program, const std::string &cause) {
  const auto mention = [&](const std::string &idiom) { return cause.find(idiom + "_"); };
  const std::string first = std::ranges::min(program.idioms, {}, mention);
  return mention(first) == std::string::npos ? program.idioms : std::vector{first};
}

class Totals {
public:
  void add(const Program &program, const Trial &trial) {
    ++programs_;
    patched_ += trial.patches > 0;
    vectors_ += trial.vectors;
    variables_ += trial.variables;
    pinned_ += trial.pinned;
    if (!trial.failure) return;
    ++failed_;
    for (const std::string &idiom : suspects(program, trial.failure->cause)) ++failed_by_idiom_[idiom];
  }

  [[nodiscard]] std::string line() const {
    std::ostringstream out;
    out << programs_ << " programs, " << vectors_ << " vectors, " << 100 * patched_ / std::max(programs_, 1L)
        << "% of programs patched, " << 100 * pinned_ / std::max(variables_, 1L) << "% of variables pinned, " << failed_
        << " failed";
    for (const auto &[idiom, count] : failed_by_idiom_) out << "; " << idiom << " " << count;
    return out.str();
  }

  [[nodiscard]] bool mostly_patched() const { return 2 * patched_ > programs_; }

private:
  long programs_ = 0;
  long patched_ = 0;
  long vectors_ = 0;
  long variables_ = 0;
  long pinned_ = 0;
  long failed_ = 0;
  std::map<std::string, int> failed_by_idiom_;
};

void report_failure(unsigned seed, const Program &program, const Failure &failure) {
  const std::filesystem::path folder = std::filesystem::path(MIXTUNE_FAILURES_DIR) / std::to_string(seed);
  keep_failure(program, failure, folder);
  ADD_FAILURE() << "seed " << seed << " " << testing::PrintToString(program.idioms) << ": "
                << failure.cause.substr(0, 1500) << "\n"
                << failure.patch << "To see it again, run " << (folder / "replay").string();
}

TEST(GeneratedPrograms, KeepTheirMeaning) {
  const Composer composer = read_composer();
  const unsigned first = setting("MIXTUNE_FIRST_SEED", 0);
  const unsigned count = setting("MIXTUNE_PROGRAMS", composer.covering_count());
  Totals totals;
  for (unsigned seed = first; seed < first + count; ++seed) {
    const Program program = composer.compose(seed);
    const Trial trial = run_trial(program, seed);
    totals.add(program, trial);
    if (trial.failure) report_failure(seed, program, *trial.failure);
  }
  EXPECT_TRUE(totals.mostly_patched()) << "an analyzer that pins everything proves nothing";
  std::cout << "Totals: " << totals.line() << "\n";
}

TEST(GeneratedCudaPrograms, KeepTheirMeaning) {
  if (!std::filesystem::exists(MIXTUNE_CUDA_HOST "/nvcc")) GTEST_SKIP() << "the build found no nvcc";
  const unsigned first = setting("MIXTUNE_FIRST_SEED", 0);
  for (unsigned seed = first; seed < first + setting("MIXTUNE_CUDA_PROGRAMS", 1); ++seed) {
    const Program program = read_composer().compose_cuda(seed);
    const Trial trial = run_trial(program, seed);
    if (trial.failure) report_failure(seed, program, *trial.failure);
    EXPECT_LT(4 * trial.pinned, trial.variables);
  }
}

/// For whoever adds an idiom. KeepTheirMeaning would find the same, since a patch does not cure an original's fault.
TEST(GeneratedPrograms, DISABLED_AreCleanUnpatched) {
  const Composer composer = read_composer();
  const unsigned first = setting("MIXTUNE_FIRST_SEED", 0);
  const unsigned count = setting("MIXTUNE_PROGRAMS", composer.covering_count());
  for (unsigned seed = first; seed < first + count; ++seed) {
    const Program program = composer.compose(seed);
    const std::string fault = run_sanitized(program).fault;
    if (!fault.empty()) report_failure(seed, program, {.cause = "the original " + fault});
  }
}

TEST(Composer, TheDefaultRunUsesEveryIdiom) {
  const Composer composer = read_composer();
  std::multiset<std::string> used;
  for (unsigned seed = 0; seed < composer.covering_count(); ++seed)
    for (const std::string &idiom : composer.compose(seed).idioms) used.insert(idiom);
  for (const std::string &idiom : composer.idiom_names()) EXPECT_TRUE(used.contains(idiom)) << idiom;
}

TEST(Composer, TheSeedDecidesTheProgram) {
  EXPECT_EQ(read_composer().compose(7).files, read_composer().compose(7).files);
  EXPECT_NE(read_composer().compose(7).files, read_composer().compose(8).files);
}

TEST(Phrases, NestAndTakeArguments) {
  std::mt19937 random(0);
  const Phrases phrases = parse_phrases("// comment\n\nreal: double\nsize: #2 * sizeof(@real) /* #1 */\n");
  EXPECT_EQ(expand("@real($a) + @size(f(p, q), @pick(n, n))", phrases, "x_", random),
            "double(x_a) + n * sizeof(double) /* f(p, q) */");
  EXPECT_THROW(expand("@sise(p)", phrases, "", random), std::runtime_error);
  EXPECT_THROW(expand("@size(p", phrases, "", random), std::runtime_error);
}

TEST(Differences, OnlyRealsMayRound) {
  const Behaviour original{.printed = "a 1.000000e+00\nb 100000\n", .written = {{"f", "12"}}};
  const auto differs = [&](const std::string &printed, const std::string &bytes) {
    return find_difference(original, {.printed = printed, .written = {{"f", bytes}}}).has_value();
  };
  EXPECT_FALSE(differs("a 1.000001e+00\nb 100000\n", "12"));
  EXPECT_TRUE(differs("a 1.001000e+00\nb 100000\n", "12"));
  EXPECT_TRUE(differs("a nan\nb 100000\n", "12"));
  EXPECT_TRUE(differs("a 1.000000e+00\nb 100001\n", "12"));
  EXPECT_TRUE(differs("a 1.000000e+00\n", "12"));
  EXPECT_TRUE(differs(original.printed + "c 1\n", "12"));
  EXPECT_TRUE(differs(original.printed, "13"));
}

} // namespace
} // namespace mixtune::generator
