// Emulated runs and the error budget, through the commands.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

class Budget : public Commands {
protected:
  /// On the second input `level` loses its result in float. The second check sees only `wave`.
  void configure_two_checks(const std::string &more = "") {
    configure_waves("[[input]]\nargs = ['1000000']\n[[check]]\npattern = 'wave (\\S+)'\nrel = 1e-3\n" + more);
  }

  static nlohmann::json part_with(const nlohmann::json &report, const std::string &id) {
    for (const nlohmann::json &part : report["error_budget"])
      if (std::ranges::count(part["variables"], nlohmann::json(id)) > 0) return part;
    throw std::out_of_range("no part has " + id);
  }
};

TEST_F(Budget, SaysForEachCheckWhichVariablesUseHowMuch) {
  configure_two_checks();
  const nlohmann::json report = tune();
  const nlohmann::json level = part_with(report, "waves.c::level");
  const nlohmann::json wave = part_with(report, "waves.c::wave");
  EXPECT_EQ(level["in_patch"], false);
  EXPECT_GT(level["error_ratios"][0], 10);
  EXPECT_EQ(level["error_ratios"][1], 0);
  EXPECT_EQ(wave["in_patch"], true);
  const nlohmann::json real = report["checks"].at(1);
  EXPECT_NEAR(wave["error_ratios"][1], real["error"].get<double>() / 1e-3, 1e-9);
  EXPECT_THAT(summary, testing::AllOf(testing::HasSubstr("check 0, if narrowed: level"),
                                      testing::HasSubstr("emulated as fp32 by itself, it erred by")));
  EXPECT_THAT(read_file(top / "mixtune-out/report.md"), testing::HasSubstr("| check 1, in the patch | wave |"));

  // Only the comparison with the patch needs it when all emulated runs are stored.
  EXPECT_LT(log.find("building the emulator"), log.find("confirming a finalist"));
  EXPECT_EQ(tune()["error_budget"], report["error_budget"]);
  EXPECT_GT(log.find("building the emulator"), log.find("confirming a finalist"));
}

TEST_F(Budget, IsLeftOutWithItsReasonWhereEmulationCannotBeTrusted) {
  shell(R"(sed -i 's/^  printf("wave/#ifdef __clang__\n  offset++;\n#endif\n&/' waves.c)");
  configure_two_checks();
  const nlohmann::json report = tune();
  EXPECT_THAT(patch, testing::AllOf(narrows_wave, testing::Not(narrows_level)));
  EXPECT_TRUE(report["error_budget"].empty());
  EXPECT_THAT(summary,
              testing::HasSubstr("not measured, because with nothing narrowed, the program that Clang builds fails"));
}

TEST_F(Budget, CanBeTurnedOff) {
  configure_two_checks("[search]\nmax_emulated = 0");
  EXPECT_EQ(tune()["search"]["emulated"], 0);
  EXPECT_THAT(patch, testing::AllOf(narrows_wave, testing::Not(narrows_level)));
  EXPECT_THAT(summary, testing::HasSubstr("because max_emulated is 0"));
}

/// It runs until it has used enough processor time to be sampled, however fast the machine is.
TEST_F(Budget, TimeInALibrarysTemplateIsChargedToItsCall) {
  write("dot.cpp", R"(#include <cstdio>
#include <ctime>
#include <numeric>
#include <vector>
int main() {
  std::vector<double> a(100000);
  for (int i = 0; i < 100000; i++) a[i] = 1.0 / (i + 1);
  volatile double total = 0;
  while (std::clock() < CLOCKS_PER_SEC / 2) total = std::inner_product(a.begin(), a.end(), a.begin(), 0.0);
  std::printf("%.15e\n", total);
})");
  tune("dot.cpp --rel 1e-12 --max-candidates 1 -- -O2");
  EXPECT_THAT(log, testing::ContainsRegex("(9.|100)% of the sampled time: dot.cpp:9 "));
}

} // namespace
} // namespace mixtune
