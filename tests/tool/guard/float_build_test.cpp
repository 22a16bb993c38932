// Tuning from the project's own float build, and guarding the result.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

class OwnFloatBuild : public Commands {
protected:
  OwnFloatBuild() { write("duct.c", read_file(MIXTUNE_SOURCE_DIR "/tests/tool/guard/programs/duct.c")); }

  void configure_duct(const std::string &rel, const std::string &single = "flags = ['-DPRECISION=1']",
                      const std::string &build = "sources = ['duct.c']\nflags = ['-O3', '-DPRECISION=2', '-lm']") {
    write("mixtune.toml", "[build]\n" + build + "\n[build.single]\n" + single +
                              "\n[[input]]\nargs = ['20000']\n[[check]]\nrel = " + rel +
                              "\n[search]\nobjective = 'model'\n");
  }

  /// It defines the macro itself, and takes a second definition for an error.
  void write_makefile() {
    write("Makefile",
          "P = 2\nduct: duct.c\n\tenv -i PATH=/usr/bin:/bin cc -O3 -Werror -D PRECISION=$(P) duct.c -o duct -lm\n");
  }

  [[nodiscard]] std::string default_output() const { return shell("cc -O3 duct.c -o plain -lm && ./plain 20000"); }
};

TEST_F(OwnFloatBuild, GetsOneLineThatLeavesTheDefaultBuildAlone) {
  write_makefile();
  configure_duct("1e-5", "flags = ['-DPRECISION=1']", "command = 'make'\nprogram = 'duct'");
  const std::string before = default_output();
  const nlohmann::json report = tune();
  EXPECT_EQ(report["build_with"], nlohmann::json({"-DPRECISION=1"}));
  EXPECT_THAT(summary, testing::AllOf(testing::HasSubstr("built with -DPRECISION=1"),
                                      testing::HasSubstr("narrowing the default build was not tried")));
  EXPECT_EQ(shell("grep '^+ ' mixtune-out/tuned.patch"), "+  double level = 10000 * sqrtf(2.0f * n);\n");
  EXPECT_EQ(mixtune("apply --vector mixtune-out/precision.toml").output, patch);

  shell("git apply mixtune-out/tuned.patch");
  EXPECT_EQ(default_output(), before);
  const Captured merged = mixtune("check --vector mixtune-out/precision.toml");
  EXPECT_EQ(merged.exit.code, 0) << merged.errors;
  EXPECT_THAT(merged.output, testing::HasSubstr("the float build (-DPRECISION=1)"));

  shell("git apply -R mixtune-out/tuned.patch && sed -i /::level/d mixtune-out/precision.toml");
  const Captured reverted = mixtune("check --vector mixtune-out/precision.toml");
  EXPECT_EQ(reverted.exit.code, 1) << reverted.errors;
  EXPECT_THAT(reverted.output, testing::HasSubstr("duct.c::main::level to fp64"));
}

TEST_F(OwnFloatBuild, ThatPassesAsItIsNeedsNoPatch) {
  shell("sed -i 's/10000 /0 /' duct.c");
  write_makefile();
  configure_duct("1e-4", "command = 'make P=1'", "command = 'make'\nprogram = 'duct'");
  const nlohmann::json report = tune();
  EXPECT_EQ(report["outcome"], "tuned");
  EXPECT_EQ(report["float_build"]["command"], "make P=1");
  EXPECT_EQ(patch, "");
  EXPECT_THAT(summary, testing::AllOf(testing::HasSubstr("Build with: 'make P=1'"),
                                      testing::Not(testing::HasSubstr("git apply"))));
  const std::string vector = read_file(top / "mixtune-out/precision.toml");
  shell("rm mixtune-out/precision.toml");
  EXPECT_EQ(mixtune("report").exit.code, 0);
  EXPECT_EQ(read_file(top / "mixtune-out/precision.toml"), vector);
}

TEST_F(OwnFloatBuild, MayWriteItsArraysAsFloats) {
  shell(R"(sed -i 's/10000 /0 /; s/^  free(now)/  fwrite(now, sizeof *now, n, fopen("u.bin", "w"));\n&/' duct.c)");
  configure_duct("1e-4\nsource = 'u.bin'\nencoding = 'float64'");
  EXPECT_EQ(tune()["build_with"], nlohmann::json({"-DPRECISION=1"})) << summary;
  EXPECT_EQ(mixtune("check --vector mixtune-out/precision.toml").exit.code, 0);
}

TEST_F(OwnFloatBuild, ThatCannotBeUsedLeavesTheOrdinaryWay) {
  shell(R"(sed -i 's/^  free(now)/#ifdef CRASH\n  abort();\n#endif\n&/' duct.c)");
  for (const auto &[flags, cause] : {std::pair("'-DPRECISION=1', '-Dreal=3'", "error"),
                                     {"'-DPRECISION=1', '-DCRASH'", "Aborted"},
                                     {"'-DPRECISION=3'", "no variable is a float"}}) {
    configure_duct("1e-5", std::string("flags = [") + flags + "]");
    const nlohmann::json report = tune();
    EXPECT_EQ(report["build_with"], nlohmann::json::array());
    EXPECT_THAT(report["other_way"], testing::AllOf(testing::HasSubstr("is not used"), testing::HasSubstr(cause)));
  }
}

TEST_F(OwnFloatBuild, LosesToANarrowingThatIsFaster) {
  // The literal keeps the float build's hot loop in fp64.
  shell("sed -i 's/n \\* WORD/n * sizeof(real)/g; s/from.i. + rate \\*/from[i] + 0.3 */; s/10000 /0 /' duct.c");
  configure_duct("1e-4");
  const nlohmann::json report = tune();
  EXPECT_EQ(report["outcome"], "tuned");
  EXPECT_EQ(report["build_with"], nlohmann::json::array());
  EXPECT_THAT(patch, testing::HasSubstr("0.3f *"));
  EXPECT_THAT(summary, testing::HasSubstr("the project's own float build (-DPRECISION=1)"));
}

TEST_F(OwnFloatBuild, WidensASumTogetherWithItsMessages) {
  if (!script("mpicc --version").exit.succeeded()) GTEST_SKIP() << "mpicc is not installed";
  write("duct.c", R"(#include <stdio.h>
#if PRECISION == 1
typedef float real;
#define MESSAGE MPI_FLOAT
#else
typedef double real;
#define MESSAGE MPI_DOUBLE
#endif
#ifdef RANKS
#include <mpi.h>
#endif
int main(int argc, char **argv) {
  real totals[2] = {0, 0};
  for (int i = 0; i < 1000; i++) totals[i % 2] += (real)i / 7;
#ifdef RANKS
  MPI_Op how = argc > 2 ? MPI_MAX : MPI_SUM;
  real *second = totals + 1;
  MPI_Allreduce(MPI_IN_PLACE, second, 1, MESSAGE, how, MPI_COMM_WORLD);
#endif
  printf("%.17g\n", totals[1]);
})");
  configure_duct("1e-5");
  write("vector.toml", "format = 1\n[float_build]\nflags = ['-DPRECISION=1']\n[variables]\n"
                       "'duct.c::main::totals' = { original = 'fp32', format = 'fp64' }\n");
  EXPECT_THAT(mixtune("apply --vector vector.toml").output,
              testing::AllOf(testing::HasSubstr("+  double *second"), testing::HasSubstr("1, MPI_DOUBLE, how")));
}

TEST_F(OwnFloatBuild, RefusesToWidenWhatIsAFloatInTheDefaultBuild) {
  configure_duct("1e-5");
  write("vector.toml", "format = 1\n[float_build]\nflags = ['-DPRECISION=1']\n[variables]\n"
                       "'duct.c::main::gauge' = { original = 'fp32', format = 'fp64' }\n");
  EXPECT_THAT(refusal("apply --vector vector.toml"), testing::HasSubstr("would change the default build too"));
}

} // namespace
} // namespace mixtune
