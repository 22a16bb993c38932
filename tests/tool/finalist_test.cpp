// Finalists that pass every check, and are wrong all the same.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Finalists : public Commands {
protected:
  /// Heat goes round a ring, and `ending` prints how well it is conserved.
  void write_ring(const std::string &ending, const std::string &check) {
    write("ring.c", R"(#include <math.h>
#include <stdio.h>
enum { n = 4096 };
static double heat[n], next[n];
static double total(void) {
  long double sum = 0;
  for (int i = 0; i < n; i++) sum += heat[i];
  return sum;
}
int main(void) {
  for (int i = 0; i < n; i++) heat[i] = 20 + sin(i);
  double before = total();
  for (int step = 0; step < 200; step++) {
    for (int i = 0; i < n - 1; i++) next[i] = 0.75 * heat[i] + 0.25 * heat[i + 1];
    next[n - 1] = 0.75 * heat[n - 1] + 0.25 * heat[0];
    for (int i = 0; i < n; i++) heat[i] = next[i];
  }
  double after = total();
)" + ending + "\n}\n");
    write("mixtune.toml", "[build]\nsources = ['ring.c']\nflags = ['-O3', '-lm']\n[[check]]\n" + check);
  }
};

TEST_F(Finalists, ABoundIsNotMetByRoundingItsTotals) {
  write_ring(R"(printf("drift %g\n", fabs(after / before - 1));)", "pattern = 'drift (\\S+)'\nat_most = 1e-13");
  EXPECT_EQ(tune("--objective model")["outcome"], "unchanged");
}

TEST_F(Finalists, NorIsAToleranceThatZeroMeetsWhateverTheShapeOfItsInstrument) {
  write_ring(R"(printf("drift %g\n", log(after * (1 / before) * (1 + 1e-15)));)",
             "abs = 1e-13\n[search]\nunpin = ['*::before', '*::after']");
  EXPECT_EQ(tune("--objective model")["outcome"], "unchanged");
  EXPECT_THAT(log, HasSubstr("only because it measures in fp32"));
}

TEST_F(Finalists, NorIsABoundWhoseInstrumentIsAnArray) {
  write_ring(R"(static double ratio[4];
    for (int i = 0; i < 4; i++) ratio[i] = after;
    for (int i = 0; i < 4; i++) ratio[i] = ratio[i] / before;
    for (int i = 0; i < 4; i++) printf("drift %g\n", ratio[i] - 1);)",
             "pattern = 'drift (\\S+)'\nat_most = 1e-13");
  write("v.toml", "format = 1\n[variables]\n'ring.c::heat' = { original = 'fp64', format = 'fp32' }\n"
                  "'ring.c::main::ratio' = { original = 'fp64', format = 'fp32' }\n");
  const Captured run = mixtune("check --vector v.toml");
  EXPECT_EQ(run.exit.code, 1) << run.errors;
  EXPECT_THAT(run.output, HasSubstr("only because it measures in fp32"));
}

TEST_F(Finalists, CheckSeesThroughSuchInstrumentsToo) {
  write_ring(R"(printf("drift %g\n", after - before);)", "abs = 1e-9");
  std::string vector = "format = 1\n[variables]\n";
  for (const std::string name : {"heat", "main::before", "main::after"})
    vector += "'ring.c::" + name + "' = { original = 'fp64', format = 'fp32' }\n";
  write("v.toml", vector);
  const Captured run = mixtune("check --vector v.toml");
  EXPECT_EQ(run.exit.code, 1) << run.errors;
  EXPECT_THAT(run.output, HasSubstr("only because it measures in fp32"));
}

/// `level` creeps up until it stops changing, which it does at once as a float. `wave` can narrow.
TEST_F(Finalists, ASolverThatStallsIsNoGain) {
  shell(R"(sed -i '/level.i. = (level/d; s/^  printf("wave/  int rising = 1;\n)"
        R"(  for (int s = 0; s < steps \&\& rising; s++) {\n    long double old = level[100];\n)"
        R"(    for (int i = 0; i < size; i++) level[i] += 1e-9;\n    rising = level[100] > old;\n  }\n&/' waves.c)");
  configure_waves("[search]\nonly = ['*::wave', '*::level']\nunpin = ['*::level']\nstrategy = 'exhaustive'");
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_THAT(summary, testing::ContainsRegex("leaves work undone: the loop at waves.c:[0-9]+ runs 2048 times"));
}

TEST_F(Finalists, AGainThatFormatsCannotExplainNeedsItsWorkCounted) {
  const std::string narrow = is_narrow("wave[0]");
  shell(R"(sed -i 's/^  int offset.*/&\n#ifdef __clang__\n  if ()" + narrow + R"() abort();\n#endif/; )" +
        "s/(sizeof wave.0. + sizeof level.0.)/(" + narrow + " ? 1 : 97)/' waves.c");
  configure_waves("[search]\nonly = ['*::wave']");
  EXPECT_EQ(tune()["outcome"], "unchanged");
  EXPECT_THAT(summary, HasSubstr("may leave work undone"));
}

/// The one candidate uses up the budget, so no neighbour can join the search.
TEST_F(Finalists, OneThatFailsANeighbourIsNotHandedBack) {
  configure_hook("sleep 1");
  write("mixtune.toml", read_file(top / "mixtune.toml") +
                            "[search]\nonly = ['*::level']\nstrategy = 'exhaustive'\nbudget = 1\n"
                            "[confidence]\nsamples = 2\nargs = [[900000, 1000000]]");
  EXPECT_EQ(tune()["outcome"], "unchanged");
  EXPECT_THAT(summary, HasSubstr("fails on 2 of 2 neighbours"));
}

} // namespace
} // namespace mixtune
