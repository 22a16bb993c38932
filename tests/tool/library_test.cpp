// The commands, on programs whose hot data is in a library or behind a pin.
#include "tests/tool/commands.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// `USE` is what else happens to the hot buffer.
constexpr std::string_view smoothing = R"(#include <stdio.h>
#include <stdlib.h>
#include <string.h>
DECLARATIONS
void smooth(double *v, int n, int passes) {
  for (int pass = 0; pass < passes; pass++)
    for (int i = 0; i < n; i++) v[i] = 0.25 * v[i] + 1.3 / (1.5 + v[i] * v[i]);
}
int main(void) {
  int n = 4096;
  double *field = malloc(n * sizeof *field);
  for (int i = 0; i < n; i++) field[i] = 1.1 + i % 7;
  USE;
  printf("%.12g %.12g\n", field[5], field[n - 1]);
  free(field);
})";

constexpr std::string_view twin_description = R"(format = 1
name = "Filter"
link = [["-lfilter_s", "-lfilter_d"]]
[[routines]]
names = [["filter_{}_s", "filter_{}_d"]]
stems = ["halve"]
order = 1
)";

class LibraryCommands : public Commands {
protected:
  void write_program(const std::string &declarations, const std::string &use, const std::string &build = "") {
    std::string text(smoothing);
    text.replace(text.find("DECLARATIONS"), 12, declarations);
    text.replace(text.find("USE"), 3, use);
    write("a.c", text);
    write("mixtune.toml", "[build]\n" + (build.empty() ? "sources = ['a.c']\nflags = ['-O3']" : build) +
                              "\n[[check]]\nrel = 1e-4\n[search]\nobjective = 'model'\n");
  }

  /// A library outside the project, with a half for double and perhaps one for float.
  void use_filter(bool has_twin, const std::string &flags = "") {
    const std::string folder = scratch.path();
    for (const auto &[suffix, type] : {std::pair{"d", "double"}, std::pair{"s", "float"}})
      if (has_twin || suffix[0] == 'd')
        shell(fmt::format("cd '{0}' && echo 'void filter_halve_{1}({2} *v, int n) {{ while (n--) v[n] /= 2; }}' | "
                          "cc -xc -c - -o f.o && ar rc libfilter_{1}.a f.o",
                          folder, suffix, type));
    write("filter.toml", twin_description);
    write("Makefile", fmt::format("a: a.c\n\tcc -O3 {} a.c -o a -L{} -lfilter_d\n", flags, folder));
    write_program("void filter_halve_d(double *v, int n);",
                  "for (int k = 0; k < 50; k++) { smooth(field, n, 1); filter_halve_d(field, n); }",
                  "command = 'make'\nprogram = 'a'\nlibraries = ['filter.toml']");
  }

  /// `merge` is what the user does besides applying the patch.
  void expect_guarded_before_and_after_merging(const std::string &merge = "true") {
    for (const bool merged : {false, true}) {
      if (merged) shell("git apply mixtune-out/tuned.patch && " + merge);
      const Captured passing = mixtune("check --vector mixtune-out/precision.toml");
      EXPECT_EQ(passing.exit.code, 0) << merged << passing.output << passing.errors;
      const Captured failing = mixtune("check --vector mixtune-out/precision.toml --rel 1e-11");
      EXPECT_EQ(failing.exit.code, 1) << merged << failing.output << failing.errors;
    }
  }
};

TEST_F(LibraryCommands, ADescribedLibraryIsFollowedAndItsTwinIsLinked) {
  use_filter(true);
  tune();
  EXPECT_THAT(patch, AllOf(HasSubstr("+  float *field"), HasSubstr("filter_halve_s(field, n)")));
  EXPECT_THAT(summary, HasSubstr("add it beside -lfilter_d at Makefile:2"));
  expect_guarded_before_and_after_merging("sed -i s/-lfilter_d/-lfilter_s/ Makefile");
}

TEST_F(LibraryCommands, TheTwinIsLinkedByACompilerThatHasALinkerOfItsOwn) {
  const std::string folder = scratch.path();
  shell(fmt::format("cd '{}' && ln -s \"$(command -v ld)\" ld.bfd && ln -s /bin/false ld", folder));
  use_filter(true, "-fuse-ld=bfd -B" + folder);
  tune();
  EXPECT_THAT(patch, HasSubstr("filter_halve_s(field, n)"));
}

TEST_F(LibraryCommands, AMissingTwinIsAPinWhosePriceIsTold) {
  use_filter(false);
  const nlohmann::json pin = tune()["costly_pins"].at(0);
  EXPECT_THAT(patch, Not(HasSubstr("float *field")));
  EXPECT_EQ(pin["variable"], "a.c::main::field");
  EXPECT_EQ(pin["line"], 13);
  EXPECT_GT(pin["predicted"], 1.1);
  EXPECT_THAT(summary, AllOf(HasSubstr("filter_halve_s(), which the build's libraries lack"),
                             HasSubstr("link the float version of Filter")));
}

TEST_F(LibraryCommands, LiftingAnInterfaceLeavesThePrecautions) {
  write(
      "a.c",
      "__attribute__((used)) double plain[4];\n__attribute__((used)) double tiny[4] = {1e-60};\nstatic double lone = 1e-60;\n"
      "int main(void) { return plain[0] + tiny[1] + lone > 1; }");
  const auto patch_with = [&](const std::string &entries) {
    write("mixtune.toml", "[build]\nsources = ['a.c']\n[search]\nunpin = [" + entries + "]");
    return mixtune("apply --uniform fp32").output;
  };
  EXPECT_THAT(patch_with("'*'"),
              AllOf(HasSubstr("float plain"), Not(HasSubstr("float tiny")), Not(HasSubstr("float lone"))));
  EXPECT_THAT(patch_with("'*', 'precaution:*::lone'"), AllOf(HasSubstr("float lone"), Not(HasSubstr("float tiny"))));
}

TEST_F(LibraryCommands, AnUnchangedVerdictGivesTheLineThatLiftsItsPin) {
  write("a.c", "#include <stdio.h>\ndouble field[4096] = {1e-60};\nint main(void) {\n"
               "for (int s = 0; s < 200; s++) for (int i = 0; i < 4096; i++) field[i] = 0.25 * field[i] + 1.3;\n"
               "printf(\"%.12g\\n\", field[5]); }");
  write("mixtune.toml", "[build]\nsources = ['a.c']\n[[check]]\nrel = 1e-4\n[search]\nobjective = 'model'\n");
  const nlohmann::json pin = tune()["costly_pins"].at(0);
  EXPECT_EQ(patch, "");
  EXPECT_GT(pin["time_share"], 0.5);
  const std::string paste = pin["paste"];
  EXPECT_THAT(summary, AllOf(HasSubstr("1e-60"), HasSubstr(paste)));
  write("mixtune.toml", read_file(top / "mixtune.toml") + paste);
  EXPECT_THAT(mixtune("apply --uniform fp32").output, HasSubstr("+float field"));
}

TEST_F(LibraryCommands, AWorkingCopyIsGuarded) {
  write_program("#include <unistd.h>", "smooth(field, n, 200); if (n < 0) n = (int)write(9, field, 8)");
  tune();
  EXPECT_THAT(patch, HasSubstr("float *v_copy"));
  expect_guarded_before_and_after_merging();
}

TEST_F(LibraryCommands, AStructInAFileIsGuarded) {
  write_program("static struct Cell { int k; double v; } cells[4096];",
                "for (int i = 0; i < n; i++) cells[i].v = field[i];\n"
                "for (int k = 0; k < 200; k++) for (int i = 0; i < n; i++) cells[i].v = 1.3 / (1.5 + cells[i].v);\n"
                "FILE *out = tmpfile(); fwrite(cells, sizeof cells[0], n, out); printf(\"%ld\\n\", ftell(out));\n"
                "field[5] = cells[5].v");
  write("mixtune-out/precision.toml",
        "format = 1\n[variables]\n'a.c::Cell::v' = { original = 'fp64', format = 'fp32' }\n");
  write("mixtune-out/tuned.patch", mixtune("apply --vector mixtune-out/precision.toml").output);
  expect_guarded_before_and_after_merging();
}

TEST_F(LibraryCommands, TheLuExampleGetsFloatFactorsAndKeepsItsResidual) {
  for (const char *name : {"solve.c", "mixtune.toml"})
    write(name, read_file(MIXTUNE_SOURCE_DIR "/examples/lapack/" + std::string(name)));
  shell("sed -i 's/3000/1500/; s/1200/400/' mixtune.toml");
  tune("--objective model");
  EXPECT_THAT(patch, AllOf(HasSubstr("+  float *factors"), HasSubstr("+  sgetrf_("), HasSubstr("+    sgetrs_("),
                           Not(HasSubstr("float *residual")), Not(HasSubstr("float *solution"))));
  EXPECT_THAT(summary, HasSubstr("statements whose formats change (100%)"));
}

TEST_F(LibraryCommands, TheCudaLuExampleLinksWithFloatFactors) {
  if (script("echo 'int main() {}' > attempt.cu && nvcc attempt.cu -lcusolver").exit.code != 0)
    GTEST_SKIP() << "nvcc or cuSOLVER is not installed";
  for (const char *name : {"solve.cu", "mixtune.toml"})
    write(name, read_file(MIXTUNE_SOURCE_DIR "/examples/lapack-cuda/" + std::string(name)));
  write("p.toml", "format = 1\n[variables]\n'solve.cu::main::factors' = { original = 'fp64', format = 'fp32' }\n");
  const Captured built = script(
      "mixtune apply --vector p.toml --in-place > patch && nvcc solve.cu -lcusolver && nm -uC a.out | grep cusolver");
  EXPECT_EQ(built.exit.code, 0) << built.output;
  EXPECT_THAT(built.output,
              AllOf(HasSubstr("cusolverDnSgetrf"), HasSubstr("cusolverDnSgetrs"), Not(HasSubstr("cusolverDnDget"))));
  EXPECT_THAT(read_file(top / "solve.cu"), HasSubstr("std::vector<double> residual"));
}

} // namespace
} // namespace mixtune
