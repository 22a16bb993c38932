// Working copies, converting copies, and structs in files. The generated programs run what these rewrite.
#include "tests/passes/marked_source.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::Not;

/// `work` gets `kept`, which the library pins.
TestProgram working_on_pinned(const std::string &body, const std::string &before = "") {
  return {{{"a.c", "#include <stdlib.h>\n#include <string.h>\ndouble *map(void);\ndouble *kept;\n" + before +
                       "\nvoid work(double *v, int n, int passes) {\n  for (int p = 0; p < passes; p++) {\n" + body +
                       "\n  }\n}\nint main(void) { kept = map(); work(kept, 9, 9); }\n"}},
          {}};
}

/// The elements that a copy holds, or "none".
std::string copied(const std::string &body, const std::string &before = "") {
  for (const WorkingCopy &function : working_on_pinned(body, before).model.working_copies)
    for (const Extent &extent : function.extents)
      if (extent.copy != none) return extent.first + " to " + extent.end + (extent.written ? ", written" : "");
  return "none";
}

TEST(WorkingCopies, HoldJustTheElementsThatAreUsed) {
  EXPECT_EQ(copied("for (int i = 0; i < n; i++) v[i] *= 2;"), "0 to (size_t)n, written");
  EXPECT_EQ(copied("for (int i = 2; i <= n; i++) total += v[i + 1] - v[i - 1];", "double total;"),
            "1 to (size_t)n + 2");
  EXPECT_EQ(copied("for (int i = 0; i < n; i++) row(v + i * n, n);",
                   "void row(double *r, int n) { for (int j = n - 1; j >= 0; j--) r[j] *= 2; }"),
            "0 to (size_t)n * n, written");
}

TEST(WorkingCopies, AreNotOfferedWithoutAProvedExtent) {
  for (const char *body :
       {"for (int i = 0; i < n; i++) v[rand()] *= 2;", "for (int i = 0; i < n; i++) v[i * i % 7] = 0;",
        "for (int i = 0; i < n; i++) if (i < 3) v[i] *= 2;",
        "for (int i = 0; i < n; i++) { if (v[i] < 0) break; v[i] *= 2; }",
        "for (int i = 0; i < n; i++) { v[i] *= 2; i += passes; }", "for (int i = 0; i < n; i++) *v++ *= 2;",
        "for (int i = 0; i < n; i++) v[i] *= 2; n--;"})
    EXPECT_EQ(copied(body), "none") << body;
}

TEST(WorkingCopies, AreNotOfferedUnlessTheStoredElementsAreKnown) {
  const std::string clamp = "for (int i = 0; i < n; i++) if (v[i] > 1) v[i] = 1;";
  EXPECT_EQ(copied(clamp), "none");
  EXPECT_EQ(
      copied(
          "for (int i = 0; i < n; i++) total += v[i];\nfor (int i = 0; i < n; i++) { v[i] = 0; if (rows[i]) break; }",
          "double total; int rows[9];"),
      "none");
  EXPECT_EQ(copied("for (int i = 0; i < n; i++) v[i] *= 2;" + clamp), "0 to (size_t)n, written");
  EXPECT_EQ(copied(clamp + "else v[i] *= 2;"), "0 to (size_t)n, written");
}

TEST(WorkingCopies, AreNotOfferedIfOtherCodeCouldSeeTheBuffer) {
  const std::string loop = "for (int i = 0; i < n; i++) v[i] *= 2; ";
  for (const char *other : {"kept[0] += 1;", "report();", "hook();", "kept = v;", "if (p == 3) exit(1);", "peek();"})
    EXPECT_EQ(copied(loop + other, "void report(void); void (*hook)(void); double peek(void) { return kept[1]; }"),
              "none")
        << other;
}

TEST(WorkingCopies, LeaveTheSignatureAndFallBackOnTheOldCode) {
  const TestProgram program = working_on_pinned("for (int i = 0; i < n; i++) v[i] *= 0.3;");
  const std::string patch = program.patch(uniform_vector(program.model, Format::fp32));
  EXPECT_THAT(patch, HasSubstr("+static void work_fp32(float *v, int n, int passes)"));
  EXPECT_THAT(patch, HasSubstr("if (v_copy) {"));
  EXPECT_THAT(patch, Not(HasSubstr("\n-")));
}

TEST(ByteCopies, ConvertBetweenFormats) {
  const TestProgram program(
      {{"a.c", "#include <string.h>\nvoid f(double *a, double *b) {\n  memcpy(a, b, 4 * sizeof(double));\n}\n"}}, {});
  Vector vector = original_vector(program.model);
  vector[program.model.variables.front().unit] = Format::fp32;
  EXPECT_THAT(program.patch(vector), HasSubstr("+  mixtune_copy_to_fp32_from_fp64(a, b, 4 * sizeof(float));"));
  EXPECT_THAT(program.patch(uniform_vector(program.model, Format::fp32)), Not(HasSubstr("mixtune_copy")));
}

TEST(ByteCopies, DoNotConvertOtherBits) {
  EXPECT_THAT(pin_of_x("#include <string.h>\nvoid f(double *x, double *y) {\n*(long *)y = 1;\n"
                       "memcpy(x, y, sizeof(double)); }"),
              HasSubstr("'long'"));
}

TEST(StructsInFiles, ArePinnedUnlessTheirLayoutCanBeRepeated) {
  const auto written = [](const std::string &type, const std::string &size = "sizeof *p") {
    return pin_of_x("#include <stdio.h>\n" + type + ";\nvoid f(struct P *p, FILE *out) { fwrite(p, " + size +
                    ", 1, out); }");
  };
  EXPECT_EQ(written("struct P { char k; double x[2]; }"), "");
  EXPECT_THAT(written("struct P { char k; double x; }", "16"), HasSubstr("fwrite"));
  EXPECT_THAT(written("struct P { int k : 3; double x; }"), HasSubstr("fwrite"));
  EXPECT_THAT(written("struct __attribute__((packed)) P { char k; double x; }"), HasSubstr("fwrite"));
  EXPECT_THAT(written("#pragma pack(1)\nstruct P { char k; double x; }"), HasSubstr("fwrite"));
}

} // namespace
} // namespace mixtune
