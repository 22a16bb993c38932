// The emulator against real builds of the same vectors, and the step-by-step scorer against a walk of the whole model.
#include "ga/predict/scorer.h"
#include "tests/passes/emulated.h"

#include <gtest/gtest.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

std::string program_text(const std::string &name) {
  return read_file(fs::path(MIXTUNE_SOURCE_DIR) / "tests/passes/programs" / name);
}

TEST(Emulator, GivesTheBitsThatEachPatchGives) {
  const Emulated program({{"main.cpp", program_text("emulated/main.cpp")}}, {"-fopenmp"});
  const Vector original = original_vector(program.model);
  std::set<std::string> results{program.emulate(original)};
  EXPECT_EQ(*results.begin(), program.run_patch(original));
  for (int seed = 0; seed < vector_count(12); ++seed) {
    const Vector vector = random_vector(program.model, seed, false);
    EXPECT_EQ(*results.insert(program.emulate(vector)).first, program.run_patch(vector)) << program.patch(vector);
  }
  EXPECT_GT(results.size(), 10);
}

/// Its values pass through the subnormal numbers of fp16, and past its largest.
Files growth_in(const std::string &real) {
  return {{"main.c", "#include <math.h>\n#include <stdio.h>\ntypedef " + real + R"( real;
static real now[64], next[64];
int main(int argc, char **argv) {
  real rate = argc / 3.0, total = 0;
  for (int i = 0; i < 64; i++) now[i] = (i % 2 ? -rate : rate) * (1LL << (i * 3 / 4)) / 1e8;
  for (int step = 0; step < 5; step++) {
    for (int i = 0; i < 64; i++) next[i] = now[i] + now[i] * rate;
    for (int i = 0; i < 64; i++) now[i] *= 0.7f, now[i] += next[i] / 9;
  }
  for (int i = 0; i < 32; i++) total += sqrtf(fabsf(now[i]));
  for (int i = 0; i < 64; i++) printf("%a\n", now[i]);
  printf("%a\n", total);
})"}};
}

TEST(Emulator, RoundsToTheDigitsAndTheRangeOfSixteenBits) {
  for (const char *real : {"double", "float"}) {
    const Emulated program(growth_in(real), {}, "gcc");
    std::set<std::string> results{program.emulate(original_vector(program.model))};
    for (const Format format : {Format::fp16, Format::bf16}) {
      const Vector vector = uniform_vector(program.model, format);
      EXPECT_EQ(*results.insert(program.emulate(vector)).first, program.run_patch(vector)) << program.patch(vector);
      EXPECT_EQ(program.emulate(vector).find("inf") != std::string::npos, format == Format::fp16);
    }
    EXPECT_EQ(results.size(), 3);
  }
}

TEST(Emulator, WidensWhenItIsBuiltFromTheWideCopy) {
  const Emulated program(growth_in("float"), {}, "gcc", Format::fp64);
  std::set<std::string> results;
  for (int seed = 0; seed < vector_count(8); ++seed) {
    const Vector vector = seed == 0 ? original_vector(program.model) : random_vector(program.model, seed, false);
    EXPECT_EQ(*results.insert(program.emulate(vector)).first, program.run_patch(vector)) << program.patch(vector);
  }
  EXPECT_GT(results.size(), 3);
}

TEST(Emulator, ANarrowResultLeavesTheArgumentsOfItsCallAlone) {
  const Emulated program({{"main.c", "#include <stdio.h>\ndouble rest(double x) { return x - 1000; }\n"
                                     "int main(void) { printf(\"%a\", rest(1000.1)); }\n"}},
                         {}, "gcc");
  Vector vector = original_vector(program.model);
  vector[std::ranges::find(program.model.variables, VariableKind::result, &Variable::kind)->unit] = Format::fp32;
  EXPECT_EQ(program.emulate(vector), program.run_patch(vector));
}

TEST(Exactness, LeavesOutWhatTheCompilerFoldsOrSpreads) {
  const Emulated program({{"main.c", R"(#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
static const double step = 0.1, area = step * step * 3.3;
static double field[8];
int main(int argc, char **argv) {
  double complex turn = 0.3 * argc + 0.7 * I;
  double least = DBL_MAX;
  for (int i = 0; i < 8; i++) field[i] = sin(i * area) / (argc + 0.1 * 3.7) + exp(0.3 * i);
  for (int i = 0; i < 8; i++) turn *= turn, printf("%a\n", field[i]);
  printf("%a %a %a\n", creal(turn), least, step);
})"}},
                         {}, "gcc");
  const Vector narrow = uniform_vector(program.model, Format::fp32);
  EXPECT_NE(program.emulate(narrow), program.run_counterpart(narrow));
  const Vector exact = program.exactness().exact_share(narrow).value();
  EXPECT_EQ(program.emulate(exact), program.run_counterpart(exact)) << program.patch(exact);
  EXPECT_EQ(exact[std::ranges::find(program.model.variables, "field", &Variable::name)->unit], Format::fp32);
}

TEST(Emulator, RoundsInsideALibrarysTemplatesForTheDataThatNarrows) {
  const Emulated program({{"main.cpp", R"(#include <Eigen/Core>
#include <cstdio>
int main(int argc, char **) {
  Eigen::VectorXd first = Eigen::VectorXd::Constant(1000, argc / 3.0);
  Eigen::VectorXd second = Eigen::VectorXd::Constant(1000, argc / 3.0);
  for (int i = 0; i < 50; i++) first += first / 7;
  for (int i = 0; i < 50; i++) second += second / 7;
  std::printf("%a\n", first[5]);
  std::printf("%a\n", second[5]);
})"}},
                         {"-isystem" MIXTUNE_EIGEN});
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
