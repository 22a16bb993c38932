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
    if (!script("nvcc probe.cpp -lcupti -o probe").exit.succeeded()) GTEST_SKIP() << "nvcc does not find CUPTI";
    shell("chmod +x nvidia-smi && cc -shared -fPIC driver.c -o libcuda.so.1");
  }

  void stand_in_for_cupti() const {
    shell("nvcc probe.cpp -Xlinker --no-as-needed -lcupti -o probe && "
          "name=$(objdump -p probe | grep -o 'libcupti[.a-z0-9]*' | head -1) && "
          "echo \"$name { global: *; };\" > versions && "
          "nvcc -shared -Xcompiler -fPIC -cudart none -Xlinker --version-script=versions cupti.cpp -o $name");
  }

  /// What `tune` prints.
  [[nodiscard]] std::string tune_with(const std::string &environment) const {
    const Captured run = script(environment + R"( NOTES="$MARKS/notes" PATH="$PWD:$PATH" LD_LIBRARY_PATH="$PWD" )"
                                              "mixtune tune main.cu --rel 1e-4 --max-candidates 1");
    EXPECT_EQ(run.exit.code, 0) << run.output;
    return run.output;
  }

  /// For each run, "1" if the context was open when `main` began.
  [[nodiscard]] std::string notes() const { return read_file(scratch.path() / "notes"); }
};

TEST_F(StandInGpu, KernelsAreWeighedByTheirTimesAndTheContextStartsEarly) {
  stand_in_for_cupti();
  const std::string output = tune_with("");
  EXPECT_THAT(output, testing::HasSubstr("80% of the modelled time: main.cu:7 in fluid::shallow"));
  EXPECT_THAT(output, testing::Not(testing::HasSubstr("estimates in place of a profile")));
  EXPECT_THAT(output, testing::Not(testing::HasSubstr("whole runs are timed")));
  // The original by itself, the original with the context ready, the trace, and then the search.
  EXPECT_THAT(notes(), testing::MatchesRegex("00+11+01+"));
}

TEST_F(StandInGpu, WithoutATraceOrAnEarlyStartTheSearchGoesOnAndSaysSo) {
  const std::string output = tune_with("FUSSY=1");
  EXPECT_THAT(output, testing::HasSubstr("estimates in place of a profile, because CUPTI recorded no kernel"));
  EXPECT_THAT(output, testing::HasSubstr("% of the modelled time: main.cu:12 in deep"));
  EXPECT_THAT(output, testing::HasSubstr("whole runs are timed, with the start of the CUDA context"));
  EXPECT_THAT(notes(), testing::MatchesRegex("00+10+"));
}

} // namespace
} // namespace mixtune
