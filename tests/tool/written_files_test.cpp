// A file that the program writes counts, even if no check names it.
#include "tests/tool/one_variable.h"

namespace mixtune {
namespace {

class WrittenFiles : public OneVariable {
protected:
  /// What it prints moves a little, and `narrowed - 1` is lost altogether.
  static std::string writing(const std::string &files) { return R"(printf("x %.12f\n", narrowed);)" + files; }

  const std::string table = R"(std::ofstream("lost.csv") << narrowed - 1;)";
  const std::string image = R"(const long pixel = narrowed > 1; std::ofstream("u.raw").write((char *)&pixel, 8);)";
};

TEST_F(WrittenFiles, AreComparedByDefault) {
  EXPECT_THAT(checked(writing(table), "--rel 1e-6"), says(1, "lost.csv:1"));
  EXPECT_THAT(checked(writing(table + R"(std::ofstream("a.txt") << 1.5;)"), "--rel 1e-6 --result a.txt"),
              says(1, "no check names this file"));
}

TEST_F(WrittenFiles, AreComparedAsASeriesWithTimeStamps) {
  EXPECT_THAT(checked(writing(R"(timeval now; gettimeofday(&now, 0);
    for (int i = 0; i < 3; i++) std::ofstream("u" + std::to_string(i) + "_" + std::to_string(now.tv_usec)) << narrowed - i;)"),
                      "--rel 1e-6"),
              says(1, "no check names this file"));
}

TEST_F(WrittenFiles, ThoseOfTheUsersEarlierRunsNeitherHelpNorHarm) {
  write("u1.csv", "1.5");
  write("u7.csv", "7.5");
  const std::string second = R"(std::ofstream("u1.csv") << 1.5;)";
  const std::string first = R"(std::ofstream("u0.csv") << 0.5;)";
  EXPECT_THAT(checked(writing(first + second), "--rel 1e-6"), says(0));
  EXPECT_THAT(checked(writing("if (narrowed > 1) " + second), "--rel 1e-6"), says(1, "did not write"));
}

TEST_F(WrittenFiles, ALogOfTimesDoesNoHarm) {
  EXPECT_THAT(
      checked(writing(R"(std::ofstream(std::to_string(time(0)) + ".log") << "took " << clock() / 1e6;)"), "--rel 1e-6"),
      says(0, "passed: "));
}

TEST_F(WrittenFiles, OneThatCannotBeReadMustKeepItsBytesOrBeWaived) {
  EXPECT_THAT(checked(writing(image), "--rel 1e-6"), says(3, "--ignore-file u.raw"));
  EXPECT_THAT(checked(writing(image), "--rel 1e-6 --ignore-file u.raw"), says(0, "u.raw is NOT CHECKED"));
  EXPECT_THAT(checked(writing(R"(std::ofstream("u.raw").write("\0\1", 2);)"), "--rel 1e-6"), says(0, "passed: "));
}

TEST_F(WrittenFiles, ABoundLendsNoTolerance) {
  configure_checks("[[check]]\npattern = 'x (\\S+)'\nat_most = 2");
  EXPECT_THAT(checked(writing(table), ""), says(3, R"(ignore_files = ["lost.csv"])"));
  configure_checks("[[check]]\npattern = 'x (\\S+)'\nat_most = 2\nignore_files = ['*.csv']");
  EXPECT_THAT(checked(writing(table), ""), says(0, "lost.csv is NOT CHECKED"));
}

TEST_F(WrittenFiles, StandardErrorCountsIfItHasRealNumbersOrIfNothingElseMoves) {
  EXPECT_THAT(checked(writing("std::cerr << narrowed - 1;"), "--rel 1e-6"), says(1, "stderr:1"));
  EXPECT_THAT(checked(writing("std::cerr << (narrowed > 1);"), "--rel 1e-6"), says(0));
  EXPECT_THAT(checked(R"(puts("size 20"); std::cerr << (narrowed > 1);)"), says(3, "--result stderr"));
}

} // namespace
} // namespace mixtune
