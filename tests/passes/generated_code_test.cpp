// Runs the code that patches bring along: working copies, stored layouts, helpers for streams, and rounded sizes.
#include "tests/passes/marked_source.h"

namespace mixtune {
namespace {

using testing::HasSubstr;

const std::string headers = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n";

/// The source with all its variables in this format.
std::string rewritten(const std::string &file, const std::string &source, Format format = Format::fp32) {
  const TestProgram program({{file, source}}, {});
  return rewrite(program.model, program.sources, uniform_vector(program.model, format)).at(0).text;
}

/// What the program prints, or else the compiler.
std::string output_of(const std::string &file, const std::string &source, std::string compiler = "") {
  const Scratch folder;
  write_file(folder.path() / file, source);
  if (compiler.empty()) compiler = file.ends_with(".c") ? "gcc" : "g++";
  const std::string command = compiler + " " + file + " -Wall -lm 2>&1 && ./a.out";
  return capture({.arguments = shell_command(command), .directory = folder.path()}).output;
}

std::string edited(std::string source, const std::string &before, const std::string &after) {
  return source.replace(source.rfind(before), before.size(), after);
}

/// `work` gets 16 doubles that must stay wide, which start as `start` and are then printed as `shown`.
std::string with_copy(const std::string &statement, const std::string &start, const std::string &shown) {
  const std::string patched =
      rewritten("a.c", headers + "void work(double *v, int n, int passes) {\n  for (int p = 0; p < passes; p++) " +
                           statement + "\n}\nint main(void) {\n  double *v = malloc(128);\n" +
                           "  for (int i = 0; i < 16; i++) v[i] = " + start + ";\n  work(v, 4, 2);\n" +
                           "  for (int i = 0; i < 16; i++) printf(\"%d\", " + shown + ");\n}\n");
  EXPECT_THAT(patched, HasSubstr("work_fp32(v_copy"));
  return patched;
}

TEST(WorkingCopies, KeepAStoreOfTheValueThatTheOldOneRoundsTo) {
  EXPECT_EQ(output_of("a.c", with_copy("for (int i = 0; i < n; i++) v[i] = floor(v[i] + 0.5);",
                                       "atof(\"2.999999999999\")", "(int)v[i]")),
            "3333222222222222");
  EXPECT_EQ(output_of("a.c", with_copy("for (int i = n - 1; i >= 0; i--) for (int j = 0; j < 2; j++) "
                                       "{ if (p) v[i * n + j] = 0; else v[i * n + j] *= 2; }",
                                       "atof(\"1e-70\")", "v[i] > 0")),
            "0011001100110011");
}

TEST(WorkingCopies, LeaveWhatAnotherThreadStoresBetweenTheirElements) {
  const std::string patched = with_copy("for (int i = 0; i < n; i++) v[i * n] *= 2;", "1", "(int)v[i]");
  // The other thread's store comes while the worker runs.
  EXPECT_EQ(output_of("a.c", edited(patched, "work_fp32(v_copy", "v[1] = 7; work_fp32(v_copy")), "4711411141114111");
}

TEST(WorkingCopies, GiveWayToTheFunctionsOwnCodeOnceWidened) {
  const std::string merged = with_copy("for (int i = 0; i < n; i++) v[i] *= 2;", "1", "(int)v[i]");
  EXPECT_EQ(output_of("a.c", rewritten("a.c", edited(merged, "*= 2", "*= 3"), Format::fp64)), "9999111111111111");
}

TEST(StructsInFiles, StopTheBuildOnceTheirFieldsChange) {
  const std::string merged =
      rewritten("a.c", headers + "struct In { double m; char tag[2]; };\n"
                                 "struct P { char kind; struct In in; double x[2]; short last; };\n"
                                 "int main(void) { static struct P p; FILE *f = tmpfile();\n"
                                 "  fwrite(&p, sizeof p, 1, f); printf(\"%ld\", ftell(f)); }\n");
  for (const std::string compiler : {"gcc", MIXTUNE_CLANG}) {
    EXPECT_EQ(output_of("a.c", merged, compiler + " -Wextra -pedantic"), "48");
    // Each but the first fits into padding, and leaves the size of the struct as it is.
    for (const auto &[before, after] : {std::pair("float x[2];", "float x[3];"),
                                        {"short last; }", "short last, more; }"},
                                        {"tag[2]; }", "tag[2], more; }"},
                                        {"{ char kind;", "{ int kind;"}})
      EXPECT_THAT(output_of("a.c", edited(merged, before, after), compiler), HasSubstr("error")) << after;
  }
  EXPECT_THAT(rewritten("a.c", merged, Format::fp64), HasSubstr("struct In in; double x[2];"));
}

TEST(StructsInFiles, NoticeANewFieldThatHasADefaultValue) {
  const std::string merged =
      rewritten("a.cpp", "#include <stdio.h>\nstruct P { P() {} char k = 0; double x = 0; };\n"
                         "int main() { P p; printf(\"%zu\", fwrite(&p, sizeof p, 1, tmpfile())); }\n");
  EXPECT_EQ(output_of("a.cpp", merged), "1");
  EXPECT_THAT(output_of("a.cpp", edited(merged, "k = 0;", "k = 0, more = 0;")), HasSubstr("error"));
}

TEST(Streams, CountTheBytesOfTheFileAfterAShortRead) {
  const std::string patched = rewritten("a.cpp", R"(#include <cstdio>
#include <sstream>
struct P { int k; double x; };
int main() {
  std::stringstream f;
  double a[3] = {1, 2, 3}, b[5];
  P p[2] = {{1, 4}, {2, 5}}, q[3];
  f.write((const char *)p, sizeof p);
  f.write((const char *)a, sizeof a);
  f.read((char *)q, 2 * sizeof(P));
  std::printf("%d %g ", (int)f.gcount(), q[1].x);
  f.exceptions(f.failbit);
  try { f.read((char *)b, sizeof b); } catch (...) { std::printf("short "); }
  std::printf("%d %g", (int)(f.gcount() / sizeof b[0]), b[2]);
}
)");
  EXPECT_THAT(patched, testing::AllOf(HasSubstr("mixtune_read_P(f"), HasSubstr("mixtune_read_fp32(f")));
  EXPECT_EQ(output_of("a.cpp", patched), "32 5 short 3 3");
}

TEST(Streams, ATemporaryOneGetsNoHelper) {
  EXPECT_THAT(
      pin_of_x("#include <sstream>\nvoid f(double *x) { std::stringstream().write((char *)x, sizeof *x); }", "a.cpp"),
      HasSubstr("write()"));
}

TEST(AlignedSizes, LetAMergedPatchBeWidenedAgain) {
  const std::string merged =
      rewritten("a.c", headers + "void f(int n) { double *a = aligned_alloc(32, n * sizeof *a); }");
  EXPECT_THAT(rewritten("a.c", merged, Format::fp64), HasSubstr("double *a"));
}

TEST(AlignedSizes, StayMultiples) {
  c(headers +
    "void f(int n) { [[double=>float]] *a = aligned_alloc(64, [[=>(]]n * sizeof *a[[=> + 64 - 1) & ~(64 - 1ULL)]]); }");
  c(headers + "struct P { [[double=>float]] x; };\nvoid *get(size_t to, size_t size) {\n"
              "  return aligned_alloc(to, [[=>(]]size[[=> + to - 1) & ~(to - 1ULL)]]); }\n"
              "struct P *f(void) { return get(32, 4 * sizeof(struct P)); }");
  for (const char *size : {"(n * sizeof *a + 63) / 64 * 64", "(n * sizeof *a + 63) & ~63", "128 * sizeof *a"})
    c(headers + "void f(int n) { [[double=>float]] *a = aligned_alloc(64, " + size + "); }");
  EXPECT_THAT(
      pin_of_x(headers +
               "#define NEW(p, n) p = aligned_alloc(64, n * sizeof *p)\ndouble *x;\nvoid f(int n) { NEW(x, n); }"),
      HasSubstr("multiple of an alignment"));
}

} // namespace
} // namespace mixtune
