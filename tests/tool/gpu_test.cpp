// Tuning a CUDA program, with the real toolkit and with stand-ins for the driver and for CUPTI's library.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

class StandInGpu : public Commands {
protected:
  void SetUp() override {
    std::filesystem::copy(MIXTUNE_SOURCE_DIR "/tests/tool/programs/gpu", top);
    write("nvidia-smi", "#!/bin/sh\necho Stand-in\n");
    write("probe.cpp", "#include <cupti_activity.h>\nint main() {}\n");
    if (!script("nvcc probe.cpp -Xlinker --no-as-needed -lcupti -o probe").exit.succeeded())
      GTEST_SKIP() << "nvcc does not find CUPTI";
    shell("chmod +x nvidia-smi && cc -shared -fPIC driver.c -o libcuda.so.1");
    shell("name=$(objdump -p probe | grep -o 'libcupti[.a-z0-9]*' | head -1) && "
          "echo \"$name { global: *; };\" > versions && "
          "nvcc -shared -Xcompiler -fPIC -cudart none -Xlinker --version-script=versions,-soname=$name cupti.cpp "
          "-o stand-in-cupti.so");
  }

  /// What `tune` prints.
  [[nodiscard]] std::string tune_with(const std::string &environment) const {
    write("mixtune.toml", "[build]\nsources = ['main.cu']" + may_leave_marks);
    const Captured run = script(environment + R"( NOTES="$MARKS/notes" PATH="$PWD:$PATH" LD_LIBRARY_PATH="$PWD" )"
                                              "mixtune tune --rel 1e-4 --max-candidates 1");
    EXPECT_EQ(run.exit.code, 0) << run.output;
    return run.output;
  }

  /// For each run, "1" if the context was open when `main` began.
  [[nodiscard]] std::string notes() const { return read_file(scratch.path() / "notes"); }
};

TEST_F(StandInGpu, KernelsAreWeighedByTheirTimesAndTheContextStartsEarly) {
  const std::string output = tune_with("");
  EXPECT_THAT(output, testing::HasSubstr("80% of the modelled time: main.cu:7 in fluid::shallow"));
  EXPECT_THAT(output, testing::Not(testing::HasSubstr("estimates in place of a profile")));
  EXPECT_THAT(output, testing::Not(testing::HasSubstr("whole runs are timed")));
  EXPECT_THAT(output, testing::HasSubstr("unknown, because the probes in the kernels recorded nothing"));
  // The original by itself, the original with the context ready, the trace, and then the probes and the search.
  EXPECT_THAT(notes(), testing::MatchesRegex("00+11+01+"));
}

TEST_F(StandInGpu, TheTraceIsFlushedBeforeAResetDropsIt) {
  EXPECT_THAT(tune_with("RESETS=1"), testing::HasSubstr("80% of the modelled time: main.cu:7 in fluid::shallow"));
}

TEST_F(StandInGpu, WithoutATraceOrAnEarlyStartTheSearchGoesOnAndSaysSo) {
  const std::string output = tune_with("FUSSY=1 NO_RECORDS=1");
  EXPECT_THAT(output, testing::HasSubstr("estimates in place of a profile, because CUPTI recorded no kernel"));
  EXPECT_THAT(output, testing::HasSubstr("% of the modelled time: main.cu:12 in deep"));
  EXPECT_THAT(output, testing::HasSubstr("whole runs are timed, with the start of the CUDA context"));
  EXPECT_THAT(notes(), testing::MatchesRegex("00+10+"));
}

TEST_F(StandInGpu, ProbesGiveHazardsAndAnErrorBudget) {
  write("main.cu", R"(#include <stdio.h>
__host__ __device__ void relax(double *field, double *drift, int n) {
  for (int i = 0; i < n; i++) field[i] = field[i] / (1.01 + field[i] * field[i]) + 0.1;
  for (int i = 0; i < n; i += 8) drift[i] = drift[i] + 1e-9 * field[i];
}
int main() {
  static double field[4096], drift[4096];
  double ticks = 0;
  for (int i = 0; i < 4096; i++) field[i] = drift[i] = 1 + i / 4096.0;
  for (int step = 0; step < 2000; step++) {
    relax(field, drift, 4096);
    for (int i = 0; i < 500; i++) ticks += 1;
  }
  printf("field %.9f drift %.9e ticks %.1f\n", field[7], drift[0] - 1, ticks);
})");
  const Captured run = script(R"(PATH="$PWD:$PATH" mixtune tune main.cu --rel 1e-4 --objective model -- -O2)");
  ASSERT_EQ(run.exit.code, 0) << run.output;
  EXPECT_THAT(run.output, testing::Not(testing::HasSubstr("values and coverage are unknown")));
  const std::string report = read_results().dump();
  EXPECT_THAT(patch, testing::HasSubstr("float field[4096]"));
  EXPECT_THAT(report, testing::HasSubstr("counts to 1e+06"));
  EXPECT_THAT(read_results()["error_budget"].dump(), testing::HasSubstr("drift"));
  // The probes that round are built after those that record, from the same edited source.
  EXPECT_THAT(run.output, testing::ContainsRegex(R"(emulated run [0-9]+ has ([1-9]|0\.[0-9]))"));
}

TEST_F(StandInGpu, TheScriptForACardTunesWithoutClangAndChecksFromOutside) {
  shell("mkdir waves && sed 's/^int main/__host__ &/' waves.c > waves/waves.cu");
  write("waves/mixtune.toml", "[build]\nsources = ['waves.cu']\nflags = ['-O2']\n[[input]]\nargs = ['0']\n"
                              "[[check]]\nrel = 1e-4\n[time]\npattern = 'time (\\S+)'\n");
  const Captured run =
      script(MIXTUNE_PYTHON " '" MIXTUNE_SOURCE_DIR "/bench/gpu.py' pack packed waves --build '" MIXTUNE_BIN_DIR
                            R"(/..' && MIXTUNE_CLANG=none PATH="$PWD:$PATH" )" MIXTUNE_PYTHON " packed/gpu.py run");
  EXPECT_EQ(run.exit.code, 0) << run.output;
  EXPECT_THAT(run.output,
              testing::ContainsRegex(R"(waves \| 2.00 \(2.00-2.00\) \| 2.00 \| 0\.[0-9]+ \| 2.00 .* holds)"));
}

} // namespace
} // namespace mixtune
