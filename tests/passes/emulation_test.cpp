// The emulator against real builds of the same vectors, and the step-by-step scorer against a walk of the whole model.
#include "ga/predict/scorer.h"
#include "passes/profile/emulation_plan.h"
#include "passes/profile/profile.h"
#include "tests/passes/program.h"

#include <gtest/gtest.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

std::string program_text(const std::string &name) {
  return read_file(fs::path(MIXTUNE_SOURCE_DIR) / "tests/passes/programs" / name);
}

class Emulated : public TestProgram {
public:
  Emulated(const std::string &source, const std::string &flag)
      : TestProgram({{"main.cpp", source}}, {flag}, "g++"), flag_(flag), plan_(model) {
    const fs::path prefix = fs::path(MIXTUNE_BIN_DIR).parent_path();
    fs::create_directory(root() / "real");
    write_file(root() / "plan", plan_.text(root()));
    std::vector<std::string> command = emulation_flags(prefix / profile_plugin_path);
    command.insert(command.begin(), {MIXTUNE_CLANG, "--driver-mode=g++", flag, "-fverify-intermediate-code"});
    command.insert(command.end(), {"main.cpp", prefix / profile_runtime_path, "-o", "emulated"});
    (void)run(command);
  }

  [[nodiscard]] std::string emulate(const Vector &vector) const {
    write_file(root() / "table", plan_.table(resolve(model, vector)));
    return run({root() / "emulated"});
  }

  /// By gcc, from the patch.
  [[nodiscard]] std::string build_and_run(const Vector &vector) const {
    write_file(root() / "real/main.cpp", sources.front());
    write_file(root() / "real/patch", patch(vector));
    return run(shell_command("cd real && git apply --allow-empty patch && g++ -ffp-contract=off " + flag_ +
                             " main.cpp && ./a.out"));
  }

private:
  [[nodiscard]] std::string run(const std::vector<std::string> &arguments) const {
    const Captured result = capture(
        {.arguments = arguments,
         .directory = root(),
         .environment = {{MIXTUNE_PLAN_VARIABLE, root() / "plan"}, {MIXTUNE_TABLE_VARIABLE, root() / "table"}}});
    EXPECT_TRUE(result.exit.succeeded()) << result.errors;
    return result.output;
  }

  std::string flag_;
  EmulationPlan plan_;
};

TEST(Emulator, GivesTheBitsThatEachPatchGives) {
  const Emulated program(program_text("emulated/main.cpp"), "-fopenmp");
  const Vector original = original_vector(program.model);
  std::set<std::string> results{program.emulate(original)};
  EXPECT_EQ(*results.begin(), program.build_and_run(original));
  for (int seed = 0; seed < vector_count(12); ++seed) {
    const Vector vector = random_vector(program.model, seed, false);
    EXPECT_EQ(*results.insert(program.emulate(vector)).first, program.build_and_run(vector)) << program.patch(vector);
  }
  EXPECT_GT(results.size(), 10);
}

TEST(Emulator, RoundsInsideALibrarysTemplatesForTheDataThatNarrows) {
  const Emulated program(R"(#include <Eigen/Core>
#include <cstdio>
int main(int argc, char **) {
  Eigen::VectorXd first = Eigen::VectorXd::Constant(1000, argc / 3.0);
  Eigen::VectorXd second = Eigen::VectorXd::Constant(1000, argc / 3.0);
  for (int i = 0; i < 50; i++) first += first / 7;
  for (int i = 0; i < 50; i++) second += second / 7;
  std::printf("%a\n", first[5]);
  std::printf("%a\n", second[5]);
})",
                         "-isystem" MIXTUNE_EIGEN);
  Vector vector = original_vector(program.model);
  const auto numbers = [&] {
    const std::string text = program.emulate(vector);
    return std::pair(std::strtod(text.c_str(), nullptr), std::strtod(&text[text.find('\n')], nullptr));
  };
  const auto [first, second] = numbers();
  vector[std::ranges::find(program.model.variables, "first", &Variable::name)->unit] = Format::fp32;
  // Rounding only the last value could not move it this far.
  EXPECT_GT(std::abs((numbers().first / first) - 1), 0x1p-24);
  EXPECT_LT(std::abs((numbers().first / first) - 1), 1e-5);
  EXPECT_EQ(numbers().second, second);
}

TEST(Scorer, AgreesWithAWalkOfTheWholeModelAfterEveryStep) {
  for (const std::string name : {"emulated/main.cpp", "macros/main.c", "templates/main.cpp"}) {
    const TestProgram program({{fs::path(name).filename(), program_text(name)}}, {"-fopenmp"});
    const Model &model = program.model;
    const Weights weights = static_weights(model);
    const Hardware hardware = load_hardware("cpu");
    const CostModel cost({model, weights, hardware});
    const std::vector<Source> sources = find_sources(model, weights, std::array{Format::fp16, Format::bf16});
    Scorer scorer(model, cost, sources);
    Vector vector = original_vector(model);
    for (unsigned step = 0; step < 300; ++step) {
      const Vector other = random_vector(model, step, step % 2 == 0);
      for (std::size_t u = step % 17; u < vector.size(); u += 1 + (step % 40)) vector[u] = other[u];
      scorer.move_to(vector);
      const Formats formats = resolve(model, vector);
      ASSERT_EQ(scorer.key(), program_key(model, formats)) << name << " step " << step;
      ASSERT_EQ(scorer.savings().by_region, cost.savings(formats).by_region) << name << " step " << step;
      ASSERT_EQ(scorer.active(), active_sources(sources, formats)) << name << " step " << step;
    }
  }
}

} // namespace
} // namespace mixtune
