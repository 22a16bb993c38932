// The probes of CUDA programs: built by nvcc, and run on the host.
#include "passes/profile/probes.h"
#include "passes/profile/profile.h"
#include "passes/rewrite/probing/probes.h"
#include "runtime/emulation.h"
#include "tests/passes/program.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

const fs::path programs = MIXTUNE_SOURCE_DIR "/tests/passes/programs";

class Probes : public testing::Test {
protected:
  void SetUp() override {
    if (!capture({.arguments = {"nvcc", "--version"}}).exit.succeeded()) GTEST_SKIP() << "nvcc is not installed";
    fs::create_directory(top / "records");
  }

  std::string shell(const std::string &command) {
    const Captured run = capture(
        {.arguments = shell_command(command),
         .directory = top,
         .environment = {{std::string(profile_variable), top / "records"}, {MIXTUNE_TABLE_VARIABLE, top / "table"}}});
    EXPECT_TRUE(run.exit.succeeded()) << command << "\n" << run.errors;
    return run.output;
  }

  void write(const TestProgram &program, const std::vector<ChangedFile> &changes) {
    for (const FileId f : program.model.files.ids()) write_file(top / program.model.files[f].path, program.sources[f]);
    for (const ChangedFile &change : changes) write_file(top / change.path, change.text);
  }

  void write(const TestProgram &program, Probing probing) {
    write(program, insert_probes(program.model, program.sources, probing));
  }

  Weights read(const TestProgram &program) {
    Weights weights = static_weights(program.model);
    EXPECT_EQ(read_probes(program.model, top / "records", weights), "");
    return weights;
  }

  /// Of the last store to the variable.
  static NodeWeight stored(const TestProgram &program, const Weights &weights, const std::string &name) {
    const Model &model = program.model;
    for (const NodeId n : model.nodes.reversed_ids())
      if (const Node &node = model.nodes[n];
          node.op == Op::store && node.variable != none && model.variables[node.variable].name == name)
        return weights.nodes[n];
    throw std::runtime_error("nothing is stored in " + name);
  }

  const Scratch scratch;
  const fs::path top = scratch.path();
};

TEST_F(Probes, RoundToTheBitsThatEachPatchGives) {
  const TestProgram program({{"main.cu", read_file(programs / "probed/main.cu")}}, {}, "nvcc");
  write(program, Probing::rounds);
  shell("nvcc -Xcompiler -ffp-contract=off main.cu -o probed");
  std::set<std::string> results;
  for (int seed = -1; seed < vector_count(12); ++seed) {
    const Vector vector = seed < 0 ? original_vector(program.model) : random_vector(program.model, seed, false);
    write_file(top / "table", probe_table(program.model, resolve(program.model, vector)));
    write(program, rewrite(program.model, program.sources, vector));
    EXPECT_EQ(*results.insert(shell("./probed")).first,
              shell("g++ -x c++ -include math.h -D__host__= -D__device__= -ffp-contract=off main.cu && ./a.out"))
        << program.patch(vector);
  }
  EXPECT_GT(results.size(), 10);
}

TEST_F(Probes, CountAndMeasureHostCodeInCAndCuda) {
  const TestProgram program({{"main.c", R"(#include <stdlib.h>
double ramp(int n);
int main(int argc, char **argv) {
  double total = 0, unused = 0;
  for (int i = 1; i <= 10; i++) total += ramp(100000) * i;
  if (argc > 5) unused = total * 2;
  exit(total + unused < 0 && argv);
})"},
                             {"ramp.cu", R"(extern "C" double ramp(int n) {
  double last = 0;
  for (int i = 1; i <= n; i++) last = i == 77777 ? 1e9 : i * 0.25;
  return last;
})"}},
                            {}, "nvcc");
  write(program, Probing::records);
  shell("nvcc -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror main.c ramp.cu && ./a.out");
  const Weights weights = read(program);
  const NodeWeight last = stored(program, weights, "last");
  EXPECT_NEAR(last.count, 1e6, 1e5);
  EXPECT_EQ(last.values.largest, 1e9);
  EXPECT_EQ(last.values.smallest, 0.25);
  EXPECT_NEAR(last.values.wholes / last.values.samples, 0.25, 0.05);
  EXPECT_EQ(stored(program, weights, "total").count, 10);
  EXPECT_EQ(stored(program, weights, "total").values.largest, 55 * 25000);
  EXPECT_EQ(stored(program, weights, "unused").count, 0);
}

TEST_F(Probes, SampleAGridButMissNoExtremeAndSurviveAReset) {
  const TestProgram program({{"main.cu", R"(#ifndef LAUNCH
#define LAUNCH(kernel, across, down, threads, ...) kernel<<<dim3(across, down), threads>>>(__VA_ARGS__)
#endif
__global__ void fill(double *every, double *first, double *rare, double *never) {
  const int id = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  every[0] = id * 0.5;
  if (threadIdx.x % 2 == 0) first[0] = id * 2.0;
  if (id == 12345) rare[0] = id * 1e20;
  if (id < 0) never[0] = id * 3.0;
}
int main() {
  static double a, b, c, d;
  LAUNCH(fill, 50, 20, 96, &a, &b, &c, &d);
  cudaDeviceReset();
  LAUNCH(fill, 50, 20, 96, &a, &b, &c, &d);
})"}},
                            {}, "nvcc");
  write(program, Probing::records);
  write_file(top / "both.cpp", "#include \"" + (programs / "probed/one_core_gpu.h").string() + R"("
#include "main.cu"
#undef cudaDeviceReset
cudaError_t cudaDeviceReset() { return memset(mixtune_device_records, 0, sizeof mixtune_device_records), cudaSuccess; }
)");
  shell("g++ both.cpp && ./a.out");
  const Weights weights = read(program);
  EXPECT_NEAR(stored(program, weights, "every").count, 192000, 4000);
  EXPECT_EQ(stored(program, weights, "every").values.largest, 95999 * 0.5);
  EXPECT_NEAR(stored(program, weights, "every").values.mean, 24000, 1000);
  EXPECT_NEAR(stored(program, weights, "first").count, 96000, 20000);
  EXPECT_GT(stored(program, weights, "rare").count, 0);
  EXPECT_EQ(stored(program, weights, "rare").values.largest, 12345 * 1e20);
  EXPECT_EQ(stored(program, weights, "never").count, 0);
}

TEST_F(Probes, CompileInKernelsOfEveryKind) {
  for (const std::string name : {"kernels", "pitched", "thrust"}) {
    const std::string source = read_file(programs / name / "main.cu");
    const bool has_main = source.find(" main(") != std::string::npos;
    const TestProgram program({{"main.cu", source + (has_main ? "" : "\nint main() {}\n")}}, {"--extended-lambda"},
                              "nvcc");
    ASSERT_GT(program.model.probes.size(), 3) << name;
    write(program, name == "pitched" ? Probing::rounds : Probing::records);
    shell("nvcc -c --extended-lambda -Werror all-warnings main.cu");
  }
}

} // namespace
} // namespace mixtune
