// Cold code does not pin hot data, and values are followed through any number of calls.
#include "tests/passes/marked_source.h"
#include "tests/passes/patch_faults.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string headers =
    "#include <math.h>\n#include <stdarg.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

/// The source with everything narrowed, which must include `x`, and which the validator must accept.
std::string narrowed(const std::string &source, const std::string &file = "a.c") {
  const TestProgram program({{file, headers + source}}, {});
  const auto x = std::ranges::find(program.model.variables, "x", &Variable::name);
  if (const std::optional<Pin> &pin = program.model.units[x->unit].pin) return "pinned: " + pin->reason;
  const std::vector<ChangedFile> changes =
      rewrite(program.model, program.sources, uniform_vector(program.model, Format::fp32));
  EXPECT_EQ(patch_faults(program, changes), "");
  return changes.at(0).text;
}

std::string pin_with_headers(const std::string &source) { return pin_of_x(headers + source); }

TEST(ColdCode, AFileBehindAVoidPointerIsConvertedForEachCaller) {
  const std::string get = "void get(void *p, size_t bytes, FILE *f) { if (fread(p, 1, bytes, f) != bytes) abort(); }\n";
  EXPECT_THAT(
      narrowed("static " + get + "void g(FILE *f) { int n; double x[4]; get(&n, sizeof n, f); get(x, sizeof x, f); }"),
      AllOf(HasSubstr("if (mixtune_fread_fp32(p"), HasSubstr("get(&n, sizeof n, f); get_fp32(x")));
  // Other files may call it.
  EXPECT_THAT(narrowed(get + "void g(FILE *f) { double x[4]; get(x, sizeof x, f); }"),
              AllOf(HasSubstr(get), HasSubstr("get_fp32(x")));
  EXPECT_THAT(pin_with_headers(get + "struct { int n; double x; } s; void g(FILE *f) { get(&s, sizeof s, f); }"),
              HasSubstr("fread"));
  EXPECT_THAT(pin_with_headers(get + "void g(FILE *f, double *x) { get(x, 32, f); }"), HasSubstr("sizeof"));
}

TEST(ColdCode, ASizeMayChangeInAMessageThatNothingReadsBack) {
  const auto with = [](const std::string &stream, const std::string &end, const std::string &use) {
    return fmt::format("FILE *out; void say(const char *s, ...) {{ va_list a; va_start(a, s); vfprintf({}, s, a); "
                       "va_end(a); {} }}\nvoid f(void) {{ size_t n = 4 * sizeof(double); double *x = malloc(n); {} }}",
                       stream, end, use);
  };
  EXPECT_THAT(narrowed(with("stderr", "", R"(say("%zu", n);)")), HasSubstr("sizeof(float)"));
  EXPECT_EQ(pin_with_headers(with("out", "exit(1);", R"(say("%zu", n);)")), "");
  EXPECT_EQ(pin_with_headers(with("out", "", R"(if (!x) { fprintf(out, "%zu", n); abort(); })")), "");
  EXPECT_THAT(pin_with_headers(with("out", "", R"(say("%zu", n);)")), HasSubstr("plain number"));
  EXPECT_THAT(pin_with_headers(with("out", "", R"(if (x) { fprintf(out, "%zu", n); exit(0); })")),
              HasSubstr("plain number"));
}

TEST(ColdCode, PlanesAndRowsStepOverPointers) {
  EXPECT_THAT(narrowed(R"(static void ***cube(size_t n, size_t size) {
    void ***a = calloc(n, sizeof(void **));
    a[0] = calloc(n * n, sizeof(void *));
    a[0][0] = calloc(n * n * n, size);
    for (size_t k = 1; k < n; k++) a[k] = (void **)((char *)a[0] + k * n * sizeof(void *));
    for (size_t j = 1; j < n * n; j++) a[0][j] = (void **)((char *)a[0][0] + j * n * size);
    return a;
  }
  void f(void) { double ***x = (double ***)cube(3, sizeof(double)); x[1][1][1] = 2; })"),
              HasSubstr("cube(3, sizeof(float))"));
}

TEST(ColdCode, NumbersBehindAHeaderFollowEachSizeOfTheWhole) {
  const auto copying = [](const std::string &tail, const std::string &size) {
    return fmt::format("typedef struct {{ int n; double *x; }} V;\nV *f(V *a) {{ V *b = malloc(sizeof(V) + 4 * "
                       "sizeof(double)); memcpy(b, a, sizeof(V) + {}); b->x = (double *)({}); return b; }}",
                       size, tail);
  };
  for (const char *tail : {"b + 1", "(char *)b + sizeof *b"})
    EXPECT_THAT(narrowed(copying(tail, "4 * sizeof(double)")), HasSubstr("a, sizeof(V) + 4 * sizeof(float))"));
  EXPECT_THAT(pin_with_headers(copying("b + 1", "32")), HasSubstr("sizeof"));
}

TEST(ColdCode, BlasIsReachedThroughAPastedNameAndAField) {
  const std::string start = "#define F77(name) d##name##_\nvoid F77(scal)(int *, double *, double *, int *);\n"
                            "struct { int n; double alpha, *x; } s;\n";
  EXPECT_THAT(narrowed(start + "void f(void) { F77(scal)(&s.n, &s.alpha, s.x, &s.n); }"),
              AllOf(HasSubstr("void sscal_(int *, float *, float *, int *);"), HasSubstr("{ sscal_(&s.n")));
  EXPECT_THAT(pin_with_headers(start + "void f(void) { F77(scal)(&s.n, s.x, &s.alpha, &s.n); }"), HasSubstr("field"));
}

TEST(ColdCode, ACallTakesOnlyTheBranchesOfItsTypeTag) {
  const auto calling = [](const std::string &body, const std::string &tag) {
    return fmt::format(
        "static double at(void *p, int t) {{ {} }}\nstatic double first(void *p, int t) {{ return at(p, t); }}\n"
        "double f(int *k, int n) {{ double x[2] = {{0}}; return first(x, {}) + first(k, 0); }}",
        body, tag);
  };
  const std::string choice = "switch (t) { case 1: return *(double *)p; default: return *(int *)p; }";
  EXPECT_THAT(narrowed(calling(choice, "1")),
              AllOf(HasSubstr("first_fp32(x, 1) + first(k, 0)"), HasSubstr("*(float *)p")));
  EXPECT_EQ(pin_with_headers(calling("if (t) return *(double *)p; return *(int *)p;", "1")), "");
  for (const std::string &source :
       {calling(choice, "n"), calling(choice, "sizeof x[0] / 8"), calling("t--; " + choice, "1"),
        calling("double r; switch (t) { case 1: r = *(double *)p; default: r += *(int *)p; } return r;", "1")})
    EXPECT_THAT(pin_with_headers(source), HasSubstr("'int'")) << source;
}

TEST(ColdCode, ABareComplexNarrows) {
  c("#include <complex.h>\nstatic [[complex=>float complex]] a[2];\n"
    "void *f(const [[_Complex=>float _Complex]] z) { a[0] = z; return ([[complex=>float complex]] *)a; }");
}

TEST(Bounds, MarkersAndGuardsAreTranslated) {
  c("[[double=>float]] x[4], w[4]; void f(int i) { x[i] = [[1.e99=>1e37f]]; x[i] = w[i] < x[i] ? w[i] : x[i]; "
    "w[i] = w[i] / (x[i] * x[i]); }");
  c("[[double=>float]] f([[double=>float]] w) { [[double=>float]] x = -[[1e99=>1e37f]]; "
    "if (w > x) x = w; return x < -[[1e90=>1e36f]] ? w : x; }");
  c("[[double=>float]] f([[double=>float]] w) { return w / (w + [[1e-99=>1e-30f]]); }");
  c("[[double=>float]] f([[double=>float]] w) { const [[double=>float]] g = [[1e-99=>1e-18f]], x = w > g ? w : g; "
    "return w / (x * x); }");
}

TEST(Bounds, AGuardSurvivesThePowerThatIsTakenOfIt) {
  c("[[double=>float]] f([[double=>float]] w) { [[double=>float]] x = w + [[1e-40=>1e-18f]]; return w / (x * x); }");
  EXPECT_THAT(pin_of_x("double f(double w) { double x = w + 1e-40, y = x * x; return w / (y * y); }"),
              HasSubstr("1e-40"));
}

TEST(Bounds, AreTranslatedOnlyWithAllThatHoldsThem) {
  c("double f([[double=>float]] w) { const double g = 1e-99, x = w > g ? w : g; return w / x; }", {"w"});
  c("double f(double w) { const [[double=>float]] g = [[1e-99=>1e-30f]], x = w > g ? w : g; return w / x; }", {"x"});
}

TEST(Bounds, QuantitiesStayWide) {
  for (const char *body :
       {"x[i] = 1e51; x[i] /= w; if (x[i] < w) w = x[i];", "x[i] = 1e-60; w += x[i];",
        "x[i] = fmax(w, 1e-60); w = log(x[i]);", "x[i] = fmax(w * 3e-61, 1e-60);", "x[i] = fmax(i * 2.0, 1e-60);",
        "x[i] = fmax(w, 1e-60); if (x[i] < 1e-35) w = 0;", R"(x[i] = 1e99; x[0] = fmin(x[0], w); printf("%g", x[i]);)",
        "x[i] = 1e99; x[0] = fmin(x[0], w); fwrite(x, sizeof *x, 4, stdout);"})
    EXPECT_THAT(pin_with_headers(fmt::format("double x[4];\nvoid f(int i, double w) {{ {} }}", body)),
                HasSubstr("fp32 cannot hold"))
        << body;
}

TEST(ValueFlow, KeepsItsCallThroughATemplate) {
  EXPECT_EQ(pin_of_x("template <class T> T same(const T &v) { return v; }\ndouble get(double d) { return same(d); }\n"
                     "void f() { double y = get(1e99), x = get(2); }",
                     "a.cpp"),
            "");
}

TEST(ValueFlow, LeavesOnlyWithTheCallThatItEntered) {
  std::string source = "static double f0(double a) { return a; }\n";
  for (int depth = 1; depth < 6; ++depth)
    source += fmt::format("double f{}(double a) {{ static int n; return f{}(a) + n; }}\n", depth, depth - 1);
  source += "void g(int n) { double x = f5(n), y = f5(time(0)); }";
  EXPECT_EQ(pin_of_x("#include <time.h>\n" + source), "");
  source.replace(source.find("f5(n)"), 5, "f5(clock())");
  EXPECT_THAT(pin_of_x("#include <time.h>\n" + source), HasSubstr("clock"));
}

TEST(ValueFlow, CopesWithManyCallsOfOneFunction) {
  std::string source = "double x[64];\nstatic int first(double a) { return a == x[0]; }\n"
                       "int f(int i) { int hits = 0; x[9] = 1e-60;\n";
  for (int call = 0; call < 300; ++call) source += "hits += first(x[i]);\n";
  EXPECT_THAT(pin_of_x(source + "return hits; }"), HasSubstr("1e-60"));
}

} // namespace
} // namespace mixtune
