// The plan as data, and what one plan becomes in each wording.
#include "passes/rewrite/render/render.h"
#include "tests/passes/program.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

template <class Form> long count_edits(const Plan &plan) {
  return std::ranges::count_if(plan, [](const PlanEntry &entry) {
    return std::holds_alternative<Edit>(entry) && std::holds_alternative<Form>(std::get<Edit>(entry).form);
  });
}

TEST(Plan, HasAnEntryOfItsOwnKindForEachChange) {
  const TestProgram program({{"a.c", "#include <math.h>\n#include <stdio.h>\n"
                                     "void f(FILE *file, double *v) { v[0] = sqrt(v[1] * 0.1) * M_PI; "
                                     "fwrite(v, sizeof *v, 2, file); }\n"}},
                            {});
  const Model &model = program.model;
  EXPECT_TRUE(make_plan(model, program.sources, choose(model, original_vector(model)), true).empty());
  const Plan plan = make_plan(model, program.sources, choose(model, uniform_vector(model, Format::fp32)), true);
  EXPECT_THAT(
      (std::array{count_edits<edit::Retype>(plan), count_edits<edit::Twin>(plan), count_edits<edit::Literal>(plan),
                  count_edits<edit::Cast>(plan), count_edits<edit::ConvertFile>(plan)}),
      testing::Each(1));
  EXPECT_EQ(plan.size(), 5);
  EXPECT_THAT(render(model, program.sources, plan, {}).front().text, HasSubstr("sqrtf(v[1] * 0.1f) * (float)M_PI"));
  EXPECT_THAT(render(model, program.sources, plan, {"WIDE"}).front().text,
              HasSubstr("tuned_sqrtf(v[1] * (tuned_float)0.1) * (tuned_float)M_PI"));
}

TEST(Plan, AWideVariableGetsItsConstantWithAllDigitsWhenATypedefNarrows) {
  const TestProgram program(
      {{"a.cpp", "typedef double Real;\nReal a[9];\nReal b[9];\nReal c[9];\nReal d[9];\nReal e[9];\nReal g[9];\n"
                 "Real h[9];\nvoid f() { double half = -Real(0.5), third = Real(1.0) / Real(3.0); }\n"}},
      {});
  Vector vector = original_vector(program.model);
  for (const Variable &variable : program.model.variables)
    if (variable.buffer) vector[variable.unit] = Format::fp32;
  EXPECT_THAT(program.patch(vector),
              testing::AllOf(HasSubstr("+typedef float Real;"),
                             HasSubstr("half = -Real(0.5), third = double(1.0) / double(3.0);")));
}

TEST(Plan, ATemplateDependsOnWhatTheFunctionDoesAndNotOnItsWords) {
  const auto is_template = [](const std::string &statement) {
    const TestProgram program(
        {{"a.cpp", "static void scale(double *v, int n) {\n  for (int i = 0; i < n; i++) {\n" + statement +
                       "\n  }\n}\ndouble a[9], b[9];\nint main() { scale(a, 9); scale(b, 9); }\n"}},
        {});
    Vector vector = original_vector(program.model);
    vector[std::ranges::find(program.model.variables, "b", &Variable::name)->unit] = Format::fp32;
    return std::ranges::any_of(make_plan(program.model, program.sources, choose(program.model, vector), true),
                               [](const PlanEntry &entry) { return std::holds_alternative<Template>(entry); });
  };
  EXPECT_TRUE(is_template("int complexity = 2; v[i] *= complexity; // using a float struct"));
  EXPECT_FALSE(is_template("_Complex double z = v[i]; v[i] = __real__ z;"));
  EXPECT_FALSE(is_template("v[i] *= 2;\n#ifdef OTHER\nv[i].get<1>();\n#endif"));
}

} // namespace
} // namespace mixtune
