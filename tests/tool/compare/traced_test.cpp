// Which numbers are left out, given what falsified runs of the original print.
#include "tests/tool/compare/results.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Traced : public Results {
protected:
  Reference traced(const std::string &usual, const std::map<Falsified, std::string> &falsified, const Check &check) {
    const std::vector runs{run(usual), run(usual)};
    std::vector<FalsifiedRun> falsified_runs;
    falsified_runs.reserve(falsified.size());
    for (const auto &[what, text] : falsified) falsified_runs.push_back({what, runs[0], run(text)});
    return {std::vector{check}, runs, {}, falsified_runs};
  }

  Reference with_clocks(const std::string &usual, const std::string &lagging, const std::string &racing) {
    return traced(usual, {{Falsified::lagging_clock, lagging}, {Falsified::racing_clock, racing}}, tight);
  }

  bool passes(const Reference &reference, const std::string &text) { return reference.compare(run(text))[0].passed; }
};

TEST_F(Traced, ALabelDecidesNothing) {
  for (const std::string label : {"Elapsed time", "CPU time", "Mop/s", "took"})
    EXPECT_FALSE(compare(tight, "e 1.5\n" + label + " 0.25", "e 1.5\n" + label + " 0.12").passed) << label;
  const Reference r = with_clocks("energy 0.25\nDauer 1.5", "energy 0.07\nDauer 1.5", "energy 35.35\nDauer 1.5");
  EXPECT_TRUE(passes(r, "energy 0.12\nDauer 1.5"));
  EXPECT_FALSE(passes(r, "energy 0.25\nDauer 1.4"));
  EXPECT_EQ(r.left_out().at(0).reason, "wall-clock time or speed");
}

TEST_F(Traced, ATimeThatPrintsAsZeroNeedsTheRacingClock) {
  const Reference r = with_clocks("e 1.5 lost 0 t 0.00", "e 1.5 lost 0 t 0.00", "e 1.5 lost 0 t 1.10");
  EXPECT_TRUE(passes(r, "e 1.5 lost 0 t 0.01"));
  EXPECT_FALSE(passes(r, "e 1.5 lost 1 t 0.00"));
  EXPECT_TRUE(passes(with_clocks("e 1.5 in 0m00s", "e 1.5 in 0m00s", "e 1.5 in 2m17s"), "e 1.5 in 0m01s"));
}

TEST_F(Traced, ARunThatTheRacingClockCutsShortExcusesNothing) {
  EXPECT_THAT(with_clocks("error 0.00 e 1.2345", "error 0.00 e 1.2345", "error 0.93 e 1.0001").left_out(), IsEmpty());
  EXPECT_THAT(with_clocks("error 0.01 steps 100", "error 0.01 steps 100", "error 0.93 steps 1").left_out(), IsEmpty());
  EXPECT_FALSE(passes(with_clocks("e 1.5\nconverged", "e 1.5\nconverged", "e 1.5\ntimeout"), "e 1.5\ndiverged"));
}

TEST_F(Traced, OnlyThePartOfALineThatChangesItsShapeIsLeftOut) {
  const Reference r = with_clocks("steps 35 at 912,345 per s, sum 7", "steps 35 at 2,912,345 per s, sum 7",
                                  "steps 35 at 6,345 per s, sum 7");
  EXPECT_TRUE(passes(r, "steps 35 at 1,200,000 per s, sum 7"));
  EXPECT_FALSE(passes(r, "steps 36 at 912,345 per s, sum 7"));
  EXPECT_FALSE(passes(r, "steps 35 at 912,345 per s, sum 8"));
  const Reference units = with_clocks("e 2.5 in 950 ms", "e 2.5 in 300 ms", "e 2.5 in 2.2 min");
  EXPECT_TRUE(passes(units, "e 2.5 in 1.1 s"));
  EXPECT_FALSE(passes(units, "e 2.6 in 950 ms"));
}

TEST_F(Traced, ASpeedMayBeInfinite) {
  const Reference r = traced("e 1.5\nrate 20\nother 3", {{Falsified::lagging_clock, "e 1.5\nrate 70\nother 3"}},
                             {.pattern = R"(^e (\S+))", .rel = 0});
  EXPECT_TRUE(passes(r, "e 1.5\nrate inf\nother 3"));
  EXPECT_FALSE(passes(r, "e 1.5\nrate 20\nother inf"));
}

TEST_F(Traced, ANamedNumberIsAResult) {
  const Check named{.rel = 0, .quantities = {{"memory"}}};
  EXPECT_TRUE(passes(traced("e 1.5 memory 32", {{Falsified::sizes, "e 1.5 memory 999"}}, tight), "e 1.5 memory 16"));
  EXPECT_FALSE(passes(traced("e 1.5 memory 32", {{Falsified::sizes, "e 1.5 memory 999"}}, named), "e 1.5 memory 16"));
}

TEST_F(Traced, AResultThatIsSeededByTheClockIsNoTime) {
  EXPECT_THAT(error_of([&] { with_clocks("n 100 mean 0.51", "n 100 mean 0.49", "n 100 mean 0.53"); }),
              HasSubstr("seed the program's random numbers"));
  EXPECT_THAT(error_of([&] { with_clocks("Elapsed 0.1", "Elapsed 0.0", "Elapsed 14.8"); }),
              HasSubstr("'Elapsed' at stdout:1 is left out (wall-clock"));
}

TEST_F(Traced, SaysWhenTheClockChangesTheLayout) {
  const Reference r = with_clocks("e 1.5000000\nstill going\n", "e 1.5000000\n", "e 1.5000000\n");
  EXPECT_THAT(r.warnings().at(0).text, HasSubstr("could not trace"));
  EXPECT_TRUE(passes(r, "e 1.5\nstill going\n"));
}

} // namespace
} // namespace mixtune
