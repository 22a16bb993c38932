// What is rewritten, one construct a line.
#include "tests/passes/marked_source.h"

namespace mixtune {
namespace {

TEST(Rewrite, LiteralsAndMathFollowTheirOperands) {
  c("[[double=>float]] f([[double=>float]] x) { return x * [[0.5=>0.5f]] + 2; }");
  c("#include <math.h>\nvoid f([[double=>float]] *x) { *x = [[exp=>expf]](*x) * [[M_PI=>(float)M_PI]]; }");
  c("#include <float.h>\n[[double=>float]] least = [[DBL_MAX=>FLT_MAX]];");
  c("void f([[double=>float]] x, double y) { y = x * y * 0.5; }", {"x"});
  c("void f([[double=>float]] x, double y) { y = y * 0.5; x = 0.25; }", {"x"});
  c("#include <math.h>\nvoid f([[double=>float]] x) { [[double=>float]] cosf = cos(x); }");
  cpp("#include <cmath>\nvoid f([[double=>float]] x) { x = [[exp=>expf]](x) + std::pow(x, [[2=>2.0f]]); }");
}

TEST(Rewrite, StatementsHaveComputeFormats) {
  c("void f(float x, float y, double s) { s += [[=>(double)]]x * y; }", {"compute"}, Format::fp64);
  c("#include <math.h>\nfloat f(float x) { return [[0.5=>0.5f]] * [[sqrt=>sqrtf]](x); }");
}

TEST(Rewrite, DeclarationsSplit) {
  c("[[double=>float]] a[[, =>;\ndouble ]]*b;", {"a"});
  c("void f(void) { const double a = 1[[, =>; const float ]]b = 2; }", {"b"});
  c("void f(void) { for ([[double=>float]] a = 0, b = 0;;) {} }", {"a"});
}

TEST(Rewrite, AliasesChangeWhereThatIsShorter) {
  c("typedef double R; [[R=>float]] a; R b; R c;", {"a"});
  c("typedef [[double=>float]] R; R a; R b; R c; [[R=>double]] d;", {"a", "b", "c"});
  cpp("typedef [[double=>float]] R; R a, b; R c; R d; R e; R f; R g; R h; R i;\n"
      "void k([[R=>double]] x) { x = R(1.0); x = x * R(0.5) + [[R=>double]](0.1); }",
      {"a", "b", "c", "d", "e", "f", "g", "h", "i"});
  c("typedef [[double=>float]] R; R a; typedef R *P; void unused(R r, P p);");
  c("#define R [[double=>float]]\nR a;");
  c("typedef double V[3];[[=>\ntypedef float V_fp32[3];]] [[V=>V_fp32]] a; V b;", {"a"});
  c("#define D(t, n) t n[2]\nD([[double=>float]], a); D(double, b);", {"a"});
}

TEST(Rewrite, AQuestionAboutAnAliasKeepsItsAnswer) {
  for (const auto language : {c, cpp})
    language("typedef [[double=>float]] R; R a; R b; R c; R d; int pad = 128 / sizeof([[R=>double]]);\n"
             "int f(void) { return sizeof([[R=>double]]) != 4; }",
             {}, Format::fp32);
}

TEST(Rewrite, SizesFollowTheirBuffers) {
  const std::string head = "#include <stdlib.h>\n";
  c(head + "void f(int n) { size_t s = n * sizeof([[double=>float]]); [[double=>float]] *a = malloc(s); }");
  c(head + "void *get(size_t s) { return malloc(s); }\nvoid f(void) { [[double=>float]] *a = "
           "get(sizeof([[double=>float]])); double *b = get(sizeof(double)); }",
    {"a"});
}

TEST(Rewrite, AVariableMayHoldSeveralSizesInTurn) {
  const std::string head = "#include <stdlib.h>\n[[double=>float]] *a;\nint *k;\n";
  c(head + "double *b;\nvoid f(void) { size_t s = sizeof([[double=>float]]); a = malloc(s); s = sizeof(int); "
           "k = malloc(s); s = sizeof(double); b = malloc(s); }",
    {"a"});
  const auto ties = [&](const std::string &body) {
    cpp(head + "[[double=>float]] *b;\nvoid f(int n) { size_t s = sizeof *a; " + body + " }", {"a"});
  };
  ties("if (n) { s = sizeof *b; } b = ([[double=>float]] *)malloc(s);");
  ties("while (n--) { b = ([[double=>float]] *)malloc(s); s = sizeof *b; }");
  ties("if (n) goto get; s = sizeof *b; get: b = ([[double=>float]] *)malloc(s);");
  ties("switch (n) { case 0: s = sizeof *b; default: b = ([[double=>float]] *)malloc(s); }");
  ties("auto get = [&] { a = ([[double=>float]] *)malloc(s); }; s = sizeof *b; get();");
  ties("size_t &r = s; s = sizeof *b; a = ([[double=>float]] *)malloc(r);");
}

TEST(Rewrite, OldStyleParametersMayBeDeclaredInAnyOrder) {
  c("void g(a, n, b) [[double=>float]] *b; double *a; int n; { static int calls; *a = *b; }\n"
    "void f([[double=>float]] *x, double *y) { g(y, 1, x); }",
    {"x"});
}

TEST(Rewrite, PointersTieTheirStorage) {
  c("void f(void) { [[double=>float]] a[2]; void *v = a; [[double=>float]] *p = v; }", {"a"});
  c("void g([[double=>float]] *p);\nvoid g([[double=>float]] *p) {}\nvoid f([[double=>float]] a) { g(&a); }", {"a"});
  c("struct A { [[double=>float]] a; }; struct B { [[double=>float]] b; int n; };\n"
    "void *f(struct B *p) { return (struct A *)p; }",
    {"a"});
  cpp("struct A { virtual void f([[double=>float]] a) {} }; struct B : A { void f([[double=>float]] b) {} };", {"a"});
}

TEST(Rewrite, AFunctionThatServesTwoFormatsIsCloned) {
  c("void g(double *p) { *p *= 0.5; }[[=>\nvoid g_fp32(float *p) { *p *= 0.5f; }]]\n"
    "void f([[double=>float]] a, double b) { g[[=>_fp32]](&a); g(&b); }",
    {"a"});
}

TEST(Rewrite, ANumberBesideABufferGetsNoCloneOfItsOwn) {
  c("void g([[double=>float]] *sum, double *p) { *sum = *p; }\n"
    "void f([[double=>float]] a, [[double=>float]] b, double *p) { g(&a, p); g(&b, p); }",
    {"a"});
}

TEST(Rewrite, CppResolvesAsBefore) {
  const std::string pick = "template <class T> T pick(T a, T b) { return a; }\n";
  cpp(pick + "void f([[double=>float]] x, double y) { y = pick([[x=>static_cast<double>(x)]], y); }", {"x"});
  cpp("struct P { [[double=>float]] x; }; P f(double y) { return {[[y=>static_cast<float>(y)]]}; }", {"x"});
  cpp("void f([[double=>float]] x) { [[auto=>double]] y = x; }", {"x"});
  cpp("template <class T> void g(T &t) { t *= [[0.5=>T(0.5)]]; }\nvoid f([[double=>float]] x) { g(x); }");
  cpp("template <class T> void g(T *); template <> void g([[double=>float]] *p) {}\nvoid f([[double=>float]] x) { g(&x); }");
}

TEST(Rewrite, OverloadsAroundAMathFunctionFollowUnlessOneWouldGoUnused) {
  const auto roots = [](const std::string &linkage) {
    return "#include <math.h>\n" + linkage + " double r(double v) { return sqrt(v); }\n" + linkage +
           " float r(float v) { return sqrtf(v); }\nvoid f([[double=>float]] x) { x = ";
  };
  cpp(roots("inline") + "r(x); }");
  cpp(roots("static") + "r([[x=>static_cast<double>(x)]]); }", {"x"});
}

TEST(Rewrite, AnUndeclaredFunctionIsFoundInAnotherFile) {
  const TestProgram program({{"a.c", "void f(double *a) { g(a); }"}, {"b.c", "int g(double *b) { return *b; }"}}, {});
  ASSERT_EQ(program.model.variables.size(), 2);
  EXPECT_EQ(program.model.variables[VariableId(0)].unit, program.model.variables[VariableId(1)].unit);
  EXPECT_TRUE(is_tunable(program.model.units[program.model.variables[VariableId(0)].unit]));
  EXPECT_THAT(pin_of_x("void f(double *x) { g(x); }"), testing::HasSubstr("defined outside"));
}

TEST(Rewrite, OneTextThatIsTwoFunctionsTiesThem) {
  const TestProgram program(
      {{"g.h", "LINKAGE void g(double *p) {}\n"},
       {"a.c", "#define LINKAGE static inline\n#include \"g.h\"\nvoid f(double *a, double *b) { g(a); g(b); }"},
       {"b.c", "#define LINKAGE\n#include \"g.h\"\n"}},
      {});
  ASSERT_GE(program.model.variables.size(), 3);
  for (const Variable &variable : program.model.variables)
    EXPECT_EQ(variable.unit, program.model.variables[VariableId(0)].unit) << variable.id;
}

TEST(Rewrite, AQuotedArgumentChangesOnlyItsTypes) {
  c("#include <stdlib.h>\n#define CHECK(e) (void)#e, e\n"
    "void f([[double=>float]] *a) { CHECK(a = malloc(sizeof([[double=>float]]))); CHECK(*a * 0.1); }");
}

TEST(Rewrite, TextFormatsFollow) {
  c("#include <stdio.h>\nvoid f([[double=>float]] a, double b) { scanf(\"%[[lf=>f]] %lf\", &a, &b); }", {"a"});
}

TEST(Rewrite, TheBranchOfTheUsersCompilerIsTheOneTuned) {
  c("#ifdef __clang__\ndouble a;\n#else\n[[double=>float]] b;\n#endif\n");
}

TEST(Rewrite, TheEnumOfATemplateFollowsItsObject) {
  cpp("template <class T> struct A { enum class State { empty, full }; T *p; State s; void fill() { s = State::full; } };\n"
      "A<[[double=>float]]> a; A<double> b;\n"
      "bool f() { a.fill(); b.fill(); return a.s == A<[[double=>float]]>::State::full; }",
      {"a"});
}

TEST(Rewrite, SixteenBitsConvertAtEachAccess) {
  const std::string include = "/* Top. */\n[[=>#include \"mixtune16.h\"\n]]";
  c(include + "void f([[double=>mixtune_fp16]] *a, float x) { a[0] = [[=>mixtune_to_fp16(]]x * "
              "[[=>mixtune_from_fp16(]]*a[[=>))]]; a[2] = a[3]; }",
    {"a"}, Format::fp16);
  cpp(include + "void f([[double=>mixtune_bf16]] *a) { [[=>mixtune_subtract_bf16(&]]*a[[ -==>,]] a[1] * 2[[=>)]]; }",
      {"a"}, Format::bf16);
  c("#define CLEAR(x) x = 0\nvoid f([[double=>float]] *a, [[double=>float]] x) { CLEAR(*a); }", {}, Format::fp16);
}

TEST(Rewrite, TheHeaderGoesWhereAnEditNeedsIt) {
  c("[[double=>float]] mixtune_count, as_fp16;");
  c("[[=>#include \"mixtune16.h\"\n]][[double=>mixtune_fp16]] a[2]; // see mixtune16.h", {}, Format::fp16);
  cpp("void f(volatile [[double=>float]] *a) { a[0] = a[1]; }", {}, Format::fp16);
}

TEST(Rewrite, AFileThatIsIncludedWithSeveralMeaningsStaysAsItIs) {
  const TestProgram program({{"a.c", "#define T double\n#define N a\n#include \"a.h\"\n#undef T\n#undef N\n"
                                     "#define T int\n#define N b\n#include \"a.h\"\n"},
                             {"a.h", "T N;\n"}},
                            {});
  EXPECT_EQ(program.patch(uniform_vector(program.model, Format::fp32)), "");
}

TEST(Pins, GiveTheirReasons) {
  using testing::HasSubstr;
  EXPECT_THAT(pin_of_x("union { double x; long n; } u;"), HasSubstr("union"));
  EXPECT_THAT(pin_of_x("long f(double x) { return *(long *)&x; }"), HasSubstr("also used as 'long'"));
  EXPECT_THAT(pin_of_x("#include <stdlib.h>\nvoid f(void) { double *x = malloc(80); }"), HasSubstr("sizeof"));
  EXPECT_THAT(
      pin_of_x(
          "#include <stdlib.h>\nint f(void) { int bytes = 32 * sizeof(double); double *x = malloc(bytes); return bytes / 8; }"),
      HasSubstr("divided"));
  EXPECT_THAT(pin_of_x("void blas(double *); void f(double *x) { blas(x); }"), HasSubstr("defined outside"));
  EXPECT_THAT(pin_of_x("#include <stdlib.h>\nvoid f(double *x) { getloadavg(x, 1); }"), HasSubstr("getloadavg"));
  EXPECT_THAT(pin_of_x("#include <time.h>\nvoid f(void) { double x = clock() * 1e-6; }"), HasSubstr("clock"));
  EXPECT_THAT(pin_of_x("double x = 1e-60;"), HasSubstr("1e-60"));
  EXPECT_THAT(pin_of_x("double x = 314159265.0;"), HasSubstr("exactly"));
  EXPECT_THAT(pin_of_x("void f(double x) { while (x * x - 2 > 1e-12) x = x / 2 + 1 / x; }"), HasSubstr("tolerance"));
  EXPECT_THAT(pin_of_x("void f(double x) {} void f(float y) {}", "a.cpp"), HasSubstr("overload"));
}

TEST(Pins, ReachNoFurtherThanTheyMust) {
  EXPECT_EQ(pin_of_x("struct S { double x; }; void unused(struct S *);"), "");
  EXPECT_EQ(pin_of_x("double sink(double); void f(double x) { sink(x); }"), "");
  EXPECT_EQ(pin_of_x("double id(double v) { return v; } void f(void) { double y = id(1e99), x = id(1); }"), "");
}

TEST(Analyzer, ASourceThatDoesNotParseStopsIt) {
  EXPECT_THAT([] { pin_of_x("double x = ;"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("a.c:1:12: error: expected expression")));
}

} // namespace
} // namespace mixtune
