// A patch holds in the project's other configurations, or what they could touch is pinned.
#include "passes/model/weights.h"
#include "support/files.h"
#include "support/process/process.h"
#include "support/process/scratch.h"
#include "tool/build/project.h"
#include "tool/build/validation.h"
#include "tool/config/config_file.h"

#include <algorithm>
#include <fmt/format.h>
#include <gmock/gmock.h>

namespace mixtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Files = std::map<std::string, std::string>;

/// A project whose [build] has these lines, and by default the one source main.c.
class Configured {
public:
  explicit Configured(const Files &files, const std::string &build = "sources = ['main.c']") : files_(files) {
    write(root(), files);
    write_file(root() / "mixtune.toml", "[build]\n" + build + "\n");
    config_ = load_config({.file = root() / "mixtune.toml"});
    project_.emplace(config_);
    project_->apply_search_limits();
  }

  [[nodiscard]] const Model &model() const { return project_->model(); }
  [[nodiscard]] Vector narrowed() const { return uniform_vector(model(), Format::fp32); }
  [[nodiscard]] std::string patch() const { return project_->patch(project_->edits(narrowed())); }
  std::map<UnitId, Pin> invalid_units() { return find_invalid_units(*project_, narrowed()); }

  [[nodiscard]] std::string pin_of(const std::string &name) const {
    const auto variable = std::ranges::find(model().variables, name, &Variable::name);
    if (variable == model().variables.end()) return "no such variable";
    const std::optional<Pin> &pin = model().units[variable->unit].pin;
    return pin ? pin->reason : "";
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const Configuration &each : model().configurations) all.push_back(each.name);
    std::ranges::sort(all);
    return all;
  }

  /// What the patched program prints when it is built in this way.
  [[nodiscard]] std::string output(const std::string &compile) const {
    const Scratch copy;
    write(copy.path(), files_);
    write(copy.path(), project_->edits(narrowed()));
    const Captured run =
        capture({.arguments = shell_command(compile + " -Wall -Werror -fsanitize=address,undefined -lm && ./a.out"),
                 .directory = copy.path()},
                true);
    return run.output;
  }

private:
  static void write(const std::filesystem::path &folder, const Files &files) {
    for (const auto &[name, text] : files) {
      std::filesystem::create_directories((folder / name).parent_path());
      write_file(folder / name, text);
    }
  }

  [[nodiscard]] const std::filesystem::path &root() const { return scratch_.path(); }

  Files files_;
  Scratch scratch_;
  Config config_;
  std::optional<Project> project_;
};

/// Fills `u` with 1, 2, 3 and 4, runs `middle`, and prints the last element and its size.
std::string program(const std::string &top, const std::string &middle) {
  return "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" + top +
         "\nint main(void) {\n  double *u = malloc(4 * sizeof *u);\n  for (int i = 0; i < 4; i++) u[i] = i + 1;\n" +
         middle + "\n  printf(\"%g %d\", u[3], (int)sizeof *u);\n  free(u);\n}\n";
}

constexpr const char *doubles_the_last = "{ double *last = u + 3; *last *= 2; }\n";

TEST(Configurations, AreFoundByTurningTheirMacros) {
  for (const auto &[condition, flags] :
       std::map<std::string, std::string>{{"#ifdef FAST", "-DFAST"},
                                          {"#if LEVEL > 2", "-DLEVEL=3"},
                                          {"#if defined(A) && !defined(B) && C", "-DA -DC"},
                                          {"#if MODE == 0\n#elif MODE == 7", "-DMODE=7"},
                                          {"#ifdef A\n#ifdef B\n#else", "-DA"},
                                          {"#ifdef _OPENMP", "-fopenmp"}}) {
    const char *ends = condition.ends_with("#else") ? "#endif\n#endif" : "#endif";
    Configured project(Files{{"main.c", program("", condition + "\n" + doubles_the_last + ends)}});
    EXPECT_THAT(project.names(), ElementsAre(flags));
    EXPECT_EQ(project.output("gcc main.c " + flags), "8 4") << condition;
  }
}

TEST(Configurations, IncludeOtherCompilersAndTheProjectsOwnDefines) {
  Configured project(
      {{"config.h", "#define SOLVER 1\n"},
       {"main.c", program("#include \"config.h\"",
                          fmt::format("#ifdef __clang__\n{0}#endif\n#if SOLVER == 2\n{0}#endif", doubles_the_last))}},
      "sources = ['main.c']\ncompiler = 'gcc'");
  EXPECT_THAT(project.names(), ElementsAre("-DSOLVER=2", "-D__clang__"));
  EXPECT_THAT(project.patch(), testing::ContainsRegex("float \\*last(.|\n)*float \\*last"));
  EXPECT_THAT(project.invalid_units(), IsEmpty());
}

TEST(Configurations, NeedNoReadingWhereNoNumberIsNamed) {
  Configured project(Files{{"main.c", program("#ifdef _WIN32\n#include <windows.h>\n#endif",
                                              "#ifdef LOUD\nputs(\"hello\");\n#endif\n#if 0\nsave(&u[0]);\n#endif")}});
  EXPECT_THAT(project.names(), IsEmpty());
  EXPECT_EQ(project.pin_of("u"), "");
}

TEST(Configurations, AddNoVariablesAndNoWeight) {
  const std::string code = "u[0] = 0.1 * u[1];\n";
  Configured plain(Files{{"main.c", program("", code)}});
  Configured branched(
      Files{{"main.c", program("", "#ifdef MORE\n{ double u2 = u[2] * 3; u[1] = u2; }\n#endif\n" + code)}});
  const auto ids = [](const Model &model) {
    std::vector<std::string> all;
    for (const Variable &variable : model.variables) all.push_back(variable.id);
    return all;
  };
  const auto work = [](const Model &model) {
    double total = 0;
    for (const NodeWeight &node : static_weights(model).nodes) total += node.count;
    return total;
  };
  EXPECT_EQ(ids(branched.model()), ids(plain.model()));
  EXPECT_EQ(work(branched.model()), work(plain.model()));
  EXPECT_GT(branched.model().nodes.size(), plain.model().nodes.size());
  EXPECT_THAT(branched.patch(), HasSubstr("+u[0] = 0.1f * u[1];"));
}

TEST(Configurations, CoverArgumentsThatAMacroDiscards) {
  Configured project(
      {{"main.c", program("static inline int is_sorted(const double *v) { return v[0] < v[3]; }\n"
                          "#ifdef DUMP\n#define DUMPED(p) fwrite(p, sizeof(double), 4, tmpfile())\n"
                          "#else\n#define DUMPED(p) 4\n#endif\n#define CHECK(p) if (DUMPED(p) != 4) abort()",
                          "assert(is_sorted(u));\nCHECK(u);")}},
      "sources = ['main.c']\nflags = ['-DNDEBUG']");
  EXPECT_THAT(project.names(), ElementsAre("-DDUMP", "-UNDEBUG"));
  for (const char *flags : {"-DNDEBUG", "", "-DDUMP"})
    EXPECT_EQ(project.output(fmt::format("gcc main.c {}", flags)), "4 4") << flags;
}

TEST(Configurations, CoverMacrosThatThePatchEdits) {
  Configured project(
      Files{{"main.c", program("#ifdef CSV\n#define FORMAT \"%lf,\"\n#else\n#define FORMAT \"%lf\"\n#endif",
                               "sscanf(\"7,\", FORMAT, &u[3]);")}});
  EXPECT_EQ(project.output("gcc main.c -DCSV"), "7 4");
}

TEST(Configurations, CoverAMacroOfOneBranchInAnother) {
  Configured project(
      Files{{"main.c", program("#ifdef A\n#define SHIFT(p) memmove(p + 1, p, 3 * sizeof(double))\n#else\n"
                               "#define SHIFT(p)\n#endif",
                               "#ifdef B\nSHIFT(u);\n#endif")}});
  EXPECT_EQ(project.output("gcc main.c -DA -DB"), "3 4");
}

TEST(Configurations, CoverABranchThatIsPartOfADeclaration) {
  Configured project(
      {{"main.c",
        program("static void keep(double *v) {}\n#ifdef HALVE\nstatic void halve(double *w) { w[3] /= 2; }\n#endif\n"
                "static void (*steps[])(double *) = {\n#ifdef HALVE\nhalve,\n#endif\nkeep};",
                "steps[0](u);")}});
  EXPECT_EQ(project.output("gcc main.c -DHALVE"), "2 4");
}

TEST(Configurations, CoverAStaticFunctionThatEachHasAHeaderFor) {
  Configured project(
      {{"one.h", "static void solve(double *v) { v[3] = 1; }\n"},
       {"two.h", "static void solve(double *v) { v[3] = 2; }\n"},
       {"main.c", program("#ifdef TWO\n#include \"two.h\"\n#else\n#include \"one.h\"\n#endif", "solve(u);")}});
  EXPECT_EQ(project.output("gcc main.c -DTWO"), "2 4");
}

TEST(Configurations, CoverHeadersAndSourcesThatTheBuildLeavesOut) {
  const Files files{
      {"shift.h", "void shift(double *v);\n"},
      {"here/shift.c", "#include \"../shift.h\"\nvoid shift(double *v) { v[3] = v[0]; }\n"},
      {"there/shift.c",
       "#include \"shift.h\"\n#include <string.h>\nvoid shift(double *v) { memmove(v + 1, v, 3 * sizeof(double)); }\n"},
      {"extra.h", "static void triple(double *v) { v[3] *= 3; }\n"},
      {"unrelated.c", "void shift(double *v) { v[0] = 0; }\n"},
      {"main.c", program("#include \"shift.h\"\n#ifdef EXTRA\n#include \"extra.h\"\n#endif",
                         "shift(u);\n#ifdef EXTRA\ntriple(u);\n#endif")}};
  Configured project(files, "sources = ['main.c', 'here/shift.c']");
  EXPECT_THAT(project.names(), ElementsAre("-DEXTRA", "there/*"));
  EXPECT_EQ(project.output("gcc main.c here/shift.c"), "1 4");
  EXPECT_EQ(project.output("gcc -I. -DEXTRA main.c there/shift.c"), "9 4");
  EXPECT_THAT(project.patch(), Not(HasSubstr("unrelated.c")));
  EXPECT_THAT(project.patch(), HasSubstr("+typedef float tuned_real;"));
  EXPECT_THAT(project.patch(), HasSubstr("+void shift(tuned_real *v);"));
  EXPECT_THAT(project.invalid_units(), IsEmpty());
}

TEST(Configurations, GetTheHelpersThatAnEarlierBranchHolds) {
  const std::string save = "static int save_{}(double *v) {{ return fwrite(v, sizeof(double), 4, tmpfile()) == 4; }}\n";
  Configured project(Files{{"main.c", program("#ifdef LOG\n" + fmt::format(fmt::runtime(save), "log") + "#endif\n" +
                                                  fmt::format(fmt::runtime(save), "state"),
                                              "#ifdef LOG\nassert(save_log(u));\n#endif\nassert(save_state(u));")}});
  EXPECT_EQ(project.output("gcc main.c"), "4 4");
  EXPECT_EQ(project.output("gcc main.c -DLOG"), "4 4");
}

TEST(Configurations, PinAStoredStructWhoseFieldsDiffer) {
  for (const char *flags : {"", "'-DCHARGED'"}) {
    Configured project(
        {{"main.c", "#include <stdio.h>\nstruct atom { double x;\n#ifdef CHARGED\nint q;\n#endif\n};\n"
                    "int main(void) { struct atom a = {1}; return fwrite(&a, sizeof a, 1, stdout); }\n"}},
        fmt::format("sources = ['main.c']\nflags = [{}]", flags));
    EXPECT_THAT(project.pin_of("x"), HasSubstr("other fields")) << flags;
  }
}

constexpr const char *own_switch = "#ifdef SINGLE\ntypedef float real;\n#else\ntypedef double real;\n#endif\n";

TEST(Configurations, ShowTheProjectsOwnFloatBuild) {
  Configured project(Files{{"main.c", std::string(own_switch) + "real x;\nint main(void) { return x > 0; }\n"}});
  EXPECT_THAT(float_build_flags(project.model().configurations), ElementsAre("-DSINGLE"));
  Configured combined(
      Files{{"main.c", "#ifdef SINGLE\n#define real float\n#else\n#define real double\n#endif\nreal x;\n"
                       "int main(void) {\n#ifdef LOUD\nreal y = x;\n#endif\nreturn x > 0;\n}\n"}});
  EXPECT_THAT(combined.names(), ElementsAre("-DLOUD", "-DSINGLE"));
  Configured numbered(
      Files{{"main.c", "#if P == 1\n#define real float\n#elif P == 2\n#define real double\n#else\n"
                       "#define real long double\n#endif\nreal x;\nint main(void) { return x > 0; }\n"}},
      "sources = ['main.c']\nflags = ['-DP=2']");
  EXPECT_THAT(float_build_flags(numbered.model().configurations), ElementsAre("-DP=1"));
  Configured defined(
      Files{{"main.c", "#define P 2\n#if P == 1\ntypedef float real;\n#else\ntypedef double real;\n#endif\n"
                       "real x;\nint main(void) { return x > 0; }\n"}});
  EXPECT_THAT(defined.names(), ElementsAre("-DP=1"));
  EXPECT_THAT(float_build_flags(defined.model().configurations), IsEmpty());
}

TEST(Configurations, KeepTheSwitchedTypeOfEachNameInADeclaration) {
  Configured project(
      {{"main.c", "#include <stdio.h>\n#include <string.h>\n" + std::string(own_switch) +
                      "int main(void) {\n  real to[2], from[2] = {1, 2};\n  memcpy(to, from, sizeof to);\n"
                      "  printf(\"%g\", to[1]);\n}\n"}},
      "sources = ['main.c']\n[search]\nkeep = ['*::from']");
  EXPECT_THAT(project.patch(), HasSubstr("float to[2]"));
  EXPECT_EQ(project.output("gcc main.c -DSINGLE"), "2");
}

TEST(Configurations, AreValidatedEvenIfTheyAreNotRewritten) {
  const Files files{
      {"main.c",
       "#ifdef LONG\ntypedef long double real;\nvoid show(real *);\n#else\ntypedef double real;\n#endif\n"
       "int main(void) {\n  real x[2] = {1, 2}, y = 1;\n#ifdef LONG\n  show(x);\n#endif\n  return x[0] > y;\n}\n"}};
  Configured project(files);
  const std::map<UnitId, Pin> pins = project.invalid_units();
  ASSERT_EQ(pins.size(), 1);
  EXPECT_EQ(project.model().variables[project.model().units[pins.begin()->first].variables.front()].name, "x");
  EXPECT_THAT(pins.begin()->second.reason, HasSubstr("in the configuration '-DLONG'"));
  Configured unpinned(files, "sources = ['main.c']\n[search]\nunpin = ['*::x']");
  EXPECT_THAT(unpinned.invalid_units(), IsEmpty());
}

TEST(Configurations, AreRewrittenThoughAnotherGivesAFieldOtherNumbers) {
  const Files files{
      {"main.c",
       program("struct plan {\n#ifdef FFT\n  double *work;\n#else\n  void *work;\n#endif\n} plan;",
               std::string("#ifdef FFT\nplan.work = u;\n#endif\n#ifdef TWICE\n") + doubles_the_last + "#endif")}};
  const Configured project(files);
  EXPECT_THAT(project.model().configurations,
              testing::Each(testing::Field(&Configuration::kind, ConfigurationKind::rewritten)));
  EXPECT_EQ(project.output("gcc main.c -DTWICE"), "8 4");
}

/// With -DOTHER, `real` is another type, and the second source includes the header and takes `x` for an array of it.
Files with_another_precision(const std::string &header) {
  return {{"real.h", "#ifdef OTHER\ntypedef long double real;\n#else\ntypedef double real;\n#endif\nint work(void);\n"},
          {"main.c", "#include \"real.h\"\nint main(void) { real y = 1; return work() > y; }\n"},
          {"work.c", "#include \"real.h\"\n#ifdef OTHER\n#include <" + header +
                         ">\nvoid show(real *);\n#endif\nint work(void) {\n  real x[2] = {1, 2}, z = 1;\n"
                         "#ifdef OTHER\n  show(x);\n#endif\n  return x[0] > z;\n}\n"}};
}

TEST(Configurations, ThatAreOnlyValidatedPinWhereAHeaderIsMissing) {
  const Configured project(with_another_precision("absent.h"), "sources = ['main.c', 'work.c']");
  EXPECT_THAT(project.pin_of("x"), HasSubstr("'absent.h' file not found"));
  EXPECT_EQ(project.pin_of("z"), "");
}

TEST(Configurations, ThatAreOnlyValidatedFindMpi) {
  if (!capture({.arguments = {"mpicc", "--version"}}).exit.succeeded()) GTEST_SKIP() << "mpicc is not installed";
  Configured project(with_another_precision("mpi.h"), "sources = ['main.c', 'work.c']");
  const std::map<UnitId, Pin> pins = project.invalid_units();
  ASSERT_EQ(pins.size(), 1);
  EXPECT_THAT(pins.begin()->second.reason, HasSubstr("in the configuration '-DOTHER'"));
}

TEST(Configurations, AreNamedInThePinsThatTheyCause) {
  const Files files{{"main.c", program("", "#ifdef RAW\nmemset(u, 0, 32);\n#endif")}};
  EXPECT_THAT(Configured(files).pin_of("u"), HasSubstr("in the configuration '-DRAW'"));
  EXPECT_EQ(Configured(files, "sources = ['main.c']\nignore_configurations = ['-DRAW']").pin_of("u"), "");
}

TEST(Configurations, CanBeNamed) {
  const Files files{{"main.c", program("#define CAT(a, b) a##b\n#define STEP(k) CAT(step_, k)\n#define step_1\n"
                                       "#define step_2 " +
                                           std::string(doubles_the_last),
                                       "STEP(KIND)")}};
  Configured project(files,
                     "sources = ['main.c']\nflags = ['-DKIND=1']\n[[build.also]]\nflags = ['-UKIND', '-DKIND=2']");
  EXPECT_EQ(project.output("gcc main.c -DKIND=2"), "8 4");
}

/// `u` is an array of numbers, `x` is a number, and `p` points to structs.
Configured unreadable(const std::string &use, const std::string &build = "sources = ['main.c']") {
  return Configured(Files{{"main.c", "struct P { double field; };\nvoid f(double *u, double x, struct P *p, int n) {\n"
                                     "#ifdef GPU\n#include <no_such_header.h>\n" +
                                         use + ";\n#endif\n}\nint main(void) {}\n"}},
                    build);
}

TEST(UnreadableConfigurations, PinWhatTheyCouldTouch) {
  for (const char *use :
       {"save(&u[0])", "n = sizeof(*u)", "send((void *)u, n)", "double *end = u + n", "u = (double *)get(n)"})
    EXPECT_THAT(unreadable(use).pin_of("u"), HasSubstr("'-DGPU' ('no_such_header.h' file not found)")) << use;
  EXPECT_THAT(unreadable("reduce(&x)").pin_of("x"), HasSubstr("-DGPU"));
  for (const char *use : {"lseek(1, n * sizeof *p, 0)", "send(&p[0].field)", "n = sizeof(struct P)"})
    EXPECT_THAT(unreadable(use).pin_of("field"), HasSubstr("-DGPU")) << use;
}

TEST(UnreadableConfigurations, PinNothingForHarmlessUses) {
  const Configured project = unreadable("u = _mm_malloc(n * sizeof *u, 64); if (u == NULL) show(u[0], n & 1, x * 2);"
                                        "p = _mm_malloc(n * sizeof(*p), 64); p->field = *u; if (u) _mm_free(u)");
  for (const char *name : {"u", "x", "field"}) EXPECT_EQ(project.pin_of(name), "") << name;
}

TEST(UnreadableConfigurations, KeepTheFunctionsThatTheyCall) {
  Configured project(
      Files{{"main.c", program("void clear(double *v) { v[3] = 0; }",
                               "clear(u);\n#ifdef GPU\n#include <gpu.h>\nclear(gpu_buffer());\n#endif")}});
  EXPECT_THAT(project.patch(), HasSubstr("\n void clear(double *v)"));
  EXPECT_THAT(project.patch(), HasSubstr("+clear_fp32(u);"));
}

TEST(UnreadableConfigurations, CanBeIgnored) {
  EXPECT_EQ(unreadable("send(u)", "sources = ['main.c']\nignore_configurations = ['-DGP*']").pin_of("u"), "");
}

TEST(UnreadableConfigurations, IncludeSourcesThatNothingBuilds) {
  Configured project(
      {{"grid.h", "struct grid { double *cells; double step; };\n"},
       {"gpu/copy.c",
        "#include <gpu.h>\n#include \"../grid.h\"\nvoid up(struct grid *g) { gpu_put(g->cells, g->step); }\n"},
       {"main.c", "#include \"grid.h\"\nint main(void) { struct grid g = {0, 1}; return g.step < 0; }\n"}});
  EXPECT_THAT(project.pin_of("cells"), HasSubstr("'gpu/*'"));
  EXPECT_EQ(project.pin_of("step"), "");
}

TEST(UnreadableConfigurations, CannotNameWhatTheirHeadersDoNotDeclare) {
  Configured project(
      {{"util.h", "double norm(double a);\n"},
       {"other/main.c", "#include <gpu.h>\n#include \"../util.h\"\nextern double table[];\n"
                        "static double u[9];\nint main(void) { gpu_put(u, norm(2)); }\n"},
       {"main.c", "#include \"util.h\"\nstatic double u[2];\ndouble table[2];\n"
                  "double norm(double a) { return a; }\nint main(void) { return norm(u[0]) > table[0]; }\n"}});
  EXPECT_EQ(project.pin_of("u"), "");
  EXPECT_THAT(project.pin_of("table"), HasSubstr("'other/*'"));
}

} // namespace
} // namespace mixtune
