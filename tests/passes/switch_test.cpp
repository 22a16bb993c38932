// Patches with a switch, and patches to projects that have one of their own. property_test.cpp runs the former.
#include "passes/rewrite/merged_switch.h"
#include "passes/rewrite/plan/configured_types.h"
#include "support/error.h"
#include "tests/passes/marked_source.h"

namespace mixtune {
namespace {

using testing::HasSubstr;

const PatchStyle with_switch{.switch_macro = "WIDE"};

Vector named_vector(const Model &model, const Names &names, Format format) {
  Vector vector = names.empty() ? uniform_vector(model, format) : original_vector(model);
  for (const Variable &variable : model.variables)
    if (names.contains(variable.name.substr(0, variable.name.find('#')))) vector[variable.unit] = format;
  return vector;
}

/// Checks the marked text as c() does, and returns the header.
std::string switched(const std::string &marked, const Names &names = {}, Format format = Format::fp32,
                     const std::string &file = "a.c") {
  const TestProgram program({{file, side(marked, false)}}, {});
  const std::vector<ChangedFile> changes =
      rewrite(program.model, program.sources, named_vector(program.model, names, format), with_switch);
  EXPECT_EQ(changes.at(0).text, "#include \"mixtune_switch.h\"\n" + side(marked, true));
  return changes.back().text;
}

std::string refusal(const Files &files, const std::string &macro, const std::vector<std::string> &flags = {}) {
  const TestProgram program(files, flags);
  try {
    require_free_macro(program.model, program.sources, macro);
    rewrite(program.model, program.sources, uniform_vector(program.model, Format::fp32), {.switch_macro = macro});
  } catch (const Error &error) {
    return error.message();
  }
  return "";
}

TEST(Switch, NamesTheTypeAndWhatFollowsIt) {
  EXPECT_THAT(switched("#include <math.h>\nvoid f([[double=>tuned_float]] *x) {\n"
                       "  *x = [[exp=>tuned_expf]](*x) * [[0.1=>(tuned_float)0.1]] + [[M_PI=>(tuned_float)M_PI]]; }"),
              HasSubstr("#ifdef WIDE\n#define tuned_expf exp\n#define tuned_float double\n"
                        "#else\n#define tuned_expf expf\n#define tuned_float float\n#endif\n"));
  switched("void f([[double=>tuned_float]] x) { x *= [[0.1=>tuned_float(0.1)]]; }", {}, Format::fp32, "a.cpp");
  switched("typedef [[double=>tuned_float]] R; R a; R b; R c; [[R=>double]] d;", {"a", "b", "c"});
  switched("typedef double V[3];[[=>\ntypedef tuned_float V_fp32[3];]] [[V=>V_fp32]] a; V b;", {"a"});
  switched("#include <float.h>\n[[double=>tuned_float]] least = [[DBL_MAX=>TUNED_FLT_MAX]];");
}

TEST(Switch, AvoidsTheProgramsNames) { switched("[[double=>tuned_float_double]] a; int tuned_float;"); }

TEST(Switch, UndoesWidening) {
  EXPECT_THAT(
      switched("void f(float x, float y, double s) { s += [[=>(tuned_double)]]x * y; }", {"compute"}, Format::fp64),
      HasSubstr("#ifdef WIDE\n#define tuned_double float\n"));
}

TEST(Switch, RoundsALiteralOnce) {
  // Just above the midpoint of two floats, but the nearest double is that midpoint.
  EXPECT_THAT(switched("void f([[double=>tuned_float]] x) { x *= [[2.00000011920928955078126=>"
                       "tuned_2_00000011920928955078126f]]; }"),
              HasSubstr(" 2.00000011920928955078126f\n"));
}

TEST(Switch, ClosesAFormatAroundItsConversion) {
  EXPECT_THAT(switched("#include <stdio.h>\n[[double=>tuned_float]] a, b;\n"
                       "int f(void) { return scanf(\"%[[lf=>\" TUNED_SCNf \"]],%[[lf\"=>\" TUNED_SCNf]], &a, &b); }"),
              HasSubstr("#define TUNED_SCNf \"lf\"\n"));
}

TEST(Switch, LeavesOutClones) {
  EXPECT_THAT(switched("void f(double *v) { *v += 1; }[[=>\n#ifndef WIDE\nvoid f_fp32(tuned_float *v) { *v += 1; }\n"
                       "#endif\n]] double a[2]; [[double=>tuned_float]] b[2];\n"
                       "void g(void) { f(a); [[f=>tuned_f_fp32]](b); }",
                       {"b"}),
              HasSubstr("#define tuned_f_fp32 f\n"));
}

TEST(Switch, PicksTheWholeOfADecoratedName) {
  EXPECT_THAT(switched("#define F77(x) x##_\nvoid dscal_(int *, double *, double *, int *);\n"
                       "void sscal_(int *, float *, float *, int *);\n[[double=>tuned_float]] a[2];\n"
                       "void g(int n) { [[F77(dscal)=>tuned_sscal]](&n, a, a, &n); }",
                       {"a"}),
              HasSubstr("#define tuned_sscal F77(dscal)\n"));
}

TEST(Switch, OneHeaderServesSeveralFolders) {
  const TestProgram program({{"src/a.c", "double a;\r\n"}, {"lib/deep/b.c", "double b;\n"}}, {});
  const std::string patch = program.patch(uniform_vector(program.model, Format::fp32), with_switch);
  EXPECT_THAT(patch, HasSubstr("+#include \"../mixtune_switch.h\"\r\n"));
  EXPECT_THAT(patch, HasSubstr("+#include \"../../mixtune_switch.h\"\n"));
  EXPECT_THAT(patch, HasSubstr("+++ b/mixtune_switch.h\n"));
}

TEST(Switch, RefusesWhatItCannotTurnOff) {
  const Files files{{"a.c", "double a;\n#ifdef SLOW\n#endif\n"}};
  EXPECT_THAT(refusal(files, "SLOW"), HasSubstr("a.c:2: error: 'SLOW' cannot be the switch: the program already uses"));
  EXPECT_THAT(refusal(files, "WIDE", {"-DWIDE=1"}), HasSubstr("the build already defines it"));
  EXPECT_THAT(refusal(files, "a-b"), HasSubstr("not a macro's name"));
  EXPECT_THAT(refusal(files, "NDEBUG"), HasSubstr("reserved"));
  EXPECT_THAT(
      refusal({{"a.c", "#include \"mixtune_switch.h\"\ndouble a;"}, {"mixtune_switch.h", "#ifdef OLD\n#endif\n"}},
              "WIDE"),
      HasSubstr("already has the switch OLD"));
  EXPECT_THAT(refusal({{"a.cpp", "#include <cstdio>\ndouble a;\nint f() { return scanf(R\"(%lf)\", &a); }"}}, "WIDE"),
              HasSubstr("a.cpp:3: error: a conversion in a raw string cannot follow a switch"));
}

const std::string own_switch = "#ifdef SINGLE\ntypedef float real;\n#define R(x) x##f\n#define ROOT(x) sqrtf(x)\n"
                               "#define FORMAT \"%g\"\n#else\ntypedef double real;\n#define R(x) x\n"
                               "#define ROOT(x) sqrt(x)\n#define FORMAT \"%lg\"\n#endif\n"
                               "#include <math.h>\n#include <stdio.h>\n#include <string.h>\n";

TEST(OwnSwitch, KeepsItsDefinitions) {
  c(own_switch + "[[real=>float]] a; [[real=>float]] b; [[real=>float]] c; [[real=>float]] d; real e;",
    {"a", "b", "c", "d"});
  c(own_switch + "typedef real V[3];[[=>\ntypedef float V_fp32[3];]] [[V=>V_fp32]] a;");
  c("#ifndef REAL\n#define REAL double\n#endif\ntypedef REAL real; [[real=>float]] a; [[REAL=>float]] b;");
  c(own_switch + "void f([[real=>float]] x) { x = [[ROOT=>sqrtf]](x) * [[R(-0.1)=>(float)R(-0.1)]]; }");
  c(own_switch + "void f([[real=>float]] x) { x = x * R(1 / 3.0); }");
}

TEST(OwnSwitch, IsNotTheChoiceOfAnotherFunction) {
  c("#ifdef FAST\n#define EXP(x) fast_exp(x)\n#else\n#define EXP(x) [[exp=>expf]](x)\n#endif\n#include <math.h>\n"
    "void f([[double=>float]] x) { x = EXP(x); }");
}

TEST(OwnSwitch, NamesTheTypeOfWideArithmetic) {
  const TestProgram program({{"a.c", own_switch + "void f(real x, real y, real s) { s += x * y; }"}}, {});
  Vector vector = named_vector(program.model, {"x", "y"}, Format::fp32);
  for (const Variable &variable : program.model.variables)
    if (variable.kind == VariableKind::compute) vector[variable.unit] = Format::fp64;
  EXPECT_THAT(program.patch(vector), HasSubstr("+void f(float x, float y, real s) { s += (real)x * y; }"));
}

TEST(OwnSwitch, ComesBackWithOurs) {
  EXPECT_THAT(switched(own_switch + "void f([[real=>tuned_real]] x) { x = [[ROOT=>tuned_sqrtf]](x); }"),
              HasSubstr("#ifdef WIDE\n#define tuned_real real\n#define tuned_sqrtf ROOT\n"));
}

TEST(OwnSwitch, NamesItsTypeInConversions) {
  TestProgram program(
      {{"a.c", own_switch + "real x[2]; real y[2];\nvoid f(FILE *file) {\n fread(x, sizeof *x, 2, file);"
                            " memcpy(x, y, 2 * sizeof *x); memcpy(x, x + 1, sizeof *x);"
                            " fseek(file, sizeof *x, 0); }"}},
      {});
  pin_for_other_configurations(program.model, program.sources);
  const Vector vector = named_vector(program.model, {"x"}, Format::fp32);
  for (const char *text : {"mixtune_fread_fp32_as_real(x,", "+  real block[256];", "+  const real *from",
                           "fseek(file, sizeof(real), 0)", " memcpy(x, x + 1"})
    EXPECT_THAT(program.patch(vector), HasSubstr(text));
  EXPECT_THAT(program.patch(vector, with_switch), HasSubstr("+#define tuned_fread_fp32_as_real fread\n"));
}

TEST(OwnSwitch, PinsWhatWouldBeConvertedInOneConfigurationOnly) {
  for (const char *use : {"fwrite(&p, sizeof p, 1, file);", "fscanf(file, FORMAT, &p.x);"}) {
    TestProgram program({{"a.c", own_switch + "struct P { real x; } p; real z;\nvoid f(FILE *file) { " + use + " }"}},
                        {});
    pin_for_other_configurations(program.model, program.sources);
    const std::string patch = program.patch(named_vector(program.model, {"x", "z"}, Format::fp32));
    EXPECT_THAT(patch, HasSubstr("+struct P { real x; } p; float z;\n")) << use;
  }
}

} // namespace
} // namespace mixtune
