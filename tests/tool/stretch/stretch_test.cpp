// `tune` on programs whose obvious patch fails once a number of the input moves.
#include "tests/tool/commands.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

/// Has all the time, and is safe to narrow.
constexpr std::string_view shaping = R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static double in[512], out[512];
static void shape(double gain) {
  for (int i = 0; i < 512; i++) {
    double v = in[i] * gain;
    for (int k = 0; k < 4; k++) v = 1.2 * v / sqrt(1.0 + 0.3 * v * v);
    out[i] = v;
  }
}
static void fill(void) {
  for (int i = 0; i < 512; i++) in[i] = 0.2 + (i * 7919 % 1009) / 1009.0;
}
)";

/// A softmax without a shift, which overflows fp32 once `gain` is past about 50.
constexpr std::string_view softmax = R"(
  double total = 0;
  fill();
  for (int t = 0; t < 60; t++) {
    shape(1 + t % 9 * 0.1);
    double first = exp(gain * out[t]), second = exp(gain * out[t + 1]);
    total += first / (first + second);
  }
  printf("score %.9g\n", total);
})";

/// All the time goes into values that fp32 cannot hold once `depth` grows.
constexpr std::string_view vanishing = R"(#include <stdio.h>
#include <stdlib.h>
static double y[1024];
int main(int argc, char **argv) {
  int depth = atoi(argv[1]);
  for (int i = 0; i < 1024; i++) y[i] = 1.1 + i % 7;
  for (int pass = 0; pass < depth; pass++)
    for (int i = 0; i < 1024; i++) y[i] = y[i] / 47.0;
  printf("left %.9g\n", y[3]);
})";

class Stretches : public Commands {
protected:
  void configure_program(std::string_view source, const std::string &rest, const std::string &flag = "-DUNUSED") {
    write("main.c", source);
    write("mixtune.toml", fmt::format("[[check]]\nrel = 1e-4\n[build]\nsources = ['main.c']\n"
                                      "flags = ['-O3', '-fno-math-errno', '{}', '-lm']\n{}\n",
                                      flag, rest));
  }

  static std::string softmax_after(std::string_view start) {
    return fmt::format("{}int main(int argc, char **argv) {{\n{}{}", shaping, start, softmax);
  }

  /// What the patched program prints.
  std::string run_patched(const std::string &args, const std::string &flags = "") const {
    return shell(fmt::format(
        "git apply --allow-empty mixtune-out/tuned.patch && cc -O2 {} main.c -lm -o patched && ./patched {}", flags,
        args));
  }
};

TEST_F(Stretches, AFailureIsRepairedAndEveryReportHasTheRange) {
  configure_program(softmax_after("double gain = atof(argv[1]);"),
                    "[[input]]\nargs = ['5.0']\n[search]\nstretch = '30s'\nunpin = ['*']");
  // The softmax is narrowed only if it takes enough time to pay for that.
  shell(R"(sed -i 's/double first/for (int i = 0; i < 12; i++) { &/; s/out.t/& + i/g; s/second);/& }/' main.c)");
  const nlohmann::json report = tune("--objective model");
  EXPECT_THAT(patch, testing::HasSubstr("+static float in")) << log;
  EXPECT_EQ(report["inputs"].at(1)["description"], "argument 1 stretched to 500") << log;
  const nlohmann::json range = report["holds_for"].at(0);
  EXPECT_EQ(range["value"], 5);
  EXPECT_GE(range["to"], 500);
  for (const std::string &text :
       {summary.substr(0, summary.find("candidate")), read_file(top / "mixtune-out/report.md"),
        read_file(top / "mixtune-out/report.html"), read_file(top / "mixtune-out/precision.toml")})
    EXPECT_THAT(text, testing::HasSubstr("argument 1 from "));
  EXPECT_THAT(run_patched("300"), testing::Not(testing::HasSubstr("nan")));
}

TEST_F(Stretches, AWholeNumberThatIsZeroGoesFarToo) {
  configure_program(R"(#include <stdio.h>
#include <stdlib.h>
static double east[1024], width[1024];
int main(int argc, char **argv) {
  long origin = atol(argv[1]);
  for (int i = 0; i < 1024; i++) east[i] = origin + 3.3 * i;
  for (int pass = 0; pass < 200; pass++)
    for (int i = 0; i < 1023; i++) width[i] = (east[i + 1] - east[i]) / (1.1 + pass);
  printf("width %.9g\n", width[2]);
})",
                    "[[input]]\nargs = ['0']\n[search]\nstretch = '30s'");
  const nlohmann::json range = tune("--objective model")["holds_for"].at(0);
  EXPECT_EQ(range["to"], 1000) << log;
  EXPECT_EQ(range["fails_at"], 1e6);
}

TEST_F(Stretches, AFileAndAFlagAreMovedOnlyInCopies) {
  configure_program(softmax_after(R"(double gain;
    FILE *deck = fopen("deck.in", "r");
    if (fscanf(deck, "gain = %lf", &gain) != 1) return 2;
    gain = gain * PERCENT / 100;)"),
                    "[search]\nstretch = '30s'", "-DPERCENT=100");
  write("deck.in", "gain = 5.0\n");
  const std::string before = snapshot();
  const nlohmann::json ranges = tune("--objective model")["holds_for"];
  EXPECT_EQ(snapshot(), before);
  EXPECT_EQ(ranges.at(0)["number"], "deck.in:1 (gain)");
  EXPECT_GE(ranges.at(0)["to"], 500);
  EXPECT_EQ(ranges.at(1)["number"], "-DPERCENT");
  EXPECT_GE(ranges.at(1)["to"], 10000);
}

TEST_F(Stretches, AGrossFailureNearbyLeavesNoPatchUnlessTheRangeIsDeclared) {
  const std::string inputs = "[search]\nstretch = '30s'\nunpin = ['*']\n[[input]]\nargs = ['6']\n";
  configure_program(vanishing, inputs);
  nlohmann::json report = tune("--objective model");
  EXPECT_EQ(patch, "");
  EXPECT_THAT(report["reason"].dump(), testing::HasSubstr("fails grossly with argument 1 stretched to 60"));

  configure_program(vanishing, inputs + "[[input]]\nargs = ['7']\nproduction = true\n");
  report = tune("--objective model");
  EXPECT_EQ(report["outcome"], "tuned");
  EXPECT_EQ(report["holds_for"].at(0)["to"], 12);
  EXPECT_EQ(report["holds_for"].at(0)["fails_at"], 60);
  EXPECT_THAT(summary, testing::HasSubstr("but FAILS at 60"));
}

TEST_F(Stretches, AnInputThatAsksForTooMuchIsDroppedAndWritesNothing) {
  configure_program(softmax_after(R"(double gain = 1;
    int size = atoi(argv[1]), steps = atoi(argv[2]);
    if (size > 20) fclose(fopen(MARK, "w"));
    while (*(volatile int *)&steps > 20) continue;)"),
                    may_leave_marks + "[[input]]\nargs = ['20', '20']\n[search]\nstretch = '30s'",
                    fmt::format("-DMARK=\"{}/mark\"", scratch.path().string()));
  const nlohmann::json report = tune("--objective model");
  EXPECT_FALSE(std::filesystem::exists(scratch.path() / "mark"));
  EXPECT_EQ(report["outcome"], "tuned");
  ASSERT_EQ(report["holds_for"].size(), 2);
  for (const nlohmann::json &range : report["holds_for"]) {
    EXPECT_EQ(range["to"], 20);
    EXPECT_EQ(range["fails_at"], nullptr);
  }
}

TEST_F(Stretches, AHazardThatHoldsTheTimeNarrowsOnlyOnceItIsPushed) {
  constexpr std::string_view deposits = R"(#include <stdio.h>
#include <stdlib.h>
static double salt[1024], depth[1024];
int main(int argc, char **argv) {
  int steps = atoi(argv[1]);
  for (int i = 0; i < 1024; i++) salt[i] = 1, depth[i] = 2.1 + i % 7;
  for (int s = 0; s < steps; s++)
    for (int i = 0; i < 1024; i++) salt[i] += depth[i] * 0.3;
  printf("salt %.9g\n", salt[5]);
})";
  configure_program(deposits, "[[input]]\nargs = ['200']\n[search]\nstretch = 0");
  EXPECT_EQ(tune("--objective model")["risks"].size(), 0);
  EXPECT_THAT(patch, testing::Not(testing::HasSubstr("float salt")));
  EXPECT_THAT(summary, testing::HasSubstr("'unpin'"));

  configure_program(deposits, "[[input]]\nargs = ['200']\n[search]\nstretch = '30s'");
  const nlohmann::json report = tune("--objective model");
  EXPECT_THAT(patch, testing::HasSubstr("float salt"));
  EXPECT_EQ(report["risks"].size(), 0);
  EXPECT_EQ(report["reach"]["cleared_hazards"], 1);
}

TEST_F(Stretches, AFloatBuildIsRepairedToo) {
  const std::string source = "#ifdef SINGLE\ntypedef float real;\n#else\ntypedef double real;\n#endif\n" +
                             softmax_after("double gain = atof(argv[1]);");
  configure_program(
      source,
      "[build.single]\nflags = ['-DSINGLE']\n[[input]]\nargs = ['5.0']\n[search]\nstretch = '30s'\nunpin = ['*']");
  shell(R"(sed -i '6,$s/double/real/g; s/math.h/tgmath.h/; s/1\.2 \*/1.2f */; s/1\.0 + 0\.3/1.0f + 0.3f/' main.c)");
  const nlohmann::json report = tune("--objective model");
  EXPECT_EQ(report["build_with"], nlohmann::json::array({"-DSINGLE"}));
  EXPECT_GE(report["holds_for"].at(0)["to"], 500);
  EXPECT_THAT(run_patched("300", "-DSINGLE"), testing::Not(testing::HasSubstr("nan")));
}

} // namespace
} // namespace mixtune
