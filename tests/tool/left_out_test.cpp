// A result is never left out of its check for changing from run to run.
#include "tests/tool/one_variable.h"

namespace mixtune {
namespace {

class Unsteady : public OneVariable {
protected:
  /// It prints a setting, a time, and a result that `seed` has a part in.
  static std::string seeded_by(const std::string &seed) {
    return "const clock_t start = clock();\nsrand(" + seed + R"();
      printf("dt %.12g\nresult %.15g\n", 0.1 / 3, narrowed * rand() / RAND_MAX);
      printf("took %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);)";
  }
};

TEST_F(Unsteady, AResultThatTheDateSeedsIsComparedUnderOneClock) {
  EXPECT_THAT(checked(seeded_by("time(0)")), says(1, "when both read the same clock"));
  EXPECT_THAT(checked(seeded_by("time(0)"), "--rel 1e-6"), says(0, "'took'"));
}

TEST_F(Unsteady, SoIsOneThatTheMicrosecondSeeds) {
  EXPECT_THAT(checked("timeval now; gettimeofday(&now, 0);" + seeded_by("now.tv_usec + 1")), says(1, "'result'"));
}

TEST_F(Unsteady, SoIsACount) {
  EXPECT_THAT(checked(R"(srand(time(0)); printf("dt 0.5\nhits %d\n", narrowed > 1 ? rand() : 0);)"), says(1, "'hits'"));
}

TEST_F(Unsteady, OneThatNothingMakesRepeatIsRefused) {
  // With many of them, no chance lets all pass for times or footprints.
  const std::string ending =
      R"(unsigned seed; if (getentropy(&seed, 4)) return 1; srand(seed); printf("dt %.9f\n", 0.1 / 3);
    for (int i = 0; i < 9; i++) printf("result %.15g\n", narrowed * rand() / RAND_MAX);)";
  EXPECT_THAT(checked(ending), testing::AllOf(says(3, "changes from run to run"), says(3, "ensemble = true")));
  configure_checks("[[check]]\nrel = 1e-6\nignore = '^result'");
  EXPECT_THAT(checked(ending, ""), says(0));
}

TEST_F(Unsteady, SharesOfTimeAndFootprintsAreNoResults) {
  EXPECT_THAT(checked(R"(const double a = clock(), b = clock(), c = clock() + 0.0;
    for (volatile int i = 0; i < 1000000; i = i + 1) {}
    long pages = 0, resident = 0; std::ifstream("/proc/self/statm") >> pages >> resident;
    printf("x %.9f\nshare %.3f\nheld %.3f\n", narrowed, (b - a) / (clock() - c), resident / 256.0);)",
                      "--rel 1e-6"),
              says(0, "'held'"));
}

} // namespace
} // namespace mixtune
