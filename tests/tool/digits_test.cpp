// An error must not hide in the digits that a program does not print.
#include "tests/tool/one_variable.h"

namespace mixtune {
namespace {

class Digits : public OneVariable {};

const std::string sees_it = "is 1 and the original's is 1.00000001";

TEST_F(Digits, AreSeenInPrintf) {
  EXPECT_THAT(checked(R"(printf("step %d of %s: %8.2f%8.2f\n", 1, "run", 0.5, narrowed);)"), says(1, sees_it));
  EXPECT_THAT(checked(R"(printf("x %g\n", narrowed);)", "--rel 1e-10", "-D_FORTIFY_SOURCE=2"), says(1, sees_it));
}

TEST_F(Digits, AreSeenInStreamsAndStrings) {
  EXPECT_THAT(checked("std::cout << std::setw(4) << 2.5 << std::setw(4) << narrowed;", "--rel 1e-10", "-O0"),
              says(1, sees_it));
  EXPECT_THAT(checked("std::ostringstream s; s << std::fixed << narrowed; puts(s.str().c_str());"), says(1, sees_it));
  EXPECT_THAT(checked("puts(std::to_string(narrowed).c_str());"), says(1, sees_it));
}

TEST_F(Digits, AreSeenInAFileWhoseNameHasANumber) {
  EXPECT_THAT(checked(R"(char name[99]; snprintf(name, 99, "t%.2f.txt", 0.5 * argc); std::ofstream(name) << narrowed;)",
                      "--rel 1e-10 --result t0.50.txt"),
              says(1, sees_it));
}

TEST_F(Digits, AreSeenWhereTheOriginalPrintsAWholeNumber) {
  EXPECT_THAT(checked(R"(printf("x %g\n", 5 + (narrowed - atof("1.00000001")));)"), says(1, "the original's is 5"));
}

TEST_F(Digits, RoundingIsNotTakenForAnError) {
  EXPECT_THAT(checked(R"(printf("x %.1f\n", narrowed + (0.05 - 5e-9));)", "--rel 1e-7"), says(0));
}

TEST_F(Digits, ABoundHoldsForTheValueAndNotForItsText) {
  configure_checks("[[check]]\npattern = 'drift (\\S+)'\nat_most = 1e-12");
  EXPECT_THAT(checked(R"(printf("drift %.4f\n", narrowed - 1);)", ""), says(3, "the original program fails"));
}

TEST_F(Digits, TheUsersJudgeAndStoredOutputsGetTheTextAsItIsPrinted) {
  configure_checks("[[check]]\nrel = 1e-6\n[[check]]\ncommand = \"grep -qx 'x 1.00' {candidate}\"");
  const std::string ending = R"(printf("x %.2f\n", narrowed);)";
  EXPECT_THAT(checked(ending, "--stored-outputs --update"), says(0, "1.0e-08"));
  EXPECT_EQ(read_file(top / "mixtune-record/input-0/run-0/stdout"), "x 1.00\n");
  EXPECT_THAT(checked(ending, "--stored-outputs"), says(0));
}

TEST_F(Digits, ThatCannotBeSeenAreRefused) {
  EXPECT_THAT(checked(R"(char text[9]; sprintf(text, "%.3f", narrowed); puts(text);)"), says(3, "printed as 1.000"));
  const std::string like_a_count =
      R"(char text[99]; sprintf(text, "%g", narrowed); printf("%f %s", 0.5 * argc, text);)";
  EXPECT_THAT(checked(like_a_count), says(3, "printed as 1,"));
  EXPECT_THAT(checked(like_a_count, "--rel 1e-4"), says(0));
  EXPECT_THAT(checked(R"(printf("%.1f\n", narrowed);)", "--rel 1e-10", "-static"), says(3, "MIXTUNE_RECORD"));
}

TEST_F(Digits, TextThatIsOnlyRepeatedIsNoReasonToRefuse) {
  EXPECT_THAT(checked(R"(printf("version 2.13 (%d.%d), dt %s\nx %.3f\n", 9 * argc, 0, argv[1], narrowed);)",
                      "--rel 1e-6 --args 0.125"),
              says(0));
}

} // namespace
} // namespace mixtune
