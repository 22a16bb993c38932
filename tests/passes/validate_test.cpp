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

/// `real` narrows, and the usual headers are there.
std::string with_real(const std::string &source) {
  return "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
         "typedef [[double=>float]] real;\n" +
         source;
}
std::string real_faults(const std::string &source) { return c_faults(with_real(source)); }

/// Only the first of the two sources has marks.
std::string faults_across(const std::string &marked, const std::string &other, const std::string &ending = ".c") {
  const TestProgram program({{"a" + ending, side(marked, false)}, {"b" + ending, other}}, {});
  return patch_faults(program, {marked_change(program, "a" + ending, marked)});
}

TEST(Validator, ThePatchedProgramMustCompile) {
  EXPECT_THAT(cpp_faults("void f(double *);\nvoid g() { [[double=>\nfloat]] x;\nf(&x); }"),
              StartsWith("a.cpp:3: stop the program from compiling: no matching function"));
  EXPECT_THAT(
      cpp_faults("#include <vector>\n[[double=>float]] x;\nvoid f(std::vector<double *> &v) { v.emplace_back(&x); }"),
      StartsWith("a.cpp:3: stop the program from compiling"));
}

TEST(Validator, ACallTakesOnlyTheBranchesOfItsTypeTag) {
  const auto calling = [](const std::string &last, const std::string &tag) {
    return real_faults("static double at(void *p, int t) { if (t == 1) return *(real *)p; " + last +
                       " }\ndouble f(real *x, int n) { return at(x, " + tag + "); }");
  };
  EXPECT_EQ(calling("return *(long *)p;", "1"), "");
  EXPECT_THAT(calling("return *(long *)p;", "2"), HasSubstr("the same memory"));
  EXPECT_THAT(calling("return *(long *)p;", "n"), HasSubstr("the same memory"));
  EXPECT_THAT(calling("return t == 3 ? at(p, 0) : *(long *)p;", "3"), HasSubstr("the same memory"));
  EXPECT_THAT(real_faults("static double at(void *p, int t) { if (t) return at(p, 0); return *(long *)p; }\n"
                          "double f(real *x) { return at(x, 1); }"),
              HasSubstr("the same memory"));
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
  EXPECT_THAT(c_faults("[[double=>float]] x; long f(void) { return *(long *)&x; }"),
              HasSubstr("as 'float' and as 'long'"));
  EXPECT_THAT(c_faults("struct P { [[double=>float]] x, y; } p; double f(void) { return ((double *)&p)[1]; }"),
              HasSubstr("as 'P' and as 'double'"));
  EXPECT_THAT(cpp_faults("[[double=>float]] x; long f() { return reinterpret_cast<long &>(x); }"),
              HasSubstr("as 'float' and as 'long'"));
}

TEST(Validator, APointerToAMemberIsAViewToo) {
  EXPECT_THAT(cpp_faults("struct S { [[double=>float]] x; }; auto bits = reinterpret_cast<long S::*>(&S::x);"),
              HasSubstr("as 'float' and as 'long'"));
}

TEST(Validator, PointersMayChangeTogether) {
  EXPECT_EQ(c_faults(R"(struct P { [[double=>float]] x, y; } p; struct H { long n; } *header; void *raw;
    double f(void) {
      [[double=>float]] *a = ([[double=>float]] *)&p, *b = raw, *c = ([[double=>float]] *)(header + 1);
      return *a + *b + *c;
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

TEST(Validator, TheViewsOfRawMemoryAgree) {
  const auto parts = HasSubstr("use the same memory as");
  EXPECT_THAT(real_faults("double get(void *p) { return *(double *)p; } real x; double f(void) { return get(&x); }"),
              parts);
  EXPECT_THAT(real_faults("real x; int f(void) { char *p = (char *)&x; return p[7]; }"), parts);
  EXPECT_THAT(real_faults("real x; long f(void) { long n; memcpy(&n, &x, sizeof x); return n; }"), parts);
  EXPECT_THAT(real_faults("union { real x; long n; } u; long f(void) { return u.n; }"), parts);
  EXPECT_THAT(real_faults("real x; double f(void) { uintptr_t n = (uintptr_t)&x; return *(double *)n; }"), parts);
  EXPECT_THAT(real_faults("real *x; double f(void) { void **p = (void **)&x; return *(double *)*p; }"), parts);
  EXPECT_THAT(real_faults("struct A { int n; real x; } a; struct B { int n; double x; }; void *p = &a;"
                          "double f(void) { return ((struct B *)p)->x; }"),
              parts);
  EXPECT_THAT(real_faults("int order(const void *a, const void *b) { return *(const double *)a < 0; }"
                          "real x[4]; void f(void) { qsort(x, 4, sizeof *x, order); }"),
              parts);
  EXPECT_THAT(
      real_faults(
          "void set(void *p) { *(double *)p = 1; } void (*run)(void *) = set; real x; void f(void) { run(&x); }"),
      parts);
  EXPECT_THAT(faults_across(with_real("void set(void *); real x; void f(void) { set(&x); }"),
                            "void set(void *p) { *(double *)p = 1; }"),
              parts);
}

TEST(Validator, ViewsMayChangeTogetherOrPastWhatTheyShare) {
  EXPECT_EQ(real_faults(R"(union { struct { real x, y; }; real both[2]; } u;
    struct A { int n; double x; }; struct B { int n; double x; real y; } b; void *p = &b;
    struct C { real z; } c; void *q = &c;
    double f(void) { p = q; return u.x + u.both[1] + ((struct A *)p)->x; }
    int tag(void) { return *(int *)&b; })"),
            "");
}

TEST(Validator, NumbersMayFollowATableOfPointersButNotPrecedeIt) {
  const std::string block = "void f(int n) { char *block = malloc(n * sizeof(real *) + n * sizeof(real)); ";
  EXPECT_EQ(
      real_faults(block +
                  "real **rows = (real **)block, *x = (real *)(block + n * sizeof *rows), *y = (real *)(rows + n); }"),
      "");
  EXPECT_THAT(real_faults(block + "real *x = (real *)block, **rows = (real **)(block + n * sizeof *x); }"),
              HasSubstr("use the same memory"));
}

TEST(Validator, GenericCodeMayServeTwoFormats) {
  const std::string generic = R"(
    void *get(size_t n, size_t width) { return calloc(n, width); }
    void *get_some(size_t width) { return get(4, width); }
    void swap(void *v, size_t width) {
      char spare[8], *bytes = v;
      memcpy(spare, bytes, width), memcpy(bytes, bytes + width, width), memcpy(bytes + width, spare, width);
    })";
  const std::string user = R"(void *get_some(size_t); void swap(void *, size_t);
    void f(void) { real *a = get_some(sizeof *a); double *b = get_some(8); swap(a, sizeof *a), swap(b, sizeof *b); })";
  EXPECT_EQ(real_faults(generic + user), "");
  EXPECT_EQ(faults_across(with_real(user), "#include <stdlib.h>\n#include <string.h>\n" + generic), "");
}

TEST(Validator, ASizeFollowsItsMemory) {
  EXPECT_THAT(real_faults("long *f(int n) { size_t bytes = n * sizeof(real); return malloc(bytes); }"),
              HasSubstr("give malloc() a size"));
  EXPECT_THAT(real_faults("real **f(int n) { return malloc(n * sizeof(real)); }"), HasSubstr("give malloc() a size"));
  EXPECT_THAT(real_faults("void f(FILE *file) { fseek(file, sizeof(real), SEEK_SET); }"),
              HasSubstr("give fseek() a size"));
  EXPECT_THAT(real_faults("real *x; void f(void) { posix_memalign((void **)&x, sizeof *x, sizeof *x); }"),
              HasSubstr("give posix_memalign() a size"));
  EXPECT_THAT(real_faults("void f(real *x, int n) { memset(x, 0, 8 * n); }"), HasSubstr("give memset() memory"));
  EXPECT_THAT(real_faults("real f(real *x, int i) { return *(real *)((char *)x + 8 * i); }"),
              HasSubstr("step through memory"));
  EXPECT_THAT(real_faults("int f(int *a, size_t bytes) { return a[bytes / sizeof(real)]; }"),
              HasSubstr("counts or selects"));
  EXPECT_THAT(real_faults("int f(size_t n, size_t length) { return n * sizeof(real) == length; }"),
              HasSubstr("one side of a comparison"));
}

TEST(Validator, ASizeMayBePrintedComparedWithItsLikeAndDividedAgain) {
  EXPECT_EQ(real_faults(R"(struct V { long n; real *x; }; struct W { long n; real x[]; };
    real f(real *x, size_t n, size_t m) {
      size_t bytes = n * sizeof *x;
      struct V *v = malloc(sizeof *v + bytes);
      struct W *w = malloc(sizeof *w + bytes);
      if (bytes > 0 && bytes < m * sizeof(real)) printf("%zu at %p\n", bytes, (void *)x);
      free(v), free(w);
      return x[bytes / sizeof *x - 1];
    })"),
            "");
}

TEST(Validator, OneVariableMaySizeOneBufferAfterAnother) {
  const std::string first = "real *x; long *k; void f(int again) { size_t n = sizeof *x; x = malloc(n); ";
  EXPECT_EQ(real_faults(first + "n = sizeof *k; k = malloc(n); }"), "");
  EXPECT_THAT(real_faults(first + "if (again) { n = sizeof *k; } k = malloc(n); }"), HasSubstr("give malloc() a size"));
}

TEST(Validator, MemoryComesBackFromALibraryAsItWentIn) {
  const std::string thread =
      "#include <pthread.h>\nreal x; void *work(void *p) { return &x; }"
      "double f(pthread_t t) { void *got; pthread_create(&t, 0, work, 0); pthread_join(t, &got); return *(";
  EXPECT_EQ(real_faults(thread + "real *)got; }"), "");
  EXPECT_THAT(real_faults(thread + "double *)got; }"), HasSubstr("use the same memory"));
}

TEST(Validator, BytesThatLeaveTheProgramStayAsTheyAre) {
  const auto leaves = HasSubstr("change the bytes that pass through");
  EXPECT_THAT(real_faults("void f(real *x, FILE *file) { fwrite(x, sizeof *x, 1, file); }"), leaves);
  EXPECT_THAT(real_faults("void f(FILE *file) { int bytes = sizeof(real); fwrite(&bytes, 4, 1, file); }"), leaves);
  EXPECT_THAT(
      cpp_faults(with_real("#include <istream>\nvoid f(real &x, std::istream &in) { in.read((char *)&x, sizeof x); }")),
      leaves);
}

TEST(Validator, WhatDescribesUntypedMemoryChangesWithIt) {
  const std::string send =
      "enum { f32, f64 }; int send(void *, int n, int type); real x; int f(void) { return send(&x, 1, ";
  EXPECT_THAT(real_faults(send + "f64); }"), HasSubstr("give send() memory"));
  EXPECT_EQ(real_faults(send + "[[1=>0]]); }"), "");
  EXPECT_THAT(real_faults("real x; int f(void) { return scanf(\"%lf\", &x); }"), HasSubstr("passed without a type"));
  EXPECT_EQ(real_faults("real x; int f(void) { return scanf(\"%[[lf=>f]]\", &x); }"), "");
}

TEST(Validator, FieldsThatAreIndexedChangeTogether) {
  EXPECT_THAT(real_faults("struct { real x; double y; } p; real f(int i) { return (&p.x)[i]; }"),
              HasSubstr("part fields"));
  EXPECT_THAT(real_faults("struct { real x; long n; real y; } p; real f(int i) { return (&p.x)[2 * i]; }"),
              HasSubstr("part fields"));
  EXPECT_THAT(real_faults("struct { real x; double y; } p; void f(void) { memset(&p.x, 0, 2 * sizeof p.x); }"),
              HasSubstr("part fields"));
  EXPECT_EQ(real_faults("struct { real x, y; } p; real f(int i) { return (&p.x)[i]; }"), "");
  EXPECT_EQ(real_faults("struct { real x, y; int n; double z; } p; real f(void) { return (&p.x)[1]; }"), "");
}

TEST(Validator, APromiseOfAlignmentHolds) {
  const std::string kernel =
      "real u[4][4]; void g(real *v) {\n#pragma omp simd aligned(v : 32)\nfor (int i = 0; i < 4; i++) v[i] = 0; }";
  EXPECT_THAT(real_faults(kernel + "void f(int j) { g(u[j]); }"), HasSubstr("alignment"));
  EXPECT_EQ(real_faults(kernel + "void f(void) { g(u[0]); }"), "");
  EXPECT_THAT(real_faults("real *f(real *v) { return __builtin_assume_aligned(v + 4, 32); }"), HasSubstr("alignment"));
}

TEST(Validator, AChoiceByTypeComesOutTheSame) {
  EXPECT_THAT(real_faults("double f(real x) { return _Generic(x, double: x, default: 0.0); }"),
              HasSubstr("another case"));
  EXPECT_EQ(real_faults("#include <tgmath.h>\ndouble f(real x) { return sqrt(x) + isnan(x); }"), "");
  const auto faults = [](const std::string &source) { return cpp_faults(with_real(source)); };
  EXPECT_THAT(
      faults(
          "template <class T> constexpr T tiny = 1; template <> constexpr double tiny<double> = 0.1; double f() { return tiny<real>; }"),
      HasSubstr("another specialisation"));
  EXPECT_THAT(
      faults(
          "template <class T> struct S { using type = int; }; template <> struct S<double> { using type = double; }; S<real>::type sum;"),
      HasSubstr("turn a 'double' into a 'int'"));
  EXPECT_THAT(faults("struct A { virtual void f(double); }; struct B : A { void f(real) {} };"),
              HasSubstr("overrides"));
  EXPECT_THAT(faults("#include <variant>\nstd::variant<float, double> f(real x) { return x; }"),
              HasSubstr("another of its members"));
  EXPECT_THAT(real_faults("void f(real x) { __asm__(\"\" : : \"m\"(x)); }"), HasSubstr("written for a 'double'"));
}

TEST(Validator, TypesThatWereTheSameAtRunTimeStillAre) {
  const auto faults = [](const std::string &source) { return cpp_faults(with_real(source)); };
  const std::string family = "struct B { virtual ~B() {} }; template <class T> struct D : B {}; B *b = new D<real>;";
  EXPECT_THAT(faults(family + "bool f() { return dynamic_cast<D<double> *>(b); }"), HasSubstr("downcast"));
  EXPECT_THAT(faults("void f(real x) { try { throw x; } catch (double) {} }"), HasSubstr("handler"));
  EXPECT_THAT(faults("#include <any>\ndouble f(real x) { return std::any_cast<double>(std::any(x)); }"),
              HasSubstr("typeid"));
  EXPECT_THAT(
      faults(
          "template <class T> int next() { static int n; return ++n; } int f() { return next<real>() + next<double>(); }"),
      HasSubstr("static variable 'n'"));
  EXPECT_EQ(faults(family + "bool f(real x) { try { throw x; } catch (real) {} return dynamic_cast<D<real> *>(b); }"),
            "");
}

TEST(Validator, DeclarationsChangeTogetherAndOnlyWithTheirDefinition) {
  EXPECT_THAT(real_faults("real g(real); double f(void) { return g(1); }"), HasSubstr("defined elsewhere"));
  EXPECT_THAT(real_faults("struct P { real x; } p; void g(struct P *); void f(void) { g(&p); }"),
              HasSubstr("defined elsewhere"));
  EXPECT_THAT(real_faults("real g(real x) { return x; } double h(double) __attribute__((alias(\"g\")));"),
              HasSubstr("disagree"));
  EXPECT_THAT(cpp_faults("template <class T> T g(T, double); double f() { return g(1.0, 2.0); }"
                         "template <class T> T g(T x, [[double=>float]]) { return x; }"),
              HasSubstr("without its definition"));
  const std::string caller = "double g(double); double f(void) { return g(1); }";
  EXPECT_THAT(faults_across(with_real("real g(real x) { return x; }"), caller), HasSubstr("disagree"));
  EXPECT_THAT(faults_across(with_real("real g(real x) { return x; }"), caller, ".cpp"),
              HasSubstr("without its definition"));
  EXPECT_EQ(faults_across(with_real("struct P { real x; }; void g(struct P *p) {}"),
                          "struct P *p; void g(struct P *); void f(void) { g(p); }"),
            "");
}

TEST(Validator, TheCompilersOwnCopyOfAnArrayFollowsIt) {
  EXPECT_EQ(cpp_faults("struct P { [[double=>float]] at[2]; }; void f(P &a, P &b) { a = b; }"), "");
}

TEST(Validator, LinesMayMove) { EXPECT_EQ(c_faults("double x;[[=>\n]] int f(void) { return __LINE__ + 1; }"), ""); }

TEST(Validator, AChangedHeaderIsSeenFromASourceThatIsUnchanged) {
  const std::string header = "static [[double=>float]] x;\n";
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
