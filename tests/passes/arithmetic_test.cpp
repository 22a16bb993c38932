// Changes to the arithmetic: where they are offered, where they must not be, and what the patched programs print.
#include "passes/dataflow/frames/frames.h"
#include "tests/passes/marked_source.h"
#include "tests/passes/patch_faults.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The genes of that kind which a search may turn on.
std::ptrdiff_t offered(Transform kind, const std::string &source) {
  const TestProgram program({{"a.c", source}}, {});
  return std::ranges::count_if(program.model.variables, [&](const Variable &variable) {
    return gene_kind(variable.name) == kind && is_tunable(program.model.units[variable.unit]);
  });
}

std::ptrdiff_t lanes_in(const std::string &body) {
  return offered(Transform::sums, "#include <stdio.h>\ndouble g;\nvoid look(double *);\n"
                                  "double f(int n, double *a, int *m) {\n  double s = 0, t = 0;\n" +
                                      body + "\n  return s + t;\n}\n");
}

Vector with_every_change(const Model &model) {
  Vector vector = uniform_vector(model, Format::fp32);
  for (const LoopChange &change : find_loop_changes(model)) vector[change.gene] = Format::fp32;
  return vector;
}

/// What the program prints with these changes. `command` starts with the compiler.
std::string printed(const TestProgram &program, const std::vector<ChangedFile> &changes,
                    std::vector<std::string> command) {
  const Scratch folder;
  const std::string name = program.model.files.front().path;
  write_file(folder.path() / name, program.sources.front());
  for (const ChangedFile &change : changes) write_file(folder.path() / change.path, change.text);
  command.insert(command.begin() + 1, name);
  command.insert(command.end(), {"-Wall", "-Wno-unknown-pragmas", "-Werror", "-lm"});
  const Captured build = capture({.arguments = command, .directory = folder.path()});
  if (!build.exit.succeeded()) throw std::runtime_error(build.errors + read_file(folder.path() / name));
  return capture({.arguments = {folder.path() / "a.out"}}).output;
}

void expect_near(const std::string &found, const std::string &expected, double tolerance) {
  std::istringstream left(found);
  std::istringstream right(expected);
  int numbers = 0;
  for (double wanted = 0, got = 0; right >> wanted; ++numbers) {
    ASSERT_TRUE(left >> got) << found;
    EXPECT_NEAR(got, wanted, tolerance * std::abs(wanted)) << "number " << numbers;
  }
  EXPECT_GT(numbers, 0);
}

TEST(Lanes, AreOfferedForSumsInCountedLoops) {
  for (const char *body : {"for (int i = 0; i < n; i++) s += a[i];", "for (long i = 1; i <= n; ++i) s = s - a[i] * g;",
                           "for (int i = 0; i < n; i++) { s += a[i]; t += a[i] * a[i]; }",
                           "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) s += a[j * n + i];",
                           "for (int i = 0; i < n; i++) if (m[i]) s += a[i];",
                           "#pragma omp parallel for reduction(+ : s)\nfor (int i = 0; i < n; i++) s += a[i];"})
    EXPECT_EQ(lanes_in(body), 1) << body;
}

TEST(Lanes, AreNotOfferedWhereAPartialSumCouldBeSeen) {
  for (const char *body :
       {"double *p = &s; for (int i = 0; i < n; i++) s += a[i] + *p;",
        "look(&s); for (int i = 0; i < n; i++) s += a[i];", "for (int i = 0; i < n; i++) g += a[i];",
        "for (int i = 0; i < n; i++) a[0] += a[i];", "for (int i = 0; i < n; i++) { s += a[i]; a[i] = s; }",
        "for (int i = 0; i < n; i++) a[i] = s += a[i];", "for (int i = 0; i < n; i++) s += s * a[i];",
        "for (int i = 0; i < n; i++) { s += a[i]; t += s; }",
        "for (int i = 0; i < n; i++) { s += a[i];\n#ifdef TRACE\nlook(&s);\n#endif\n}"})
    EXPECT_EQ(lanes_in(body), 0) << body;
}

TEST(Lanes, AreNotOfferedWhereTheLoopCanEndEarly) {
  for (const char *body :
       {"for (int i = 0; i < n; i++) { if (a[i] < 0) break; s += a[i]; }",
        "for (int i = 0; i < n; i++) { if (a[i] < 0) return s; s += a[i]; }",
        "for (int i = 0; i < n && s < 9; i++) s += a[i];", "for (int i = 0; i < n; i++) { s += a[i]; n -= m[i]; }",
        "for (int i = 0; i < n; i++) { s += a[i]; i += m[i]; }",
        "for (int i = 0; i < *m; i++) { s += a[i]; m[i] = 0; }", "for (int i = 0; i < n; i++) { s += a[i]; look(a); }"})
    EXPECT_EQ(lanes_in(body), 0) << body;
}

constexpr const char *summing_program = R"(#include <stdio.h>
static double a[300000];
static double squares(int n) {
  double s = 0;
#pragma omp parallel for reduction(+ : s)
  for (int i = 0; i < n; i++) s += a[i] * a[i];
  return s;
}
int main(void) {
  for (int i = 0; i < 300000; i++) a[i] = 1 + (i % 97) / 97.0;
  const int lengths[] = {0, 1, 31, 32, 33, 1023, 1024, 1025, 2100, 300000};
  for (int k = 0; k < 10; k++) {
    double sum = 1, odd = 0;
    int i;
    for (i = 0; i < lengths[k]; i++) {
      sum += a[i]; // Each counts.
      if (i % 2 == 0) continue;
      odd = odd - a[i];
    }
    printf("%.17g %.17g %.17g %d\n", sum, odd, squares(lengths[k]), i);
  }
}
)";

TEST(Lanes, KeepALongSumAccurateWhateverTheVectorWidth) {
  const TestProgram program({{"a.c", summing_program}}, {});
  Vector vector = with_every_change(program.model);
  for (const Variable &variable : program.model.variables)
    if (variable.name != "a" && !gene_kind(variable.name))
      vector[variable.unit] = program.model.units[variable.unit].original;
  const std::vector<ChangedFile> changes = rewrite(program.model, program.sources, vector);
  ASSERT_THAT(changes.at(0).text, HasSubstr("float odd_lanes[32]"));
  ASSERT_THAT(changes.at(0).text, HasSubstr("float s_lanes[32]"));
  EXPECT_EQ(patch_faults(program, changes), "");
  const std::string original = printed(program, {}, {"gcc"});
  const std::string scalar = printed(program, changes, {"gcc", "-fsanitize=address,undefined"});
  expect_near(scalar, original, 5e-7);
  EXPECT_EQ(printed(program, changes, {"gcc", "-O3", "-march=native", "-ffp-contract=off"}), scalar);
  expect_near(printed(program, changes, {"gcc", "-O2", "-fopenmp"}), original, 5e-7);

  const std::vector<ChangedFile> switchable = rewrite(program.model, program.sources, vector, {.switch_macro = "WIDE"});
  EXPECT_EQ(printed(program, switchable, {"gcc"}), scalar);
  EXPECT_EQ(printed(program, switchable, {"gcc", "-DWIDE"}), original);
}

TEST(Lanes, KeepTheLineEndingsOfTheFile) {
  std::string source = summing_program;
  for (std::size_t at = 0; (at = source.find('\n', at)) != std::string::npos; at += 2) source.insert(at, "\r");
  const TestProgram program({{"a.c", source}}, {});
  const std::string text = rewrite(program.model, program.sources, with_every_change(program.model)).at(0).text;
  EXPECT_THAT(text, HasSubstr("sum_lanes[lane] += a[i];"));
  EXPECT_EQ(std::ranges::count(text, '\r'), std::ranges::count(text, '\n'));
}

TEST(LoopChanges, AreMadeOnlyInCodeThatNarrows) {
  const TestProgram program({{"a.c", summing_program}}, {});
  Vector vector = original_vector(program.model);
  for (const LoopChange &change : find_loop_changes(program.model)) vector[change.gene] = Format::fp32;
  EXPECT_EQ(program.patch(vector), "");
}

TEST(LoopChanges, ServeTheStandardLibrary) {
  const TestProgram program({{"a.cpp", R"(#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>
namespace waves {
struct Field {
  std::vector<double> v = std::vector<double>(5003, 0.25);
  void shake() {
    for (std::size_t i = 0; i < v.size(); ++i) v[i] = 2 + std::sin(v[i] + 0.001 * i) * std::pow(v[i], 0.3);
  }
};
} // namespace waves
int main() {
  waves::Field f;
  f.shake();
  std::printf("%.17g\n", std::accumulate(f.v.begin(), f.v.end(), 0.0));
  std::printf("%.17g\n", std::inner_product(f.v.begin() + 1, f.v.end(), f.v.begin(), 3.0));
}
)"}},
                            {}, "g++");
  const Vector vector = with_every_change(program.model);
  const std::vector<ChangedFile> changes = rewrite(program.model, program.sources, vector);
  for (const char *call : {"vector_sinf(v", "vector_powf(v", "accumulate_in_lanes(f", "inner_product_in_lanes(f"})
    EXPECT_THAT(changes.at(0).text, HasSubstr(call));
  EXPECT_EQ(patch_faults(program, changes), "");
  const std::string original = printed(program, {}, {"g++"});
  expect_near(printed(program, changes, {"g++", "-O3", "-march=native"}), original, 1e-5);
  expect_near(printed(program, changes, {find_clang().program, "--driver-mode=g++"}), original, 1e-5);
  EXPECT_EQ(
      printed(program, rewrite(program.model, program.sources, vector, {.switch_macro = "WIDE"}), {"g++", "-DWIDE"}),
      original);
}

TEST(VectorMath, IsOfferedOnlyWhereNobodyAsksForItsErrors) {
  const auto math_in = [](const std::string &body) {
    return offered(Transform::math, "#include <errno.h>\n#include <fenv.h>\n#include <math.h>\n"
                                    "int f(int n, double *a) {\n  for (int i = 0; i < n; i++) " +
                                        body + "\n}\n");
  };
  EXPECT_EQ(math_in("a[i] = log(a[i]); return 0;"), 1);
  for (const char *body :
       {"a[i] = log(a[i]); return errno;", "a[i] = log(a[i]); return fetestexcept(FE_INVALID);",
        "if ((a[i] = log(a[i])) < 0) break; return 0;", "a[i] = log(a[i]) + lgamma(a[i]); return 0;"})
    EXPECT_EQ(math_in(body), 0) << body;
}

/// Solves one system that is easy and one that is not, and prints the solutions and a factor.
std::string solving_program(const std::string &declarations, const std::string &call) {
  return "#include <stdio.h>\n" + declarations + R"(
int main(void) {
  for (int hard = 0; hard < 2; hard++) {
    int n = 9, sides = 2, step = 11, info = 0, pivots[9] = {0};
    double a[11 * 11] = {0}, b[11 * 11] = {0};
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        a[i * step + j] = 1.0 / (i + j + 1) + (hard ? 0 : (i == j) + 0.01 * (i > j));
        b[i * step + j] = 1 + 0.1 * i + j;
      }
    )" + call +
         R"(;
    printf("%d %d %.17g %.17g %.17g\n", info, pivots[0], b[0], b[1], b[step + 1]);
    printf("%.4g %.4g %.4g\n", a[1], a[step], a[2 * step + 2]);
  }
}
)";
}

TEST(Refinement, GivesTheDigitsOfDoubleAndGivesWayOnAnIllConditionedSystem) {
  const std::string lapacke = "#include <lapacke.h>";
  for (const auto &[declarations, call] : std::vector<std::pair<std::string, std::string>>{
           {"void dgesv_(int *, int *, double *, int *, int *, double *, int *, int *);",
            "dgesv_(&n, &sides, a, &step, pivots, b, &step, &info)"},
           {"int dposv_(const char *, const int *, int *, double *, int *, double *, int *, int *);",
            "dposv_(\"L\", &n, &sides, a, &step, b, &step, &info)"},
           {lapacke, "dgesv_(&n, &sides, a, &step, pivots, b, &step, &info)"},
           {lapacke, "info = LAPACKE_dgesv(LAPACK_ROW_MAJOR, n, sides, a, step, pivots, b, step)"},
           {lapacke, "info = LAPACKE_dposv(LAPACK_ROW_MAJOR, 'U', n, sides, a, step, b, step)"},
           {lapacke, "info = LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', n, sides, a, step, b, step)"}}) {
    SCOPED_TRACE(call);
    const TestProgram program({{"a.c", solving_program(declarations, call)}}, {});
    Vector vector = original_vector(program.model);
    for (const LoopChange &change : find_loop_changes(program.model)) vector[change.gene] = Format::fp32;
    const std::vector<ChangedFile> changes = rewrite(program.model, program.sources, vector);
    ASSERT_EQ(changes.size(), 1);
    EXPECT_THAT(changes.front().text, HasSubstr("refined_"));
    EXPECT_EQ(patch_faults(program, changes), "");
    const std::vector<std::string> command{"gcc", "-fsanitize=address,undefined", "-llapacke", "-lopenblas"};
    const std::string original = printed(program, {}, command);
    expect_near(printed(program, changes, command), original, 1e-13);
    EXPECT_THAT(program.patch(with_every_change(program.model)), Not(HasSubstr("refined_")));
  }
}

Shifts shifts_of(const Model &model, const std::map<std::string, Shift> &by_name) {
  Shifts shifts;
  for (const Variable &variable : model.variables)
    if (by_name.contains(variable.name)) shifts[leader(model, variable.unit)] = by_name.at(variable.name);
  return shifts;
}

/// Whether `x` can be stored with the shift, in a function that fills it and then does this.
bool takes_shift(const Shift &shift, const std::string &body,
                 const std::string &allocation = "malloc(10 * sizeof *x)") {
  const TestProgram program(
      {{"a.c", "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\nvoid plot(double *);\n"
               "#define SHOW printf(\"%g\", x[2])\nint main(int n, char **words) {\n  double *x = " +
                   allocation + ";\n  for (int i = 0; i < 9; i++) x[i] = 300 + i;\n" + body + "\n}\n"}},
      {});
  return make_frames(Statements(program.model), shifts_of(program.model, {{"x", shift}})).refused == none;
}

TEST(Frames, AreRefusedWhereValuesLeaveOrEnterUnconverted) {
  for (const Shift &shift : {Shift{.exponent = 8}, Shift{.offset = 300}}) {
    EXPECT_TRUE(takes_shift(shift, "printf(\"%g\", x[1]);"));
    for (const char *body : {"plot(x);", "fwrite(x, sizeof *x, 9, stdout);", "sscanf(words[1], \"%lf\", x);", "SHOW;",
                             "modf(1.5, x);", "#ifdef PLOT\n#include <absent.h>\nplot(x);\n#endif"})
      EXPECT_FALSE(takes_shift(shift, body)) << body;
  }
}

TEST(Frames, TakeNoOffsetWhereZerosAreMadeOrValuesAreMultipliedInPlace) {
  EXPECT_FALSE(takes_shift({.offset = 300}, "", "calloc(10, sizeof *x)"));
  EXPECT_TRUE(takes_shift({.exponent = 8}, "", "calloc(10, sizeof *x)"));
  EXPECT_FALSE(takes_shift({.offset = 300}, "x[1] *= 2;"));
  EXPECT_TRUE(takes_shift({.exponent = 8}, "x[1] *= 2;"));
}

TEST(Frames, OffsetsCancelInLinearUsesAndAreAddedBackInOthers) {
  TestProgram program({{"a.c", R"(#include <math.h>
#include <stdio.h>
int main(void) {
  double t[9];
  for (int i = 0; i < 9; i++) t[i] = 300 + 1e-4 * (i * i % 5);
  for (int i = 1; i < 8; i++) t[i] += 0.2 * (t[i - 1] + t[i + 1] - 2 * t[i]);
  printf("%.17g %.17g\n", t[4] - t[3], t[4] * t[4] - 90000);
  printf("%.17g %d\n", sqrt(t[5]) - sqrt(300), t[2] > 300.0001);
}
)"}},
                      {});
  const Vector vector = uniform_vector(program.model, Format::fp32);
  install_frames(program.model,
                 make_frames(Statements(program.model), shifts_of(program.model, {{"t", {.offset = 300}}})));
  const std::vector<ChangedFile> changes = rewrite(program.model, program.sources, vector);
  EXPECT_THAT(changes.at(0).text, HasSubstr("t[i] += 0.2f * (t[i - 1] + t[i + 1] - 2 * t[i]);"));
  EXPECT_THAT(changes.at(0).text, HasSubstr("(t[4] + T_OFFSET) * (t[4] + T_OFFSET)"));
  EXPECT_EQ(patch_faults(program, changes), "");
  const std::string original = printed(program, {}, {"gcc"});
  expect_near(printed(program, changes, {"gcc"}), original, 1e-5);
  EXPECT_EQ(
      printed(program, rewrite(program.model, program.sources, vector, {.switch_macro = "WIDE"}), {"gcc", "-DWIDE"}),
      original);
}

TEST(Frames, ScalesGiveTheSameBitsInDouble) {
  TestProgram program({{"a.c", R"(#include <math.h>
#include <stdio.h>
int main(void) {
  double x[9], pull[9];
  for (int i = 0; i < 9; i++) x[i] = 3e30 * (1 + i * i % 7);
  for (int i = 1; i < 9; i++) {
    double square = (x[i] - x[0]) * (x[i] - x[0]) + x[0] * x[0];
    pull[i] = x[i] / (square * sqrt(square));
    if (x[i] > 1e31) x[i] -= 0.3 * x[0];
  }
  for (int i = 1; i < 9; i++) printf("%.17g %.17g\n", log(x[i]), pull[i]);
}
)"}},
                      {});
  const Vector vector = uniform_vector(program.model, Format::fp32);
  const Shifts shifts = shifts_of(program.model, {{"x", {102}}, {"square", {204}}, {"pull", {-204}}});
  install_frames(program.model, make_frames(Statements(program.model), shifts));
  const std::string original = printed(program, {}, {"gcc"});
  const std::vector<ChangedFile> scaled =
      rewrite(program.model, program.sources, choose_without_narrowing(program.model, vector));
  EXPECT_THAT(scaled.at(0).text, Not(HasSubstr("float ")));
  EXPECT_EQ(printed(program, scaled, {"gcc"}), original);
  const std::vector<ChangedFile> narrowed = rewrite(program.model, program.sources, vector);
  EXPECT_THAT(narrowed.at(0).text, HasSubstr("pull[i] = x[i] / (square * sqrtf(square));"));
  expect_near(printed(program, narrowed, {"gcc"}), original, 1e-6);
}

} // namespace
} // namespace mixtune
