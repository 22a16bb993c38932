// What keeps a patch short and explains it: templates in place of clones, and comments.
#include "tests/passes/marked_source.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string callers = "double a[9]; double b[9];\nint main() { scale(a, 9); scale(b, 9); }\n";

/// The patch that narrows `b`.
std::string patch_of(const std::string &source, const std::string &file = "a.cpp", const PatchStyle &style = {}) {
  const TestProgram program({{file, source}}, {});
  Vector vector = original_vector(program.model);
  for (const Variable &variable : program.model.variables)
    if (variable.name == "b") vector[variable.unit] = Format::fp32;
  return program.patch(vector, style);
}

std::string scale(const std::string &statement) {
  return "static void scale(double *v, int n) {\n  for (int i = 0; i < n; i++) {\n    " + statement + "\n  }\n}\n";
}

TEST(Templates, StandInForClones) {
  cpp("[[=>template <class Real> ]]static void scale([[double=>Real]] *v, int n);\n"
      "[[=>template <class Real>\n]]static void twice(void *v, int n) {\n"
      "  [[double=>Real]] *p = ([[double=>Real]] *)v[[, =>;\n  double ]]spare = 0;\n"
      "  scale[[=><Real>]](p, n);\n  scale[[=><Real>]](p, n + spare);\n}\n"
      "double a[9]; [[double=>float]] b[9];\nint main() { twice[[=><double>]](a, 9); twice[[=><float>]](b, 9); }\n"
      "[[=>template <class Real>\n]]static void scale([[double=>Real]] *v, int n) {\n"
      "  for (int i = 0; i < n; i++) {\n    v[i] *= [[0.1=>Real(0.1)]];\n  }\n}\n",
      {"b"});
}

TEST(Templates, AreNotMadeWhereTheyMightNotBuildOrMeanTheSame) {
  const std::string plain = scale("v[i] *= 2;") + callers;
  EXPECT_THAT(patch_of(plain), HasSubstr("scale<float>(b"));
  EXPECT_THAT(patch_of("#define C 0.1\n" + scale("v[i] *= C;") + callers), HasSubstr("v[i] *= static_cast<Real>(C);"));
  EXPECT_THAT(patch_of(plain, "a.c"), HasSubstr("scale_fp32(b"));
  EXPECT_THAT(patch_of(plain, "a.cpp", {.switch_macro = "WIDE"}), HasSubstr("scale_fp32(b"));
  for (const std::string &source :
       {"#include <cmath>\n" + scale("v[i] = exp(v[i]);") + callers, "extern \"C\" {\n" + plain + "}\n",
        "[[gnu::hot]]\n" + plain, plain + "#if 0\nvoid test() { scale(0, 0); }\n#endif\n",
        "void scale(int *, int);\n" + plain})
    EXPECT_THAT(patch_of(source), Not(HasSubstr("template"))) << source;
}

TEST(Templates, AreNotMadeWhereANameWouldDependOnTheirParameter) {
  const std::string cell = "struct Cell { using Index = int; template <int N> int get() { return N; } };\n"
                           "Cell at(double);\n#define GET(c) \\\n  (c).get<1>()\n#define FIRST(c) GET(c)\n";
  EXPECT_THAT(patch_of(cell + scale("v[i] *= 2;") + callers), HasSubstr("scale<float>(b"));
  for (const char *statement :
       {"n -= at(v[i]).get <1>();", "n -= FIRST(at(v[i]));", "decltype(at(v[i]))::Index k = 0;"})
    EXPECT_THAT(patch_of(cell + scale(statement) + callers), HasSubstr("scale_fp32(b")) << statement;
}

TEST(Literals, KeepAStatementOutsideLoopsWideWithoutACast) {
  const TestProgram program({{"a.c", "void f(double x, double y) {\ny = 0.1 * x;\nfor (;;) y = 0.2 * x;\n}\n"}}, {});
  Vector vector = uniform_vector(program.model, Format::fp32);
  for (const Variable &variable : program.model.variables)
    if (variable.kind == VariableKind::compute) vector[variable.unit] = Format::fp64;
  EXPECT_THAT(program.patch(vector), HasSubstr("\n y = 0.1 * x;\n"));
  EXPECT_THAT(program.patch(vector), HasSubstr("y = 0.2 * (double)x;"));
}

/// Narrows the variables with these names, and gives all others a reason.
void remarked(const std::string &marked, const Names &names, const std::string &reason = "a sum") {
  const TestProgram program({{"a.c", side(marked, false)}}, {});
  Vector vector = original_vector(program.model);
  for (const Variable &variable : program.model.variables)
    if (names.contains(variable.name)) vector[variable.unit] = Format::fp32;
  const PatchStyle style{.wide_reasons = std::vector(vector.size(), reason)};
  EXPECT_EQ(rewrite(program.model, program.sources, vector, style).at(0).text, side(marked, true));
}

TEST(Remarks, StandOnlyBesideNarrowedVariables) {
  remarked("[[double=>float]] a;\ndouble b;[[=> /* stays double: a sum */]]\r\n\n\ndouble far;\n", {"a"});
  remarked("[[double=>float]] a;\nvoid f(double p) { double other = p; }\n", {"a"});
  remarked("typedef [[double=>float]] R; R a, b; R c; R d;\n\n\n[[R=>double]] e;[[=> /* stays double: a sum */]]",
           {"a", "b", "c", "d"});
}

TEST(Remarks, NameTheirVariablesInAList) {
  remarked("double a, b[[, =>; /* a, b stay double: a sum */\nfloat ]]c;\n", {"c"});
  remarked("[[double=>float]] a[[, =>;\ndouble ]]b; // why[[=> /* b stays double: a sum */]]\n", {"a"});
}

TEST(Remarks, NeverChangeTheCode) {
  remarked("[[double=>float]] a;\ndouble b; /* a comment\nthat goes on */ double c = \\\n1;\n", {"a"});
  remarked("[[double=>float]] a;\ndouble b;[[=> /* stays double: x  / y  z  */]]\n", {"a"}, "x */ y \nz\\");
}

} // namespace
} // namespace mixtune
