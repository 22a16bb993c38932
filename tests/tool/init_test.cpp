// What `mixtune init` finds out about a build and about a program's results.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

class Init : public Commands {
protected:
  std::string said;
  std::string text;

  Config init(const std::string &options = "") {
    std::filesystem::remove(top / "mixtune.toml");
    const Captured run = mixtune("init " + options);
    EXPECT_EQ(run.exit.code, 0) << run.errors;
    said = run.output;
    text = read_file(top / "mixtune.toml");
    return load_config({.file = top / "mixtune.toml"});
  }

  Config init_for(const std::string &body) {
    write("a.c", "#include <math.h>\n#include <stdio.h>\n#include <time.h>\nint main(void) {\n" + body + "\n}\n");
    return init("a.c --rel 1e-4 -- -O0 -lm");
  }

  void write_program(const std::string &name) const {
    write(name, "#include <stdio.h>\nint main(void) { double x = 1.5; printf(\"x %.9f\\n\", x); }\n");
  }
};

TEST_F(Init, ListsTheProgramsAndTakesOne) {
  write_program("one.c");
  write_program("two.c");
  write("Makefile", "all: one two\n");
  EXPECT_EQ(init("--program ./one").build.program, "one");
  init();
  EXPECT_THAT(said, AllOf(HasSubstr("makes 2 programs"), HasSubstr("--program")));
  std::filesystem::remove(top / "mixtune.toml");
  EXPECT_THAT(refusal("init --program three"), AllOf(HasSubstr("status 2"), HasSubstr("the build makes: ")));
}

TEST_F(Init, FindsAProgramAndItsHeadersAboveTheFolder) {
  write_program("src/app.c");
  write("include/app.h", "");
  for (const std::string flags : {"", "-include ../include/app.h"}) {
    write("src/Makefile", "../bin/app: app.c\n\tmkdir -p ../bin\n\tcc " + flags + " app.c -o $@\n");
    const Captured run = script("cd src && rm -f mixtune.toml && mixtune init && mixtune analyze");
    EXPECT_THAT(run.output, AllOf(HasSubstr("program = \"../bin/app\""), HasSubstr("root = \"..\""),
                                  HasSubstr("src/app.c::main::x")));
  }
  EXPECT_FALSE(std::filesystem::exists(top / "bin"));
}

TEST_F(Init, TakesNoTestsThatOnlyCompile) {
  write_program("app.c");
  write_program("test.c");
  const std::string makefile = "app: app.o\ntest: test.c\n\t$(CC) test.c -o $@ && /usr/bin/env test -f $@\n";
  write("Makefile", "app: app.o\ntest: test.c\n\t$(CC) test.c -o $@ && strip $@\n");
  EXPECT_EQ(init().build.test, "");
  EXPECT_THAT(text, HasSubstr("# test = \"make test\"   # left out, because it was not seen to run anything"));
  write("Makefile", makefile);
  EXPECT_EQ(init().build.test, "");
  write("Makefile", "app: app.o\ncheck: test.o\ntest:\n\t$(CC) test.c -o unit && env ./unit\n");
  EXPECT_EQ(init().build.test, "make test");
}

const std::string relaxation = "static double a[999];\nfor (int s = 0; s < 4000; s++)\n"
                               "  for (int i = 0; i < 999; i++) a[i] = 0.9 * a[i] + 0.1;\n";

TEST_F(Init, HoldsAPrintedErrorToTheProgramsOwnBound) {
  const Config config =
      init_for("double step = 1e-3, most = 1e-2, tolerance = 2.5e-6;\nif (step > most) return 1;\n" + relaxation +
               "double error = fabs(a[7] - 1);\nprintf(\"step %.17g\\nerror %.3e\\n\", step, error);\n"
               "puts(error <= tolerance ? \"PASSED\" : \"FAILED\");");
  ASSERT_EQ(config.checks.size(), 2) << text;
  EXPECT_EQ(config.checks[1].at_most, 2.5e-6);
  EXPECT_THAT(config.checks[1].pattern, HasSubstr("error"));
}

TEST_F(Init, ChecksTheVerdictOfAProgramThatPrintsNoNumber) {
  const Config config = init_for(relaxation + "double e = fabs(a[7] - 1), floor = 1e-30;\nif (floor > e) e = 1;\n"
                                              "if (e > 1e-5) puts(\"It's wrong\"); else puts(\"It's fine\");");
  EXPECT_THAT(text, AllOf(HasSubstr("At a.c:10, the program tests e,"), Not(HasSubstr("a.c:9"))));
  ASSERT_EQ(config.checks.size(), 1);
  const auto accepts = [&](const std::string &output) {
    write("candidate", output);
    std::string command = config.checks[0].command;
    return script(command.replace(command.find("{candidate}"), 11, "candidate")).exit.succeeded();
  };
  EXPECT_TRUE(accepts("It's fine\n"));
  EXPECT_FALSE(accepts("It's wrong\n"));
}

TEST_F(Init, TakesNoGuardAgainstABlowUpForAVerdict) {
  init_for(relaxation + "double huge = 1e30;\nif (a[3] != a[3]) return 1;\nif (a[4] > huge) return 2;\n"
                        "if (a[5] == 12.5) puts(\"never\");\nputs(\"success\");");
  EXPECT_THAT(said, HasSubstr("No checks could be guessed"));
}

TEST_F(Init, TakesASpeedWhoseUnitChangesForNoResult) {
  const Config config = init_for(
      relaxation +
      "double seconds = clock() * 1e-6, rate = 5e10 * 0.01 / seconds;\n"
      "if (fabs(a[7] - 1) > 1e-5) return 1;\nint g = rate > 2e9;\n"
      "printf(\"size 999\\nvalid\\n%s: %g time: %g\\n\", g ? \"GF\" : \"MF\", rate * (g ? 1e-9 : 1e-7), seconds);");
  EXPECT_THAT(said, Not(HasSubstr("No checks could be guessed")));
  EXPECT_THAT(text, HasSubstr("the program tests fabs(a[7] - 1)"));
  EXPECT_THAT(config.time_pattern, Not(HasSubstr("GF")));
}

TEST_F(Init, OffersTheProjectsTests) {
  write_program("app.c");
  write("Makefile", "app: app.o\ncheck: app\n\t./app\n");
  EXPECT_EQ(init().build.test, "make check");
  write("Makefile", "all: app check\napp: app.o\ncheck: app\n\tfalse\n");
  const Config failing = init();
  EXPECT_EQ(failing.build.command, "make app");
  EXPECT_THAT(text, HasSubstr("# test = \"make check\"   # left out, because on the original it exited with status 2"));
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_executable(app app.c)\n"
                          "enable_testing()\nadd_test(runs app)\n");
  EXPECT_THAT(init().build.test, HasSubstr("ctest --test-dir build"));
}

TEST_F(Init, TestsThatFailInABuildAreNotCalledAFailureToBuild) {
  configure_waves("", "command = 'cc -O3 waves.c -o waves && false'\nprogram = 'waves'");
  EXPECT_THAT(refusal("tune"), AllOf(HasSubstr("status 3"), HasSubstr("'test'"), Not(HasSubstr("does not build"))));
  configure_waves("", "command = 'cc -O3 waves.c -o waves && ! grep -q \"static float\" waves.c'\nprogram = 'waves'");
  tune("--max-candidates 2");
  EXPECT_THAT(log + summary, AllOf(HasSubstr("a later step of the build command fails"), Not(HasSubstr("not build"))));
}

TEST_F(Init, BoundsRoundOffButNotASmallResult) {
  const Config config = init_for(R"(double total = 0;
    for (int i = 0; i < 1000; i++) total += 0.1;
    printf("total %.12f\nAbweichung: %e, section %e\n", total, total - 100, total * 1e-28);
    printf("about %.1f GiB\n", 0.01);)");
  ASSERT_EQ(config.checks.size(), 2) << text;
  ASSERT_EQ(config.checks[0].quantities.size(), 1) << text;
  EXPECT_EQ(config.checks[0].quantities[0].name, "Abweichung");
  EXPECT_THAT(config.checks[1].pattern, HasSubstr("Abweichung"));
  EXPECT_EQ(config.checks[1].at_most, 1e-4);
}

/// Moves `x` towards a third. `line` prints its distance, `gap`.
std::string approach(int steps, const std::string &line) {
  return "double x = 1, gap = 0;\nfor (int i = 0; i < " + std::to_string(steps) +
         "; i++) { x = 0.6 * x + 0.4 / 3; gap = fabs(3 * x - 1) + 1e-17; " + line + " }\n";
}

TEST_F(Init, BoundsRoundOffThatIsPrintedAsZero) {
  const Config config = init_for(R"(double sum = 0; for (int i = 0; i < 1000; i++) sum += 0.001;
    printf("mass %f\ndrift %f\n", sum, sum - 1);)");
  ASSERT_EQ(config.checks.size(), 2) << text;
  EXPECT_THAT(config.checks[1].pattern, HasSubstr("drift"));
  EXPECT_TRUE(config.checks[1].at_most);
}

TEST_F(Init, KeepsTheLateValuesOfADecay) {
  const std::string line = R"(printf("day %d excess %.10e\n", i, gap);)";
  const Config early = init_for(approach(35, line) + R"(printf("last %.10e\n", gap);)");
  ASSERT_EQ(early.checks.size(), 1) << text;
  EXPECT_TRUE(early.checks[0].quantities.empty() && !early.checks[0].abs) << text;
  EXPECT_THAT(text, HasSubstr("# \"excess\" = { rel = 0.0001, abs = 1e-04 }"));
  const Config late = init_for(approach(90, line));
  ASSERT_EQ(late.checks[0].quantities.size(), 1) << text;
  EXPECT_THAT(late.checks[0].quantities[0].abs, AllOf(testing::Gt(1e-17), testing::Lt(1e-13)));
}

TEST_F(Init, LetsAResidualThatEndsInRoundOffEndInThatOfAFloat) {
  const auto suits_float = AllOf(testing::Ge(1e-7), testing::Le(1e-4));
  const Config repeated =
      init_for(approach(90, R"(printf("step %d r %e\n", i, gap);)") + R"(printf("x %.9f\nlast %e\n", x, gap);)");
  ASSERT_EQ(repeated.checks.size(), 2) << text;
  EXPECT_EQ(repeated.checks[1].pattern, R"(^last\s*(\S+))");
  EXPECT_THAT(*repeated.checks[1].at_most, suits_float);
  EXPECT_THAT(repeated.checks[0].quantities, AllOf(testing::SizeIs(2), Each(Field(&Quantity::abs, suits_float))));
  const Config named = init_for(approach(90, R"(printf("Residual %e\n", gap);)"));
  EXPECT_THAT(named.checks[0].quantities, ElementsAre(Field(&Quantity::abs, suits_float))) << text;
}

TEST_F(Init, LoosensAFieldWhoseZerosAreRoundOff) {
  const Config config = init_for(R"(volatile double step = 0.1;
    for (int i = 0; i <= 100; i++) printf("u %.12e\n", sin(i * step * M_PI));)");
  EXPECT_THAT(config.checks[0].quantities, ElementsAre(Field(&Quantity::abs, testing::Ge(1e-7)))) << text;
}

TEST_F(Init, AGuessLoosensNoOtherNumber) {
  init_for(R"(double total = 0;
    for (int i = 0; i < 1000; i++) total += 0.1;
    printf("sum %.12f\nmass %e\ntracer mass %.6e\nshown as zero %.5f\n", total, total - 100, 3e-7, 3e-7);)");
  const auto loose = Field(&Quantity::abs, testing::Gt(0));
  const auto named = [](const std::string &name) { return Field(&Quantity::name, name); };
  EXPECT_THAT(load_config({.file = top / "mixtune.toml"}).checks[0].quantities,
              ElementsAre(AllOf(named("mass"), loose), AllOf(named("tracer mass"), Not(loose))))
      << text;
}

TEST_F(Init, HoldsIntegersExactlyButNotSizesOrRealsThatLookLikeThem) {
  init_for(R"(double tenth[1] = {0.1};
    printf("bytes %d\nnear %.9g\n", (int)sizeof tenth, 10.0 * tenth[0]);
    printf("%ld\n", (long)(tenth[0] * 1e6 + 0.5));
    return 0;)");
  write("p.toml", "format = 1\n[variables]\n'a.c::main::tenth' = { original = 'fp64', format = 'fp32' }\n");
  const Captured passing = mixtune("check --vector p.toml");
  EXPECT_EQ(passing.exit.code, 0) << passing.output << passing.errors;
  shell("sed -i 's|1e6|1e12|' a.c");
  EXPECT_THAT(mixtune("check --vector p.toml").output,
              AllOf(HasSubstr("FAILED"), HasSubstr("stdout:3"), HasSubstr("must match exactly")));
}

TEST_F(Init, ChecksTheFilesAndOffersAFieldItsScale) {
  const Config config = init_for(R"(for (int step = 1; step <= 3; step++) {
      char name[32];
      sprintf(name, "u%d.txt", step);
      FILE *out = fopen(name, "w");
      for (int i = 0; i < 50; i++) fprintf(out, "%.9e %.9e\n", 1000.0 * (i + 1), 0.002 * sin(i + 0.5));
      fclose(out);
    }
    puts("done");)");
  ASSERT_EQ(config.checks.size(), 1) << text;
  EXPECT_EQ(config.checks[0].source, "u[0-9]*.txt");
  EXPECT_EQ(config.checks[0].abs, std::nullopt);
  EXPECT_THAT(text, HasSubstr("# abs = 2e-07"));
  EXPECT_THAT(text, HasSubstr("# stdout is not checked"));
}

TEST_F(Init, FindsTheProgramsOwnTimer) {
  init_for(R"(const clock_t start = clock();
    for (volatile int i = 0; i < 1000 || clock() - start < CLOCKS_PER_SEC / 5; i++) {}
    const double spent = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("model time 0.0001\nit's (all) over after %.6fs\n", spent);)");
  EXPECT_THAT(text, HasSubstr(R"(pattern = '^it.s\s+\(all\)\s+over\s+after\s*()"));
}

TEST_F(Init, DoesNotChooseBetweenTheTimersOfTwoPhases) {
  init_for(R"(for (int phase = 0; phase < 2; phase++) {
      const clock_t start = clock();
      volatile double x = 1;
      for (int i = 0; i < (phase ? 2e7 : 3e7); i++) x = 1 + 1 / x;
      printf("%s %.6f\n", phase ? "solve" : "setup", (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    puts("energy 1.500000");)");
  EXPECT_THAT(text, AllOf(HasSubstr("# [time]"), HasSubstr("# pattern = '^setup"), HasSubstr("# pattern = '^solve")));
}

TEST_F(Init, StillWritesAFileForAProgramThatWillNotRun) {
  const Config config = init_for(R"(fputs("usage: a N\n", stderr); return 2;)");
  EXPECT_THAT(said, AllOf(HasSubstr("No checks could be guessed"), HasSubstr("usage: a N")));
  EXPECT_EQ(config.checks.at(0).rel, 1e-4);
}

} // namespace
} // namespace mixtune
