// CUDA programs whose kernels really run, on the runtime of this folder.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::Not;

class HostCuda : public Commands {
protected:
  void SetUp() override {
    if (!std::filesystem::exists(MIXTUNE_CUDA_HOST "/nvcc")) GTEST_SKIP() << "the build found no nvcc";
  }

  [[nodiscard]] Captured on_host(const std::string &command) const {
    return script("PATH=\"$PWD:" MIXTUNE_CUDA_HOST ":$PATH\"; " + command);
  }

  nlohmann::json tune_on_host(const std::string &options) {
    const Captured run = on_host("mixtune tune --objective model " + options);
    summary = run.output;
    EXPECT_EQ(run.exit.code, 0) << summary;
    return read_results();
  }

  /// Tunes an example at a small size. The emulator's errors must be those of real builds, to a factor of three.
  void expect_true_emulation(const std::string &name, const std::string &arguments) {
    write("main.cu", read_file(MIXTUNE_SOURCE_DIR "/examples/" + name + "-cuda/" + name + ".cu"));
    write("mixtune.toml", "[build]\nsources = ['main.cu']\nflags = ['-O3']\n[[check]]\nrel = 1e-5\n"
                          "ignore = ['elapsed']\n[search]\nstretch = 0\n[[input]]\nargs = " +
                              arguments);
    const nlohmann::json report = tune_on_host("");
    ASSERT_EQ(report["outcome"], "tuned") << summary;
    const auto largest = std::ranges::max_element(report["error_budget"], {}, [](const nlohmann::json &part) {
      return part["error_ratios"].empty() ? 0.0 : part["error_ratios"][0].get<double>();
    });
    ASSERT_NE(largest, report["error_budget"].end()) << summary;
    std::string vector = "format = 1\n[variables]\n";
    for (const nlohmann::json &id : (*largest)["variables"])
      vector += id.dump() + " = { original = '" +
                (id.dump().find("compute#") == std::string::npos ? "fp64" : "follow") + "', format = 'fp32' }\n";
    write("part.toml", vector);
    const std::string checked = on_host("mixtune check --vector part.toml").output;
    const double built = std::stod(checked.substr(checked.find("): error ") + 9)) / 1e-5;
    const double emulated = (*largest)["error_ratios"][0];
    EXPECT_LT(std::abs(std::log(built / emulated)), std::log(3)) << built << " and " << emulated << " for " << vector;
  }
};

TEST_F(HostCuda, KernelsComputeWhatTheHostDoesAndTheirMemoryIsWatched) {
  write("mirror.cu", read_file(MIXTUNE_SOURCE_DIR "/tests/cuda_host/programs/mirror.cu"));
  EXPECT_EQ(on_host("nvcc -c -Xcompiler -fsanitize=address mirror.cu && "
                    "nvcc -Xcompiler -fsanitize=address mirror.o && ./a.out 3 64")
                .output,
            "0 0 0\n");
  for (const std::string too_many : {"4 64", "3 63"})
    EXPECT_THAT(on_host("./a.out " + too_many).output, HasSubstr("heap-buffer-overflow"));
}

TEST_F(HostCuda, TunesFlow) { expect_true_emulation("flow", "['48', '20']"); }
TEST_F(HostCuda, TunesParticles) { expect_true_emulation("particles", "['1', '2']"); }

constexpr const char *counting_program = R"(#include <stdio.h>
#include <stdlib.h>
__global__ void relax(double *field, double *ticks) {
  for (int i = 0; i < 50; i++) field[threadIdx.x] = field[threadIdx.x] / (1.01 + field[threadIdx.x]) + 0.1;
  atomicAdd(ticks, 1.0);
}
int main(int, char **argv) {
  double *field, *ticks;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaMallocManaged(&field, 64 * sizeof(double));
  cudaMallocManaged(&ticks, sizeof(double));
  *ticks = 0;
  for (int i = 0; i < 64; i++) field[i] = i;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaSetDevice(0);
  if (cudaStreamEndCapture(stream, &graph) != cudaSuccess) return 1;
  for (int step = atoi(argv[1]); step > 0; step--) relax<<<1, 64>>>(field, ticks);
  printf("field %.9f ticks %.1f\n", field[7], *ticks);
})";

TEST_F(HostCuda, ProbesSpareACaptureAndInputsAreStretched) {
  write("main.cu", counting_program);
  const nlohmann::json report = tune_on_host("main.cu --rel 1e-4 --args 40 -- -O2");
  EXPECT_EQ(report["reach"]["profiled"], true) << summary;
  EXPECT_THAT(patch, HasSubstr("float *field"));
  EXPECT_GE(report["holds_for"].at(0)["to"], 400);
  EXPECT_THAT(summary, HasSubstr("compute-sanitizer"));
}

TEST_F(HostCuda, APatchThatComputeSanitizerFaultsIsRefused) {
  write("main.cu", counting_program);
  write("mixtune.toml",
        "[build]\nsources = ['main.cu']\n[[check]]\nrel = 1e-4\n[search]\nstretch = 0\nmax_emulated = 0\n");
  // It finds a fault wherever a kernel stores a float.
  write("compute-sanitizer", R"(#!/bin/sh
    [ "$1" = --log-file ] || exit 0
    { ! grep -q st.global.f32 "$3" || echo '========= Invalid __global__ write of size 4 bytes'
      echo '========= ERROR SUMMARY: 1 error'; } > "$2"
    shift 2; exec "$@")");
  shell("chmod +x compute-sanitizer");
  tune_on_host("--args 40 --max-candidates 1");
  EXPECT_THAT(summary, HasSubstr("the patched source has 'invalid __global__ write', unlike the original"));
  EXPECT_THAT(patch, Not(HasSubstr("float *field")));
}

} // namespace
} // namespace mixtune
