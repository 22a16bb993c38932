// The validator, on patches that are written out as `[[old=>new]]`, so that no pin of the analyzer stands in its way.
#include "passes/rewrite/render/text_edit.h"
#include "tests/passes/marked_source.h"
#include "tests/passes/patch_faults.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

ChangedFile marked_change(const TestProgram &program, const std::string &path, const std::string &marked) {
  const FileId file(std::ranges::find(program.model.files, path, &SourceFile::path) - program.model.files.begin());
  std::vector<TextEdit> edits;
  for (std::size_t open = 0; (open = marked.find("[[", open)) != std::string::npos; ++open) {
    const std::string mark = marked.substr(open, marked.find("]]", open) + 2 - open);
    const auto begin = static_cast<int>(side(marked.substr(0, open), false).size());
    edits.push_back({{file, begin, begin + static_cast<int>(side(mark, false).size())}, side(mark, true)});
  }
  ChangedFile change{.file = file, .path = path};
  const std::string &source = program.sources[file];
  change.text = apply_edits(source, {file, 0, static_cast<int>(source.size())}, edits, &change.kept);
  return change;
}

std::string faults_in(const std::string &path, const std::string &marked, const std::vector<std::string> &flags) {
  const TestProgram program({{path, side(marked, false)}}, flags);
  return patch_faults(program, {marked_change(program, path, marked)});
}

std::string c_faults(const std::string &marked) { return faults_in("a.c", marked, {"-fopenmp"}); }
std::string cpp_faults(const std::string &marked) { return faults_in("a.cpp", marked, {"-std=c++17"}); }

TEST(Validator, ThePatchedProgramMustCompile) {
  EXPECT_THAT(cpp_faults("void f(double *);\nvoid g() { [[double=>\nfloat]] x;\nf(&x); }"),
              StartsWith("a.cpp:3: stop the program from compiling: no matching function"));
  EXPECT_THAT(
      cpp_faults("#include <vector>\n[[double=>float]] x;\nvoid f(std::vector<double *> &v) { v.emplace_back(&x); }"),
      StartsWith("a.cpp:3: stop the program from compiling"));
}

TEST(Validator, ACallKeepsItsOverload) {
  EXPECT_EQ(cpp_faults("int f(double); int f(float);\nint g([[double=>float]] x) { return f(x); }"),
            "a.cpp:2: make a call reach 'f(float)' in place of 'f(double)'\n");
  EXPECT_EQ(cpp_faults("int f(double); int f(float); int g([[double=>float]] x) { return f([[=>(double)]]x); }"), "");
  EXPECT_THAT(cpp_faults("struct A { A(double); A(float); }; A g([[double=>float]] x) { return x; }"),
              HasSubstr("make a call reach"));
}

TEST(Validator, OverloadsThatDifferOnlyInFormatsCorrespond) {
  const std::string call = "double g([[double=>float]] x) { return f(x); }";
  EXPECT_EQ(cpp_faults("double f(double v) { return v * 0.1; } float f(float v) { return v * 0.1f; }" + call), "");
  EXPECT_THAT(cpp_faults("double f(double v) { return v * 8; } float f(float v) { return v * 4; }" + call),
              HasSubstr("make a call reach"));
}

TEST(Validator, ACallKeepsItsOverloadInsideTemplatesAndLibraries) {
  const std::string rank = "struct Rank { int operator()([[double=>float]]) const { return 1; }\n"
                           "template <class T> int operator()(T) const { return 2; } };\n";
  EXPECT_THAT(
      cpp_faults(rank + "template <class F> int call(F f) { return f(1.0); }\nint g() { return call(Rank()); }"),
      StartsWith("a.cpp:3: make a call reach"));
  EXPECT_THAT(cpp_faults(rank + "#include <functional>\nstd::function<int(double)> f = Rank();"),
              StartsWith("a.cpp:4: make a call reach"));
  EXPECT_THAT(
      cpp_faults(rank + "#include <variant>\nint g(std::variant<char, double> v) { return std::visit(Rank(), v); }"),
      StartsWith("a.cpp:4: make a call reach"));
}

TEST(Validator, ALibraryMayChooseByFormatButMayNotDropAFraction) {
  EXPECT_EQ(cpp_faults(R"(#include <cmath>
    #include <complex>
    #include <deque>
    double f([[double=>float]] x, std::deque<double> &wide, std::deque<[[double=>float]]> &narrow) {
      wide.push_back(x);
      narrow.push_back(std::pow(x, 2));
      return std::abs(std::complex<[[double=>float]]>(x, std::sqrt(x)));
    })"),
            "");
  EXPECT_THAT(cpp_faults("#include <cstdlib>\n#include <cmath>\nint f([[double=>long]] x) { return std::abs(x); }"),
              HasSubstr("make a call reach 'abs(long)'"));
}

TEST(Validator, NoLastingReferenceBindsToANewTemporary) {
  const auto binds = HasSubstr("bind a reference to a temporary");
  EXPECT_THAT(cpp_faults("[[double=>float]] x; const double &f() { return x; }"), binds);
  EXPECT_THAT(cpp_faults("[[double=>float]] x; double f() { const double &r = x; x = 2; return r; }"), binds);
  EXPECT_THAT(cpp_faults("struct S { const double &r; S(const double &r) : r(r) {} }; [[double=>float]] x; S s(x);"),
              binds);
  EXPECT_THAT(cpp_faults("#include <algorithm>\n[[double=>float]] x; double y; auto both = std::minmax<double>(x, y);"),
              binds);
  EXPECT_THAT(cpp_faults("#include <functional>\n[[double=>float]] x;\n"
                         "std::function<const double &()> f = []() -> const auto & { return x; };"),
              StartsWith("a.cpp:3: bind a reference to a temporary"));
}

TEST(Validator, ATemporaryThatIsOnlyReadIsNoFault) {
  EXPECT_EQ(cpp_faults(R"(#include <algorithm>
    #include <map>
    double twice(const double &v) { return 2 * v; }
    double f([[double=>float]] x, std::map<double, double> &table) {
      const double &sum = x + 1, &entry = table[x];
      double top = std::max<double>(x, sum);
      return twice(x) + top + entry;
    })"),
            "");
}

TEST(Validator, APointerIsUsedAsWhatItPointsTo) {
  EXPECT_EQ(c_faults("void f(double *);\n[[double=>float]] x;\nvoid g(void) { f(&x); }"),
            "a.c:3: use a 'float *' as a 'double *'\n");
  EXPECT_THAT(c_faults("[[double=>float]] x; long f(void) { return *(long *)&x; }"), HasSubstr("as a 'long *'"));
  EXPECT_THAT(c_faults("struct P { [[double=>float]] x, y; } p; double f(void) { return ((double *)&p)[1]; }"),
              HasSubstr("as a 'double *'"));
  EXPECT_THAT(cpp_faults("[[double=>float]] x; long f() { return reinterpret_cast<long &>(x); }"),
              HasSubstr("as a 'long'"));
}

TEST(Validator, PointersMayChangeTogether) {
  EXPECT_EQ(c_faults(R"(struct P { [[double=>float]] x, y; } p; struct H { long n; } *header; void *raw;
    double f(void) {
      [[double=>float]] *a = ([[double=>float]] *)&p, *b = raw, *c = ([[double=>float]] *)(header + 1);
      return *a + *b + *c + (*(char *)a & 0);
    })"),
            "");
}

TEST(Validator, AnIntegerConstantKeepsItsValue) {
  EXPECT_EQ(c_faults("[[double=>float]] x;\nint f(void) { return 64 / sizeof x; }"),
            "a.c:2: change an integer constant from 8 to 16\n");
  EXPECT_THAT(c_faults("[[double=>float]] x; enum { lanes = 64 / sizeof x }; int a[lanes];"),
              HasSubstr("from 8 to 16"));
  EXPECT_THAT(c_faults("[[double=>float]] x; int f(void) { return _Generic(x, double: 1, float: 2); }"),
              HasSubstr("from 1 to 2"));
  EXPECT_THAT(c_faults("[[double=>float]] x; void f(int *a) {\n#pragma omp parallel\n*a = sizeof x == 8; }"),
              HasSubstr("from 1 to 0"));
  EXPECT_THAT(
      cpp_faults("#include <type_traits>\ntemplate <class T> bool wide(T) { return std::is_same_v<T, double>; }\n"
                 "bool f([[double=>float]] x) { return wide(x); }"),
      StartsWith("a.cpp:2: change an integer constant from 1 to 0"));
}

TEST(Validator, SizesInBytesAndEditedConstantsMayChange) {
  EXPECT_EQ(c_faults(R"(#include <float.h>
    #include <stdlib.h>
    [[double=>float]] a[10];
    enum { bytes = 3 * sizeof a[0] + 16, digits = [[DBL_DIG=>FLT_DIG]] };
    void *f(int n) { return calloc(n * sizeof *a + (bytes + sizeof a / sizeof *a), digits + 2); })"),
            "");
}

TEST(Validator, LinesMayMove) { EXPECT_EQ(c_faults("double x;[[=>\n]] int f(void) { return __LINE__ + 1; }"), ""); }

TEST(Validator, AChangedHeaderIsSeenFromASourceThatIsUnchanged) {
  const std::string header = "extern [[double=>float]] x;\n";
  const TestProgram program({{"include/x.h", side(header, false)},
                             {"src/a.c", "#include \"../include/x.h\"\n// \xff\ndouble *f(void) { return &x; }"}},
                            {});
  EXPECT_EQ(patch_faults(program, {marked_change(program, "include/x.h", header)}),
            "src/a.c:3: use a 'float *' as a 'double *'\n");
}

TEST(Validator, AClonesTextIsTracedToItsOriginal) {
  const TestProgram program({{"a.c", "// Top.\ndouble first(double *v) { return v[0] * 0.5; }\n"
                                     "double a[2], b[2];\ndouble f(void) { return first(a) + first(b); }"}},
                            {});
  Vector vector = original_vector(program.model);
  vector[std::ranges::find(program.model.variables, "a", &Variable::name)->unit] = Format::fp32;
  for (const std::string macro : {"", "WIDE"}) {
    const std::vector<ChangedFile> changes = rewrite(program.model, program.sources, vector, {.switch_macro = macro});
    const ChangedFile &change = changes.front();
    int bodies = 0;
    for (const auto &[patched, original, size] : change.kept) {
      const std::string piece = change.text.substr(patched, size);
      EXPECT_EQ(piece, program.sources[change.file].substr(original, size));
      bodies += piece.find("return v[0]") != std::string::npos ? 1 : 0;
    }
    EXPECT_EQ(bodies, 2);
    EXPECT_EQ(patch_faults(program, changes), "");
  }
}

} // namespace
} // namespace mixtune
