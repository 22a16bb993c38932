// Every vector gives a patch that applies, builds without warnings, runs clean, and prints about the same.
#include "tests/passes/patch_faults.h"

#include <cmath>
#include <gtest/gtest.h>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

struct Case {
  std::string name;
  int vectors; ///< Fewer for those that are slow to compile.
  std::string flags;
  std::string libraries;
};

void PrintTo(const Case &each, std::ostream *out) { *out << each.name; }

std::vector<std::string> split(const std::string &text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

class RandomVectors : public testing::TestWithParam<Case> {
protected:
  void SetUp() override {
    for (const auto &entry :
         fs::directory_iterator(fs::path(MIXTUNE_SOURCE_DIR) / "tests/passes/programs" / GetParam().name))
      if (entry.path().has_extension()) files[entry.path().filename()] = read_file(entry.path());
    flags = GetParam().flags;
    if (flags.ends_with("KOKKOS-NOTFOUND")) GTEST_SKIP() << "Kokkos is not installed";
    if (!uses_mpi()) return;
    if (!capture({.arguments = {"unshare", "-rn", "true"}}).exit.succeeded())
      GTEST_SKIP() << "no network namespaces here";
    flags = shell(
        "echo $(mpicc --showme:compile) $(mpicc --showme:link) -Wno-unused-command-line-argument | tr -d '\\n'", ".");
  }

  static bool uses_mpi() { return GetParam().name == "messages"; }

  static std::string shell(const std::string &command, const fs::path &folder) {
    const Captured run =
        capture({.arguments = shell_command(command), .directory = folder, .limits = {.seconds = 300}});
    EXPECT_TRUE(run.exit.succeeded()) << command << "\n" << run.errors.substr(0, 3000);
    return run.output;
  }

  /// What the patched program prints.
  std::vector<std::string> build_and_run(const std::string &patch, const std::string &more_flags = "") {
    const Scratch folder;
    for (const auto &[name, text] : files) write_file(folder.path() / name, text);
    write_file(folder.path() / "patch", patch);
    if (!patch.empty()) shell("git apply patch", folder.path());
    const bool c = files.contains("main.c");
    const std::string common = (c ? " *.c " : " *.cpp ") + flags + more_flags + " -Wall -Werror";
    shell((c ? MIXTUNE_CLANG : MIXTUNE_CLANG " --driver-mode=g++") + common + " -fsyntax-only", folder.path());
    shell((c ? "gcc" : "g++") + common + " -fsanitize=address,undefined -fno-sanitize-recover=all -lm " +
              GetParam().libraries,
          folder.path());
    // Open MPI opens sockets, so it gets a network of its own. It does not free all that it allocates.
    const std::string mpi = "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self OMPI_MCA_pml=ob1 HWLOC_COMPONENTS=-gl "
                            "ASAN_OPTIONS=detect_leaks=0 unshare -rn ";
    return split(shell((uses_mpi() ? mpi : "") + "./a.out", folder.path()));
  }

  void expect_alike(const std::string &patch, const std::vector<std::string> &expected, double tolerance) {
    SCOPED_TRACE(patch);
    const std::vector<std::string> printed = build_and_run(patch);
    ASSERT_EQ(printed.size(), expected.size());
    for (std::size_t i = 0; i < printed.size(); ++i) {
      if (printed[i] == expected[i]) continue;
      const double number = std::stod(expected[i]);
      EXPECT_NEAR(std::stod(printed[i]), number, tolerance * std::abs(number)) << "word " << i;
    }
  }

  Files files;
  std::string flags;
};

TEST_P(RandomVectors, BuildAndRunClean) {
  const TestProgram program(files, split(flags));
  EXPECT_EQ(program.patch(original_vector(program.model)), "");
  const std::vector<std::string> expected = build_and_run("");
  ASSERT_FALSE(expected.empty());
  const std::string uniform = program.patch(uniform_vector(program.model, Format::fp32));
  EXPECT_NE(uniform, "");
  expect_alike(uniform, expected, 1e-4);
  for (int seed = 0; seed < vector_count(GetParam().vectors) && !HasFailure(); ++seed)
    expect_alike(program.patch(random_vector(program.model, seed, false)), expected, 1e-4);
}

TEST_P(RandomVectors, PassTheValidator) {
  const TestProgram program(files, split(flags));
  const auto faults = [&](const Vector &vector, const PatchStyle &style = {}) {
    return patch_faults(program, rewrite(program.model, program.sources, vector, style));
  };
  EXPECT_EQ(faults(uniform_vector(program.model, Format::fp32)), "");
  EXPECT_EQ(faults(uniform_vector(program.model, Format::fp32), {.switch_macro = "ALL_WIDE"}), "");
  for (int seed = 0; seed < vector_count(2); ++seed)
    EXPECT_EQ(faults(random_vector(program.model, seed, seed % 2 == 1)), "") << "seed " << seed;
}

TEST_P(RandomVectors, BuildAndRunCleanIn16Bits) {
  const TestProgram program(files, split(flags));
  const std::vector<std::string> expected = build_and_run("");
  expect_alike(program.patch(uniform_vector(program.model, Format::fp16)), expected, 1e-2);
  expect_alike(program.patch(uniform_vector(program.model, Format::bf16)), expected, 5e-2);
  for (int seed = 0; seed < (vector_count(GetParam().vectors) / 2) && !HasFailure(); ++seed)
    expect_alike(program.patch(random_vector(program.model, seed, true)), expected, 5e-2);
}

/// What `mixtune check` does once a patch is merged.
TEST_P(RandomVectors, PatchedProgramsWidenAgain) {
  const std::vector<std::string> expected = build_and_run("");
  const TestProgram original(files, split(flags));
  for (const ChangedFile &change :
       rewrite(original.model, original.sources, uniform_vector(original.model, Format::bf16)))
    files[change.path] = change.text;
  const TestProgram program(files, split(flags));
  EXPECT_EQ(program.patch(original_vector(program.model)), "");
  expect_alike(program.patch(uniform_vector(program.model, Format::fp64)), expected, 1e-4);
}

TEST_P(RandomVectors, SwitchBetweenThePlainPatchAndTheOriginal) {
  const TestProgram program(files, split(flags));
  const std::vector<std::string> original = build_and_run("");
  for (int seed = 0; seed < vector_count(GetParam().vectors < 5 ? 1 : 2) && !HasFailure(); ++seed) {
    const Vector vector = random_vector(program.model, seed + 1, seed % 2 == 1);
    const std::string patch = program.patch(vector, {.switch_macro = "WIDE"});
    SCOPED_TRACE(patch);
    EXPECT_EQ(build_and_run(patch), build_and_run(program.patch(vector)));
    EXPECT_EQ(build_and_run(patch, " -DWIDE"), original);
  }
}

TEST_P(RandomVectors, SwitchedProgramsWidenAgain) {
  const std::vector<std::string> expected = build_and_run("");
  const TestProgram original(files, split(flags));
  for (const ChangedFile &change : rewrite(original.model, original.sources,
                                           uniform_vector(original.model, Format::bf16), {.switch_macro = "WIDE"}))
    files[change.path] = change.text;
  const TestProgram program(files, split(flags));
  expect_alike(program.patch(uniform_vector(program.model, Format::fp64)), expected, 1e-4);
}

INSTANTIATE_TEST_SUITE_P(Programs, RandomVectors,
                         testing::Values(Case{"buffers", 12}, Case{"macros", 12}, Case{"parts", 12},
                                         Case{"threads", 8, "-fopenmp"}, Case{"messages", 4}, Case{"files", 5},
                                         Case{"classes", 5}, Case{"templates", 5, "-std=c++17"},
                                         Case{"containers", 3, "-std=c++20"},
                                         Case{"matrices", 1, "-isystem" MIXTUNE_EIGEN},
                                         Case{"routines", 6, "", "-llapacke -lopenblas -lfftw3 -lfftw3f"},
                                         Case{"datasets", 2, "-isystem" MIXTUNE_HDF5, MIXTUNE_HDF5_LIBRARY " -lnetcdf"},
                                         Case{"views", 1, "-isystem" MIXTUNE_KOKKOS, "-ltrilinos_kokkoscore"}),
                         testing::PrintToStringParamName());

} // namespace
} // namespace mixtune
