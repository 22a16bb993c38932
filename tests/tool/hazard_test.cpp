// The commands, on programs whose obvious patch fails on another input.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// `cube` overflows fp32 once `size` is past 7e12. The loop that reads `x` has all the time.
constexpr std::string_view cubes = R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef N
#define N 2000
#endif
static double x[N], y[N];
int main(int argc, char **argv) {
  double size = atof(argv[1]), total = 0;
  for (int i = 0; i < N; i++) x[i] = 1.1 + i % 7;
  for (int pass = 0; pass < 100; pass++) {
    for (int i = 0; i < N; i++) y[i] = sqrt(x[i] + pass) / sqrt(1.5 + x[i] * x[i]);
    for (int i = 0; i < N; i += 100) {
      double side = y[i] * size;
      double cube = side * side * side;
      total += cbrt(cube);
    }
  }
  printf("total %.12e\n", total);
})";

constexpr std::string_view ring = R"(#include <stdio.h>
enum { n = 5000 };
static double u[n], v[n];
static double heat(void) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += u[i];
  return sum;
}
int main(void) {
  for (int i = 0; i < n; i++) u[i] = 1 + i % 13 / 13.0;
  double before = heat();
  for (int i = 0; i < n; i++) v[i] = u[i] / 3;
  for (int i = 0; i < n; i++) u[i] = v[i] * 3;
  printf("drift %.3e\n", (heat() - before) / before);
})";

class HazardCommands : public Commands {
protected:
  void configure_cubes(const std::string &inputs) {
    write("cubes.c", cubes);
    write("mixtune.toml",
          "[build]\nsources = ['cubes.c']\nflags = ['-O3', '-fno-math-errno', '-DN=2000', '-Werror', '-lm']\n"
          "[[check]]\nrel = 1e-4\n" +
              inputs);
  }
};

TEST_F(HazardCommands, AHazardStaysWideUntilUnpinMakesItARisk) {
  configure_cubes("[[input]]\nargs = ['1e10']\n");
  EXPECT_EQ(tune("--objective model")["risks"].size(), 0);
  EXPECT_THAT(patch, AllOf(HasSubstr("+static float x"), Not(HasSubstr("float cube"))));
  EXPECT_THAT(summary,
              AllOf(HasSubstr("a hazard at cubes.c:15"), HasSubstr("'unpin'"), HasSubstr("it holds with argument 1")));

  configure_cubes(
      "[[input]]\nargs = ['1e10']\n[search]\nstretch = 0\nunpin = ['*']\nonly = ['*::x', '*::y', '*::s*', '*::cube']");
  shell("sed -i 's/i += 100/i++/' cubes.c");
  const nlohmann::json risk = tune("--objective model")["risks"].at(0);
  EXPECT_EQ(risk["kind"], "overflow");
  EXPECT_EQ(risk["line"], 15);
  EXPECT_THAT(risk["variables"].dump(), HasSubstr("cubes.c::main::cube"));
  for (const std::string &text :
       {summary, read_file(top / "mixtune-out/report.md"), read_file(top / "mixtune-out/report.csv"),
        read_file(top / "mixtune-out/report.html")})
    EXPECT_THAT(text, HasSubstr("fp32 ends at 3e38"));
}

TEST_F(HazardCommands, AFailedHeldOutInputCostsOnlyItsRepair) {
  configure_cubes("[[input]]\nargs = ['1']\n[[input]]\nargs = ['1e14']\nholdout = true\n[search]\nstretch = 0\n");
  shell("sed -i 's/i += 100/i += 20/' cubes.c");
  const nlohmann::json report = tune("--objective model");
  EXPECT_EQ(report["inputs"].at(1)["joined"], true);
  EXPECT_THAT(patch, AllOf(HasSubstr("+static float x"), Not(HasSubstr("float cube"))));
  EXPECT_LE(report["search"]["executed"], 5);
}

TEST_F(HazardCommands, AnInputMayHaveItsOwnFlags) {
  configure_cubes("[[input]]\nargs = ['1']\n[[input]]\nargs = ['1']\nflags = ['-DN=8000']\nholdout = true\n");
  const nlohmann::json checks = tune("--objective model")["checks"];
  const auto total = [&](int input) { return checks.at(input)["worst"]["original"].get<double>(); };
  EXPECT_NEAR(total(1) / total(0), 4, 0.2);
  EXPECT_THAT(mixtune("check --vector mixtune-out/precision.toml").output, HasSubstr("built with -DN=8000"));

  // Only the second input's build has this line, and the patch breaks it.
  shell("printf '\\n#if N > 2000\\n_Static_assert(sizeof x[0] == 8, \"wide\");\\n#endif\\n' >> cubes.c");
  EXPECT_THAT(mixtune("check --vector mixtune-out/precision.toml").output, HasSubstr("does not build for this input"));
  configure_cubes("[[input]]\ncommand = 'make'\n");
  EXPECT_THAT(refusal("tune"),
              AllOf(HasSubstr("status 2"), HasSubstr("mixtune.toml:6"), HasSubstr("give the input 'flags'")));
}

TEST_F(HazardCommands, AnInputMayHaveItsOwnCommand) {
  write("cubes.c", cubes);
  write("Makefile", "cubes$(N): cubes.c\n\tcc -O3 -fno-math-errno -DN=$(N) cubes.c -lm -o $@\n");
  write("mixtune.toml",
        "[build]\ncommand = 'make N=2000'\nprogram = 'cubes2000'\n[[check]]\nrel = 1e-4\n[[input]]\nargs = ['1']\n"
        "[[input]]\nargs = ['1']\ncommand = 'make N=4000'\nprogram = 'cubes4000'\n");
  const nlohmann::json checks = tune("--objective model")["checks"];
  EXPECT_NEAR(checks.at(1)["worst"]["original"].get<double>() / checks.at(0)["worst"]["original"].get<double>(), 2,
              0.1);
}

TEST_F(HazardCommands, ADriftIsMeasuredInFp64) {
  write("ring.c", ring);
  write("mixtune.toml",
        "[build]\nsources = ['ring.c']\nflags = ['-O3']\n[[check]]\npattern = 'drift (\\S+)'\nat_most = 1e-12\n");
  tune("--objective model");
  EXPECT_THAT(patch, Not(HasSubstr("float")));

  std::string vector = "format = 1\n[variables]\n";
  for (const std::string id : {"u", "v", "heat::sum", "heat::return", "main::before"})
    vector += "'ring.c::" + id + "' = { original = 'fp64', format = 'fp32' }\n";
  write("p.toml", vector);
  for (int merged = 0; merged < 2; ++merged) {
    const Captured check = mixtune("check --vector p.toml");
    EXPECT_EQ(check.exit.code, 1);
    EXPECT_THAT(check.output, HasSubstr("only because it measures in fp32"));
    mixtune("apply --vector p.toml --in-place");
  }
}

} // namespace
} // namespace mixtune
