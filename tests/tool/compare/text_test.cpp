#include "tests/tool/compare/results.h"
#include "tool/config/check_table.h"
#include "tool/results/judge/blockers.h"
#include "tool/results/read/lines.h"

#include <cmath>
#include <fstream>
#include <sys/resource.h>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

TEST_F(Results, NamesTheWorstNumber) {
  const Comparison c = compare(tight, "mass 2.0000000\nenergy = 4.0000000\n", "mass 2.0000001\nenergy = 4.0004\n");
  EXPECT_FALSE(c.passed);
  EXPECT_NEAR(c.error, 1e-4, 1e-12);
  EXPECT_NEAR(excess(c), 100, 1e-6);
  EXPECT_EQ(c.compared, 2);
  EXPECT_EQ(c.failed, 1);
  EXPECT_EQ(c.reason, "stdout:2: 'energy' is 4.0004 and the original's is 4: relative error 0.0001 is over 1e-06");
}

TEST_F(Results, AddsTheAbsoluteToleranceToTheRelative) {
  const Check both{.rel = 0.1, .abs = 0.5};
  EXPECT_TRUE(compare(both, "10.0 0.0", "11.49 -0.49").passed);
  EXPECT_FALSE(compare(both, "10.0 0.0", "11.51 0.0").passed);
  EXPECT_FALSE(compare(both, "10.0 0.0", "10.0 0.51").passed);
  EXPECT_EQ(compare({.abs = 1}, "10.0", "10.25").error, 0.25);
  EXPECT_EQ(compare(tight, "1.0 0.0", "1.0 1e-30").error, HUGE_VAL);
  EXPECT_TRUE(compare(tight, "1.0 0.00", "1.0 -0.00").passed);
}

TEST_F(Results, TakesNormsOverAllNumbers) {
  EXPECT_DOUBLE_EQ(compare({.rel = 1, .norm = Norm::l1}, "3.0 -4.0", "3.5 -5.0").error, 1.5 / 7);
  EXPECT_DOUBLE_EQ(compare({.rel = 1, .norm = Norm::l2}, "3.0 -4.0", "6.0 -4.0").error, 0.6);
  EXPECT_DOUBLE_EQ(compare({.rel = 1, .norm = Norm::linf}, "0.0 -4.0", "1.0 -4.0").error, 0.25);
  EXPECT_DOUBLE_EQ(compare({.rel = 1, .norm = Norm::l2}, "3e200 4e200", "6e200 4e200").error, 0.6);
}

TEST_F(Results, TextMustMatchButForWhiteSpace) {
  EXPECT_TRUE(compare(tight, "x=1.5, y = -2.5\n", "\xEF\xBB\xBFx = 1.5 ,\r\n\r\ny =-2.5").passed);
  EXPECT_EQ(compare(tight, "1.5\nPASSED", "1.5\nFAILED").reason,
            "stdout:2: the result has 'FAILED' where the original has 'PASSED'");
  for (const char *candidate : {"", "a 1.5", "a 1.5 2.5 3.5", "a 1.5 *****"})
    EXPECT_FALSE(compare(tight, "a 1.5 2.5", candidate).passed) << candidate;
}

TEST_F(Results, ReadsEachWayOfPrintingANumber) {
  const std::vector<std::pair<std::string, std::string>> equal{{"1.5D+02", "150"},       {"1.5d-2", "0.015"},
                                                               {"0.15-104", "1.5e-105"}, {"0x1.8p+1", "3.0"},
                                                               {".5", "+0.50"},          {"5.", "5E0"},
                                                               {"1.0-2.0", "1 -2"},      {"1.5-105.25", "1.5 -105.25"},
                                                               {"t0.5", "t 0.5000"},     {"L2 12ms", "L2 12.0 ms"}};
  for (const auto &[one, other] : equal) EXPECT_TRUE(compare({.rel = 0}, "0.1 " + one, "0.1 " + other).passed) << one;
  EXPECT_FALSE(compare(tight, "1.5D+02", "1.5D+03").passed);
  EXPECT_FALSE(compare({.rel = 0}, "18014398509481985", "18014398509481984").passed);
}

TEST_F(Results, AnImaginaryPartIsNoExponent) {
  for (const std::string unit : {"i", "j", "I", "J", "im", "*I", " * I", "*1i", " i", " j 3", "i)", "e0i", ".0i"})
    for (const std::string sign : {"-", "+"}) {
      const Comparison both = compare({.abs = 1e-3}, "2.5" + sign + "250" + unit, "3.5" + sign + "252" + unit);
      EXPECT_EQ(both.error, 2) << sign << unit;
      EXPECT_EQ(both.failed, 2) << sign << unit;
    }
  EXPECT_EQ(compare({.abs = 1e-3, .decimal = ','}, "2,5-250,5i", "2,5-251,5i").error, 1);
  EXPECT_THAT(compare({.pattern = R"(e (\S+))", .rel = 1}, "e 1.5\n1+2i", "e 1.5\n1+nani").reason,
              testing::HasSubstr("a new NaN"));
  for (const std::string rest : {"", " iterations", " i = 3", " j: 3", "kg", "*****", ", 2", " in 3"})
    EXPECT_TRUE(compare({.rel = 0}, "0.15-104" + rest, "1.5e-105" + rest).passed) << rest;
}

TEST_F(Results, PatternChoosesNumbers) {
  const Check check{.pattern = R"(Energy\s*=\s*(\S+))", .rel = 1e-6};
  EXPECT_TRUE(compare(check, "noise 1\nEnergy =\n 2.5\n", "other words\nEnergy = 2.5\r\n").passed);
  EXPECT_THAT(compare(check, "a\n\xFF Energy = 2.5", "Energy = 2.6").reason,
              StartsWith("stdout:2: '\xFF Energy' is 2.6"));
  EXPECT_FALSE(compare(check, "Energy = 2.5", "Energy = ****").passed);
  EXPECT_FALSE(compare(check, "Energy = 2.5", "nothing").passed);
  EXPECT_TRUE(compare({.pattern = R"(^e (\S+)$)", .rel = 0}, "time 1\r\ne 2.5\r\n", "time 2\ne 2.5").passed);
  EXPECT_THAT(refusal(check, "energy 2.5", "energy 2.5"),
              AllOf(StartsWith("3"), HasSubstr("pattern matches no number")));
}

TEST_F(Results, IgnoreLeavesOutLines) {
  EXPECT_FALSE(compare({.ignore = {"%"}, .rel = 0}, "n 1\n50%\re 2.5", "n 1\n50%\re 2.6").passed);
  EXPECT_TRUE(
      compare({.ignore = {"Diff", "^#"}, .rel = 0}, "e 2.5\nMaxDiff 1e-12\n", "# note\ne 2.5\nMaxDiff 1e-3\n").passed);
}

TEST_F(Results, AtMostBoundsTheValueItself) {
  const Check check{.pattern = R"(residual (\S+))", .at_most = 1e-8};
  EXPECT_EQ(compare(check, "residual 1e-15", "residual 2e-9\nresidual -3e-9").error, 3e-9);
  for (const char *candidate : {"residual -1e-7", "residual nan", "residual none", ""})
    EXPECT_FALSE(compare(check, "residual 1e-15", candidate).passed) << candidate;
  EXPECT_THAT(refusal(check, "residual 0.1", "residual 0.1"), HasSubstr("the original program fails this check"));
}

TEST_F(Results, CommandJudges) {
  const Check check{.command = "cmp {reference} {candidate}"};
  EXPECT_TRUE(compare(check, "same", "same").passed);
  EXPECT_THAT(compare(check, "same", "other").reason, AllOf(HasSubstr("exits with 1"), HasSubstr("differ")));
  EXPECT_THAT(refusal({.command = "./missing {candidate}"}, "", ""), HasSubstr("exits with 127"));
}

TEST_F(Results, ACommandMayPrintTheSizeOfItsError) {
  const Check check{.command = "cat {candidate}; ! grep -q bad {candidate}"};
  const auto ratio = [&](const std::string &said) { return excess(compare(check, "", said)); };
  EXPECT_DOUBLE_EQ(ratio("error=2e-4 threshold=1e-3\r\n"), 0.2);
  EXPECT_DOUBLE_EQ(ratio("field\nbad: error = 0.03, threshold = 1e-3\n"), 30);
  // The status decides.
  EXPECT_EQ(ratio("error=5 threshold=1"), 0);
  EXPECT_EQ(ratio("bad error=0.5 threshold=1"), HUGE_VAL);
  EXPECT_EQ(ratio("bad error=nan threshold=1"), HUGE_VAL);
}

TEST_F(Results, NewNanFailsWhereverItIs) {
  const Check check{.pattern = R"(e (\S+))", .rel = 1e-6};
  EXPECT_EQ(compare(check, "e 1.5\nother 2", "e 1.5\nother -nan").reason, "stdout:2: a new NaN in 'other'");
  EXPECT_FALSE(compare(tight, "1.5 2.5", "1.5 inf").passed);
  EXPECT_TRUE(compare(tight, "1.5 nan inf", "1.5 -NaN Infinity").passed);
  EXPECT_TRUE(compare(check, "e 1.5\nMop/s 20", "e 1.5\nMop/s 21\ninfo nanometre").passed);
  const RunFiles noisy = run("e 1.5");
  write_file(noisy.err, "step inf");
  EXPECT_FALSE(reference(check, "e 1.5", "e 1.5").compare(noisy)[0].passed);
}

TEST_F(Results, LeavesOutWhatVaries) {
  const Reference r =
      reference(tight, "pid 17\nat 0x7f01 x 2.50\ne 1.5000000", "pid 18\nat 0x7fe2 x 2.50\ne 1.5000000");
  EXPECT_TRUE(r.compare(run("pid 99\nat 0x1 x 2.50\ne 1.5"))[0].passed);
  EXPECT_FALSE(r.compare(run("pid 99\nat 0x1 x 2.60\ne 1.5"))[0].passed);
  ASSERT_EQ(r.left_out().size(), 2);
  EXPECT_EQ(r.left_out()[1].label, "pid");
  EXPECT_EQ(r.left_out()[1].reason, "varies between runs");
}

TEST_F(Results, KeepsWhatVariesFarBelowTheThreshold) {
  const Reference r = reference(tight, "sum 1.000000000001", "sum 1.000000000002");
  EXPECT_THAT(r.left_out(), IsEmpty());
  EXPECT_FALSE(r.compare(run("sum 1.01"))[0].passed);
}

TEST_F(Results, LeavesOutDatesAndTimesOfDay) {
  EXPECT_TRUE(compare(tight, "[2026-01-02 10:11:12] e 1.5", "[2026-01-02 10:11:59] e 1.5").passed);
}

TEST_F(Results, RefusesWhenNothingRemains) {
  EXPECT_THAT(refusal(tight, "done", "done"), AllOf(StartsWith("3"), HasSubstr("holds no number")));
  EXPECT_THAT(refusal(tight, "0.1234", "0.1251"), HasSubstr("stdout:1 is left out (varies between runs)"));
  EXPECT_THAT(refusal(tight, "n 100 mean 0.51", "n 100 mean 0.49"), HasSubstr("only integers remain"));
  EXPECT_THAT(refusal(tight, "e nan", "e nan"), HasSubstr("only NaN"));
  EXPECT_THAT(refusal(tight, "1.5\n", "1.5\n2.5\n"), HasSubstr("differs from run to run"));
}

TEST_F(Results, WarnsOfAThresholdThatZerosWouldPass) {
  const auto warnings = [&](const Check &check, const std::string &text) {
    return reference(check, text, text).warnings();
  };
  EXPECT_THAT(warnings({.abs = 1e6}, "e 1.5 n 200").at(0).text, HasSubstr("only zeros would pass"));
  EXPECT_THAT(warnings({.rel = 1}, "e 1.5").at(0).text, HasSubstr("only zeros would pass"));
  EXPECT_THAT(warnings({.abs = 1e6}, "e 1.5 pressure 2500000.0"), IsEmpty());
  EXPECT_THAT(warnings({.abs = 1}, "errors 0"), IsEmpty());
}

TEST_F(Results, NamesABlockerAndTheLinesThatLiftIt) {
  const std::string original = "e 1.5\nMaxDiff (abs) = 2e-13\n";
  const std::vector<Comparison> trials{compare(tight, original, "e 1.5\nMaxDiff (abs) = 3e-6\n"),
                                       compare(tight, original, "e 1.6\nMaxDiff (abs) = 4e-5\n")};
  const std::vector<Advice> advice = find_blockers(std::vector{tight}, trials);
  ASSERT_EQ(advice.size(), 1);
  EXPECT_THAT(advice[0].text, StartsWith("'MaxDiff (abs)' at stdout:2 (2e-13, a round-off residual) blocked every"));
  const toml::table lines = toml::parse(advice[0].configuration);
  Check amended = parse_check(*lines["check"][0].as_table(), "advice");
  amended.rel = tight.rel;
  EXPECT_TRUE(compare(amended, original, "e 1.5\nMaxDiff (abs) = 4e-5\n").passed);

  const std::vector<Comparison> ordinary{compare(tight, "e 1.5", "e 1.6"), compare(tight, "e 1.5", "e 1.5")};
  EXPECT_THAT(find_blockers(std::vector{tight}, ordinary), IsEmpty());
}

TEST_F(Results, AdviceNeverHidesAFault) {
  for (const auto &[original, candidate] :
       {std::pair("drift 2.0e-13", "drift nan"), std::pair("drift 0.0", "drift inf"), std::pair("errors 0", "errors 3"),
        std::pair("id 16777217", "id 16787216"), std::pair("x 0.013", "x -8.25"),
        std::pair("q 3.0e-12", "q 3.3e-12")}) {
    const std::vector<Comparison> trials(2, compare(tight, original, candidate));
    const std::vector<Advice> advice = find_blockers(std::vector{tight}, trials);
    ASSERT_EQ(advice.size(), 1) << candidate;
    EXPECT_EQ(advice[0].configuration, "") << candidate;
    EXPECT_THAT(advice[0].text, testing::Not(testing::ContainsRegex("residual|ignore")));
  }
}

TEST_F(Results, AdviceOnAFieldThatPassesThroughZeroLetsItPass) {
  std::string field;
  for (int i = 0; i < 200; ++i) field += "0.75\n";
  const std::string original = field + "7.0e-7\n";
  const std::vector<Advice> advice =
      find_blockers(std::vector{tight}, std::vector{compare(tight, original, field + "7.1e-7\n")});
  const toml::table lines = toml::parse(advice.at(0).configuration + "\nrel = 1e-6");
  const Check amended = parse_check(*lines["check"][0].as_table(), "advice");
  EXPECT_TRUE(compare(amended, original, field + "7.1e-7\n").passed) << advice[0].configuration;
  EXPECT_FALSE(compare(amended, original, field + "0.01\n").passed);
}

TEST_F(Results, AdviceOnAColumnLetsItPass) {
  for (const auto &[original, candidate] : {std::pair("e,defect\n1.5,2e-13", "e,defect\n1.5,3e-6"),
                                            std::pair("e,defect\n1.5,2e-13", "e,defect\n1.5003,2e-13")}) {
    const std::vector<Advice> advice =
        find_blockers(std::vector{tight}, std::vector{compare(tight, original, candidate)});
    const toml::table lines = toml::parse(advice.at(0).configuration);
    Check amended = parse_check(*lines["check"][0].as_table(), "advice");
    if (!amended.rel) amended.rel = tight.rel;
    EXPECT_TRUE(compare(amended, original, candidate).passed) << advice[0].configuration;
    EXPECT_FALSE(compare(amended, original, "e,defect\n1.6,2e-13").passed) << advice[0].configuration;
  }
}

TEST_F(Results, ReadsALineLongerThanItsBuffer) {
  std::string line;
  while (line.size() < 2 * max_piece_bytes + 1000) line += "v 1.234567890123 ";
  for (const Check &check : {tight, Check{.pattern = R"(v (\S+))", .rel = 1e-6}}) {
    const Comparison c = compare(check, line + "\nv 2.0", "   " + line + "\nv 3.0");
    EXPECT_EQ(c.compared, line.size() / 17 + 1);
    EXPECT_EQ(c.failed, 1);
    EXPECT_EQ(c.worst->place, "stdout:2");
  }
  EXPECT_THAT(refusal({.pattern = "(.*)", .rel = 1}, line, line), HasSubstr("past the limit of 1 MiB"));
}

TEST_F(Results, MemoryDoesNotGrowWithAResult) {
  const auto peak_mebibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
  };
  constexpr int lines = 2'000'000;
  const RunFiles large = run("");
  std::ofstream out(large.out);
  for (int line = 0; line < lines; ++line) out << "1.25000000000e-03,2.50000000000\n";
  out.close();
  const long before = peak_mebibytes();
  EXPECT_EQ(Reference(std::vector{tight}, std::vector{large, large}, {}).compare(large).at(0).compared, 2 * lines);
  EXPECT_LT(peak_mebibytes() - before, 8);
}

TEST_F(Results, RefusesAResultPastTheLimit) {
  const RunFiles huge = run("1.5");
  std::filesystem::resize_file(huge.out, max_result_bytes + 1);
  EXPECT_THAT(reference(tight, "1.5", "1.5").compare(huge)[0].reason, HasSubstr("the limit for a result is 4 GiB"));
}

TEST_F(Results, ComparisonsSurviveStorage) {
  const std::vector<Comparison> stored = parse_comparisons(to_json(std::vector{compare(tight, "e 1.5", "e inf")}));
  EXPECT_EQ(stored.at(0).error, HUGE_VAL);
  EXPECT_EQ(stored[0].failures.at(0).actual, HUGE_VAL);
  EXPECT_EQ(stored[0].worst->label, "e");
}

} // namespace
} // namespace mixtune
