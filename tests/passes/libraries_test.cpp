// Calls of libraries that are described as data, and the descriptions themselves.
#include "support/error.h"
#include "tests/passes/marked_source.h"

#include <re2/re2.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

const std::string blas = "#include <cblas.h>\n";
const std::string fftw = "#include <fftw3.h>\n";

/// Every word of the headers, with the names of their macros.
std::set<std::string> words_of(const std::string &compiler, const std::vector<std::string> &headers) {
  const Scratch folder;
  std::string source;
  for (const std::string &header : headers) source += "#include <" + header + ">\n";
  write_file(folder.path() / "a.c", source);
  const Captured run =
      capture({.arguments = shell_command(compiler + " -E -I" MIXTUNE_HDF5 " a.c"), .directory = folder.path()});
  EXPECT_TRUE(run.exit.succeeded()) << run.errors;
  std::set<std::string> words;
  re2::StringPiece text(run.output);
  const RE2 name(R"((\w+))");
  for (std::string word; RE2::FindAndConsume(&text, name, &word);) words.insert(word);
  return words;
}

void expect_declared(const Library &library, const std::set<std::string> &words) {
  const auto has_both = [&](Spelling names, const std::string &stem = "") {
    for (std::string *name : {&names.fp32, &names.fp64}) RE2::Replace(name, R"(\{\})", stem);
    return words.contains(names.fp32) && words.contains(names.fp64);
  };
  for (const std::vector<Spelling> *list : {&library.types, &library.handles, &library.constants})
    for (const Spelling &names : *list) EXPECT_TRUE(has_both(names)) << names.fp64;
  for (const RoutineFamily &family : library.routines)
    for (const std::string &stem : family.stems.empty() ? std::vector<std::string>{""} : family.stems)
      EXPECT_TRUE(std::ranges::any_of(family.names, [&](const Spelling &names) { return has_both(names, stem); }))
          << family.names.front().fp64 << " with " << stem;
  for (const RoleEntry &entry : library.roles)
    for (const std::string &stem : entry.stems)
      EXPECT_TRUE(
          std::ranges::any_of(entry.names, [&](const std::string &name) { return has_both({name, name}, stem); }))
          << entry.names.front() << " with " << stem;
}

TEST(Libraries, ThoseThatShipAgreeWithTheirHeaders) {
  for (const Library &library : shipped_libraries())
    if (!library.name.starts_with("cu")) expect_declared(library, words_of("mpicc -dD", library.headers));
}

TEST(Libraries, ThoseOfCudaAgreeWithTheirHeaders) {
  if (!capture({.arguments = {"nvcc", "--version"}}).exit.succeeded()) GTEST_SKIP() << "nvcc is not installed";
  for (const Library &library : shipped_libraries())
    if (library.name.starts_with("cu")) expect_declared(library, words_of("nvcc -Xcompiler -dD", library.headers));
}

TEST(Libraries, ACallFollowsItsBuffers) {
  c(blas + "void f([[double=>float]] *a, [[double=>float]] *b) { [[cblas_daxpy=>cblas_saxpy]](4, 0.1, a, 1, b, 1); }",
    {"a"});
  c(blas + "void f([[double=>float]] *a, double *b) { [[cblas_dnrm2=>cblas_snrm2]](4, a, 1); cblas_dnrm2(4, b, 1); }",
    {"a"});
  c(fftw + "void f([[fftw_complex=>fftwf_complex]] *a) { [[fftw_plan=>fftwf_plan]] p = "
           "[[fftw_plan_dft_1d=>fftwf_plan_dft_1d]](8, a, a, 1, 0); [[fftw_execute=>fftwf_execute]](p); }",
    {"a"});
}

TEST(Libraries, APrototypeThatWasWrittenByHandGetsATwin) {
  c("void dscal_(int *, double *, double *, int *);[[=>\nvoid sscal_(int *, float *, float *, int *);]]\n"
    "void f(int n, [[double=>float]] k, [[double=>float]] *a) { [[dscal_=>sscal_]](&n, &k, a, &n); }",
    {"a"});
  cpp("extern \"C\" double dasum_(int &, double *, int &);[[=>\nextern \"C\" float sasum_(int &, float *, int &);]]\n"
      "void f(int n, [[double=>float]] *a) { [[dasum_=>sasum_]](n, a, n); }",
      {"a"});
}

TEST(Libraries, AFunctionOfTheProgramsOwnIsNoRoutine) {
  c("void dscal_(int n, [[double=>float]] *v) { v[n] = 0; }\nvoid f([[double=>float]] *a) { dscal_(1, a); }");
}

TEST(Libraries, WhatCannotFollowIsPinned) {
  EXPECT_THAT(pin_of_x("void dscal_(void *, void *, long, void *);\nvoid f(double *x) { dscal_(0, 0, (long)x, 0); }"),
              testing::Not(""));
  EXPECT_THAT(pin_of_x("void dscal_(int *, double *, double *, int *); int sscal_;\n"
                       "void f(double *x) { dscal_(0, x, x, 0); }"),
              HasSubstr("no matching sscal_"));
  EXPECT_THAT(pin_of_x(blas + "void f(double *x) { double (*g)(int, const double *, int) = cblas_dnrm2; g(1, x, 1); }"),
              HasSubstr("function pointer"));
  EXPECT_THAT(pin_of_x(fftw + "void f(double *x) { fftw_import_system_wisdom(); fftw_plan_r2r_1d(8, x, x, 0, 0); }"),
              HasSubstr("relies on its format"));
  EXPECT_THAT(pin_of_x("#include <lapacke.h>\nvoid f(double *x, int *seed) { LAPACKE_dlarnv(1, seed, 4, x); }"),
              HasSubstr("LAPACKE_dlarnv"));
}

TEST(Libraries, AFilesTypeStaysWhileTheTypeInMemoryFollows) {
  const std::string source = "#include <hdf5.h>\nvoid f(hid_t file, hid_t type, double *a, double *x) {\n"
                             "hid_t set = H5Dcreate2(file, \"a\", H5T_NATIVE_DOUBLE, 0, 0, 0, 0);\n"
                             "H5Dwrite(set, H5T_NATIVE_DOUBLE, 0, 0, 0, a);\nH5Dread(set, type, 0, 0, 0, x); }\n";
  const TestProgram program({{"a.c", source}}, {"-I" MIXTUNE_HDF5});
  const std::string patch = program.patch(uniform_vector(program.model, Format::fp32));
  EXPECT_THAT(patch, HasSubstr("float *a, double *x"));
  EXPECT_THAT(patch, HasSubstr("+H5Dwrite(set, H5T_NATIVE_FLOAT"));
  EXPECT_THAT(patch, testing::Not(HasSubstr("+hid_t set")));
}

TEST(Libraries, AMathFunctionFollowsItsStatementOnceItIsDescribed) {
  const TestProgram program({{"a.c", "#include <math.h>\ndouble f(double x) { return j0(x * 0.1); }\n"}}, {});
  const auto patch_with = [&](const std::string &described) {
    write_file(program.root() / "bessel.toml", "format = 1\nname = 'Bessel'\n[[math]]\nnames = [" + described + "]\n");
    write_file(program.root() / "mixtune.toml", "[build]\nsources = ['a.c']\nlibraries = ['bessel.toml']\n");
    return capture(
               {.arguments = {MIXTUNE_BIN_DIR "/mixtune", "apply", "--uniform", "fp32"}, .directory = program.root()},
               true)
        .output;
  };
  EXPECT_THAT(patch_with("['j0f', 'j0']"), HasSubstr("+float f(float x) { return j0f(x * 0.1f); }"));
  EXPECT_THAT(patch_with("['j1f', 'j1']"), HasSubstr("+float f(float x) { return j0(x * 0.1f); }"));
  EXPECT_THAT(patch_with("'j0'"), HasSubstr("bessel.toml:4"));
}

TEST(Libraries, ADescriptionWithAFaultNamesItsLine) {
  const auto error_in = [](const std::string &text) -> std::string {
    try {
      parse_library(text, "my.toml");
    } catch (const Error &error) {
      return error.message();
    }
    return "";
  };
  const std::string head = "format = 1\nname = 'mine'\n[[routines]]\n";
  EXPECT_EQ(error_in(head + "names = [['f32', 'f64']]"), "");
  EXPECT_THAT(error_in(head + "names = ['f32', 'f64']"), testing::AllOf(HasSubstr("my.toml:4"), HasSubstr("pairs")));
  EXPECT_THAT(error_in(head + "names = [['f(); g', 'f64']]"), HasSubstr("pairs of names"));
  EXPECT_THAT(error_in(head + "names = [['s{}', 'd{}']]"), HasSubstr("'stems'"));
  EXPECT_THAT(error_in(head + "names = [['s', 'd']]\narguments = ['size']"), HasSubstr("my.toml:5"));
  const std::string roles = head + "names = [['s', 'd']]\n[[roles]]\nrole = 'threshold'\nnames = ['d{}']\n";
  EXPECT_EQ(error_in(roles + "stems.2 = ['fit']"), "");
  for (const char *stems : {"stems = ['fit']", "stems.two = ['fit']", "stems.-1 = ['fit']", "stems.2 = []"})
    EXPECT_THAT(error_in(roles + stems), testing::AllOf(HasSubstr("my.toml:8"), HasSubstr("for each position")));
  EXPECT_THAT(error_in("format = 2\nnew_key = 1"), HasSubstr("format"));
}

TEST(Complex, NarrowsWithItsFunctions) {
  c("#include <complex.h>\nvoid f([[double=>float]] complex *z) { z[0] = [[cexp=>cexpf]](I * z[1]); }");
  c("void f([[double=>float]] _Complex *z) { [[double=>float]] *parts = ([[double=>float]] *)z; }", {"z"});
}

} // namespace
} // namespace mixtune
