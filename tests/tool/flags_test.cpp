// The analysis takes the #if branches that the user's compiler takes, and says which flags it cannot follow.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Flags : public Commands {
protected:
  /// Whether the analysis takes the branch, and what it warns of. `arguments` follow the source's name.
  std::string branch(const std::string &condition, const std::string &arguments, const std::string &name = "a.c") {
    write(name, "#if " + condition + "\ndouble taken;\n#endif\nint main(void) { return 0; }\n");
    const Captured run = mixtune("analyze " + name + " " + arguments);
    EXPECT_EQ(run.exit.code, 0) << run.errors;
    return (run.output.find("::taken") == std::string::npos ? "skipped" : "taken") + run.errors;
  }
};

TEST_F(Flags, SelectTheBranchesThatTheyDoInTheCompiler) {
  write("outer.rsp", "-O2 @inner.rsp");
  write("inner.rsp", "'-DSUM=1 + 2'");
  write("wrapper", "#!/bin/sh\nexec cc -DWRAPPED=7 \"$@\"\n");
  shell("chmod +x wrapper");
  for (const auto &[condition, arguments] : std::vector<std::pair<std::string, std::string>>{
           {"defined _OPENMP", "--compiler " MIXTUNE_CLANG " -- -fopenmp=libomp"},
           {"_OPENMP == " + shell("echo _OPENMP | cc -fopenmp -E -P -"), "-- -fopenmp"},
           {"SUM == 3", "-- @outer.rsp"},
           {"A == 1 && B == 2 && C == 3", "-- -Wp,-DA=1,-DB=2 -Xpreprocessor -DC=3"},
           {"__FINITE_MATH_ONLY__ && defined __CHAR_UNSIGNED__", "-- -ffinite-math-only -fno-signed-char"},
           {"!defined __FAST_MATH__", "-- -ffast-math -fno-fast-math"},
           {"defined __SANITIZE_ADDRESS__", "-- -fsanitize=address"},
           {"WRAPPED == 7", "--compiler ./wrapper"}})
    EXPECT_EQ(branch(condition, arguments), "taken") << arguments;
  EXPECT_EQ(branch("defined _OPENMP", "--compiler " MIXTUNE_CLANG " -- -fopenmp=libgomp"), "skipped");
}

#ifdef __x86_64__
TEST_F(Flags, OfTheProcessorHoldEvenIfClangLacksThem) {
  EXPECT_EQ(branch("defined __AVX512VBMI__ && !defined __FMA4__", "-- -mavx512vbmi -mprefer-avx128"), "taken");
  EXPECT_EQ(branch("defined __SSSE3__", "-- -march=nano-x4"), "taken");
}
#endif

TEST_F(Flags, ThatCannotBeFollowedAreNamedOnceAndTheRestAreQuiet) {
  EXPECT_EQ(branch("1", "-- -O3 -g3 -Wall -Wlogical-op -pipe -flto=auto -fno-tree-pre -fipa-pta -funroll-all-loops "
                        "-fopt-info-vec --param max-unroll-times=4 -ffp-contract=fast -pedantic -lm"),
            "taken");
  write("b.c", "int b;\n");
  const std::string said = branch("defined _OPENACC", "b.c -- -fopenacc -fsingle-precision-constant");
  EXPECT_THAT(
      said, AllOf(testing::StartsWith("taken"), HasSubstr("'-fopenacc'"), HasSubstr("'-fsingle-precision-constant'")));
  EXPECT_EQ(std::ranges::count(said, '\n'), 2);
}

TEST_F(Flags, AResponseFileMayNotIncludeItself) {
  write("loop.rsp", "@loop.rsp");
  EXPECT_THAT(refusal("analyze waves.c -- @loop.rsp"),
              HasSubstr("status 2: loop.rsp: error: this file of flags includes"));
}

TEST_F(Flags, OfNvccSelectEachArchitecturesBranch) {
  const std::string known = script("nvcc --list-gpu-arch").output;
  if (known.find("compute_120") == std::string::npos) GTEST_SKIP() << "this needs nvcc 12.8 or later";
  write("k.cu", R"(__global__ void k() {
#if __CUDA_ARCH__ == 1200 && FROM_HOST == 2
  double newest;
#elif __CUDA_ARCH__ == 900
  double hopper;
#elif defined __CUDA_ARCH__
  double other;
#endif
}
)");
  const Captured run =
      mixtune("analyze k.cu -- -gencode arch=compute_90,code=sm_90 -gencode=arch=compute_120,code=sm_120 "
              "-Xcompiler -Wall,-DFROM_HOST=2 --use_fast_math -lineinfo");
  EXPECT_THAT(run.output, AllOf(HasSubstr("::newest"), HasSubstr("::hopper"), Not(HasSubstr("::other"))));
  EXPECT_EQ(run.errors, "");
}

} // namespace
} // namespace mixtune
