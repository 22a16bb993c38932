// `tune` on a program that already has a patch.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// Storing 0.1 as a float errs by 1.5e-8 of it. `first` and `second` each add that to `both`, and `third` nothing.
constexpr std::string_view stacking = R"(#include <math.h>
#include <stdio.h>
static double first[4096];
static double second[4096];
static double third[4096];
int main(void) {
  for (int s = 0; s < 20; s++) {
    for (int i = 0; i < 4096; i++) first[i] = 0.1;
    for (int i = 0; i < 4096; i++) second[i] = 0.1;
    for (int i = 0; i < 4096; i++) third[i] = sqrt(third[i] * third[i]) + 0.25;
  }
  double both = 0;
  both += first[7];
  both += second[7];
  printf("both %.15e\nthird %.15e\n", both, third[7]);
  printf("time 0.0000%02d000\n", (int)(sizeof first[0] + sizeof second[0] + sizeof third[0]));
}
)";

class SecondSearch : public Commands {
protected:
  SecondSearch() {
    write("a.c", stacking);
    limit_to("'*::second', '*::third'");
  }

  /// The threshold has room for one of the two errors.
  void limit_to(const std::string &only, const std::string &rel = "1e-8") const {
    write("mixtune.toml", "[build]\nsources = ['a.c']\nflags = ['-O2', '-lm']\n[[check]]\nrel = " + rel +
                              "\nignore = ['^time']\n[time]\npattern = '^time (\\S+)'\n"
                              "[search]\nstrategy = 'exhaustive'\nonly = [" +
                              only + "]\n");
  }

  void write_vector(const std::string &file, const std::string &id = "a.c::first") const {
    write(file, "format = 1\n[variables]\n'" + id + "' = { original = 'fp64', format = 'fp32' }\n");
  }

  void merge_first(const std::string &file, const std::string &options = "") const {
    write_vector(file);
    ASSERT_EQ(mixtune("apply --in-place --vector " + file + " " + options).exit.code, 0);
  }

  [[nodiscard]] std::string vector() const { return read_file(top / "mixtune-out/precision.toml"); }

  /// Merges the second patch too.
  void expect_one_vector_for_both() const {
    EXPECT_THAT(patch, AllOf(HasSubstr("float third"), Not(HasSubstr("float second"))));
    EXPECT_THAT(vector(), AllOf(HasSubstr(R"("a.c::first" = { original = "fp64", format = "fp32" })"),
                                HasSubstr(R"("a.c::third" = { original = "fp64", format = "fp32" })")));
    shell("git apply mixtune-out/tuned.patch");
    const Captured checked = mixtune("check --vector mixtune-out/precision.toml");
    EXPECT_EQ(checked.exit.code, 0) << checked.errors;
    EXPECT_THAT(checked.output, HasSubstr("error 7.5e-09"));
  }
};

TEST_F(SecondSearch, CountsTheFirstPatchsErrorAndTimesTodaysSource) {
  merge_first("precision.toml");
  const nlohmann::json report = tune();
  EXPECT_NEAR(report["checks"][0]["error"], 7.45e-9, 1e-11);
  EXPECT_NEAR(report["speedup"]["median"], 20.0 / 16, 1e-3);
  EXPECT_EQ(report["merged_vectors"], nlohmann::json({"precision.toml"}));
  EXPECT_THAT(summary, HasSubstr("errors include those of the merged patch in precision.toml"));
  const std::string written = vector();
  shell("rm mixtune-out/precision.toml");
  mixtune("report");
  EXPECT_EQ(vector(), written);
  expect_one_vector_for_both();
}

TEST_F(SecondSearch, RemembersThePatchThroughTheOutputFolder) {
  merge_first("mixtune-out/precision.toml");
  limit_to("'*::second'");
  EXPECT_EQ(tune()["outcome"], "unchanged");
  limit_to("'*::second', '*::third'");
  tune();
  // Now that vector is half merged.
  tune();
  expect_one_vector_for_both();
}

TEST_F(SecondSearch, PassesOverAVectorThatIsNotMergedOrIsAnotherProgramsAndForgetsItsTrials) {
  shell("sed -i 's/double first/float first/' a.c; touch b.c");
  write_vector("precision.toml", "a.c::third");
  write_vector("mixtune-out/precision.toml", "b.c::x");
  EXPECT_EQ(tune()["merged_vectors"].size(), 0);
  EXPECT_THAT(patch, HasSubstr("float second"));
  write_vector("elsewhere.toml");
  tune("--vector elsewhere.toml");
  expect_one_vector_for_both();
}

TEST_F(SecondSearch, RefusesAStaleVectorOnlyIfItMayHideANarrowVariable) {
  write_vector("precision.toml", "a.c::gone");
  EXPECT_EQ(tune()["outcome"], "tuned");
  shell("rm -r mixtune-out");
  merge_first("precision.toml");
  shell("sed -i s/first/renamed/g a.c");
  EXPECT_THAT(refusal("tune"), AllOf(StartsWith("status 2"), HasSubstr("did you mean 'a.c::renamed'")));
}

TEST_F(SecondSearch, RefusesAPatchThatFailsByItself) {
  merge_first("precision.toml");
  limit_to("'*::third'", "1e-9");
  EXPECT_THAT(refusal("tune"), AllOf(StartsWith("status 3"), HasSubstr("already merged fails by itself")));
}

TEST_F(SecondSearch, RefusesAPatchWhoseVectorIsLost) {
  merge_first("lost.toml", "--switch WIDE");
  EXPECT_THAT(refusal("tune"), AllOf(StartsWith("status 3"), HasSubstr("mixtune_switch.h:1"), HasSubstr("--vector")));
  write("precision.toml", "format = 1\n");
  tune();
  EXPECT_THAT(patch, HasSubstr("float second"));
}

TEST_F(SecondSearch, SharesTheFirstPatchsSwitch) {
  const std::string original = shell("cc a.c -lm && ./a.out");
  merge_first("precision.toml", "--switch WIDE");
  EXPECT_THAT(refusal("tune --switch OTHER"), HasSubstr("already has the switch WIDE"));
  tune();
  const std::string unasked = patch;
  tune("--switch WIDE");
  EXPECT_EQ(patch, unasked);
  EXPECT_THAT(patch, AllOf(HasSubstr("+static tuned_float third"), HasSubstr("+#define tuned_sqrtf sqrt\n")));
  expect_one_vector_for_both();
  EXPECT_EQ(shell("cc -Wall -Werror -DWIDE a.c -lm && ./a.out"), original);
}

TEST_F(SecondSearch, ASwitchOnTheSecondPatchAloneGivesTheFirstBack) {
  merge_first("precision.toml");
  const std::string between = shell("cc a.c -lm && ./a.out");
  tune("--switch WIDE");
  expect_one_vector_for_both();
  EXPECT_EQ(shell("cc -DWIDE a.c -lm && ./a.out"), between);
}

TEST_F(SecondSearch, LeavesTheFirstPatchsFileHelperAlone) {
  shell(R"(sed -i 's/^  double both.*/&\n  fwrite(first, sizeof *first, 4096, stderr);/' a.c)");
  merge_first("precision.toml");
  const std::string size = shell("cc a.c -lm && ./a.out 2>&1 >/dev/null | wc -c");
  EXPECT_EQ(mixtune("apply --uniform fp32 --in-place a.c").exit.code, 0);
  EXPECT_THAT(read_file(top / "a.c"), AllOf(HasSubstr("float second"), HasSubstr("double block[")));
  EXPECT_EQ(shell("cc a.c -lm && ./a.out 2>&1 >/dev/null | wc -c"), size);
}

} // namespace
} // namespace mixtune
