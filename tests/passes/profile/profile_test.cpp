// Builds small programs with the plugin, runs them, and reads their profiles into models made by hand.
#include "passes/profile/profile.h"

#include "support/error.h"
#include "support/files.h"
#include "support/process/process.h"
#include "support/process/scratch.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace mixtune {
namespace {

struct Profiler : testing::Test {
  Scratch scratch;
  std::filesystem::path profiles = scratch.path() / "profiles";
  std::string source;
  Model model;

  void write(const std::string &name, const std::string &text) {
    source = text;
    model.files = {{.path = name}};
    write_file(scratch.path() / name, text);
  }

  /// Where the text first occurs in the source.
  [[nodiscard]] Place at(const std::string &text) const {
    const std::string before = '\n' + source.substr(0, source.find(text));
    return {FileId(0), static_cast<int>(std::ranges::count(before, '\n')),
            static_cast<int>(before.size() - before.rfind('\n'))};
  }

  [[nodiscard]] Captured run(const std::vector<std::string> &arguments) const {
    const Captured result = capture({.arguments = arguments,
                                     .directory = scratch.path(),
                                     .environment = {{std::string(profile_variable), profiles}}});
    EXPECT_TRUE(result.exit.succeeded()) << result.errors;
    return result;
  }

  Weights profile(const std::string &flag = "-pthread") {
    const std::filesystem::path prefix = std::filesystem::path(MIXTUNE_BIN_DIR).parent_path();
    std::vector<std::string> command = profile_flags(prefix / profile_plugin_path);
    command.insert(command.begin(), {MIXTUNE_CLANG, flag, "-fverify-intermediate-code", model.files[FileId(0)].path});
    command.insert(command.end(), {prefix / profile_runtime_path, "-lstdc++", "-lm", "-o", "program"});
    std::filesystem::create_directory(profiles);
    (void)run(command);
    (void)run({scratch.path() / "program"});
    return read_profile(model, profiles, scratch.path()).value();
  }
};

TEST_F(Profiler, CountsInALongSum) {
  std::string sum = "x[0] * first";
  for (int term = 0; term < 5000; ++term) sum += " +\nx[1]";
  write("a.c", "static inline __attribute__((always_inline)) double f(double *x, double first) { return " + sum +
                   " - first; }\nint main(void) { double x[] = {3, 1}; return f(x, 1) + f(x, 2) != 10006; }");
  model.nodes = {{.op = Op::multiply, .place = at("* first")}, {.op = Op::add, .place = at("- first")}};
  const Weights weights = profile("-ffp-contract=off");
  EXPECT_EQ(weights.nodes[0].count, 2);
  EXPECT_EQ(weights.nodes[1].count, 2);
  EXPECT_EQ(weights.nodes[1].values.largest, 5004);
}

TEST_F(Profiler, CountsExactlyAndSamplesRanges) {
  write("a b.c", R"(#include <stdlib.h>
static double data[1000], state;
int main(int argc, char **argv) {
  for (int pass = 0; pass < 1000; pass++)
    for (int i = 0; i < 1000; i++) data[i] = i % 4 ? 0.5 * i : 1e-40 / argc;
  for (int i = 0; i < 10; i++) state = 4294967297.0 + i;
  if (argc > 5) state -= 1.0;
  exit(state / 1e99);
})");
  model.loops = {{}};
  model.nodes = {{.op = Op::constant, .parent = NodeId(1), .place = at("0.5")},
                 {.op = Op::multiply, .parent = NodeId(3), .place = at("* i")},
                 {.op = Op::divide, .parent = NodeId(3), .place = at("/ argc")},
                 {.op = Op::store, .memory = true, .loop = LoopId(0), .place = at("= i % 4")},
                 {.op = Op::store, .place = at("= 4294")},
                 {.op = Op::store, .place = at("-= 1.0")},
                 {.op = Op::store, .place = at("state = 4")},
                 {.op = Op::divide, .place = at("/ 1e99")}};
  const Weights weights = profile();
  std::vector<double> counts;
  std::ranges::transform(weights.nodes, std::back_inserter(counts), &NodeWeight::count);
  EXPECT_EQ(counts, (std::vector<double>{750000, 750000, 250000, 1000000, 10, 0, 10, 1}));
  EXPECT_EQ(weights.loops[0].iterations, 1000000);
  const ValueRange &data = weights.nodes[3].values;
  EXPECT_EQ(data.smallest, 1e-40);
  EXPECT_EQ(data.largest, 499.5);
  EXPECT_NEAR(data.mean, 187.5, 20);
  EXPECT_EQ(data.large_integers, 0);
  EXPECT_NEAR(weights.nodes[3].footprint, 8000, 100);
  EXPECT_EQ(weights.nodes[4].values.large_integers, 10);
}

TEST_F(Profiler, SeesAnExtremeThatOccursOnce) {
  write("once.c", R"(static double data[1000];
int main(int argc, char **argv) {
  for (int i = 0; i < 3000000; i++) {
    double scale = i == 2345678 ? -1e30 : i == 1234567 ? 1e-30 : i % 2;
    data[i % 1000] = scale * argc;
  }
  return data[0];
})");
  model.nodes = {{.op = Op::multiply, .parent = NodeId(1), .place = at("* argc")},
                 {.op = Op::store, .memory = true, .place = at("= scale")}};
  for (const NodeWeight &node : profile().nodes) {
    EXPECT_EQ(node.values.largest, 1e30);
    EXPECT_EQ(node.values.smallest, 1e-30);
  }
}

TEST_F(Profiler, LosesNoCountToThreadsOrProcesses) {
  write("parallel.c", R"(#include <sys/wait.h>
#include <unistd.h>
volatile double x = 1;
int main(void) {
  while (x > 0.75) x /= 2;
  int child = fork();
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(4)
  for (int i = 0; i < 3000001; i++) sum += x * i;
  if (child) wait(0);
})");
  model.nodes = {{.op = Op::multiply, .place = at("* i")}, {.op = Op::divide, .place = at("/= 2")}};
  const Weights weights = profile("-fopenmp");
  EXPECT_EQ(weights.nodes[0].count, 2 * 3000001);
  EXPECT_EQ(weights.nodes[1].count, 1);
}

TEST_F(Profiler, DividesAFunctionAmongItsInstancesByTheirCalls) {
  write("shared.cpp", R"(#include <vector>
#define CUBE(x) ((x) * (x) * (x))
template <typename T> double cube(T x) { return CUBE(x); }
static void scale(std::vector<double> &v) { v[0] = v.at(0) / 2; }
int main() {
  std::vector<double> hot(1), cold(1);
  for (int i = 0; i < 30; i++) scale(hot);
  for (int i = 0; i < 10; i++) scale(cold);
  return cube(0.0) + cube(0.0F);
})");
  model.functions = {{.instances = {InstanceId(0)}}, {.instances = {InstanceId(1), InstanceId(2)}}};
  model.instances = {{.function = FunctionId(0)}, {.function = FunctionId(1)}, {.function = FunctionId(1)}};
  model.calls = {{InstanceId(0), InstanceId(1), none, at("scale(hot")},
                 {InstanceId(0), InstanceId(2), none, at("scale(cold")}};
  model.nodes = {{.op = Op::divide, .instance = InstanceId(1), .place = at("/ 2")},
                 {.op = Op::divide, .instance = InstanceId(2), .place = at("/ 2")},
                 {.op = Op::multiply, .place = at("CUBE(x);")}};
  const Weights weights = profile();
  EXPECT_DOUBLE_EQ(weights.nodes[0].count, 30);
  EXPECT_DOUBLE_EQ(weights.nodes[1].count, 10);
  EXPECT_EQ(weights.nodes[2].count, 2);
}

TEST_F(Profiler, GivesAnInstanceWithLongerLoopsMoreOfItsFunction) {
  write("sizes.c", R"(static double large[9000], small[1000];
static void scale(double *v, int n) { while (n--) v[n] = v[n] / 2; }
int main(void) {
  for (int i = 0; i < 50; i++) {
    scale(large, 9000);
    scale(small, 1000);
  }
})");
  model.functions = {{.instances = {InstanceId(0)}}, {.instances = {InstanceId(1), InstanceId(2)}}};
  model.instances = {{.function = FunctionId(0)}, {.function = FunctionId(1)}, {.function = FunctionId(1)}};
  model.calls = {{InstanceId(0), InstanceId(1), none, at("scale(large")},
                 {InstanceId(0), InstanceId(2), none, at("scale(small")}};
  model.nodes = {{.op = Op::divide, .instance = InstanceId(1), .place = at("/ 2")},
                 {.op = Op::divide, .instance = InstanceId(2), .place = at("/ 2")}};
  const Weights weights = profile();
  EXPECT_NEAR(weights.nodes[0].count, 450000, 15000);
  EXPECT_NEAR(weights.nodes[0].count + weights.nodes[1].count, 500000, 1);
}

TEST_F(Profiler, TellsAMissingProfileFromADamagedOne) {
  std::filesystem::create_directory(profiles);
  EXPECT_FALSE(read_profile(model, profiles, scratch.path()));
  write("one.c", "int main(int argc, char **argv) { return argc * 0.5; }");
  profile();
  const std::filesystem::path file = *std::filesystem::directory_iterator(profiles);
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_THROW(read_profile(model, profiles, scratch.path()), Error);
}

TEST_F(Profiler, AsksEachCompilerWhichLoopsItVectorised) {
  write("loops.c", R"(void f(int n, double *restrict a, double *restrict b) {
  for (int pass = 0; pass < n; pass++) {
    for (int i = 0; i < n; i++)
      a[i] += b[i];
    for (int j = 1; j < n; j++) b[j] = a[j] / b[j - 1];
  }
})");
  model.loops = {{at("for (int pass"), 6}, {at("for (int i"), 4, LoopId(0)}, {at("for (int j"), 5, LoopId(0)}};
  for (const std::string compiler : {"gcc", MIXTUNE_CLANG}) {
    const std::string flag = vector_report_flag(run({compiler, "--version"}).output).value();
    Weights weights = static_weights(model);
    mark_vectorized(model, run({compiler, "-O3", "-c", "loops.c", flag}).errors, scratch.path(), scratch.path(),
                    weights);
    EXPECT_FALSE(weights.loops[0].vectorized) << compiler;
    EXPECT_TRUE(weights.loops[1].vectorized) << compiler;
    EXPECT_FALSE(weights.loops[2].vectorized) << compiler;
  }
  EXPECT_FALSE(vector_report_flag("nvcc: NVIDIA (R) Cuda compiler driver"));
}

} // namespace
} // namespace mixtune
