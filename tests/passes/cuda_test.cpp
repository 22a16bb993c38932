// CUDA programs are only compiled here, which needs nvcc but no GPU.
#include "tests/passes/program.h"

#include <gmock/gmock.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

class Cuda : public testing::Test {
protected:
  void SetUp() override {
    if (!capture({.arguments = {"nvcc", "--version"}}).exit.succeeded()) GTEST_SKIP() << "nvcc is not installed";
  }

  static TestProgram analyse(const std::string &path) {
    return {{{"main.cu", read_file(MIXTUNE_SOURCE_DIR "/" + path)}}, {}, "nvcc"};
  }

  /// Compiles both sides, and gives the device's PTX.
  static std::string compile(const TestProgram &program, const Vector &vector, const std::string &flags = "") {
    const Scratch folder;
    for (const FileId f : program.model.files.ids())
      write_file(folder.path() / program.model.files[f].path, program.sources[f]);
    write_file(folder.path() / "patch", program.patch(vector));
    const Captured run =
        capture({.arguments = shell_command("git apply --allow-empty patch && nvcc -c --keep -Werror all-warnings "
                                            "-Xcompiler -Werror=narrowing main.cu " +
                                            flags + " && cat main.ptx"),
                 .directory = folder.path()});
    EXPECT_TRUE(run.exit.succeeded()) << run.errors << program.patch(vector);
    return run.output;
  }

  static std::vector<std::string> pinned(const Model &model) {
    std::vector<std::string> names;
    for (const Variable &variable : model.variables)
      if (model.units[variable.unit].pin) names.push_back(variable.name);
    return names;
  }

  static UnitId unit_of(const Model &model, const std::string &name) {
    const auto variable = std::ranges::find(model.variables, "main.cu::" + name, &Variable::id);
    if (variable == model.variables.end()) throw std::runtime_error("there is no variable " + name);
    return variable->unit;
  }

  static void expect_no_fp64_left(const TestProgram &program, int vectors) {
    const RE2 fp64(R"(\n\s*[a-z][\w.]*\.f64)");
    EXPECT_TRUE(RE2::PartialMatch(compile(program, original_vector(program.model)), fp64));
    const Vector narrow = uniform_vector(program.model, Format::fp32);
    EXPECT_FALSE(RE2::PartialMatch(compile(program, narrow), fp64)) << program.patch(narrow);
    for (int seed = 0; seed < vector_count(vectors); ++seed)
      compile(program, random_vector(program.model, seed, seed % 2 == 1));
  }
};

TEST_F(Cuda, EveryKindOfMemoryNarrows) {
  const TestProgram program = analyse("tests/passes/programs/kernels/main.cu");
  const Model &model = program.model;
  EXPECT_THAT(pinned(model), testing::IsEmpty());
  EXPECT_EQ(unit_of(model, "main::host"), unit_of(model, "smooth::to"));
  EXPECT_EQ(unit_of(model, "main::host_weights"), unit_of(model, "weights"));
  EXPECT_EQ(unit_of(model, "main::result"), unit_of(model, "total"));
  EXPECT_NE(unit_of(model, "main::first"), unit_of(model, "main::managed"));
  Vector shared = original_vector(model);
  shared[unit_of(model, "partial")] = Format::fp32;
  EXPECT_THAT(program.patch(shared), HasSubstr("+  sum<<<1, n, n * sizeof(float)>>>(second);"));
  EXPECT_THAT(model.configurations, testing::IsEmpty());
  expect_no_fp64_left(program, 4);
}

TEST_F(Cuda, SixteenBitsConvertWithTheDevicesInstructions) {
  const TestProgram program = analyse("tests/passes/programs/kernels/main.cu");
  const Model &model = program.model;
  for (const char *name : {"main::first", "weights", "partial", "Body::mass"})
    EXPECT_TRUE(model.units[unit_of(model, name)].packable) << name;
  for (const char *name : {"total", "move::speeds", "main::second"})
    EXPECT_FALSE(model.units[unit_of(model, name)].packable) << name;
  EXPECT_THAT(compile(program, uniform_vector(model, Format::fp16)),
              AllOf(HasSubstr("cvt.rn.f16.f32"), HasSubstr("cvt.f32.f16"), HasSubstr("ld.global.nc.u16")));
  const Vector bf16 = uniform_vector(model, Format::bf16);
  EXPECT_THAT(compile(program, bf16, "-arch=sm_80"), HasSubstr("cvt.rn.bf16.f32"));
  EXPECT_THAT(compile(program, bf16, "-arch=sm_75"), HasSubstr("st.shared.u16"));
}

/// What `mixtune check` does once a patch is merged.
TEST_F(Cuda, APackedProgramWidensAgain) {
  const TestProgram original = analyse("tests/passes/programs/kernels/main.cu");
  Files files;
  for (const ChangedFile &change :
       rewrite(original.model, original.sources, uniform_vector(original.model, Format::fp16)))
    files[change.path] = change.text;
  const TestProgram program(files, {}, "nvcc");
  EXPECT_EQ(program.model.units[unit_of(program.model, "weights")].original, Format::fp16);
  EXPECT_THAT(compile(program, uniform_vector(program.model, Format::fp64)), Not(HasSubstr("ld.global.nc.u16")));
}

TEST_F(Cuda, ItsOwnSixteenBitTypesStayAsTheyAre) {
  const TestProgram program = analyse("tests/passes/programs/halves/main.cu");
  const Model &model = program.model;
  EXPECT_THAT(pinned(model), testing::UnorderedElementsAre("wide", "both", testing::StartsWith("cast")));
  EXPECT_TRUE(model.units[unit_of(model, "main::input")].packable);
  for (const Format format : {Format::fp64, Format::fp32, Format::fp16, Format::bf16})
    compile(program, uniform_vector(model, format));
}

TEST_F(Cuda, APitchCountsAsTheSizeOfItsBuffer) {
  const TestProgram program = analyse("tests/passes/programs/pitched/main.cu");
  const Model &model = program.model;
  EXPECT_THAT(pinned(model), testing::UnorderedElementsAre("eighths", "third", "offset", "plain", "line"));
  EXPECT_EQ(unit_of(model, "main::host"), unit_of(model, "by_bytes::row"));
  Vector vector = original_vector(model);
  vector[unit_of(model, "main::host")] = Format::fp16;
  EXPECT_THAT(program.patch(vector),
              AllOf(HasSubstr("+  cudaMallocPitch(&first, &first_pitch, width * sizeof(mixtune_fp16), height);"),
                    HasSubstr("host.data(), width * sizeof(mixtune_fp16), width * sizeof(mixtune_fp16), height,"),
                    HasSubstr("(second, second_pitch / sizeof(mixtune_fp16));")));
  compile(program, vector);
}

TEST_F(Cuda, MathOnTheDeviceGetsArgumentsOfOneFormat) {
  const TestProgram program({{"main.cu", R"(
__global__ void wrap(double *angles, double turn) { *angles = fmod(*angles, turn) + atan2(turn, *angles) + pow(turn, 2.0); }
)"}},
                            {}, "nvcc");
  Vector vector = original_vector(program.model);
  vector[unit_of(program.model, "wrap::turn")] = Format::fp32;
  EXPECT_THAT(program.patch(vector), HasSubstr("fmod(*angles, static_cast<double>(turn))"));
  compile(program, vector);
}

TEST_F(Cuda, WhatOnlyNvccTakesParsesToo) {
  const TestProgram program({{"main.cu", R"(
__global__ void clear(double *values) { *values = 0; }
template <class T> struct Count { Count(T) {} };
__host__ Count(short) -> Count<int>;
int main() {
  Count count(short{1});
  double *buffer = nullptr;
  clear << <1, (time(nullptr) >> 30) >> > (buffer);
})"}},
                            {}, "nvcc");
  EXPECT_EQ(unit_of(program.model, "main::buffer"), unit_of(program.model, "clear::values"));
  EXPECT_THAT(program.patch(uniform_vector(program.model, Format::fp32)), HasSubstr("+  float *buffer"));
}

TEST_F(Cuda, OnlyCopiesBetweenHostAndDeviceAreTransfers) {
  const TestProgram program({{"main.cu", R"(
struct Body { double x, mass; };
int main() {
  double host[8] = {}, *first, *second;
  Body bodies[8] = {}, *copies;
  int cells[8] = {}, *indices;
  cudaMalloc(&first, sizeof host), cudaMalloc(&second, sizeof host);
  cudaMalloc(&copies, sizeof bodies), cudaMalloc(&indices, sizeof cells);
  for (int step = 0; step < 4; ++step) cudaMemcpy(first, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemcpy(second, first, sizeof host, cudaMemcpyDeviceToDevice);
  cudaMemcpy(copies, bodies, sizeof bodies, cudaMemcpyHostToDevice);
  cudaMemcpy(indices, cells, sizeof cells, cudaMemcpyHostToDevice);
})"}},
                            {}, "nvcc");
  const Model &model = program.model;
  std::vector<std::pair<int, bool>> found;
  found.reserve(model.transfers.size());
  for (const Transfer &transfer : model.transfers) found.emplace_back(transfer.unit, transfer.loop != none);
  using testing::Pair;
  EXPECT_THAT(found, testing::UnorderedElementsAre(Pair(unit_of(model, "main::host"), true),
                                                   Pair(unit_of(model, "Body::x"), false),
                                                   Pair(unit_of(model, "Body::mass"), false), Pair(none, false)));
}

TEST_F(Cuda, TheExamplesNarrowWholly) {
  for (const char *path : {"examples/particles-cuda/particles.cu", "examples/flow-cuda/flow.cu"})
    expect_no_fp64_left(analyse(path), 2);
}

TEST_F(Cuda, ATransformNarrowsWithItsPlan) {
  const TestProgram program({{"main.cu", R"(#include <cufft.h>
void transform(cufftDoubleComplex *wave, int n) {
  cufftHandle plan;
  cufftPlan1d(&plan, n, CUFFT_Z2Z, 1);
  cufftExecZ2Z(plan, wave, wave, CUFFT_FORWARD);
  cufftDestroy(plan);
}
int main() {
  cufftDoubleComplex *wave;
  cudaMalloc(&wave, 64 * sizeof(cufftDoubleComplex));
  transform(wave, 64);
})"}},
                            {}, "nvcc");
  const Vector narrow = uniform_vector(program.model, Format::fp32);
  compile(program, narrow);
  EXPECT_THAT(program.patch(narrow),
              testing::AllOf(HasSubstr("CUFFT_C2C"), HasSubstr("cufftExecC2C("), HasSubstr("sizeof(cufftComplex)")));
}

TEST_F(Cuda, CallsThatAreNotDescribedPinWhatTheyGet) {
  const TestProgram program({{"main.cu", R"(#include <cufftXt.h>
// Older toolkits lack the call. Its name starts like that of a plain copy.
extern "C" cudaError_t cudaMemcpyInBatches(void **to, void **from, size_t *sizes, size_t count);
int main() {
  double *host, *device, *plain;
  cudaMallocHost(&host, 64 * sizeof(double));
  cudaMalloc(&device, 64 * sizeof(double));
  cudaMallocAsync(&plain, 64 * sizeof(double), 0);
  void *to[] = {device}, *from[] = {host};
  size_t sizes[] = {64 * sizeof(double)};
#if CUDART_VERSION >= 13000
  cudaMemcpyBatchAsync(to, from, sizes, 1, nullptr, nullptr, 0, 0);
#elif CUDART_VERSION >= 12080
  cudaMemcpyBatchAsync(to, from, sizes, 1, nullptr, nullptr, 0, nullptr, 0);
#else
  cudaMemcpyInBatches(to, from, sizes, 1);
#endif
  cufftDoubleComplex *wave;
  cudaMalloc(&wave, 64 * sizeof(cufftDoubleComplex));
  cufftHandle small, large;
  cufftPlan1d(&small, 64, CUFFT_Z2Z, 1);
  cufftExecZ2Z(small, wave, wave, CUFFT_FORWARD);
  cudaLibXtDesc *field;
  cufftPlan2d(&large, 64, 64, CUFFT_Z2Z);
  cufftXtMalloc(large, &field, CUFFT_XT_FORMAT_INPLACE);
  cufftXtExecDescriptorZ2Z(large, field, field, CUFFT_FORWARD);
})"}},
                            {}, "nvcc");
  EXPECT_THAT(pinned(program.model), testing::UnorderedElementsAre("host", "device", "wave"));
}

TEST_F(Cuda, CopiesNarrowWithADefaultStreamForEachThread) {
  const TestProgram program({{"main.cu", R"(int main() {
  double host[64] = {}, *device;
  cudaMalloc(&device, 64 * sizeof(double));
  cudaMemcpy(device, host, 64 * sizeof(double), cudaMemcpyHostToDevice);
  cudaMemsetAsync(device, 0, 64 * sizeof(double));
})"}},
                            {"-DCUDA_API_PER_THREAD_DEFAULT_STREAM"}, "nvcc");
  EXPECT_THAT(pinned(program.model), testing::IsEmpty());
  EXPECT_THAT(program.patch(uniform_vector(program.model, Format::fp32)), HasSubstr("0, 64 * sizeof(float))"));
}

TEST_F(Cuda, ThrustAndCublasNarrow) {
  const TestProgram program = analyse("tests/passes/programs/thrust/main.cu");
  EXPECT_THAT(pinned(program.model), testing::IsEmpty());
  EXPECT_THAT(program.patch(uniform_vector(program.model, Format::fp32)), HasSubstr("cublasSnrm2("));
  for (const Format format : {Format::fp32, Format::fp16}) compile(program, uniform_vector(program.model, format));
}

} // namespace
} // namespace mixtune
